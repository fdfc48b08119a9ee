"""Read a corpus's JSON Lines, or one JSON list of records, whatever types its fields have.

The reader for entries is strict about types and sizes, which an organizer's own files need not be.
"""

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

SUFFIXES = (".jsonl", ".ndjson", ".json")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_ONE_A_LINE = 'Write one object a line, such as {"id": "a", "emotion": "joy"}.'


def read_records(source: Source, columns: Sequence[Column], findings: Findings) -> Table | None:
    """Those of `columns` that any record has, as text. A nested field is named `outer.inner`."""
    if (text := read_text(source, findings)) is None:
        return None
    declared = spellings(columns)
    # A database's export has `_id` beside `id`.
    column_of = cache(lambda key: None if key.startswith("_") else declared.get(plain(key)))
    cells: dict[str, list[str]] = {}
    lines: list[int] = []
    for line, record in _records(text):
        if record is None or len(lines) == limits.ROWS:
            kind = limits.exceeded("rows", limits.ROWS) if record else "A line is no JSON object"
            findings.add(kind, _ONE_A_LINE, file=source.name, line=line)
            return None
        for key, value in _fields(record):
            if column := column_of(key):
                filled = cells.setdefault(column.name, [])
                if len(filled) > len(lines):
                    kind = "A field appears twice"
                    findings.add(kind, "Keep one.", file=source.name, line=line, column=column.name)
                    return None
                filled += [""] * (len(lines) - len(filled))
                filled.append(_text(value))
        lines.append(line)
    if not lines:
        findings.add("The file is empty", _ONE_A_LINE, file=source.name)
        return None
    arrays = {
        name: np.array(filled + [""] * (len(lines) - len(filled)), dtype=object)
        for name, filled in cells.items()
    }
    return Table(source.name, arrays, np.array(lines), findings)


def _records(text: str) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each record with its first line. None ends the list if there is something else."""
    # Numbers stay as they are written, and the NaN that pandas writes is an empty cell.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda name: None)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            yield line, None
            return
        yield line, record


def _fields(record: dict[str, Any], depth: int = limits.JSON_DEPTH) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth:
            yield from ((f"{key}.{name}", inner) for name, inner in _fields(value, depth - 1))
        else:
            yield key, value


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    # Half an emoji is valid JSON, but cannot be written as UTF-8.
    return text if text.isascii() else text.encode(errors="replace").decode()
