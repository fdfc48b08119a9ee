"""Bring arrays, mappings and DataFrames into one layout: values by column name."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any

import numpy as np
import pandas as pd

from affectbench.metrics.arrays import as_array
from affectbench.reading.columns import plain, spellings
from affectbench.targets import ClassTarget, WideTarget
from affectbench.targets.model_output import Changes, Values
from affectbench.track import Track

Named = dict[str, Values]


def as_values(given: Any) -> Values:
    """Numbers of one shape become an array of numbers. All else stays an object a row."""
    if isinstance(given, pd.DataFrame):
        return given.to_numpy() if isinstance(given.columns, pd.RangeIndex) else given
    if hasattr(given, "label_ids"):
        # What a Hugging Face Trainer returns. Its labels are never read.
        given = given.predictions
        if isinstance(given, tuple):
            raise ValueError(
                "the model has several outputs: pass the one that you mean, such as "
                "result.predictions[0]"
            )
    if isinstance(given, str | Mapping | set) or not hasattr(given, "__len__"):
        raise ValueError(f"expected an array or a list of values, not {type(given).__name__}")
    if hasattr(given, "shape"):
        given = as_array(given)
        if given.dtype != object:
            return given.astype(object) if given.dtype.kind == "U" else given
    if len(given) and pd.api.types.infer_dtype(given, skipna=False) == "string":
        return given if isinstance(given, np.ndarray) else np.fromiter(given, object, len(given))
    cells = [_plain_cell(cell) for cell in given]
    if cells and all(isinstance(cell, Mapping) for cell in cells):
        return pd.DataFrame([{k: _plain_cell(v) for k, v in cell.items()} for cell in cells])
    lengths = {len(cell) if isinstance(cell, list) else None for cell in cells}
    is_numeric = len(lengths) == 1 and not any(isinstance(cell, str) for cell in cells)
    if is_numeric and (array := np.array(cells)).dtype.kind in "biuf":
        # A model that is given one item returns a batch of one.
        return array[:, 0] if array.ndim == 3 and array.shape[1] == 1 else array
    return np.fromiter(cells, object, len(cells))


def _plain_cell(cell: Any) -> Any:
    if hasattr(cell, "shape"):
        cell = as_array(cell).tolist()
    if isinstance(cell, list | tuple):
        return [_plain_cell(part) for part in cell]
    return fspath(cell) if isinstance(cell, PathLike) else cell


def joined(pieces: Sequence[Values]) -> Values:
    """The rows of several recordings, one after the other."""
    if all(isinstance(piece, pd.DataFrame) for piece in pieces):
        return pd.concat(pieces)
    if len({piece.shape[1:] for piece in pieces}) > 1:
        shapes = " and ".join(sorted({str(piece.shape) for piece in pieces})[:3])
        raise ValueError(f"the arrays must differ only in their first axis, but have {shapes}")
    return np.concatenate(pieces)


def known_names(track: Track) -> dict[str, str]:
    """The track's ids, columns and targets, by their plain spellings."""
    columns = spellings([*track.manifest_columns, *track.entry_columns])
    return {plain(t.name): t.name for t in track.answered} | {k: c.name for k, c in columns.items()}


def is_by_column(given: Any, track: Track) -> bool:
    """Whether a mapping's keys are columns of the track, and not ids."""
    known = known_names(track)
    return isinstance(given, Mapping) and any(
        isinstance(key, str) and plain(key) in known for key in given
    )


def by_id(given: Any, track: Track) -> Mapping[Any, Any] | None:
    """The predictions by item or recording, if that is how they are given."""
    if isinstance(given, pd.Series) and _has_ids(given):
        if not given.index.is_unique:
            raise ValueError(f"the index has {given.index[given.index.duplicated()][0]!r} twice")
        return dict(given.items())
    if not is_by_column(given, track):
        return given if isinstance(given, Mapping) else None
    if any(known_names(track).get(plain(str(name))) in track.id for name in given):
        return None
    targets = {name: by_id(values, track) for name, values in given.items()}
    if not (keyed := {name: found for name, found in targets.items() if found is not None}):
        return None
    keys = next(iter(keyed.values())).keys()
    if len(keyed) < len(targets) or any(found.keys() != keys for found in keyed.values()):
        raise ValueError(f"give {', '.join(targets)} for the same ids")
    return {key: {name: found[key] for name, found in keyed.items()} for key in keys}


def _has_ids(given: pd.Series | pd.DataFrame) -> bool:
    """An unnamed index of numbers only counts rows, though it may happen to look like ids."""
    return given.index.name is not None or given.index.dtype.kind not in "iu"


