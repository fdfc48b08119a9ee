"""An entry's rows for each kind of track, with the manifest's own ids."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from affectbench.api.writing import layouts
from affectbench.api.writing.layouts import Named
from affectbench.api.writing.options import Options
from affectbench.errors import Rejected
from affectbench.kinds.ids import locate, names_of
from affectbench.kinds.intervals import INTERVAL, outcome_columns
from affectbench.kinds.traces import recording_of
from affectbench.problems import Findings
from affectbench.reading.dataframe import read_dataframe
from affectbench.targets.model_output import PREDICTIONS, ModelOutput, flat
from affectbench.targets.target import Arrays, Target
from affectbench.track import DATASET, Track

_SECONDS = {"seconds": 1, "milliseconds": 0.001}
_LENGTH_SLACK = 0.05
"""An array may be longer or shorter than its recording by this share, plus a second and a hop."""


def rows_of(given: Any, track: Track, items: pd.DataFrame, options: Options) -> pd.DataFrame:
    """`items` is the manifest, or one dataset's part of it."""
    keyed = layouts.by_id(given, track) if options.ids is None else None
    if keyed is not None and track.kind != "items":
        return _of_recordings(keyed, track, items, options)
    if track.time and options.hop is not None:
        raise ValueError(f"hop= goes with a mapping from each {track.item_name} to its array")
    if keyed is None:
        columns = layouts.named(given, track, options.columns, options.changes)
        ids = {name: columns[name] for name in track.id if name in columns}
        ids = ids or layouts.index_ids(given, track)
        if options.ids is not None:
            if ids:
                raise ValueError("the predictions have ids of their own, so leave out ids=")
            ids = layouts.id_columns(options.ids, track)
    else:
        columns = layouts.named(list(keyed.values()), track, options.columns, options.changes)
        ids = layouts.id_columns(keyed.keys(), track)
    if not ids:
        raise ValueError(
            f"say which {track.item_name} each row is for: pass ids= with the "
            f"{', '.join(track.id)} of each row, or give a mapping from id to prediction"
        )
    layouts.length_of(columns | ids)
    return _rows(_find(ids, track, items), columns, track, options)


def _find(ids: Named, track: Track, items: pd.DataFrame) -> pd.DataFrame:
    """The manifest's row for each id. Id columns may be left out where the others suffice."""
    names = [name for name in track.id if name in ids]
    if not layouts.length_of(ids):
        return items[:0][[*track.id, *track.public]]
    known = items.drop_duplicates(list(track.id)) if track.time else items
    if len(names) < len(track.id) and known.duplicated(names).any():
        raise ValueError(
            f"the manifest has some {'/'.join(names)} more than once, so give each "
            f"{track.item_name}'s ({', '.join(track.id)})"
        )
    findings = Findings()
    frame = pd.DataFrame({name: _coded(flat(name, ids[name]), known[name]) for name in names})
    columns = [column for column in track.manifest_columns if column.name in names]
    table = read_dataframe(frame, PREDICTIONS, columns, findings)
    assert table is not None
    positions = locate(table, replace(track, id=tuple(names), datasets={}), known, track.item_name)
    if findings.problems:
        raise Rejected(findings.problems)
    return known.iloc[positions][[*track.id, *track.public]]


def _coded(ids: np.ndarray, known: pd.Series) -> Any:
    """In the manifest's own categories, if all are spelt as there."""
    if ids.dtype == object:
        with suppress(TypeError, ValueError):
            names = known.array.categories
            # Ids mostly come in the order of the labels' file, and then need no look-up.
            is_same = len(ids) == len(names) and (ids == names.to_numpy()).all()
            codes = np.arange(len(ids)) if is_same else names.get_indexer(pd.Index(ids, object))
            if (codes >= 0).all():
                return pd.Categorical.from_codes(codes, dtype=known.dtype, validate=False)
    return ids


def _cells(given: Named, items: pd.DataFrame, track: Track, options: Options) -> Arrays:
    """The entry's columns of the targets that are given. `items` tells each row's dataset."""
    cells: Arrays = {}
    read = {target.reading.source for target in track.targets.values() if target.reading}
    for target in track.answered:
        if (name := target.name) in given:
            stated = options.order(name), options.scale(name), options.logits
            output = ModelOutput(name, given[name], *stated, name in read, options.changes)
            if any(column.name in track.lacked for column in target.columns):
                cells |= _by_dataset(target, output, items, track)
            else:
                cells |= target.from_model(output)
    return cells


