"""What a baseline is given: items or labels, settings and media."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.reference import LABELS, load_manifests, load_reference
from affectbench.tracks.declaration import Settings, Track
from baselines.console import InputError, first_few
from baselines.media import Media

FOLD = "fold"
"""In training rows: the fold that holds the row out for tuning, or `ALWAYS_TRAINED`."""
ALWAYS_TRAINED = -1
_FOLDS = 4


@dataclass(frozen=True)
class Corpus:
    """One track's data."""

    rows: pd.DataFrame
    """To train: the rows of `labels.csv`, with `FOLD`. To predict: the manifest, and no label."""
    settings: Settings
    media: Media
    options: frozenset[str] = frozenset()


def _media(track: Track, phases: Sequence[Path], given: Sequence[Path]) -> Media:
    return Media([*given, *(phase / track.name / "media" for phase in phases)])


def _require(track: Track, phase: Path) -> Path:
    if not (folder := phase / track.name).is_dir():
        inner = sorted(str(path.parent) for path in phase.glob(f"*/{track.name}"))
        inner += [str(phase.parent)] * (phase.name == track.name)
        hint = f" Give {' or '.join(inner)}." if inner else ""
        raise InputError(f"{phase} has no folder {track.name}.{hint}")
    return folder


def training_corpus(
    track: Track,
    data: Path,
    validation: Path | None = None,
    media: Sequence[Path] = (),
    options: Sequence[str] = (),
) -> Corpus:
    """Labelled data. Tuning uses `validation` if given, else folds of whole groups."""
    phases = [data, validation] if validation else [data]
    for phase in phases:
        if not (path := _require(track, phase) / LABELS).is_file():
            raise InputError(f"{path} is missing. Training needs labels, not only a manifest.")
    training, *held_out = (load_reference(track, phase / track.name) for phase in phases)
    rows = training.labels.rows
    if held_out:
        items = (reference.manifest.items[list(track.key)] for reference in (training, *held_out))
        if len(both := pd.merge(*items)):
            names = first_few(["/".join(map(str, item)) for item in both.to_numpy()])
            raise InputError(f"--data and --validation share items: {names}. Keep them apart.")
        parts = [rows.assign(**{FOLD: ALWAYS_TRAINED}), held_out[0].labels.rows.assign(**{FOLD: 0})]
        rows = pd.concat(parts, join="inner", ignore_index=True)
    else:
        # Neighbouring groups often share a speaker, so a fold is one stretch of them.
        groups = np.unique(training.groups, return_inverse=True)[1]
        rows = rows.assign(**{FOLD: (groups * _FOLDS // (groups.max() + 1))[rows["item"]]})
    settings = training.manifest.settings
    found = _media(track, phases, media)
    return Corpus(rows.drop(columns="item"), settings, found, frozenset(options))


def corpus_to_predict(track: Track, reference: Path, media: Sequence[Path] = ()) -> Corpus:
    """A phase's manifest and media. Labels that lie there are not read."""
    _require(track, reference)
    manifest = load_manifests(reference)[track.name]
    return Corpus(manifest.items, manifest.settings, _media(track, [reference], media))