def named(given: Any, track: Track, columns: Sequence[str] | None, changes: Changes) -> Named:
    """Values by the track's name for them. `columns` names those of a plain array."""
    if not is_by_column(given, track):
        values = as_values(given)
        if not isinstance(values, pd.DataFrame):
            return _of_array(values, track, columns, changes)
        given = {name: values[name] for name in values.columns.unique()}
        for at, name in enumerate(values.index.names):
            if name is not None and plain(str(name)) not in {plain(str(key)) for key in given}:
                given[name] = values.index.get_level_values(at)
    indexes = [v.index for v in given.values() if isinstance(v, pd.Series | pd.DataFrame)]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise ValueError("the Series have different indexes, so their rows may not belong together")
    known, found = known_names(track), {}
    for title, values in given.items():
        if (name := known.get(plain(str(title)))) in found:
            raise ValueError(f"{name} is given twice")
        if name:
            found[name] = as_values(values)
    others = {title: v for title, v in given.items() if plain(str(title)) not in known}
    _gather_class_columns(found, others, track)
    if others:
        changes.say(f"Left out what {track.name} does not ask for: {', '.join(map(str, others))}.")
    return found


def _gather_class_columns(found: Named, others: dict[Any, Any], track: Track) -> None:
    """Move the columns that each hold one class or label under their target."""
    for target in (target for target in track.answered if target.name not in found):
        if isinstance(target, WideTarget):
            parts = {name: found.pop(name) for name in target.names if name in found}
        elif isinstance(target, ClassTarget) and not target.optional:
            titles = [t for t in others if isinstance(t, str) and target.vocabulary.code(t) >= 0]
            parts = {title: as_values(others.pop(title)) for title in titles}
        else:
            continue
        if parts:
            found[target.name] = pd.DataFrame({k: np.ravel(v) for k, v in parts.items()})


def _of_array(
    values: np.ndarray, track: Track, columns: Sequence[str] | None, changes: Changes
) -> Named:
    targets = [target.name for target in track.answered if not target.optional]
    if track.kind == "intervals":
        columns = columns or [c.name for c in track.entry_columns if c.name not in track.id]
    elif columns is None and len(targets) > 1:
        raise ValueError(
            f"say which target each column of the array is, such as columns={targets}, "
            "or give a mapping from each target to its values"
        )
    names, known = list(columns or targets), known_names(track)
    if unknown := [name for name in names if plain(name) not in known]:
        raise ValueError(f"columns= has {unknown[0]!r}, but {track.name} has {', '.join(targets)}")
    if len(set(map(plain, names))) < len(names):
        raise ValueError("columns= names a column twice")
    if len(names) == 1:
        return {known[plain(names[0])]: values}
    return named(
        dict(zip(names, split(values, len(names), names), strict=True)), track, None, changes
    )


def split(values: np.ndarray, count: int, names: Sequence[str]) -> list[Any]:
    """The `count` columns of an array, or of rows that are lists."""
    if values.shape[1:] == (count,):
        return list(values.T)
    if not all(isinstance(row, list) and len(row) == count for row in values):
        found = f"shape {values.shape}" if values.dtype != object else "other rows"
        raise ValueError(f"expected rows of ({', '.join(names)}), but got {found}")
    return [[row[at] for row in values] for at in range(count)]


def id_columns(ids: Any, track: Track) -> Named:
    """Ids by column. Those with fewer parts than the track's id are its last parts."""
    if isinstance(ids, set | frozenset):
        raise ValueError("ids= takes a list, since a set has no order")
    if isinstance(ids, pd.DataFrame | Mapping):
        known = known_names(track)
        given = {known.get(plain(str(title))): values for title, values in ids.items()}
        return {name: as_values(given[name]) for name in track.id if name in given}
    values = np.asarray(as_values(ids if hasattr(ids, "shape") else list(ids)))
    first = values[0] if len(values) else None
    if not isinstance(first, list | np.ndarray):
        return {track.id[-1]: values}
    names = track.id[-len(first) :]
    return dict(zip(names, map(as_values, split(values, len(names), names)), strict=True))


def index_ids(given: Any, track: Track) -> Named:
    """The ids in the index of a DataFrame, or of the DataFrames in a mapping."""
    for frame in given.values() if isinstance(given, Mapping) else [given]:
        if isinstance(frame, pd.Series | pd.DataFrame) and _has_ids(frame):
            return id_columns(frame.index, track)
    return {}


def length_of(columns: Named) -> int:
    """How many rows the columns have."""
    lengths = {name: len(values) for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the lengths differ: {lengths}. Join batches into one array each")
    return max(lengths.values(), default=0)
