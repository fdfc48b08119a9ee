"""Lay out paths, text and JSON as tables, so that an id stands beside its label."""

import csv
import html
import io
import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations, islice, zip_longest
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from affectbench.reading.columns import SEPARATORS
from affectbench.reading.table import to_number

Columns = dict[str, Any]
"""Lists or arrays of one length. The names only keep them apart."""
IsId = Callable[[object], bool]

LONG = 20
"""So many rows are data, and not an example."""
_WIDEST = 64
"""A longer list is a column, not the cells of one row."""
_BEFORE, _AFTER = 6, 14
_SHORT, _HEAD = 20_000, 300_000
_MOST_CUTS, _FOLDERS, _MOST_TEXTS = 20, 3, 1_000
_TOKEN = re.compile(r"""[^\s,;|"'`*()\[\]{}<>:=&，；：]+""")
_TABLE_ROW = re.compile(r"<tr\b(?:(?!<tr\b).)*?</tr>", re.S)
_TAG = re.compile(r"</?(?:t[dhr]|p|span|li)\b[^<>]*>")
_ARFF_HEADER = re.compile(r"\A.*^@data\b", re.S | re.M | re.I)
_DECIMAL_COMMA = re.compile(r"\n-?\d+,\d+\s*\Z")
_BRACKETS = re.compile(r"[\[(]([^\[\]()]{39,})[\])]")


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


def lay_out(text: str, is_id: IsId) -> tuple[list[Columns], Columns, bool]:
    """A document's tables, one row that stands for it, and whether it is data and not prose."""
    if not text:
        return [], {}, False
    inner: list[str] = []
    if (data := parse_json(text)) is None:
        grid = delimited(text)
        found = list(in_text(text, grid, is_id))
        own, is_data = [grid] if grid else found[:2], length(grid) >= LONG
    else:
        found = in_json(data, is_id, inner)
        own, is_data = found, any(length(table) >= LONG for table in found)
    shortest = min(filter(None, own), key=length, default={})
    # Such as a notebook's cells and outputs.
    for part in inner if len(inner) < _MOST_TEXTS else ["\n".join(inner)]:
        found += lay_out(part, is_id)[0]
    return found, {name: [cells[-1]] for name, cells in shortest.items() if len(cells)}, is_data


def parse_json(text: str) -> Any:
    """The data of JSON or JSON Lines, or None."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(text)
        with suppress(ValueError):
            return list(map(json.loads, filter(str.strip, text.split("\n"))))
    return None


def delimited(text: str) -> Columns:
    """Empty unless most lines have one number of cells."""
    text = _ARFF_HEADER.sub("", text) if "@relation" in text[:_HEAD].lower() else text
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
    # pandas only warns where it drops the end of a row.
    with suppress(ValueError, csv.Error, Warning), warnings.catch_warnings(action="error"):
        if len(text) <= _HEAD:
            return _columns_of(r for r in csv.reader(io.StringIO(text), delimiter=mark) if any(r))
        first = head.partition("\n")[0].split(mark)
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=mark,
            names=range(usual[mark]),
            skiprows=int(all(np.isnan(to_number(cell)) for cell in first)),
            index_col=False,
            low_memory=False,
        )
        return {str(name): column.to_numpy() for name, column in frame.items()}
    return {}


def in_text(text: str, table: Columns, is_id: IsId) -> Iterator[Columns]:
    """The text's `delimited` table, and the other ways to lay it out."""
    if table:
        yield table
        if length(table) <= _WIDEST and len(table) >= LONG:
            yield _columns_of(table.values())
        # A quote may have misled. In a longer file, that is too costly to doubt.
        if len(text) > _SHORT and length(table) >= LONG:
            # A list with decimal commas.
            if len(table) == 2 and _DECIMAL_COMMA.search(text):
                yield {"line": text.split()}
            return
    text = html.unescape(_TAG.sub(" ", _TABLE_ROW.sub(_as_one_line, text)))
    whole_lines = [line for line in text.split("\n") if _TOKEN.search(line)]
    lines = list(map(_TOKEN.findall, whole_lines))
    width, count = max(Counter(map(len, lines)).items(), key=lambda n: n[1], default=(0, 0))
    width = max(width, _AFTER) if count >= max(LONG, len(lines) / 2) else _AFTER
    from_right = _columns_of(words[: -_BEFORE - 1 : -1] for words in lines)
    yield (
        _columns_of(words[:width] for words in lines)
        | {f"-{name}": column for name, column in from_right.items()}
        | {"line": whole_lines}
    )
    words = list(chain.from_iterable(lines))
    # A bare number could be anything.
    names = {word for word in set(words) if np.isnan(to_number(word)) and is_id(word)}
    padded = [""] * _BEFORE + words + [""] * _AFTER
    yield _columns_of(
        padded[at : at + _BEFORE + _AFTER] for at, w in enumerate(words) if w in names
    )
    # A list in brackets, on one line, or over all lines.
    long_lines = (line for line, words in zip(whole_lines, lines, strict=True) if words[LONG - 1 :])
    for listed in (*_BRACKETS.findall(text), *islice(long_lines, _WIDEST), text[:_HEAD]):
        for cells in (_TOKEN.findall(listed), listed.split(max(SEPARATORS[:-1], key=listed.count))):
            if len(cells) >= LONG:
                yield {"list": cells}


