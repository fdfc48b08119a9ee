"""Read the hidden columns of a reference. No message quotes one."""

from itertools import pairwise

import numpy as np
import pandas as pd

from affectbench.errors import raise_problems
from affectbench.kinds import intervals
from affectbench.reading.table import Table, fold
from affectbench.reference.manifest_rows import changes
from affectbench.reference.selection import meets
from affectbench.targets import ClassTarget, Target, TextTarget
from affectbench.targets.target import QUESTION, Arrays, spread
from affectbench.track import GROUP, PEOPLE, SCORED, Track

YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "1.0"), 1)
YES_OR_NO |= dict.fromkeys(("no", "n", "false", "0", "0.0"), 0)


def read_labels(
    track: Track, table: Table, items: pd.DataFrame, scored: np.ndarray
) -> tuple[Table, pd.DataFrame, Arrays]:
    """The scored rows: as a table, parsed under the file's names, and the targets' cells.

    `items` has the table's public columns, indexed by position in the manifest.
    """
    every_row = _with_plain_columns(track, table, items)
    _check_text_rows(track, table, every_row, scored)
    table, rows = table.take(scored), every_row if scored.all() else every_row[scored]
    if not len(table):
        table.findings.add("No row is scored", "Leave `scored` blank in some.", file=table.file)
    raise_problems(table.findings)
    if GROUP.name in rows and GROUP.name not in items and (rows[GROUP.name] == "").all():
        rows = rows.drop(columns=GROUP.name) if track.group is None else rows

    cells: Arrays = {}
    columns: Arrays = {}
    if track.kind == "intervals":
        cells = columns = _read_events(track, table, rows)
    for target in track.answered if track.kind != "intervals" else ():
        if _is_there(track, target, table):
            cells |= _read_by_dataset(track, target, table, rows)
    # Of targets that share a column, the one that ignores least shows it best.
    for target in sorted(track.answered, key=lambda target: -len(target.ignore)):
        for column, stated in zip(target.columns, target.label_columns, strict=True):
            if column.name in cells:
                is_shared_text = isinstance(target, TextTarget) and target.rows
                columns[stated.name] = (
                    table.text(stated.name)
                    if is_shared_text and stated.name in table
                    else cells[column.name]
                )
    raise_problems(table.findings)
    return table, _joined(rows, columns), cells


def _joined(rows: pd.DataFrame, columns: Arrays) -> pd.DataFrame:
    """`assign` would copy every column, and turn text into another type in pandas 3."""
    added = {
        name: pd.Series(values, rows.index, values.dtype, copy=False)
        for name, values in columns.items()
    }
    return pd.DataFrame(dict(rows.items()) | added, rows.index, copy=False)


def scored_rows(track: Track, table: Table, items: pd.DataFrame) -> np.ndarray:
    """Which rows the column `scored` leaves in. `items` is as for `read_labels`."""
    if SCORED.name not in table:
        return np.ones(len(table), bool)
    flags = table.map(SCORED.name, lambda text: YES_OR_NO.get(fold(text or "yes"), -1), np.int8)
    table.flag(flags < 0, "A value is neither yes nor no", "Write yes or no.", SCORED.name)
    if track.kind == "intervals":
        return ~items.index.isin(items.index[flags == 0])
    return flags != 0


def _with_plain_columns(track: Track, table: Table, items: pd.DataFrame) -> pd.DataFrame:
    """With the hidden columns that are no target, as text."""
    taken = {*items, *(intervals.INTERVAL if track.kind == "intervals" else ())}
    # A function gets every column.
    if not any(score.function for score in track.scores):
        taken |= {SCORED.name, *PEOPLE} - {*track.hidden}
    taken |= {column.name for target in track.answered for column in target.label_columns}
    names = sorted(set(table.cells) - taken)
    return _joined(items, {name: table.categories(name) for name in names})


def _check_text_rows(track: Track, table: Table, rows: pd.DataFrame, scored: np.ndarray) -> None:
    """Where texts share a column, each row is some target's, and each item has all targets."""
    shared = [t for t in track.answered if isinstance(t, TextTarget) and t.rows]
    owned = {target.name: meets(track, rows, target.rows) for target in shared}
    if shared and all(target.rows for target in track.answered if isinstance(target, TextTarget)):
        fix = f"Make it meet one of: {'; '.join(' and '.join(map(str, t.rows)) for t in shared)}."
        stray = scored & ~np.any(list(owned.values()), axis=0)
        table.flag(stray, "A row belongs to no target", fix, shared[0].rows[0].column)
    for target in (target for target in shared if not target.optional):
        due = [at for own, at in track.by_columns(rows) if target.name in own.targets]
        lacks = rows.index.isin(rows.index[scored & np.any(due, axis=0)]) & ~rows.index.isin(
            rows.index[owned[target.name]]
        )
        kind = f"An item has no {target.name} {target.truth}"
        fix = f"Give each {track.item_name} at least one."
        table.flag(lacks & changes(rows.index.to_numpy()), kind, fix)


