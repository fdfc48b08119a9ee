"""Seeded synthetic labels for any track, and the predictions of a simulated system."""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from affectbench.declarations import BUILT_IN
from affectbench.declarations.catalogue import built_in
from affectbench.declarations.resolver import SETTINGS, find_challenge
from affectbench.entries.entry_files import render
from affectbench.files import atomic
from affectbench.reference import LABELS
from affectbench.settings import Settings
from affectbench.track import Track
from affectbench_toolkit.folders import DATA
from affectbench_toolkit.importers import corpora
from affectbench_toolkit.importers.corpora.demos import DemoData
from affectbench_toolkit.importers.writing import declaration_files
from affectbench_toolkit.synthetic.demo import declared, fingerprints, skeleton, system

PHASES = ("development", "final")
REFERENCE_DATA, EXAMPLES = "reference_data", "starting_kit/examples"
_FURTHER_SETS, _SET_SPACING = ("practice", "train", "test"), 10_000
_MARK = "# Synthetic labels from `affectbench demo`. They describe no recording.\n"


def generator(track: Track) -> DemoData:
    """A corpus's own demo data, if it fits the track. Otherwise it follows from the declaration."""
    if data := corpora.demo_data(track):
        return data
    size = skeleton.usual_size(track)
    return DemoData(partial(declared.make, track), partial(system.predict, track), size, 10 * size)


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


def _csv(rows: pd.DataFrame) -> bytes:
    return rows.to_csv(index=False, lineterminator="\n").encode()


def _label_files(
    track: Track, content: bytes, phase_folder: Path, vouched: Iterable[bytes], kept: Settings
) -> dict[str, bytes]:
    challenge = find_challenge(phase_folder)
    is_declared = bool(challenge and track.name in challenge.declarations)
    stated = {**({} if is_declared else track.public_settings), **kept}
    stated = {name: value for name, value in stated.items() if name not in ("format", "demo")}
    settings = yaml.safe_dump({"demo": True, **stated}, allow_unicode=True, sort_keys=False)
    files = {SETTINGS: (_MARK + fingerprints.note(vouched) + settings).encode(), LABELS: content}
    if not (is_declared or track.is_built_in):
        files |= declaration_files(track)
    return files


def write_labels(track: Track, rows: pd.DataFrame, phase_folder: Path) -> None:
    """Write labels marked as demo, with all that scoring them needs. Nothing vouches for them."""
    for name, content in _label_files(track, _csv(rows), phase_folder, (), {}).items():
        atomic.write(phase_folder / track.name / name, content)


def phase_files(track: Track, challenge: Path, phase: str, kept: Settings) -> dict[str, bytes]:
    """A track's demo files of a phase, by name in a challenge. The first has the example entry.

    `kept` are further settings to state beside the labels.
    """
    rows, folder = demo_labels(track, phase), f"{REFERENCE_DATA}/{phase}"
    example = entry_files(track, rows) if phase == PHASES[0] else {}
    vouched = [content := _csv(rows), *example.values()]
    files = _label_files(track, content, challenge / folder, vouched, kept)
    return {f"{folder}/{track.name}/{name}": file for name, file in files.items()} | {
        f"{EXAMPLES}/{track.name}/{name}": file for name, file in example.items()
    }


def is_drawn(path: Path, track: Track, folder: Path) -> bool:
    """Whether labels, or a file of an example entry, are provably ours. `folder` has the labels."""
    if not path.is_file():
        return False
    found, redraw = fingerprints.of(path.read_bytes()), _redrawn(track, path.name == LABELS)
    return fingerprints.is_known(path, folder / SETTINGS) or found in map(fingerprints.of, redraw)


def is_marked(folder: Path) -> bool:
    """Whether we wrote the folder's settings. That says nothing about its labels."""
    file = folder / SETTINGS
    return file.is_file() and _MARK.strip().encode() in file.read_bytes()


def marked_but_not_drawn(folder: Path) -> str:
    """What to do about labels that have `demo: true` and are not provably ours."""
    return (
        f"{folder / LABELS} is marked as demo, but is not what `affectbench demo` writes. If these "
        f"labels are to count, delete `demo: true` from the {SETTINGS} beside them, and keep them "
        f"in {DATA}/, which git ignores. If they are made up, delete them, and `affectbench demo "
        "--output .` writes new ones."
    )


def _redrawn(track: Track, are_labels: bool) -> Iterator[bytes]:
    """Also for the built-in track of that name, since settings may have changed since."""
    for each in (track, *([built_in(track.name)] if track.name in BUILT_IN else ())):
        if are_labels:
            yield from (_csv(demo_labels(each, phase)) for phase in (*PHASES, _FURTHER_SETS[0]))
        else:
            yield from entry_files(each, demo_labels(each)).values()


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
