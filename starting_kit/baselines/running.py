"""Train a model, predict with it, and cross-validate."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from affectbench.entries.entry_files import render, to_csv
from affectbench.files import atomic
from affectbench.neural.settings import MEDIA
from affectbench.reference import Reference
from affectbench.reference.selection import values_of
from affectbench.track import Track
from baselines import encoders, model_file
from baselines.console import InputError, note
from baselines.data import Data, data_to_predict, folds_of, labels_in, training_data, training_rows
from baselines.encoders.encoder import Encoder
from baselines.encoders.face_motion import FaceMotion
from baselines.folders import Media
from baselines.heads.head import PROBABILITY
from baselines.kinds import intervals, items, motion_peaks, traces


def method_for(data: Data, chosen: Sequence[Encoder]) -> ModuleType:
    """The method that suits the track and the encoders."""
    if data.track.kind == "intervals":
        return motion_peaks if list(map(type, chosen)) == [FaceMotion] else intervals
    if not data.track.time and data.first_frame is None:
        return items
    if any(target.is_text for target in data.track.answered):
        raise InputError("There is no baseline that writes a text for each time step.")
    return traces


def train(name: str, phase: Path, output: Path, media: Sequence[Path], **choice: Any) -> None:
    """Write a model file. `choice` holds `validation` and the arguments of `encoders.choose`."""
    data = training_data(name, phase, choice.pop("validation"), media)
    chosen = encoders.choose(data, **choice)
    learned = method_for(data, chosen).train(data, chosen)
    described = {str(at): {"kind": e.kind, **e.parameters()} for at, e in enumerate(chosen)}
    model_file.save(output, data.track.name, {"encoders": described, "learned": learned})


def predict(
    trained: Path,
    reference: Path,
    media: Sequence[Path] = (),
    folders: Sequence[Path] = (),
    probabilities: Path | None = None,
) -> dict[str, bytes]:
    """The entry's files for one phase, from a model file. Probabilities go to a folder at once."""
    name, parameters = model_file.load(trained)
    data = replace(data_to_predict(name, reference, media), frontal="frontal" in parameters)
    chosen = encoders.restore(parameters["encoders"], trained.parent, folders)
    rows = method_for(data, chosen).predict(data, chosen, parameters["learned"])
    rows, tables = _apart(data.track, rows)
    if probabilities and not write({n: to_csv(t) for n, t in tables.items()}, probabilities):
        note(f"Warning: {name} has no probabilities to write. They need classes for each item.")
    return render(data.track, rows)


def _apart(track: Track, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """A method's rows without their probabilities, and a table of those for each target."""
    tables = {}
    for target in track.answered:
        mark = PROBABILITY.format(target.name)
        if names := {name: name.removeprefix(mark) for name in rows if name.startswith(mark)}:
            table = rows[[*track.key, *names]].rename(columns=names)
            tables[f"{track.name}_{quote(target.name, safe='')}.csv"] = table
            rows = rows.drop(columns=list(names))
    return rows, tables


def write(files: dict[str, bytes], output: Path) -> list[Path]:
    """Write an entry's files, and return their paths."""
    for name, content in files.items():
        atomic.write(output / name, content)
    return [output / name for name in files]


def _outer_folds(reference: Reference, folds: str) -> np.ndarray:
    """The fold of each scored item."""
    if folds.isdecimal():
        return folds_of(reference.groups, max(int(folds), 1)) + 1
    truth = reference.truth
    column = values_of(reference.track, truth, folds) if folds in truth else None
    if column is None or (column.isna() | (column == "")).any():
        raise InputError(f"--folds: give each item one value of {folds} in labels.csv.")
    if (column.groupby(reference.groups).nunique() > 1).any():
        note(f"Warning: {folds} splits a group, such as a speaker. That flatters the scores.")
    return column.to_numpy(str)


def cross_validate(
    name: str, phase: Path, folds: str, media: Sequence[Path], **choice: Any
) -> dict[str, bytes]:
    """An entry in which each fold is predicted by a model tuned and fitted on the others."""
    reference = labels_in(phase, name, None if folds.isdecimal() else folds)
    fold, manifest = _outer_folds(reference, folds), reference.manifest.items
    if len(names := np.unique(fold)) < 2:
        raise InputError("Cross-validation needs at least two folds, and so two groups.")
    whole = Data(reference.track, manifest, Media([*media, reference.labels.folder / MEDIA]))
    chosen, pieces = encoders.choose(whole, **choice), []
    method = method_for(whole, chosen)
    # Items that are not scored have no fold, but an entry must answer them.
    of_item = pd.Series(fold, reference.truth.index).reindex(manifest.index, fill_value=names[0])
    for number, held in enumerate(names, 1):
        note(f"Holding out fold {held} ({number} of {len(names)}).")
        inner = np.full(len(fold), np.nan)
        inner[fold != held] = folds_of(reference.groups[fold != held])
        learned = method.train(replace(whole, rows=training_rows(reference, inner)), chosen)
        pieces.append(
            method.predict(replace(whole, rows=manifest[of_item == held]), chosen, learned)
        )
    return render(reference.track, _apart(reference.track, pd.concat(pieces))[0])
