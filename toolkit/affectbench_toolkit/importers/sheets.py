"""Read a corpus's sheets, with what people leave in them: notes, totals and failed formulas."""

import csv
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from affectbench.problems import Findings
from affectbench.reading import WORKBOOK_SUFFIXES, workbook
from affectbench.reading.columns import Column, plain
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.header import Header, find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_text
from affectbench_toolkit.importers.log import ImportLog

_UNREAD = (".xls", ".ods", ".numbers")
SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *_UNREAD)
_FAILED_FORMULA = r"#(N/A|NV|NULL!|DIV/0!|VALUE!|WERT!|REF!|BEZUG!|NAME\?|NUM!|SPILL!|ERROR!)"
_NO_NAME = re.compile(rf"{_FAILED_FORMULA}|n/a|<na>|nan|null", re.IGNORECASE)
_NO_VALUE = re.compile(_FAILED_FORMULA, re.IGNORECASE)
_SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "合计", "总计", "平均"}


def read_sheets(source: Source, columns: Sequence[Column], log: ImportLog) -> list[Table]:
    """A delimited file's table, or that of each sheet of a workbook that has such a header."""
    texts, tables = sheet_texts(source, log.findings, columns), []
    for name in fitting_sheets(texts, columns, log):
        if (table := parse_table(texts[name], name, columns, log)) is not None:
            tables.append(without_totals(table, columns, log))
            doubt_placeholders(tables[-1], columns, log)
    return tables


def sheet_texts(
    source: Source, findings: Findings, columns: Sequence[Column] = ()
) -> dict[str, str]:
    """A delimited file's text, or each sheet of a workbook as such a text, by its name."""
    if source.base_name.endswith(_UNREAD):
        fix = "Save it as .xlsx or as CSV."
        findings.add("This kind of workbook is not read", fix, file=source.name)
        return {}
    if source.base_name.endswith(WORKBOOK_SUFFIXES):
        sheets = workbook.sheet_texts(source, findings, columns)
        return {name: _padded(text) for name, text in sheets.items()}
    return {} if (text := read_text(source, findings)) is None else {source.name: text}


def fitting_sheets(
    texts: Mapping[str, str], columns: Sequence[Column], log: ImportLog
) -> list[str]:
    """The names of the sheets to read. A sheet of notes is left out."""
    required = max(sum(not column.optional for column in columns), 1)
    headers = {name: find_header(text, columns) for name, text in texts.items()}
    # Half the columns suffice, so that a missing one is reported as such.
    fitting = [name for name, header in headers.items() if header and 2 * header.known >= required]
    for name, header in headers.items():
        if header and fitting and name not in fitting:
            log.dropped("The sheet has no header with the columns needed", name)
    return fitting or list(texts)[:1]


def _padded(sheet: str) -> str:
    """All rows equally wide, so that the header has an empty cell above each note."""
    lines = sheet.split("\n")
    gaps = max(line.count("\t") for line in lines)
    return "\n".join(line and line + "\t" * (gaps - line.count("\t")) for line in lines)


def read_list(source: Source, columns: Sequence[Column], log: ImportLog) -> Table | None:
    """A delimited file whose columns come in the order given, and which needs no header."""
    if (text := read_text(source, log.findings)) is None:
        return None
    header = find_header(text, columns)
    names = [] if header is None or header.known == len(columns) else [c.name for c in columns]
    return parse_table(text, source.name, columns, log, names)


def parse_table(
    text: str,
    file: str,
    columns: Sequence[Column],
    log: ImportLog,
    names: Sequence[str] = (),
    skip: int = 0,
) -> Table | None:
    """The text's table. `names` are the columns of one without a header. None after a problem."""
    header, nameless = find_header(text, columns, names), list[Column]()
    if header and header.known and header.separator != " " and not names:
        lines = text.split("\n", header.line)
        lines[header.line - 1], nameless = _with_all_names(header)
        text = "\n".join(lines)
    table = parse_delimited(
        text, file, (*columns, *nameless), log.findings, stated=names, skip=skip
    )
    if table is None:
        return None
    # Importers edit and join cells, which a Categorical would not allow.
    table.cells.update({name: np.asarray(cells) for name, cells in table.cells.items()})
    for column in nameless:
        # A stray separator could have pushed the cell there.
        log.doubt(
            table, table.text(column.name) != "", "A cell in a column without a name is ignored"
        )
        del table.cells[column.name]
    if '"' in text:
        for name in [name for name, cells in table.cells.items() if cells.dtype == object]:
            table.cells[name] = table.map(name, lambda text: text.replace("\n", " "))
    return table


def _with_all_names(header: Header) -> tuple[str, list[Column]]:
    """The header's line with names for the empty cells at its end. People keep notes below them."""
    cells = next(csv.reader([header.text], delimiter=header.separator))
    count = len(list(takewhile(lambda cell: not cell.strip(), reversed(cells))))
    names = [f"column {at + 1} without a name" for at in range(len(cells) - count, len(cells))]
    named = header.text.rsplit(header.separator, count)[0]
    return header.separator.join([named, *names]), [Column(name, optional=True) for name in names]


def doubt_placeholders(table: Table, columns: Sequence[Column], log: ImportLog) -> None:
    """Doubt cells such as `#N/A`, which would otherwise pass as a name or a text."""
    for column in columns:
        if column.name in table and table.cells[column.name].dtype == object:
            codes, texts = table.distinct(column.name)
            pattern = _NO_NAME if column.is_id else _NO_VALUE
            found = np.array([bool(pattern.fullmatch(text)) for text in texts], bool)[codes]
            reason = f"The {column.name} is a mark for a missing value or a failed formula"
            log.doubt(table, found, reason)


def without_totals(table: Table, columns: Sequence[Column], log: ImportLog) -> Table:
    """The table without its last rows, as far as they are named "Total", "Mean" or the like."""
    names = [table.cells[c.name] for c in columns if c.is_id and c.name in table]
    end = len(table)
    while end and any(plain(str(cells[end - 1])) in _SUMMARIES for cells in names):
        end -= 1
    return log.drop(table, np.arange(len(table)) >= end, "The row sums up the rows above")
