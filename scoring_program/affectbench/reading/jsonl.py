"""Read JSON Lines, or the same records saved as one array, into a table."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_text

_BETWEEN_RECORDS = re.compile(r"[\s,\]]*(?:\[\s*(?=[{\]])[\s\]]*)?")
_ONE_A_LINE = 'Write one object a line, such as {"name": "text"}; json.dumps does.'
_MOST_BROKEN_LINES = 1_000


class _Record(list[tuple[str, Any]]):
    """A JSON object as its pairs, which keeps a repeated key visible."""


def read_jsonl(
    source: Source,
    columns: Sequence[Column],
    findings: Findings,
    max_rows: int = limits.JSON_RECORDS,
) -> Table | None:
    """The declared fields of each record, as text; null is empty. None if a line is not JSON."""
    text = read_text(source, findings, limits.JSON_BYTES)
    if text is None:
        return None
    too_many = limits.exceeded("rows", max_rows), "Remove surplus rows."
    if text.count("\n{") > max_rows:
        findings.add(*too_many, file=source.name)
        return None
    declared = spellings(columns)
    # A database's export has `_id` beside `id`.
    column_of = cache(lambda key: None if key.startswith("_") else declared.get(plain(key)))
    cells: dict[str, list[str]] = {column.name: [] for column in columns}
    seen = {column.name for column in columns if not column.optional}
    lines: list[int] = []
    sound = True
    for line, record in _records(text, source.name, findings):
        if len(lines) == max_rows:
            findings.add(*too_many, file=source.name)
            return None
        if record is None:
            sound = False
            continue
        lines.append(line)
        for column in columns:
            values = [value for key, value in record if column_of(key) is column]
            cells[column.name].append(_cell(values, column, source.name, line, findings))
            if values:
                seen.add(column.name)
    if sound and not lines:
        findings.add("The file is empty", _ONE_A_LINE, file=source.name)
    if not (sound and lines):
        return None
    arrays = {name: np.array(cells[name], dtype=object) for name in cells if name in seen}
    return Table(source.name, arrays, np.array(lines), findings)


def _cell(values: list[Any], column: Column, file: str, line: int, findings: Findings) -> str:
    value = values[0] if values else None
    if len(values) > 1:
        kind, fix = "A field appears twice", "Keep one."
    elif not values and not column.optional:
        kind, fix = "A field is missing", f'Give every line a field "{column.name}".'
    elif value is None:
        return ""
    elif isinstance(value, str):
        # Half an emoji, as cut by a tokenizer, is valid JSON but cannot be written as UTF-8.
        return value.encode(errors="replace").decode()
    elif (column.numeric and type(value) is float) or (
        type(value) is int and (column.numeric or column.is_id)
    ):
        return str(value)
    else:
        kind, fix = "A value is not a JSON string", "Write it as one text in double quotes."
    findings.add(kind, fix, file=file, line=line, column=column.name, value=value)
    return ""


def _too_deep(value: Any, levels: int = limits.JSON_DEPTH) -> bool:
    if not isinstance(value, list):
        return False
    inner = (item for _, item in value) if isinstance(value, _Record) else value
    return levels == 0 or any(_too_deep(item, levels - 1) for item in inner)


def _records(text: str, file: str, findings: Findings) -> Iterator[tuple[int, _Record | None]]:
    """Each record with its first line; None for one that was reported."""
    decoder = json.JSONDecoder(object_pairs_hook=_Record)
    too_long = limits.exceeded("characters a line", limits.LINE_LENGTH)
    too_deep = limits.exceeded("levels of nesting", limits.JSON_DEPTH)
    # The decoder sees only a window, so that no record can fill the memory.
    window, offset = "", -limits.LINE_LENGTH - 1
    line, start, end, broken = 1, 0, 0, 0
    while broken < _MOST_BROKEN_LINES:
        gap = _BETWEEN_RECORDS.match(text, end)
        assert gap is not None
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        if start == len(text):
            return
        if start - offset > limits.LINE_LENGTH:
            window, offset = text[start : start + 2 * limits.LINE_LENGTH + 1], start
        kind = None
        try:
            record, end = decoder.raw_decode(window, start - offset)
            end += offset
            if not isinstance(record, _Record):
                kind = "A line is not a JSON object"
            if _too_deep(record):
                kind = too_deep
        except RecursionError:
            kind = too_deep
        except ValueError:
            kind = "A line is not valid JSON"
        if kind:
            end = found if (found := text.find("\n", start)) >= 0 else len(text)
        if end - start > limits.LINE_LENGTH and kind != too_deep:
            kind = too_long if kind is None else f"{kind}, or is {too_long.lower()}"
        if kind:
            broken += 1
            findings.add(kind, _ONE_A_LINE, file=file, line=line, value=text[start:end][:200])
        yield line, None if kind else record
