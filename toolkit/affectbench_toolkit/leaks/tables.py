"""Lay out paths, text and nested data as tables, so that an id stands beside its label."""

import csv
import html
import io
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations, zip_longest
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from affectbench.reading.columns import SEPARATORS
from affectbench.reading.table import to_number

Columns = dict[str, Any]
"""Lists or arrays of one length. The names only keep them apart."""
IsId = Callable[[object], bool]

_WIDEST = 64
"""A longer list is a column, not the cells of one row."""
_BEFORE, _AFTER = 6, 14
_HEAD = 300_000
_MOST_CUTS, _FOLDERS = 20, 3
_TOKEN = re.compile(r"""[^\s,;|"'`*()\[\]{}<>:=&，；：]+""")
_TABLE_ROW = re.compile(r"<((?:\w+:)?(?:tr|table-row))\b.*?</\1>", re.S)
_TAG = re.compile(r"</?(?:\w+:)?(?:t[dhr]|table-\w+|tc|tcPr|tcW|[prt]|span|li)\b[^<>]*>")


def length(table: Columns) -> int:
    """The number of rows."""
    return len(next(iter(table.values()), ()))


def in_path(path: PurePosixPath, is_id: IsId) -> Columns:
    """If a path names an item: that id, the rest of the file's name, and its nearest folders."""
    cuts = [0, *(mark.end() for mark in re.finditer(r"[-_. ]", path.stem)), len(path.stem) + 1]
    spans = (path.stem[start : end - 1] for start, end in combinations(cuts[:_MOST_CUTS], 2))
    folders = path.parent.parts[::-1][:_FOLDERS]
    name = max(filter(is_id, spans), key=len, default=None) or next(filter(is_id, folders), None)
    cells = (name, path.stem.replace(name, "", 1), *folders) if name else ()
    return {f"path {at}": [cell] for at, cell in enumerate(cells)}


def in_text(text: str, is_id: IsId) -> Iterator[Columns]:
    """As a delimited file, or else as lines of words and as the words around each id."""
    if table := _delimited(text):
        yield table
        return
    text = html.unescape(_TAG.sub(" ", _TABLE_ROW.sub(_as_one_line, text)))
    lines = list(filter(None, map(_TOKEN.findall, text.split("\n"))))
    from_left = _columns_of(words[:_AFTER] for words in lines)
    from_right = _columns_of(words[: -_BEFORE - 1 : -1] for words in lines)
    yield from_left | {f"-{name}": column for name, column in from_right.items()}
    words = list(chain.from_iterable(lines))
    # A bare number could be anything.
    names = {word for word in set(words) if is_id(word) and np.isnan(to_number(word))}
    padded = [""] * _BEFORE + words + [""] * _AFTER
    around = (padded[at : at + _BEFORE + _AFTER] for at, w in enumerate(words) if w in names)
    yield _columns_of(around)


def _as_one_line(row: re.Match[str]) -> str:
    return f"\n{' '.join(row[0].split())}\n"


def _columns_of(rows: Iterable[Sequence[Any]]) -> Columns:
    return {str(at): column for at, column in enumerate(zip_longest(*rows, fillvalue=""))}


def _delimited(text: str) -> Columns:
    """Empty unless most lines have one number of cells."""
    head = text[:_HEAD].rpartition("\n")[0] if len(text) > _HEAD else text
    usual = {}
    for mark in SEPARATORS[:-1]:
        with suppress(csv.Error, IndexError):
            widths = [len(row) for row in csv.reader(io.StringIO(head), delimiter=mark) if any(row)]
            width, count = Counter(widths).most_common()[0]
            if width > 1 and count >= max(2, 0.8 * len(widths)):
                usual[mark] = max(widths)
    if not usual:
        return {}
    # In a tie, the commas are decimal commas.
    mark = max(usual, key=lambda mark: (usual[mark], mark != ","))
    with suppress(ValueError, csv.Error), warnings.catch_warnings(action="ignore"):
        if len(text) <= _HEAD:
            rows = [row for row in csv.reader(io.StringIO(text), delimiter=mark) if any(row)]
            is_sideways = len(rows) <= _WIDEST < usual[mark]
            return _columns_of(zip_longest(*rows, fillvalue="") if is_sideways else rows)
        first = head.partition("\n")[0].split(mark)
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=mark,
            names=range(usual[mark]),
            skiprows=int(all(np.isnan(to_number(cell)) for cell in first)),
            index_col=False,
            on_bad_lines="skip",
        )
        return {str(name): column.to_numpy() for name, column in frame.items()}
    return {}


