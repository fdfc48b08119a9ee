"""Read an Excel workbook's sheets as delimited text, in which a row's number is its line."""

import csv
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.header import find_header
from affectbench.reading.number_formats import shown
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_bytes

_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""")
# openpyxl streams these parts, or skips them. It loads the others whole, at 50 times their size.
_STREAMED = re.compile(r"xl/(worksheets/[^/]+|sharedStrings.xml|calcChain.xml|media/.+)")
_SMALL_PART = 10_000_000
_HEADER_ROWS = 100
_LINE_BREAK = re.compile(r"(_x000[AD]_|[\t\r\n\0])+")


class _PastLimit(Exception):
    """Its argument names the limit."""


def read_workbook(
    source: Source, columns: Sequence[Column], findings: Findings, max_rows: int = limits.ROWS
) -> Table | None:
    """The declared columns of the one sheet that has them. None after a problem."""
    return parse_sheets(sheet_texts(source, findings, columns), columns, findings, max_rows)


def parse_sheets(
    sheets: Mapping[str, str],
    columns: Sequence[Column],
    findings: Findings,
    max_rows: int,
    stated: Sequence[str] = (),
    skip: int = 0,
) -> Table | None:
    """Like `parse_delimited`, for what `sheet_texts` returned."""
    if not sheets:
        return None
    headers = {name: find_header(text, columns, stated) for name, text in sheets.items()}
    known = {name: header.known if header else -1 for name, header in headers.items()}
    best = max(known, key=known.__getitem__)
    enough = max(1, min(known[best], sum(not column.optional for column in columns)))
    if rivals := [n for n in sheets if known[n] >= enough and sheets[n] != sheets[best]]:
        for name in (best, *rivals):
            findings.add("Several sheets have the columns", "Keep one.", file=name)
        return None
    return parse_delimited(sheets[best], best, columns, findings, max_rows, stated, skip)


def sheet_texts(
    source: Source, findings: Findings, columns: Sequence[Column] = ()
) -> dict[str, str]:
    """Each sheet with tabs between its cells, by its name in messages. Empty after a problem.

    Below the name of an id among `columns`, numbers are written just as the sheet shows them.
    """
    import openpyxl

    if (content := read_bytes(source, findings, limits.WORKBOOK_BYTES)) is None:
        return {}
    try:
        _check_sizes(content)
        with warnings.catch_warnings(action="ignore"):
            options = {"read_only": True, "data_only": True, "keep_links": False}
            with closing(openpyxl.load_workbook(io.BytesIO(content), **options)) as book:
                texts = _texts(book.worksheets, spellings(c for c in columns if c.is_id))
        if texts:
            return {f"{source.name}, sheet {title}": text for title, text in texts.items()}
    except _PastLimit as limit:
        fix = "Delete the unused sheets, rows and columns, or save the sheet as CSV."
        findings.add(limit.args[0], fix, file=source.name)
        return {}
    except (MemoryError, ImportError):
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise.
        pass
    fix = "Save it again as .xlsx, without a password, or as CSV."
    findings.add("The file cannot be read as a workbook", fix, file=source.name)
    return {}


def _check_sizes(content: bytes) -> None:
    parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile
    if sum(part.file_size for part in parts) > limits.WORKBOOK_BYTES:
        raise _PastLimit(limits.exceeded("unzipped bytes a workbook", limits.WORKBOOK_BYTES))
    if sum(p.file_size for p in parts if not _STREAMED.fullmatch(p.filename)) > _SMALL_PART:
        raise _PastLimit(limits.exceeded("bytes of styles and drawings", _SMALL_PART))


def _texts(sheets: Sequence[Any], ids: Collection[str]) -> dict[str, str]:
    texts, cells, characters = {}, 0, 0
    for sheet in sheets:
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        for row in _rows(sheet, ids):
            cells += len(row) or 1
            while row and not row[-1]:
                row.pop()
            characters += writer.writerow(row)
            if cells > limits.WORKBOOK_CELLS:
                raise _PastLimit(limits.exceeded("cells a workbook", limits.WORKBOOK_CELLS))
            if characters > limits.WORKBOOK_CHARACTERS:
                raise _PastLimit(
                    limits.exceeded("characters a workbook", limits.WORKBOOK_CHARACTERS)
                )
        texts[sheet.title] = stream.getvalue()
    return texts


def _rows(sheet: Any, ids: Collection[str]) -> Iterator[list[str]]:
    """A sheet's rows as text, with a merged cell's value in every row that it spans."""
    from openpyxl.utils import range_boundaries

    starting = defaultdict(list)
    # A sheet that is streamed does not offer its merged cells.
    with sheet._get_source() as xml:
        for found in _MERGED.finditer(xml.read()):
            column, first, _, last = range_boundaries(found[1].decode())
            starting[first].append((column - 1, last))
    # Some programs state a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    spanning: dict[int, tuple[int, str]] = {}
    of_ids: set[int] = set()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_cell(cell, at in of_ids) for at, cell in enumerate(cells)]
        if number <= _HEADER_ROWS:
            of_ids.update(at for at, text in enumerate(row) if plain(text) in ids)
        spanning |= {at: (last, row[at]) for at, last in starting.get(number, ()) if at < len(row)}
        for at, (last, text) in spanning.items():
            row += [""] * (at + 1 - len(row))
            row[at] = text if number <= last else row[at]
        yield row


def _cell(cell: Any, is_id: bool) -> str:
    if (value := cell.value) is None:
        return ""
    text = value if isinstance(value, str) else shown(value, cell.number_format, is_id=is_id)
    return _LINE_BREAK.sub(" ", text)
