"""Seeded synthetic labels, and the predictions of a simulated system.

Each track has a module here with:

- `DEMO_SIZE` and `REAL_SIZE`: how many videos, clips, parts or utterances a phase has;
- `labels(rng, size, first)`: the rows of `labels.csv`, numbered from `first`;
- `predict(labels, rng, skill)`: an entry's rows, from guesswork (0) to the truth (1).
"""

import zlib
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from affectbench import atomic
from affectbench.entry_files import render
from affectbench.reference import LABELS
from affectbench.track import Track
from affectbench_toolkit.per_track import track_module

PHASES = ("development", "final")
_SETTINGS = "# Synthetic labels from `affectbench demo`. They describe no recording.\ndemo: true\n"


def generator(track: Track) -> ModuleType:
    """The track's module in this package."""
    module = track_module(__name__, track)
    assert module, f"{track.name} has no demo data"
    return module


def _rng(*seeds: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(seeds).encode()))


def demo_labels(track: Track, phase: str = PHASES[0], size: int | None = None) -> pd.DataFrame:
    """A phase's labels. The two phases share no subject."""
    module = generator(track)
    size = size or module.DEMO_SIZE
    return module.labels(_rng(track.name, phase), size, PHASES.index(phase) * size)


def write_labels(track: Track, labels: pd.DataFrame, phase_folder: Path) -> None:
    """Write synthetic labels, marked as such."""
    folder = phase_folder / track.name
    atomic.write(folder / "settings.yaml", _SETTINGS)
    atomic.write(folder / LABELS, labels.to_csv(index=False, lineterminator="\n"))


def write_entry(
    track: Track, labels: pd.DataFrame, folder: Path, skill: float = 0.6, seed: int = 0
) -> None:
    """Write a simulated system's files. They derive from the labels: never use hidden ones."""
    rows = generator(track).predict(labels, _rng(track.name, seed), skill)
    for name, content in render(track, rows).items():
        atomic.write(folder / name, content)
