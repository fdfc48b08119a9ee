"""Read the public columns of a reference, and sort its rows by key."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from affectbench.errors import raise_problems
from affectbench.kinds import traces
from affectbench.kinds.ids import codes_of, numbered_name
from affectbench.problems import suggestion
from affectbench.reading.table import Table, fold
from affectbench.targets.target import Arrays
from affectbench.track import DATASET, Track

_DIGITS = re.compile(r"([0-9]{1,18})")


def read_items(track: Track, table: Table) -> tuple[Table, pd.DataFrame, np.ndarray]:
    """The table and its public columns in the manifest's order, and which rows open an item."""
    if not len(table):
        fix = "Add the labels below the header."
        table.findings.add("The file has no rows", fix, file=table.file)
    columns: Arrays = {}
    for name in (column.name for column in track.manifest_columns):
        if track.time and name == track.time.column:
            columns[name] = traces.read_times(table, track.time)
        elif track.datasets and name == DATASET:
            columns[name] = _read_datasets(track, table)
        elif name in track.id or name in track.unit:
            columns[name] = table.names(name, numbered_name if name in track.numbered else str)
        else:
            columns[name] = table.categories(name)
    for name in (column.name for column in track.optional_manifest_columns):
        if name in table and (is_stated := table.text(name) != "").any():
            table.only(name).take(is_stated).whole_numbers(name, 1, 2**31)
            columns[name] = table.categories(name, numbered_name)
    raise_problems(table.findings)
    items = pd.DataFrame(columns, copy=False)
    if (order := _order(items, track.key)) is not None:
        table, items = table.take(order), items.iloc[order].reset_index(drop=True)
    first = changes(codes_of(items, track.id))
    if track.time:
        first |= changes(items[track.time.column].to_numpy())
    if track.has_one_row_an_item:
        fix = f"Keep one row for each {', '.join(track.key)}."
        table.flag(~first, "An item appears twice", fix)
    elif public := [name for name in items if name not in track.key]:
        fix = f"Give all rows of one {', '.join(track.id)} the same {', '.join(public)}."
        differ = ~first & changes(codes_of(items, public))
        table.flag(differ, "The rows of one item differ in a public column", fix)
    raise_problems(table.findings)
    return table, items, first


def _read_datasets(track: Track, table: Table) -> pd.Categorical:
    """Labels may name a corpus that the declaration does not."""
    names = table.names(DATASET, fold)
    for name in set(names.categories) - {"", *track.datasets}:
        if not re.fullmatch(r"\w[\w.-]{0,39}", name):
            fix = "Use a short name of letters and digits: it becomes part of a file's name."
            table.flag(np.asarray(names == name), "A dataset's name cannot be used", fix, DATASET)
        elif hint := suggestion(name, track.datasets):
            kind = "A dataset is not one that the track declares, so it gets its own file"
            table.flag(np.asarray(names == name), kind, hint.strip(), DATASET, warning=True)
    return names


def changes(values: np.ndarray) -> np.ndarray:
    """Which values differ from the one before."""
    return np.append(True, values[1:] != values[:-1])


def _natural(name: str) -> str:
    """A key that sorts `clip2` before `clip10`."""
    pieces = _DIGITS.split(name)
    pieces[1::2] = [digits.zfill(18) for digits in pieces[1::2]]
    return "\1".join(pieces) + "\0" + name


def _ranks(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "f":
        return np.asarray(column)
    keys = list(map(_natural, column.array.categories.tolist()))
    ranks = np.empty(len(keys), np.int32)
    ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
    return ranks[column.array.codes]


def _order(rows: pd.DataFrame, columns: Sequence[str]) -> np.ndarray | None:
    """The order that sorts the rows. None if they are sorted, as they mostly are."""
    ranks = [_ranks(rows[name]) for name in reversed(columns)]
    in_order = np.ones(len(rows) - 1, bool)
    for values in ranks:
        in_order = (values[:-1] < values[1:]) | ((values[:-1] == values[1:]) & in_order)
    return None if in_order.all() else np.lexsort(ranks)
