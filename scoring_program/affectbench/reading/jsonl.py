"""Read JSON Lines, or the same records saved as one list, into a table."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.lines import unfenced
from affectbench.reading.lists import Record, as_text
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_utf8, without_guesses

_BETWEEN_RECORDS = re.compile(r"[\s,\]]*(?:\[\s*(?=[{\]])[\s\]]*)?")
_ONE_A_LINE = (
    'Write one object a line, such as {"name": "text"}, or one list of such objects. '
    'In pandas, use to_json(orient="records").'
)
_ONE_A_ROW = f"Give each row an object of its own, with no object around them all. {_ONE_A_LINE}"
NOT_JSON = (
    "A line is not valid JSON",
    "Write each object with json.dumps. JSON has double quotes, not single quotes as Python "
    f"prints them, and null, true and false in lower case. {_ONE_A_LINE}",
)
_OPENING_ALONE = re.compile(r"\{ *\n")
_MOST_BROKEN_LINES, _INDENT = 1_000, 40
_ABSENT, _TWICE = object(), object()


class Row(NamedTuple):
    """A row's values by column, and where it is."""

    line: int
    values: dict[str | None, Any]
    path: str = ""
    is_blank: bool = False
    """It stands for an empty list of rows."""


def read_jsonl(
    source: Source,
    columns: Sequence[Column],
    findings: Findings,
    max_rows: int = limits.JSON_RECORDS,
) -> Table | None:
    """The declared fields of each record; null is empty. None if the file is no such table."""
    if (content := read_utf8(source, findings, limits.JSON_BYTES)) is None:
        return None
    return parse_jsonl(content, Fields(columns, source.name, findings, max_rows))


def parse_jsonl(content: bytes, fields: "Fields") -> Table | None:
    """Like `read_jsonl`, for what `read_utf8` returned."""
    if content.count(b"\n{") > fields.max_rows:
        fields.refuse(limits.exceeded("rows", fields.max_rows), "Remove surplus rows.")
        return None
    records = _records(content, fields.file, fields.findings)
    return fields.table((Row(line, fields.named(record)) for line, record in records), len(content))


def has_fields(content: bytes, fields: "Fields") -> bool:
    """Whether the first record is a row with these fields. Empty lists leave it to the next."""
    is_row = False
    for _, record in islice(_records(content, fields.file, fields.findings, 1), fields.max_rows):
        values = fields.named(record)
        fields.add(Row(1, values))
        if not (is_row := not fields.findings.problems) or [] not in values.values():
            break
    return is_row


class Fields:
    """Collects the records' values by column."""

    def __init__(
        self, columns: Sequence[Column], file: str, findings: Findings, max_rows: int
    ) -> None:
        self.columns, self.file, self.findings, self.max_rows = columns, file, findings, max_rows
        self.required = [column.name for column in columns if not column.optional]
        self.may_be_empty = self._is_refused = False
        self.lines: list[int] = []
        self._paths: list[str] = []
        self.text_bytes = 0
        self._cells: dict[str, list[str | float]] = {column.name: [] for column in columns}
        self._usable: set[str] = set()
        names = {spelling: column.name for spelling, column in spellings(columns).items()}
        # A database's export has `_id` beside `id`.
        self.name_of = lru_cache(2**12)(
            lambda key: None if key.startswith("_") else names.get(plain(key))
        )

    def lists(self, key: str) -> bool:
        """Whether this field may hold a list."""
        name = self.name_of(key)
        return any(c.separator or c.holds_list for c in self.columns if c.name == name)

    def named(self, record: Record) -> dict[str | None, Any]:
        """The record's values by the names of their columns."""
        values: dict[str | None, Any] = {}
        for key, value in record:
            if name := self.name_of(key):
                values[name] = _TWICE if name in values else value
        return values

    def refuse(self, kind: str, fix: str, **place: Any) -> None:
        """Report what ends the reading."""
        self._is_refused = True
        self.findings.add(kind, fix, file=self.file, **place)

    def add(self, row: Row) -> None:
        """Append one row."""
        values = row.values
        self.lines.append(row.line)
        self._paths.append(row.path)
        self.text_bytes += len(row.path)
        for column in self.columns:
            is_listed = column.list_field and column.list_field in values
            cell = values.get(column.name, None if is_listed else _ABSENT)
            self._cells[column.name].append(self._cell(cell, column))

    def table(self, rows: Iterable[Row], file_bytes: int) -> Table | None:
        """None if no row had a required field, since all else would follow from that."""
        for row in rows:
            if len(self.lines) == self.max_rows:
                self.refuse(limits.exceeded("rows", self.max_rows), "Remove surplus rows.")
                break
            if file_bytes + self.text_bytes > limits.TABLE_MEMORY_BYTES:
                kind = limits.exceeded("bytes in memory", limits.TABLE_MEMORY_BYTES)
                self.refuse(kind, "Shorten the values.")
                break
            self.add(row)
        if self.may_be_empty and not self.lines:
            self._usable.update(self.required)
        elif not (self.lines or self._is_refused or self.findings.unread[self.file]):
            self.refuse("The file is empty", _ONE_A_LINE)
        is_read = self.lines or self.may_be_empty
        if self._is_refused or not is_read or not self._usable.issuperset(self.required):
            return None
        cells = {}
        for column in (column for column in self.columns if column.name in self._usable):
            values = self._cells.pop(column.name)
            are_numbers = column.numeric and all(type(value) is float for value in values)
            cells[column.name] = np.array(values, float if are_numbers else object)
        paths = np.array(self._paths, object) if any(self._paths) else None
        lines = np.array(self.lines, int)
        return without_guesses(Table(self.file, cells, lines, self.findings, paths=paths))

    def _cell(self, value: Any, column: Column) -> str | float:
        if value is _ABSENT:
            if not column.optional:
                fix = f'Give each row an object of its own, with a field "{column.name}".'
                self._report("A field is missing", fix, column.name)
            return ""
        if value is _TWICE:
            self._report("A field appears twice", "Keep one.", column.name)
            return ""
        cell = _as_cell(value, column)
        if cell is None and bool not in column.json_types:
            fix = "Write it as one text in double quotes."
            self._report("A value is not a JSON string", fix, column.name, value)
        elif cell is None:
            fix = "Write one text or number."
            self._report("A value is of the wrong JSON type", fix, column.name, value)
        else:
            self._usable.add(column.name)
            self.text_bytes += sys.getsizeof(cell) if isinstance(cell, str) else 0
        return "" if cell is None else cell

    def _report(self, kind: str, fix: str, column: str, value: object = None) -> None:
        place: dict[str, Any] = {"file": self.file, "line": self.lines[-1], "path": self._paths[-1]}
        self.findings.add(kind, fix, column=column, value=value, **place)


