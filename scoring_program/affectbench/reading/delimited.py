"""Read CSV and its relatives into a table, with no Python loop over the rows of a sound file."""

import io
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.header import (
    FULL_WIDTH,
    HEAD_LENGTH,
    Header,
    decimal_mark,
    find_header,
    place_columns,
)
from affectbench.reading.lines import (
    below,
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
_BLOCK, _CHUNK_BYTES, _CHUNK_ROWS = 2**20, 2**24, 2**16
_LARGE_FILE = 100_000_000
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789E", b"000000000e")


@dataclass(frozen=True)
class _Layout:
    """Where a file's rows start, and what their cells hold."""

    header: Header
    width: int
    """One more than a row's cells: the spare column catches cells that overflow the header."""
    places: dict[str, int]
    numeric: set[int]
    longest_line: int


def read_delimited(
    source: Source, columns: Sequence[Column], findings: Findings, max_rows: int = limits.ROWS
) -> Table | None:
    """The declared columns of a delimited file. None if it cannot be read as a table."""
    if source.size > _LARGE_FILE:
        # Refuse it before it fills the memory. If it cannot be read, `read_utf8` says so.
        with suppress(*READ_ERRORS), source.open() as stream:
            if measure(stream, source.name, max_rows, findings) is None:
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
    if content is None or not (measures := measure(io.BytesIO(content), file, max_rows, findings)):
        return None
    line_count, longest_line = measures
    header = _header_of(content, columns, stated)
    if header and header.separator in FULL_WIDTH and not content.isascii():
        content = with_narrow_separators(content, header)
        header = _header_of(content, columns, stated)
    if header is None:
        names = ",".join(column.name for column in columns if not column.optional)
        fix = "Write one row a line." if stated else f"Start it with the header {names}"
        findings.add("The file is empty", fix, file=file)
        return None
    width = max(map(len, [header.names, *header.below])) + 1
    for size, what, limit in (
        (width - 1, "columns", limits.COLUMNS),
        (width * line_count, "cells", limits.CELLS),
    ):
        if size > limit:
            findings.add(limits.exceeded(what, limit), "Drop unused columns.", file=file)
            return None
    if (places := place_columns(header, columns, file, findings)) is None:
        return None
    numeric = {places[c.name] for c in columns if c.numeric and c.name in places}
    layout = _Layout(header, width, places, numeric, longest_line)

    content = without_repeated_headers(content, header)
    needed = max(
        (places.get(c.name, -1) + 1 for c in columns if c.holds_list or not c.optional), default=0
    )
    if (content := Quotes(header, needed, numeric).settled(content, file, findings)) is None:
        return None
    try:
        chunks = _parse(content, layout)
        if chunks is None:
            # Rows may be too wide only by empty cells at their ends.
            mark = re.escape(header.separator)
            content = re.sub(f"(?m)(?<!{mark}){mark}++$".encode(), b"", content)
            chunks = _parse(content, layout)
    except OverflowError:
        kind = limits.exceeded("bytes in memory", limits.TABLE_MEMORY_BYTES)
        findings.add(kind, "Shorten the cells.", file=file)
        return None
    rows = sum(len(chunk[0]) for chunk in chunks or ())
    lines = np.arange(header.line + 1, header.line + 1 + rows, dtype=np.int32)
    if chunks is None or (b'"' in content and header.line + rows != line_count):
        # A quoted cell spans lines, or something is wrong.
        if (starts := _record_lines(content, layout, file, findings)) is None:
            return None
        if chunks is None or len(starts) != rows:
            findings.add(*STRAY_QUOTE, file=file)
            return None
        lines = starts
    del content
    too_wide = np.concatenate([chunk.pop(0) for chunk in chunks])
    cells = {name: _joined([chunk.pop(0) for chunk in chunks]) for name in places}
    table = Table(file, cells, lines, findings, decimal="," if header.separator == ";" else "")
    table.flag(too_wide, *_TOO_WIDE)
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


def _parse(content: bytes, layout: _Layout) -> list[list[np.ndarray]] | None:
    """For each chunk of rows: which are too wide, then the declared columns. None if pandas fails.

    Raises OverflowError if the texts would fill the memory.
    """
    header, places = layout.header, layout.places.values()
    spare = range(len(header.names), layout.width)
    # Of the other columns, one byte shows whether a cell is filled.
    dtypes: dict[int, object] = {at: "S1" for at in range(layout.width) if at not in places}
    dtypes |= {at: object for at in places if at not in layout.numeric}
    # Only a large file can fill the memory, and counting takes time.
    is_large = 8 * len(content) > limits.TABLE_MEMORY_BYTES
    chunks, room = [], limits.TABLE_MEMORY_BYTES - len(content)
    with warnings.catch_warnings(), _unless_malformed():
        # A numeric column with a stray word comes back mixed; Table.numbers reports the word.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        for frame in pd.read_csv(
            below(content, header),
            sep=r"\s+" if header.separator == " " else header.separator,
            decimal=decimal_mark(header),
            header=None,
            names=range(layout.width),
            index_col=False,
            dtype=dtypes,
            keep_default_na=False,
            na_values={at: [""] for at in layout.numeric},
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=_CHUNK_BYTES // (layout.longest_line + 1) if is_large else _CHUNK_ROWS,
            **_exact_floats(content, layout),
        ):
            too_wide = np.any([frame[at].to_numpy("S1") != b"" for at in spare], axis=0)
            cells = [_compact(frame[at].to_numpy()) for at in places]
            chunks.append([too_wide, *cells])
            if is_large:
                texts = (set(column) for column in cells if column.dtype == object)
                room -= sum(sum(map(sys.getsizeof, distinct)) for distinct in texts)
                if room < 0:
                    raise OverflowError
        return chunks or [[np.zeros(0, bool), *(np.zeros(0, object) for _ in places)]]
    return None


