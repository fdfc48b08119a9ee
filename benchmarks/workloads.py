"""Write the synthetic workloads of `scoring.py`, each with a `reference` and an `entry`.

Usage: workloads.py FOLDER.
"""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench import atomic, limits
from affectbench.entry_files import render
from affectbench.track import Track
from affectbench.tracks import all_tracks, emotiontalk_caption, megc_str, megc_vqa
from affectbench_toolkit.demo import demo_labels, generator, write_labels

RNG = np.random.default_rng(0)
STR_EVENTS = 244


def words(count: int, length: int, alphabet: str) -> list[str]:
    """Random texts."""
    codes = RNG.choice(np.array([ord(c) for c in alphabet], dtype="<u4"), (count, length))
    return [row.tobytes().decode("utf-32-le") for row in codes]


def distinct(texts: pd.Series) -> pd.Series:
    """The texts with five random Han characters each, so that no cache can help."""
    return texts + words(len(texts), 5, "".join(map(chr, range(0x4E00, 0x5600))))


def sized(track: Track, times: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Labels and predictions at a multiple of the real size."""
    size = generator(track).REAL_SIZE * times
    labels = demo_labels(track, size=size)
    if track is megc_str.TRACK:
        labels = demo_labels(track, size=2 * size)
        labels = labels[labels["onset"].notna().cumsum() <= STR_EVENTS * times]
    rows = generator(track).predict(labels, RNG, 0.6)
    if track is emotiontalk_caption.TRACK:
        labels["caption"] = distinct(labels["caption"])
        rows = rows.assign(**{d: distinct(rows[d]) for d in emotiontalk_caption.DIMENSIONS})
    return labels, rows


def write(folder: Path, track: Track, labels: pd.DataFrame, rows: pd.DataFrame) -> None:
    """One workload."""
    write_labels(track, labels, folder / "reference")
    for name, content in render(track, rows).items():
        atomic.write(folder / "entry" / name, content)


def write_worst(folder: Path) -> None:
    """The slowest entries that the limits allow."""
    track = emotiontalk_caption.TRACK
    labels, rows = sized(track, 1)
    # Han makes the most tokens; Latin words that never repeat make the most stemming.
    alphabets = {"Han": "".join(labels["caption"][:50]), "Latin": "abcdeilnorst    "}
    for name, alphabet in alphabets.items():
        length = emotiontalk_caption.MAX_CAPTION_LENGTH
        full = {d: words(len(rows), length, alphabet) for d in emotiontalk_caption.DIMENSIONS}
        write(folder / f"every caption at full length, {name}", track, labels, rows.assign(**full))

    labels, rows = sized(megc_vqa.TRACK, 1)
    full_answers = words(len(rows), megc_vqa.MAX_ANSWER_LENGTH, "语速很快")
    write(
        folder / "every answer at full length",
        megc_vqa.TRACK,
        labels,
        rows.assign(answer=full_answers),
    )

    labels, rows = sized(megc_str.TRACK, 1)
    video = rows[rows["subject"].eq(1) & rows["video"].eq("v1")]
    crowd = video.sample(megc_str.TRACK.files[0].max_rows, replace=True, random_state=0)
    crowd["offset"] += RNG.integers(0, 8, len(crowd))
    crowded = pd.concat([crowd, rows[rows["dataset"] == "samm"]])
    write(folder / f"{len(crowd):,} overlapping intervals", megc_str.TRACK, labels, crowded)


def write_refused(folder: Path) -> None:
    """Small zips that unpack to nearly the size limit, and pass another."""
    track = all_tracks()["msp-conversation"]
    header = ",".join(column.name for column in track.files[0].columns).encode() + b"\n"
    for name, filler in {
        "too many rows": b"p,0,1,1,1\n",
        "one endless line": b"0123456789",
    }.items():
        write_labels(track, demo_labels(track), folder / name / "reference")
        with (
            zipfile.ZipFile(folder / name / "entry.zip", "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(track.files[0].name, "w") as stream,
        ):
            stream.write(header)
            for _ in range(limits.UNZIPPED_BYTES // 1_000_000 - 1):
                stream.write(filler * 100_000)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for each in all_tracks().values():
        for multiple in (1, 10):
            write(root / f"x{multiple}" / each.name, each, *sized(each, multiple))
    write_worst(root / "worst")
    write_refused(root / "refused")