def in_data(value: Any, is_id: IsId, embedded: list[object]) -> list[Columns]:
    """The tables in nested data. Longer texts, bytes and wide arrays go into `embedded`."""

    def walk(value: Any, name: str, column_lengths: set[int]) -> list[Columns]:
        if isinstance(value, np.ndarray):
            value = _unwrapped(value)
        if isinstance(value, np.ndarray) and value.ndim > 1:
            embedded.append(value)
            return []
        if isinstance(value, dict):
            if len(value) <= _WIDEST and not any(is_id(k) or k.isdigit() for k in value):
                return fields({f"{name}/{key}": inner for key, inner in value.items()})
            return _stacked(
                table | {f"{name}/": [key] * length(table)}
                for key, inner in value.items()
                for table in walk(inner, f"{name}/*", set())
            )
        if not _is_list(value):
            if isinstance(value, bytes | bytearray) or (isinstance(value, str) and "\n" in value):
                embedded.append(value if isinstance(value, str) else bytes(value))
            return [{name: [None if isinstance(value, bytearray) else value]}]
        if len(value) > 1 and all(isinstance(v, str) and "\n" in v for v in value[:-1]):
            # A notebook saves a text as a list of its lines.
            embedded.append("".join(map(str, value)))
        if not _is_flat(value):
            if len(value) <= _WIDEST and not (_are_rows(value) and (len(value) > 1 or "*" in name)):
                return fields({f"{name}/{at}": inner for at, inner in enumerate(value)})
            return _stacked(table for row in value for table in walk(row, f"{name}/*", set()))
        is_in_row = "*" in name and len(value) not in column_lengths and not are_ids(value)
        if len(value) > _WIDEST or (len(value) > 2 and not is_in_row):
            return [{name: value}]
        cells = {f"{name}/{at}": [cell] for at, cell in enumerate(value)}
        return [cells | {name: [" ".join(map(str, value))]}]

    def are_ids(value: Any) -> bool:
        is_flat = _is_list(value) and len(value) >= 3 and _is_flat(value)
        return is_flat and all(isinstance(v, str) and is_id(v) for v in value[:_WIDEST])

    def fields(named: dict[str, Any]) -> list[Columns]:
        """Fields of one length go side by side, and single values beside each row."""
        id_lists = {name: value for name, value in named.items() if are_ids(value)}
        lengths = set(map(len, id_lists.values()))
        # Such as a list of items for each class.
        listed = [{"id": ids, "list": [name] * len(ids)} for name, ids in id_lists.items()]
        by_length: dict[int, Columns] = defaultdict(dict)
        for name, value in named.items():
            for table in walk(value, name, lengths):
                by_length[length(table)] |= table
        single = by_length.pop(1, {})
        names = (
            {name: cells for name, cells in single.items() if is_id(cells[0])} if by_length else {}
        )
        return [
            *(
                t | {name: [cells[0]] * n for name, cells in names.items()}
                for n, t in by_length.items()
            ),
            *([single] if single else ()),
            *([stack(listed)] if len(listed) > 1 else ()),
        ]

    return walk(value, "", set())


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)


def _is_flat(values: Any) -> bool:
    if isinstance(values, np.ndarray) and values.dtype != object:
        return not values.dtype.names
    return not any(isinstance(v, dict | list | tuple | np.ndarray | bytearray) for v in values)


def _are_rows(values: Any) -> bool:
    """Whether a short list holds records, and not the parts of one object."""
    if all(isinstance(value, dict) for value in values):
        return True
    return all(
        isinstance(row, list | tuple) and len(row) <= _WIDEST and _is_flat(row) for row in values
    )


def _unwrapped(array: np.ndarray) -> Any:
    """An array as a scalar, a column, or columns by name. A wide one stays as it is."""
    array = array.squeeze()
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    if array.dtype.kind in "SU":
        array = np.char.decode(array, "latin-1") if array.dtype.kind == "S" else array
        array = array.astype(object)
    elif array.dtype.kind == "f":
        array = array.astype(float)
    elif array.dtype.kind not in "iubO":
        return None
    if array.ndim < 2:
        return array if array.ndim else _unwrapped_item(array.item())
    if array.ndim > 2 or min(array.shape) > _WIDEST or not array.size:
        return array
    columns = array.T if array.shape[0] >= array.shape[1] else array
    named = {f"column {at}": column for at, column in enumerate(columns)}
    # Probabilities tell the class by their largest.
    return named if array.dtype == object else named | {"largest": columns.argmax(axis=0)}


def _unwrapped_item(item: Any) -> Any:
    return _unwrapped(item) if isinstance(item, np.ndarray) else item


def _stacked(tables: Iterable[Columns]) -> list[Columns]:
    """Tables below one another. Those with other columns stay apart."""
    groups: dict[str, list[Columns]] = defaultdict(list)
    for table in tables:
        groups[min(table, default="")].append(table)
    return [stack(group) for group in groups.values()]


def stack(tables: list[Columns]) -> Columns:
    """One table of all rows, blank where a table lacks a column."""
    names = list(dict.fromkeys(chain.from_iterable(tables)))[: 4 * _WIDEST]
    return {
        name: _joined([table[name] if name in table else [""] * length(table) for table in tables])
        for name in names
    }


def _joined(pieces: list[Any]) -> Any:
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        return np.concatenate(pieces)
    return list(chain.from_iterable(pieces))
