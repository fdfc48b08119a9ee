"""Read CSV and its relatives into a table, with no Python loop over the rows of a sound file."""

import csv
import io
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.header import Header, decimal_mark, find_header, place_columns
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import decode, read_bytes

_TOO_WIDE = (
    "A row has more cells than the header",
    "Put quotes around a cell that holds the separator, or write decimals with a point.",
)
_STRAY_QUOTE = (
    "A quote is never closed, or takes in the rows below",
    'Close or remove the ". Within a quoted cell, write "" for a quote, and avoid line breaks.',
)


def read_delimited(
    source: Source, columns: Sequence[Column], findings: Findings, max_rows: int = limits.ROWS
) -> Table | None:
    """The declared columns of a delimited file. None if it cannot be read as a table."""
    file = source.name
    # Each form of the file is passed on without a name, so that the next step can free it.
    return parse_delimited(
        decode(_read_within_limits(source, max_rows, findings), file, findings),
        file,
        columns,
        findings,
    )


def parse_delimited(
    text: str | None,
    file: str,
    columns: Sequence[Column],
    findings: Findings,
) -> Table | None:
    """Like `read_delimited`, for what `read_text` returned."""
    if text is None:
        return None
    header = find_header(text, columns)
    if header is None:
        names = ",".join(column.name for column in columns if not column.optional)
        findings.add("The file is empty", f"Start it with the header {names}", file=file)
        return None
    # One spare column catches cells that overflow the header.
    width = max(map(len, [header.names, *header.below])) + 1
    for size, what, limit in (
        (width - 1, "columns", limits.COLUMNS),
        (width * text.count("\n"), "cells", limits.CELLS),
    ):
        if size > limit:
            findings.add(limits.exceeded(what, limit), "Drop unused columns.", file=file)
            return None
    places = place_columns(header, columns, file, findings)
    if places is None:
        return None

    body = text.encode()
    del text
    body = b"".join(body.split(b"\n", header.line)[header.line :])
    # Blank lines take the place of repeated headers, so that line numbers hold.
    body = body.replace(b"\n" + header.text.encode() + b"\n", b"\n\n")
    numeric = {column.name for column in columns if column.numeric}
    texts = {at for name, at in places.items() if name not in numeric}
    frame = _parse(body, header, width, texts)
    if frame is None:
        # Rows may be too wide only by empty cells at their ends.
        separator = header.separator.encode()
        body = b"\n".join(line.rstrip(separator) for line in body.split(b"\n"))
        frame = _parse(body, header, width, texts)
    lines = np.arange(0 if frame is None else len(frame)) + header.line + 1
    if frame is None or (b'"' in body and len(lines) != body.count(b"\n") + (body[-1:] != b"\n")):
        # A quoted cell spans lines, or something is wrong.
        starts = _record_lines(body, header, width, len(places), file, findings)
        if starts is not None and (frame is None or len(starts) != len(frame)):
            findings.add(*_STRAY_QUOTE, file=file)
            return None
        if starts is None or frame is None:
            return None
        lines = np.array(starts)

    cells = {name: frame[at].to_numpy() for name, at in places.items()}
    table = Table(file, cells, lines, findings)
    table.flag(frame.iloc[:, len(header.names) :].notna().any(axis=1).to_numpy(), *_TOO_WIDE)
    return table.take(_data_rows(table, header, places))


def _read_within_limits(source: Source, max_rows: int, findings: Findings) -> bytes | None:
    """Rows and lines are measured before decoding, which can take four times the memory."""
    content = read_bytes(source, findings, limits.UNZIPPED_BYTES)
    if content is None:
        return None
    lines, line_end = content.count(b"\n"), b"\n"
    if b"\r" in content and (returns := content.count(b"\r")) > 2 * lines:
        lines, line_end = returns, b"\r"
    if lines > max_rows + 1:
        findings.add(limits.exceeded("rows", max_rows), "Remove surplus rows.", file=source.name)
        return None
    start = 0
    while start + limits.LINE_LENGTH < len(content):
        end = content.rfind(line_end, start, start + limits.LINE_LENGTH + 1)
        if end < 0:
            kind = limits.exceeded("bytes a line", limits.LINE_LENGTH)
            line = content.count(line_end, 0, start) + 1
            findings.add(kind, "Write one row a line.", file=source.name, line=line)
            return None
        start = end + 1
    return content


def _parse(body: bytes, header: Header, width: int, texts: set[int]) -> pd.DataFrame | None:
    with warnings.catch_warnings(), suppress(pd.errors.ParserError):
        # A numeric column with a stray word comes back mixed; Table.numbers reports the word.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        return pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if header.separator == " " else header.separator,
            decimal=decimal_mark(header),
            header=None,
            names=range(width),
            index_col=False,
            dtype=dict.fromkeys(texts, object),
            keep_default_na=False,
            na_values={at: [""] for at in range(width) if at not in texts},
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    return None


def _record_lines(
    body: bytes, header: Header, width: int, columns: int, file: str, findings: Findings
) -> list[int] | None:
    """The line on which each record starts. None after a problem."""
    stream = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", newline="\n")
    reader = csv.reader(stream, delimiter=header.separator, skipinitialspace=True, strict=True)
    starts, fault = [header.line + 1], _STRAY_QUOTE
    with suppress(csv.Error):
        for cells in reader:
            # Between two stray quotes, whole rows would pass as the text of one cell.
            inner = (line for cell in cells for line in cell.split("\n")[1:])
            if any(line.count(header.separator) >= max(columns - 1, 1) for line in inner):
                break
            if len(cells) > width:
                fault = _TOO_WIDE
                break
            starts.append(header.line + 1 + reader.line_num)
        else:
            return starts[:-1]
    findings.add(*fault, file=file, line=starts[-1])
    return None


def _data_rows(table: Table, header: Header, places: dict[str, int]) -> np.ndarray:
    """Which rows are neither blank nor the header again."""
    rows = np.arange(len(table))
    # Each column narrows the suspects, so a sound file costs one pass over one column.
    for name in sorted(places, key=lambda name: table.cells[name].dtype == object):
        title = header.names[places[name]]
        suspects = table.take(rows)
        if suspects.cells[name].dtype.kind in "iuf":
            rows = rows[pd.isna(suspects.cells[name])]
        else:
            rows = rows[suspects.map(name, {"", title}.__contains__, bool)]
    keep = np.ones(len(table), bool)
    keep[rows] = False
    return keep