def _as_cell(value: Any, column: Column) -> str | float | None:
    """A JSON value as a delimited file would hold it. None if the column does not take it."""
    kind = type(value)
    if kind is str:
        # Half an emoji, as cut by a tokenizer, is valid JSON but cannot be written as UTF-8.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None:
        return ""
    if column.holds_list and isinstance(value, list):
        return as_text(value)
    if kind is list:
        words = [_as_cell(item, Column(column.name)) for item in value]
        if column.separator is None or None in words:
            return None
        return column.separator.join(map(str, words))
    if kind not in column.json_types:
        return None
    if kind is bool:
        return float(value) if column.list_field else str(value).lower()
    if column.numeric and abs(value) < 2**53:
        return float(value)
    return str(int(value) if kind is float and value.is_integer() else value)


def is_too_deep(value: Any, levels: int = limits.JSON_DEPTH) -> bool:
    """Whether it has more levels of lists and objects."""
    if not isinstance(value, list):
        return False
    inner = (item for _, item in value) if isinstance(value, Record) else value
    return levels == 0 or any(is_too_deep(item, levels - 1) for item in inner)


def _records(
    content: bytes, file: str, findings: Findings, most_broken: int = _MOST_BROKEN_LINES
) -> Iterator[tuple[int, Record]]:
    """Each sound record with its first line. The others are reported."""
    decoder = json.JSONDecoder(object_pairs_hook=Record)
    too_deep = limits.exceeded("levels of nesting", limits.JSON_DEPTH), _ONE_A_LINE
    # The decoder sees only a window, so that no record can fill the memory.
    stream = io.TextIOWrapper(io.BytesIO(unfenced(content)[0]), encoding="utf-8", newline="\n")
    window, start, line, broken, is_whole = "", 0, 1, 0, False
    while broken < most_broken:
        gap = _BETWEEN_RECORDS.match(window, start)
        assert gap is not None
        line, start = line + window.count("\n", start, gap.end()), gap.end()
        if len(window) - start <= 2 * limits.LINE_LENGTH and not is_whole:
            more = stream.read(2 * limits.LINE_LENGTH)
            kept = max(0, start - _INDENT)
            window, start, is_whole = window[kept:] + more, start - kept, not more
            continue
        if start == len(window):
            return
        fault, at = None, start
        try:
            record, end = decoder.raw_decode(window, start)
            brackets = window.count("[", start, end) + window.count("{", start, end)
            if brackets > limits.JSON_DEPTH and is_too_deep(record):
                fault = too_deep
            elif not isinstance(record, Record):
                fault = "A line is not a JSON object", _ONE_A_LINE
        except RecursionError:
            fault, end = too_deep, start
        except ValueError as error:
            fault, end = NOT_JSON, getattr(error, "pos", start)
        is_indented = bool(_OPENING_ALONE.match(window, start))
        if fault and is_indented:
            at = max(start, window.rfind("\n", 0, end) + 1) if fault is NOT_JSON else start
            # The next record opens at this one's depth.
            indent = window[window.rfind("\n", 0, start) + 1 : start].rpartition("[")[2][:_INDENT]
            end = stop if (stop := window.find(f"\n{indent}{{", start)) >= 0 else len(window)
        elif fault:
            end = stop if (stop := window.find("\n", start)) >= 0 else len(window)
        if end - start > limits.LINE_LENGTH and fault is not too_deep:
            fault, at = _too_long(window[start:end], fault), start
        if fault:
            # The rest of an endless record would only repeat the problem.
            broken += _MOST_BROKEN_LINES if end == len(window) and not is_whole else 1
            # A broken line may hold several records, and one that ends the reading hides them all.
            is_last = broken >= _MOST_BROKEN_LINES
            findings.unread[file] += limits.ROWS if is_last else window.count("{", start, end) or 1
            value, number = window[at:end].partition("\n")[0], line + window.count("\n", start, at)
            findings.add(*fault, file=file, line=number, value=value[:200])
        else:
            yield line, record
        line, start = line + window.count("\n", start, end), end


def _too_long(record: str, fault: tuple[str, str] | None) -> tuple[str, str]:
    if "\n" in record:
        return limits.exceeded("characters in one JSON object", limits.LINE_LENGTH), _ONE_A_ROW
    kind = limits.exceeded("characters a line", limits.LINE_LENGTH)
    return f"{fault[0]}, or is {kind.lower()}" if fault else kind, _ONE_A_ROW
