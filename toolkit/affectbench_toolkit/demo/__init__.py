"""Seeded synthetic labels for any track, and the predictions of a simulated system."""

import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from affectbench import atomic
from affectbench.catalogue import built_in
from affectbench.declarations import BUILT_IN
from affectbench.entry_files import render
from affectbench.reference import LABELS
from affectbench.resolver import SETTINGS, TRACK, find_challenge
from affectbench.track import Track
from affectbench_toolkit.corpora import CORPORA
from affectbench_toolkit.corpora.demo_data import DemoData
from affectbench_toolkit.demo import labels, layout, system
from affectbench_toolkit.folders import files_in

PHASES = ("development", "final")
_FURTHER_SETS, _SET_SPACING = ("practice", "train", "test"), 10_000
_MARK = "# Synthetic labels from `affectbench demo`. They describe no recording.\ndemo: true\n"


def generator(track: Track) -> DemoData:
    """A corpus's own demo data, if it fits the track. Otherwise it follows from the declaration."""
    for name, data in (pair for corpus in CORPORA for pair in corpus.demo.items()):
        if name in (track.name, track.extends) and _needs(track) == _needs(built_in(name)):
            return data
    size = layout.usual_size(track)
    return DemoData(partial(labels.make, track), partial(system.predict, track), size, 10 * size)


def _needs(track: Track) -> tuple[object, ...]:
    """All that a track asks of its labels."""
    columns = (track.kind, track.id, track.public, track.unit, track.time, list(track.hidden))
    rules = {(score.where, score.metric == "auc") for score in track.scores} - {((), False)}
    return *columns, list(track.datasets), track.group, track.targets, rules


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


def label_files(track: Track, rows: pd.DataFrame, *, declared: bool = False) -> dict[str, bytes]:
    """A reference folder that is marked as synthetic, without the organizer's own functions.

    It carries the declaration and the public settings, unless a challenge has `declared` them.
    """
    stated = {} if declared else track.public_settings
    stated = {name: value for name, value in stated.items() if name not in ("format", "demo")}
    settings = yaml.safe_dump(stated, allow_unicode=True, sort_keys=False) if stated else ""
    files = {
        SETTINGS: (_MARK + settings).encode(),
        LABELS: rows.to_csv(index=False, lineterminator="\n").encode(),
    }
    is_built_in = track.name in BUILT_IN and track.declaration == built_in(track.name).declaration
    return files if declared or is_built_in else {TRACK: track.declaration} | files


def write_labels(track: Track, rows: pd.DataFrame, phase_folder: Path) -> None:
    """Write synthetic labels, marked as such, with all that scoring them needs."""
    challenge = find_challenge(phase_folder)
    declared = bool(challenge and track.name in challenge.declarations)
    files = label_files(track, rows, declared=declared)
    for name in () if declared else track.own_files:
        path = track.folder / name
        inside = {f"{name}/{n}": p for n, p in files_in(path).items()} if path.is_dir() else None
        files |= {n: p.read_bytes() for n, p in (inside or {name: path}).items()}
    for name, content in files.items():
        atomic.write(phase_folder / track.name / name, content)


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