def _by_dataset(target: Target, output: ModelOutput, items: pd.DataFrame, track: Track) -> Arrays:
    """A model may give what a dataset lacks, or not. Zeros stand there, and reach no file."""
    cells = {column.name: np.zeros(len(items), object) for column in target.columns}
    for own, at in track.by_columns(items):
        if not (kept := own.targets.get(target.name)):
            continue
        values = output.values[at]
        if isinstance(values, pd.DataFrame) and target.is_wide:
            values = values.dropna(axis=1, how="all")
        # A model with only the dataset's columns must not be warned of the others.
        is_narrow = values.shape[1:] == (len(kept.columns),)
        found = (kept if is_narrow else target).from_model(replace(output, values=values))
        for name, column in found.items():
            cells[name][at] = np.asarray(column)
    return {name: pd.Series(column).infer_objects().to_numpy() for name, column in cells.items()}


def _rows(items: pd.DataFrame, columns: Named, track: Track, options: Options) -> pd.DataFrame:
    """`items` has the manifest's row for each row of the columns."""
    items = items.reset_index(drop=True)
    if track.kind == "intervals":
        return _intervals(items, columns, track, options)
    if track.time and (time := track.time.column) in columns:
        items[time] = flat(time, columns[time])
    return items.assign(**_cells(columns, items, track, options))


def _of_recordings(
    keyed: Mapping[Any, Any], track: Track, items: pd.DataFrame, options: Options
) -> pd.DataFrame:
    if track.time and options.hop is None:
        raise ValueError("give hop=, the seconds from one value to the next: 0.02 for 50 Hz")
    recordings = _find(layouts.id_columns(keyed.keys(), track), track, items)
    pieces = [_of_recording(key, value, track, options) for key, value in keyed.items()]
    lengths = np.array([layouts.length_of(piece) for piece in pieces], int)
    filled = [piece for piece, length in zip(pieces, lengths, strict=True) if length]
    if any(piece.keys() != filled[0].keys() for piece in filled):
        raise ValueError(f"give each {track.item_name} the same targets")
    names = filled[0] if filled else ()
    columns = {name: layouts.joined([piece[name] for piece in filled]) for name in names}
    if track.time:
        if track.time.column in columns:
            raise ValueError("values with their own times go into one DataFrame, without hop=")
        each = recordings.iloc[np.repeat(np.arange(len(recordings)), lengths)]
        cells = _cells(columns, each, track, options)
        return _resampled(recordings, lengths, cells, track, items, options)
    spotted = recordings.iloc[np.repeat(np.arange(len(recordings)), lengths)]
    rows = _rows(spotted, columns, track, options) if filled else _empty(spotted, track)
    return pd.concat([rows, _empty(recordings[lengths == 0], track)])


def _of_recording(key: Any, value: Any, track: Track, options: Options) -> Named:
    # A model that is given one recording returns a batch of one.
    shape: tuple[int, ...] = getattr(value, "shape", ())
    axes = 2 if [target.has_classes for target in track.answered] == [False] else 3
    if track.time and len(shape) >= axes and shape[0] == 1:
        value = value[0]
    try:
        return layouts.named(value, track, options.columns, options.changes)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _empty(recordings: pd.DataFrame, track: Track) -> pd.DataFrame:
    """Rows that say that nothing was found in these recordings."""
    blank = np.full(len(recordings), "", object)
    return recordings.assign(**dict.fromkeys([*INTERVAL, *outcome_columns(track)], blank))


