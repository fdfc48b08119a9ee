"""Seeded synthetic labels for any track, and the predictions of a simulated system."""

import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from affectbench import atomic
from affectbench.entry_files import render
from affectbench.reference import LABELS
from affectbench.resolver import SETTINGS, TRACK, find_challenge
from affectbench.track import Track
from affectbench_toolkit import corpora
from affectbench_toolkit.corpora.synthetic import DemoData
from affectbench_toolkit.demo import labels, skeleton, system
from affectbench_toolkit.folders import files_in

PHASES = ("development", "final")
_FURTHER_SETS, _SET_SPACING = ("practice", "train", "test"), 10_000
_MARK = "# Synthetic labels from `affectbench demo`. They describe no recording.\ndemo: true\n"


def generator(track: Track) -> DemoData:
    """A corpus's own demo data, if it fits the track. Otherwise it follows from the declaration."""
    if data := corpora.demo_data(track):
        return data
    size = skeleton.usual_size(track)
    return DemoData(partial(labels.make, track), partial(system.predict, track), size, 10 * size)


def _rng(*seeds: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(seeds).encode()))


def demo_labels(track: Track, phase: str = PHASES[0], size: int | None = None) -> pd.DataFrame:
    """The labels of a phase, or of the set `practice`, `train` or `test`. No two share an item."""
    data = generator(track)
    size = size or data.size
    if phase in PHASES:
        first = PHASES.index(phase) * size
    else:
        first = (_FURTHER_SETS.index(phase) + 1) * _SET_SPACING
    return data.labels(_rng(track.name, phase), size, first)


def write_labels(track: Track, rows: pd.DataFrame, phase_folder: Path) -> None:
    """Write synthetic labels, marked as such, with all that scoring them needs."""
    folder, challenge = phase_folder / track.name, find_challenge(phase_folder)
    is_declared = bool(challenge and track.name in challenge.declarations)
    stated = {} if is_declared else track.public_settings
    stated = {name: value for name, value in stated.items() if name not in ("format", "demo")}
    settings = yaml.safe_dump(stated, allow_unicode=True, sort_keys=False) if stated else ""
    atomic.write(folder / SETTINGS, _MARK + settings)
    if not (is_declared or track.is_built_in):
        atomic.write(folder / TRACK, track.declaration)
        for path in (track.folder / name for name in track.own_files):
            for file in files_in(path).values() if path.is_dir() else [path]:
                atomic.write(folder / file.relative_to(track.folder), file.read_bytes())
    atomic.write(folder / LABELS, rows.to_csv(index=False, lineterminator="\n"))


def entry_files(
    track: Track, rows: pd.DataFrame, skill: float = 0.6, seed: int = 0
) -> dict[str, bytes]:
    """A simulated system's files, with a skill from guesswork (0) to the truth (1).

    They derive from the labels in `rows`, so never pass hidden ones.
    """
    return render(track, generator(track).predict(rows, _rng(track.name, seed), skill))


def write_entry(
    track: Track, rows: pd.DataFrame, folder: Path, skill: float = 0.6, seed: int = 0
) -> None:
    """Write the files of `entry_files`."""
    for name, content in entry_files(track, rows, skill, seed).items():
        atomic.write(folder / name, content)
