"""Read CSV and its relatives into a table, with no Python loop over the rows of a sound file."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.blocks import Parser
from affectbench.reading.columns import Column
from affectbench.reading.factorized import Factorized
from affectbench.reading.header import (
    FULL_WIDTH,
    HEAD_LENGTH,
    Header,
    find_header,
    place_columns,
)
from affectbench.reading.lines import (
    in_blocks,
    measure,
    skipped,
    unfenced,
    with_narrow_separators,
    without_repeated_headers,
)
from affectbench.reading.quotes import STRAY_QUOTE, Quotes, records
from affectbench.reading.sources import READ_ERRORS, Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_utf8, without_guesses

_TOO_WIDE = (
    "A row has more cells than the header",
    "Put quotes around a cell that holds the separator, or write decimals with a point.",
)
_LARGE_FILE = 100_000_000


def read_delimited(
    source: Source, columns: Sequence[Column], findings: Findings, max_rows: int = limits.ROWS
) -> Table | None:
    """The declared columns of a delimited file. None if it cannot be read as a table."""
    if source.size > _LARGE_FILE:
        # Refuse it before it fills the memory. If it cannot be read, `read_utf8` says so.
        with suppress(*READ_ERRORS), source.open() as stream:
            if measure(in_blocks(stream), source.name, max_rows, findings) is None:
                return None
    # Passed on without a name, so that the parser can free it.
    return parse_delimited(read_utf8(source, findings), source.name, columns, findings, max_rows)


def parse_delimited(
    content: str | bytes | None,
    file: str,
    columns: Sequence[Column],
    findings: Findings,
    max_rows: int = limits.ROWS,
    stated: Sequence[str] = (),
    skip: int = 0,
) -> Table | None:
    """Like `read_delimited`, for what `read_text` returned. `stated` is as for `find_header`."""
    content = content.encode() if isinstance(content, str) else content
    if content:
        content, fence = unfenced(content)
        content = skipped(content, skip := max(skip, fence))
    if content is None or not (line_count := measure([content], file, max_rows, findings)):
        return None
    header = _header_of(content, columns, stated)
    if header and header.separator in FULL_WIDTH and not content.isascii():
        content = with_narrow_separators(content, header)
        header = _header_of(content, columns, stated)
    if header is None:
        names = ",".join(column.name for column in columns if not column.optional)
        fix = "Write one row a line." if stated else f"Start it with the header {names}"
        findings.add("The file is empty", fix, file=file)
        return None
    for size, what, limit in (
        (header.width, "columns", limits.COLUMNS),
        ((header.width + 1) * line_count, "cells", limits.CELLS),
    ):
        if size > limit:
            findings.add(limits.exceeded(what, limit), "Drop unused columns.", file=file)
            return None
    if (places := place_columns(header, columns, file, findings)) is None:
        return None
    numeric = {places[c.name] for c in columns if c.numeric and c.name in places}
    ids = {places[c.name] for c in columns if c.is_id and c.name in places} - numeric
    parser = Parser(header, set(places.values()), numeric, ids)

    content = without_repeated_headers(content, header)
    needed = max(
        (places.get(c.name, -1) + 1 for c in columns if c.holds_list or not c.optional), default=0
    )
    if (content := Quotes(header, needed, numeric).settled(content, file, findings)) is None:
        return None
    try:
        if (parsed := parser.parse(content)) is None:
            # Rows may be too wide only by empty cells at their ends.
            mark = re.escape(header.separator)
            content = re.sub(f"(?m)(?<!{mark}){mark}++$".encode(), b"", content)
            parsed = parser.parse(content)
    except OverflowError:
        kind = limits.exceeded("bytes in memory", limits.TABLE_MEMORY_BYTES)
        findings.add(kind, "Shorten the cells.", file=file)
        return None
    rows = len(parsed.too_wide) if parsed else 0
    lines = np.arange(header.line + 1, header.line + 1 + rows, dtype=np.int32)
    if parsed is None or (header.line + rows != line_count and b'"' in content):
        # A quoted cell spans lines, or something is wrong.
        if (starts := _record_lines(content, header, file, findings)) is None:
            return None
        if parsed is None or len(starts) != rows:
            findings.add(*STRAY_QUOTE, file=file)
            return None
        lines = starts
    del content
    decimal = "," if header.separator == ";" else ""
    cells = {name: parsed.cells[at] for name, at in places.items()}
    coded = {name: cells[name] for name, at in places.items() if at in ids}
    known = {name: Factorized(c, c.codes, c.categories.tolist()) for name, c in coded.items()}
    table = Table(file, cells, lines, findings, known, decimal)
    table.flag(parsed.too_wide, *_TOO_WIDE)
    kept = _data_rows(table, header, places)
    if len(stated) == 1 and any(c.may_be_empty for c in columns if c.name in places):
        # With one answer a line, a blank line is an empty answer.
        blank = (table.text(next(iter(places))) == "") & (table.lines > skip)
        kind, kept = "A blank last line counts as an empty answer", kept | blank
        table.flag(
            blank & (table.lines == line_count), kind, "If it is none, remove it.", warning=True
        )
    return without_guesses(table.take(kept))


def _header_of(content: bytes, columns: Sequence[Column], stated: Sequence[str]) -> Header | None:
    return find_header(content[:HEAD_LENGTH].decode(errors="ignore"), columns, stated)


def _record_lines(
    content: bytes, header: Header, file: str, findings: Findings
) -> np.ndarray | None:
    """The line on which each record starts. None after a problem."""
    starts = []
    for record in records(content, header):
        if len(record.cells) > header.width + 1:
            findings.add(*_TOO_WIDE, file=file, line=record.line)
            return None
        starts.append(record.line)
    return np.array(starts, np.int32)


def _data_rows(table: Table, header: Header, places: dict[str, int]) -> np.ndarray:
    """Which rows are neither blank nor the header again."""
    suspects, rows = table, np.arange(len(table))
    # Each column narrows the suspects, so a sound file costs one pass over its cheapest column.
    for name in sorted(places, key=lambda name: table.cells[name].dtype.kind == "O"):
        if table.cells[name].dtype.kind in "iuf":
            blank = pd.isna(suspects.cells[name])
        elif (empty := {"", header.names[places[name]]}).isdisjoint(suspects.distinct(name)[1]):
            blank = np.zeros(0, bool)
        else:
            blank = suspects.map(name, empty.__contains__, bool)
        if not blank.any():
            return np.ones(len(table), bool)
        suspects, rows = suspects.take(blank), rows[blank]
    keep = np.ones(len(table), bool)
    keep[rows] = False
    return keep