def _intervals(items: pd.DataFrame, columns: Named, track: Track, options: Options) -> pd.DataFrame:
    if lacking := [name for name in (*INTERVAL, *outcome_columns(track)) if name not in columns]:
        raise ValueError(f"the intervals have no {lacking[0]}")
    ends = np.array([pd.to_numeric(flat(name, columns[name])) for name in INTERVAL], float)
    found = ~np.isnan(ends).all(axis=0)
    ends, rows = ends[:, found], items[found]
    if options.unit not in (None, track.counts_in):
        ends = _converted(ends, rows, track, options)
    elif not track.in_seconds and (ends[np.isfinite(ends)] % 1).any():
        fix = 'If they are times, pass unit="seconds" or unit="milliseconds".'
        options.changes.findings.add("The intervals are not in whole frames", fix)
        raise Rejected(options.changes.findings.problems)
    # What is no frame number stays as it is, for the check to report.
    is_whole = not track.in_seconds and (np.abs(ends) < 2**53).all()
    cells = dict(
        zip(INTERVAL, (ends.astype(int) if is_whole else ends).astype(object), strict=True)
    )
    classes = {name: columns[name][found] for name in track.targets}
    if sure := track.confidence:
        cells[sure] = flat(sure, columns[sure])[found].astype(object)
    rows = rows.assign(**cells, **_cells(classes, rows, track, options))
    return pd.concat([rows, _empty(items[~found], track)]).sort_index()


def _converted(times: np.ndarray, rows: pd.DataFrame, track: Track, options: Options) -> np.ndarray:
    """From the caller's unit to the track's own."""
    unit, own = str(options.unit), track.counts_in
    if "frames" not in (unit, own):
        options.changes.say(f"Turned {unit} into {own}.")
        return times * _SECONDS[unit]
    datasets = list(rows[DATASET]) if track.datasets else [None] * len(rows)
    rates = [track.frame_rate(dataset) for dataset in datasets]
    if None in rates:
        raise ValueError(
            f"the frame rate is not known: give {own}, or settings={{'frame_rate': ...}}"
        )
    first = track.settings["first_frame"] or 0
    for rate in dict.fromkeys(rates):
        options.changes.say(
            f"Turned {unit} into {own} at {rate:g} a second, counting from {first}."
        )
    if track.in_seconds:
        return times / np.array(rates, float)
    return np.rint(times * _SECONDS[unit] * np.array(rates, float)) + first


def _resampled(
    recordings: pd.DataFrame,
    lengths: np.ndarray,
    cells: Arrays,
    track: Track,
    items: pd.DataFrame,
    options: Options,
) -> pd.DataFrame:
    """The values at the manifest's times. `cells` has the recordings' arrays end to end."""
    timing, hop, offset = track.time, options.hop, options.offset
    assert timing and hop
    names = names_of(recordings, track.id)
    if not lengths.all() or not names:
        raise ValueError(
            f"{names[lengths.argmin()] if names else PREDICTIONS}: there are no values"
        )
    numbers = recording_of(track, items)
    number = numbers[items.index.get_indexer(recordings.index)]
    first, end = np.searchsorted(numbers, number), np.searchsorted(numbers, number, "right")
    rows = items.iloc[np.concatenate([np.arange(a, b) for a, b in zip(first, end, strict=True)])]
    of_row, starts = np.repeat(np.arange(len(names)), end - first), np.cumsum(lengths) - lengths
    exact = np.round((rows[timing.column].to_numpy() - offset) / hop, 9)
    held = exact.clip(0, lengths[of_row] - 1)
    position = starts[of_row] + held

    is_number = {c.name for t in track.answered if t.is_continuous for c in t.columns}
    columns = {}
    for name, values in cells.items():
        if name not in is_number:
            columns[name] = values[np.floor(position + 0.5).astype(int)]
        elif np.isfinite(values).all():
            columns[name] = np.interp(position, np.arange(len(values)), values)
        else:
            at = np.isfinite(values).argmin()
            which = np.searchsorted(starts, at, "right") - 1
            raise ValueError(f"{names[which]}: value {at - starts[which]} of {name} is not finite")
    options.changes.say(
        f"Resampled from a value every {hop:g} s, the first at {offset:g} s, to the manifest's "
        f"frames every {timing.step:.4g} s. Held the first or last value for "
        f"{np.count_nonzero(held != exact):,} frames."
    )

    due, covered = items[timing.column].to_numpy()[end - 1], offset + (lengths - 1) * hop
    slack = _LENGTH_SLACK * np.abs(due) + 1 + hop
    for at in np.flatnonzero((covered < due - slack) | (covered > due + timing.tail + slack)):
        options.changes.findings.add(
            f"An array's length does not fit its {track.item_name}",
            f"Its last value is at {covered[at]:.4g} s, and the last frame at {due[at]:.4g} s. "
            "Check hop=, and that time is the array's first axis.",
            value=names[at],
            warning=True,
        )
    return rows.assign(**columns)