def _as_one_line(row: re.Match[str]) -> str:
    return f"\n{' '.join(row[0].split())}\n"


def _columns_of(rows: Iterable[Sequence[Any]]) -> Columns:
    return {str(at): column for at, column in enumerate(zip_longest(*rows, fillvalue=""))}


def in_json(value: Any, is_id: IsId, texts: list[str]) -> list[Columns]:
    """The tables in nested data. Texts of several lines go into `texts`."""

    def walk(value: Any, name: str, column_lengths: set[int]) -> list[Columns]:
        if isinstance(value, dict):
            if len(value) <= _WIDEST and not any(is_id(k) or k.isdigit() for k in value):
                return fields({f"{name}/{key}": inner for key, inner in value.items()})
            return _stacked(
                table | {f"{name}/": [key] * length(table)}
                for key, inner in value.items()
                for table in walk(inner, f"{name}/*", set())
            )
        if not isinstance(value, list):
            if isinstance(value, str) and "\n" in value:
                texts.append(value)
            return [{name: [value]}]
        if len(value) > 1 and all(isinstance(v, str) and "\n" in v for v in value[:-1]):
            # A notebook saves a text as a list of its lines.
            texts.append("".join(map(str, value)))
        if not _is_flat(value):
            if len(value) <= _WIDEST and not (_are_rows(value) and (len(value) > 1 or "*" in name)):
                return fields({f"{name}/{at}": inner for at, inner in enumerate(value)})
            if len(value) >= LONG and "*" not in name and all(map(_is_flat, value)):
                return [{f"{name}/{at}": cells for at, cells in _columns_of(value).items()}]
            return _stacked(table for row in value for table in walk(row, f"{name}/*", set()))
        is_in_row = "*" in name and len(value) not in column_lengths and not are_ids(value)
        if len(value) > _WIDEST or (len(value) > 2 and not is_in_row):
            return [{name: value}]
        cells = {f"{name}/{at}": [cell] for at, cell in enumerate(value)}
        return [cells | {name: [" ".join(map(str, value))]}]

    def are_ids(value: Any) -> bool:
        is_list = _is_flat(value) and len(value) >= 3
        return is_list and all(isinstance(v, str) and is_id(v) for v in value[:_WIDEST])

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


def _is_flat(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(v, dict | list) for v in value)


def _are_rows(values: list[Any]) -> bool:
    """Whether a short list holds records, and not the parts of one object."""
    are_records = all(isinstance(value, dict) for value in values)
    return are_records or all(_is_flat(row) and len(row) <= _WIDEST for row in values)


def _stacked(tables: Iterable[Columns]) -> list[Columns]:
    """Tables below one another. Those with other columns stay apart."""
    groups: dict[str, list[Columns]] = defaultdict(list)
    for table in tables:
        groups[min(table, default="")].append(table)
    return [stack(group) for group in groups.values()]


def stack(tables: list[Columns]) -> Columns:
    """One table of all rows, blank where a table lacks a column. Rare columns are left out."""
    counts = Counter(chain.from_iterable(tables))
    most = max(4 * _WIDEST, *map(len, tables))
    return {
        name: [cell for table in tables for cell in table.get(name, [""] * length(table))]
        for name, _ in counts.most_common(most)
    }
