"""Decode audio of any rate, channel count and length, a window at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import resample_poly

from affectbench.reading.sound import open_sound
from baselines.console import InputError
from baselines.folders import VIDEO
from baselines.reading.libraries import soundfile

RATE = 16_000
"""Samples a second, after decoding."""
_SLACK_SECONDS = 0.05


@contextmanager
def _sound_track(path: Path) -> Iterator[tuple[Any, float]]:
    """A video's first stream of sound, and how long the video says that it is."""
    import av

    try:
        with av.open(str(path.resolve()), metadata_errors="ignore") as film:
            if not film.streams.audio:
                raise InputError(f"{path} has no sound to read. Add an audio file, or use --only.")
            yield film.streams.audio[0], (film.duration or 0) / av.time_base
    except av.FFmpegError as error:
        raise InputError(f"{path} cannot be read as a video: {error.strerror}") from None


@contextmanager
def _open_video(path: Path) -> "Iterator[tuple[soundfile.SoundFile, int]]":
    """Its sound as a temporary file, in step with its frames: a late start or a gap is silence."""
    import av

    with (
        _sound_track(path) as (stream, seconds),
        tempfile.TemporaryFile() as draft,
        soundfile.SoundFile(draft, "w+", stream.rate or RATE, 1, "FLOAT", format="W64") as file,
    ):
        film, rate = stream.container, file.samplerate
        start = (film.start_time or 0) / av.time_base
        planar = av.AudioResampler("fltp", rate=rate)
        for frame in film.decode(stream):
            gap = min((frame.time or 0) - start, seconds) - file.frames / rate
            if gap > _SLACK_SECONDS:
                file.write(np.zeros(round(gap * rate), np.float32))
            for piece in planar.resample(frame):
                file.write(piece.to_ndarray().mean(axis=0))
        # Some containers only estimate their length.
        if file.frames / rate < 0.9 * (stream.duration or 0) * stream.time_base - 0.1:
            raise InputError(f"The sound of {path} ends early. Copy it again from the corpus.")
        yield file, file.frames


@contextmanager
def _open(path: Path) -> "Iterator[tuple[soundfile.SoundFile, int]]":
    try:
        with (_open_video if path.suffix.lower() in VIDEO else open_sound)(path) as (file, frames):
            if not frames:
                raise InputError(f"{path} holds no sound. Copy it again from the corpus.")
            yield file, frames
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} cannot be read as audio: {error.error_string}") from None


@dataclass(frozen=True)
class Window:
    """A piece of a sound, with some of what comes before and after it."""

    samples: np.ndarray
    """Mono, at `rate`, with the context."""
    rate: int
    start: int
    """Where the piece itself starts among the samples."""
    length: int

    def resampled(self) -> np.ndarray:
        """The samples at `RATE`."""
        return resample_poly(self.samples, RATE, self.rate)

    def steps(self, per_second: int) -> slice:
        """Which steps of a series over all the samples belong to the piece itself."""
        first = self.start * per_second // self.rate
        return slice(first, first - (-self.length * per_second // self.rate))


@dataclass(frozen=True)
class Sound:
    """An audio or video file, or its stretch from `start` to `end` seconds."""

    path: Path
    start: float = 0
    end: float | None = None

    def seconds(self) -> float:
        """How long it is. A video is taken at its word, and not decoded."""
        if self.path.suffix.lower() in VIDEO:
            with _sound_track(self.path) as (_, seconds):
                return seconds
        with _open(self.path) as (file, frames):
            whole = frames / file.samplerate
        return (whole if self.end is None else min(self.end, whole)) - self.start

    def windows(self, seconds: int, context: int) -> Iterator[Window]:
        """Consecutive pieces of `seconds`, each with up to `context` seconds on both sides."""
        with _open(self.path) as (file, frames):
            rate = file.samplerate
            first = round(self.start * rate)
            last = frames if self.end is None else min(round(self.end * rate), frames)
            for at in range(first, last, seconds * rate):
                length = min(seconds * rate, last - at)
                before = min(context * rate, at - first)
                after = min(context * rate, last - at - length)
                file.seek(at - before)
                channels = file.read(before + length + after, dtype="float32", always_2d=True)
                if not np.isfinite(channels).all():
                    raise InputError(f"{self.path} holds samples that are not finite numbers.")
                yield Window(channels.mean(axis=1), rate, before, length)