@contextmanager
def _unless_malformed() -> Iterator[None]:
    try:
        yield
    except pd.errors.ParserError as error:
        # With bytes in memory to read from, only a lack of memory makes the reading fail.
        if re.search(r"out of memory|read\(nbytes\)|IO callback", str(error)):
            raise MemoryError from None


def _compact(cells: np.ndarray) -> np.ndarray:
    """A copy, which frees the parser's frame. Single digits, such as flags, take one byte."""
    is_digits = cells.dtype.kind == "i" and cells.min(initial=0) > -10 and cells.max(initial=0) < 10
    return cells.astype(np.int8 if is_digits else cells.dtype)


def _exact_floats(content: bytes, layout: _Layout) -> dict[str, str]:
    """Older pandas lets an exponent of ten digits wrap around, unless it parses slowly."""
    if _OLD_PANDAS and layout.numeric:
        for start in range(0, len(content), _BLOCK):
            shapes = content[start : start + _BLOCK + 20].translate(_DIGITS_TO_ZERO, b"+-")
            if b"e0000000000" in shapes:
                return {"float_precision": "round_trip"}
    return {}


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    if len(pieces) == 1:
        return pieces[0]
    # Joined as numbers, a chunk of True and False would become 1 and 0.
    are_numbers = all(piece.dtype.kind in "iuf" for piece in pieces)
    return np.concatenate(pieces, dtype=None if are_numbers else object)


def _record_lines(
    content: bytes, layout: _Layout, file: str, findings: Findings
) -> np.ndarray | None:
    """The line on which each record starts. None after a problem."""
    starts = []
    for record in records(content, layout.header):
        if len(record.cells) > layout.width:
            findings.add(*_TOO_WIDE, file=file, line=record.line)
            return None
        starts.append(record.line)
    return np.array(starts, np.int32)


def _data_rows(table: Table, header: Header, places: dict[str, int]) -> np.ndarray:
    """Which rows are neither blank nor the header again."""
    suspects, rows = table, np.arange(len(table))
    # Each column narrows the suspects, so a sound file costs one pass over its cheapest column.
    for name in sorted(places, key=lambda name: table.cells[name].dtype == object):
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
