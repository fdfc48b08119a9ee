"""Read a corpus's sheets: delimited files, workbooks and lists without a header."""

from collections.abc import Mapping, Sequence

from affectbench.problems import Findings
from affectbench.reading import WORKBOOK_SUFFIXES, workbook
from affectbench.reading.columns import Column
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_text
from affectbench_toolkit.importers.delimited import parse_headerless, parse_table
from affectbench_toolkit.importers.leftovers import doubt_placeholders, without_totals
from affectbench_toolkit.importers.log import ImportLog

_UNREAD = (".xls", ".ods", ".numbers")
SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *_UNREAD)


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
    if header is None or header.known == len(columns):
        return parse_table(text, source.name, columns, log)
    return parse_headerless(text, source.name, [c.name for c in columns], columns, log)
