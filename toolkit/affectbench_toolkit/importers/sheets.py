"""Bring workbooks and headerless lists to the reading layer, as text with the same line numbers."""

import csv
import io
import warnings
from collections.abc import Mapping, Sequence

import openpyxl

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_text
from affectbench_toolkit.importers.delimited import parse_headerless, parse_table
from affectbench_toolkit.importers.leftovers import doubt_placeholders, without_totals
from affectbench_toolkit.importers.report import Report

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_WORKBOOK_BYTES = 20_000_000


def read_sheets(source: Source, columns: Sequence[Column], report: Report) -> list[Table]:
    """A delimited file's table, or that of each sheet of a workbook that has such a header."""
    texts, tables = sheet_texts(source, report.findings), []
    for name in fitting_sheets(texts, columns, report):
        if (table := parse_table(texts[name], name, columns, report)) is not None:
            tables.append(without_totals(table, columns, report))
            doubt_placeholders(tables[-1], columns, report)
    return tables


def sheet_texts(source: Source, findings: Findings) -> dict[str, str]:
    """A delimited file's text, or each sheet of a workbook as such a text, by its name."""
    if source.base_name.endswith((".xls", ".ods", ".numbers")):
        fix = "Save it as .xlsx or as CSV."
        findings.add("This kind of workbook is not read", fix, file=source.name)
        return {}
    if source.base_name.endswith((".xlsx", ".xlsm")):
        return _workbook(source, findings)
    return {} if (text := read_text(source, findings)) is None else {source.name: text}


def fitting_sheets(
    texts: Mapping[str, str], columns: Sequence[Column], report: Report
) -> list[str]:
    """The names of the sheets to read. A sheet of notes is left out."""
    required = max(sum(not column.optional for column in columns), 1)
    headers = {name: find_header(text, columns) for name, text in texts.items()}
    # Half the columns suffice, so that a missing one is reported as such.
    fitting = [name for name, header in headers.items() if header and 2 * header.known >= required]
    for name, header in headers.items():
        if header and fitting and name not in fitting:
            report.dropped("The sheet has no header with the columns needed", name)
    return fitting or list(texts)[:1]


def _workbook(source: Source, findings: Findings) -> dict[str, str]:
    """Each sheet as CSV, with a merged cell's value in every row that it spans."""
    if source.size > _WORKBOOK_BYTES:
        kind = limits.exceeded("bytes a workbook", _WORKBOOK_BYTES)
        findings.add(kind, "Save the sheet as CSV.", file=source.name)
        return {}
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(source.read()), data_only=True)
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise.
        fix = "Save it again as .xlsx, without a password, or as CSV."
        findings.add("The file cannot be read as a workbook", fix, file=source.name)
        return {}
    sheets = {}
    for sheet in book.worksheets:
        name = f"{source.name}, sheet {sheet.title}"
        if sheet.max_row * sheet.max_column > limits.ROWS:
            kind = limits.exceeded("cells a sheet", limits.ROWS)
            findings.add(kind, "Delete the unused rows and columns.", file=name)
            continue
        rows = [list(map(_cell, row)) for row in sheet.iter_rows(values_only=True)]
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        stream = io.StringIO()
        csv.writer(stream, lineterminator="\n").writerows(rows)
        sheets[name] = stream.getvalue()
    return sheets


def _cell(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())


def read_list(source: Source, columns: Sequence[Column], report: Report) -> Table | None:
    """A delimited file whose columns come in the order given, and which needs no header."""
    if (text := read_text(source, report.findings)) is None:
        return None
    header = find_header(text, columns)
    if header is None or header.known == len(columns):
        return parse_table(text, source.name, columns, report)
    return parse_headerless(text, source.name, [c.name for c in columns], columns, report)