def _is_there(track: Track, target: Target, table: Table) -> bool:
    """An optional target may be left out of the labels, or left blank."""
    names = [c.name for c in target.label_columns if c.name in table or c.name not in track.lacked]
    return not target.optional or (
        all(name in table for name in names) and any(any(table.distinct(n)[1]) for n in names)
    )


def _read_by_dataset(track: Track, target: Target, table: Table, rows: pd.DataFrame) -> Arrays:
    """What a row's dataset lacks is not scored, whatever its cell holds."""
    if not any(column.name in track.lacked for column in target.columns):
        return _read_target(track, target, table, rows)
    cells = {c.name: target.as_column([None]).repeat(len(table)) for c in target.columns}
    for own, at in track.by_columns(rows):
        if not (kept := own.targets.get(target.name)):
            continue
        if missing := [column.name for column in kept.label_columns if column.name not in table]:
            fix = "Add it, or list it under `without` in each dataset that lacks it."
            table.findings.add("A column is missing", fix, file=table.file, column=missing[0])
            continue
        for name, values in _read_target(track, kept, table.take(at), rows[at]).items():
            cells.setdefault(name, np.full(len(table), np.nan))[at] = values
    return cells


def _read_target(track: Track, target: Target, table: Table, rows: pd.DataFrame) -> Arrays:
    if not (isinstance(target, TextTarget) and target.rows):
        return target.read_truth(table)
    own = meets(track, rows, target.rows)
    texts = target.read_truth(table.only(target.truth).take(own))[target.name]
    return {target.name: spread(texts, own, None)}


def _read_events(track: Track, table: Table, rows: pd.DataFrame) -> Arrays:
    is_event = intervals.is_event(table, list(track.targets))
    events = table.take(is_event)
    cells = {
        name: spread(v, is_event, np.nan)
        for name, v in intervals.read_intervals(events, track).items()
    }
    for name, target in track.targets.items():
        assert isinstance(target, ClassTarget)
        codes = spread(target.read_truth(events)[name].codes, is_event, -1)
        cells[name] = pd.Categorical.from_codes(codes, target.classes)
    spans = pd.DataFrame(cells, rows.index).reset_index(names="")
    twice = (spans.duplicated() & spans[intervals.INTERVAL].notna().all(axis=1)).to_numpy()
    table.flag(twice, f"Two events of one {track.item_name} have the same interval", "Remove one.")
    return cells


def truth_of(
    track: Track, table: Table, rows: pd.DataFrame, cells: Arrays, *, complete: bool
) -> pd.DataFrame:
    """One row for each scored item. Columns that differ among an item's rows are left out."""
    first = changes(rows.index.to_numpy())
    texts = {t.name: t for t in track.answered if t.is_text and t.name in cells}
    read = {
        name: _read_from_answers(target, table, rows, cells, complete=complete)
        for name, target in track.targets.items()
        if target.reading
    }
    truth = _joined(rows, cells | read)
    if track.kind == "intervals":
        truth = truth.drop(columns=list(cells))
    truth = truth.drop(columns=[*texts, *(t.truth for t in texts.values())], errors="ignore")
    if not first.all():
        differ = {name: ~first & changes(pd.factorize(column)[0]) for name, column in truth.items()}
        for name in differ.keys() & cells.keys():
            table.flag(differ[name], "The rows of one item differ", f"Give them the same {name}.")
        truth = truth.loc[first, [name for name in truth if not differ[name].any()]]
    return _joined(truth, {name: _references(cells[name], first) for name in texts})


def _references(texts: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Each item's texts as a tuple; None if it has none."""
    starts, every = [*np.flatnonzero(first).tolist(), len(texts)], texts.tolist()
    found = (tuple(sorted(filter(None, every[a:b]))) for a, b in pairwise(starts))
    return np.fromiter((references or None for references in found), object, len(starts) - 1)


def _read_from_answers(
    target: Target, table: Table, rows: pd.DataFrame, cells: Arrays, *, complete: bool
) -> object:
    reading = target.reading
    assert reading
    values, unclear = target.read_answers(rows[QUESTION], cells[reading.source])
    kind = f"A true answer to the {target.name} question {target.unclear[0]}"
    fix = f"Correct it, or change what the track allows. {target.unclear[1]}"
    table.flag(unclear, kind.removesuffix(", and is wrong"), fix, reading.source)
    if not reading.asks(rows[QUESTION]).any():
        table.findings.add(
            f"No scored row asks '{reading.question}'",
            f"Word the question so, or declare your wording under targets.{target.name}.question.",
            file=table.file,
            warning=not complete,
        )
    return values
