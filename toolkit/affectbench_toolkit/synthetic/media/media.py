"""Write the sounds, videos, images and texts that express a track's labels."""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from affectbench.reading.columns import media_stem
from affectbench.reference import Reference
from affectbench.track import Track
from affectbench_toolkit.recordings import Recording, recordings_of, text_column
from affectbench_toolkit.synthetic.media.faces import (
    film,
    swell,
    write_frames,
    write_image,
    write_video,
)
from affectbench_toolkit.synthetic.media.traits import TRAITS, planted
from affectbench_toolkit.synthetic.media.voices import speech, write_wav

_CLIP_SECONDS = 0.4
_NOISE = 0.1
# Up to this frame rate a video is a folder of images, and above it a file: corpora have both.
_MOST_RATE_AS_IMAGES = 60
# For each trait, a word for its low end and one for its high end.
_WORDS = [
    *(("quiet", "loud"), ("deep", "high"), ("dull", "bright"), ("slow", "quick")),
    *(("cold", "warm"), ("soft", "hard"), ("narrow", "wide"), ("light", "heavy")),
]


def _modalities(track: Track, rows: pd.DataFrame) -> tuple[str, ...]:
    """Those that the track declares, or else the one that suits it."""
    if track.modalities or text_column(track, rows):
        return track.modalities or ("text",)
    return ("video",) if track.kind == "intervals" or track.frame_column(rows) else ("audio",)


def sentence(traits: np.ndarray) -> str:
    """A word for each trait that stands out, twice if it is strong."""
    pairs = zip(_WORDS, traits, strict=True)
    words = (w[int(t > 0)] for w, t in pairs for _ in range(min(round(abs(t) * 3), 2)))
    return " ".join(["It", "sounds", *words, "today."])


def _courses(
    reference: Reference, rng: np.random.Generator
) -> Iterator[tuple[Recording, np.ndarray, np.ndarray]]:
    """For each recording: its traits in each video frame, and their level over the whole."""
    track, is_events = reference.track, reference.track.kind == "intervals"
    rows = reference.labels.rows if is_events else reference.truth
    every, frame = planted(track, rows), track.frame_column(rows)
    for recording in recordings_of(track, rows):
        own, rate = rows.iloc[recording.rows], recording.frame_rate
        # Each speaker has habits of their own, which no model can tell from emotion.
        traits = every[recording.rows] + rng.normal(0, _NOISE, TRAITS)
        level = every[recording.rows].sum(axis=0) + rng.normal(0, _NOISE, TRAITS)
        if is_events:
            spans = own[["onset", "offset"]].to_numpy() - (track.settings["first_frame"] or 0)
            spans = np.rint(spans * rate) if track.in_seconds else spans
            course = np.zeros((round(np.nanmax(spans, initial=0) + rate), TRAITS))
            for (onset, offset), apex in zip(spans, traits, strict=True):
                if not np.isnan(onset):
                    course += swell(len(course), onset, offset, apex / np.abs(apex).max())
        elif track.time or frame:
            at = own[track.time.column] * rate if track.time else own[frame].astype(int)
            tail = (track.time.tail + track.time.step) * rate if track.time else 1
            frames = np.arange(round(at.max() + tail))
            course = np.column_stack([np.interp(frames, at, trait) for trait in traits.T])
        else:
            length = max(3, round(_CLIP_SECONDS * rate))
            course = swell(length, 0, length - 1, level)
        yield recording, course, level


def write_media(reference: Reference, folder: Path, rng: np.random.Generator) -> None:
    """`<dataset>/<subject>/<name>` for each recording, and `transcription.csv`."""
    track, rows, texts = reference.track, reference.manifest.items, {}
    wanted = _modalities(track, rows)
    is_timed = track.kind != "items" or track.frame_column(rows)
    for recording, course, level in _courses(reference, rng):
        name = PureWindowsPath(recording.name)
        stem = name.name if media_stem(name.name) == name.name.casefold() else name.stem
        parts = (recording.dataset, recording.subject, stem)
        place = folder.joinpath(*(PureWindowsPath(part).name.strip(".") for part in parts))
        rate = recording.frame_rate
        if "audio" in wanted:
            heard = course if is_timed else level[None]
            write_wav(Path(f"{place}.wav"), speech(rng, len(course) / rate, heard))
        # Larger moves on smooth skin show in one image; flow needs small ones on texture.
        if "image" in wanted and not is_timed:
            write_image(Path(f"{place}.jpg"), next(film(rng, 4 * level[None], rate, 5)))
        if "image" in wanted and is_timed:
            write_video(Path(f"{place}.mp4"), film(rng, 4 * course, rate, 5), rate)
        elif "video" in wanted and (recording.stated_rate or np.inf) <= _MOST_RATE_AS_IMAGES:
            write_frames(place, film(rng, course, rate))
        elif "video" in wanted:
            write_video(Path(f"{place}.mp4"), film(rng, course, rate), rate)
        texts[recording.flat_name] = sentence(level)
    if "text" in wanted and not text_column(track, rows):
        table = pd.DataFrame({"name": list(texts), "text": list(texts.values())})
        table.to_csv(folder / "transcription.csv", index=False, lineterminator="\n")
