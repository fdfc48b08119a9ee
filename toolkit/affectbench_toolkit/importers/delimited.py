"""Prepare a corpus's delimited text for the strict parser that reads entries.

Corpora come without headers, with notes beside the table, and with tweets that hold quotes and
line breaks. Every step here keeps the lines' numbers.
"""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from affectbench.reading.columns import Column
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.header import Header, find_header
from affectbench.reading.table import Table
from affectbench_toolkit.importers.report import Report

_SEPARATORS = "\t;,| "
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_SAMPLED_CHARACTERS = 20_000


def parse_table(text: str, file: str, columns: Sequence[Column], report: Report) -> Table | None:
    """The columns of a text that has a header. None after a problem."""
    header = find_header(text, columns)
    if header is None or not header.known or header.separator == " ":
        return parse_delimited(text, file, columns, report.findings)
    *above, _, body = (text + "\n" * (text.count("\n") < header.line)).split("\n", header.line)
    line, nameless = _with_all_names(header)
    if '"' in body:
        body = _one_row_a_line(body, header, file, report)
    text = "\n".join([*above, line, body])
    table = parse_delimited(text, file, (*columns, *nameless), report.findings)
    if table is None:
        return None
    for column in nameless:
        # A stray separator could have pushed the cell there.
        for number in table.lines[table.text(column.name) != ""].tolist():
            report.doubted("A cell in a column without a name is ignored", file, number)
        del table.cells[column.name]
    return table


def parse_headerless(
    text: str, file: str, names: Sequence[str], columns: Sequence[Column], report: Report
) -> Table | None:
    """Like `parse_table`, for a text whose columns have these `names` in this order."""
    rows = [row for row in text[:_SAMPLED_CHARACTERS].split("\n") if row.strip()]

    def rows_that_fit(mark: str) -> int:
        split = (next(csv.reader([row], delimiter=mark, skipinitialspace=True)) for row in rows)
        return sum(len(cells) >= len(names) and not any(cells[len(names) :]) for cells in split)

    separator = max(_SEPARATORS, key=rows_that_fit)
    if 2 * rows_that_fit(separator) < len(rows):
        fix = f"Give every line these cells, in this order: {', '.join(names)}."
        report.findings.add("The rows have another number of cells than expected", fix, file=file)
        return None
    # The added header shifts every line by one, also in what the parser reports.
    shifted = Report()
    table = parse_table(f"{separator.join(names)}\n{text}", file, columns, shifted)
    report.merge(shifted, -1)
    return (
        None if table is None else replace(table, lines=table.lines - 1, findings=report.findings)
    )


def _with_all_names(header: Header) -> tuple[str, list[Column]]:
    """The header's line with names for the empty cells at its end. People keep notes below them."""
    cells = next(csv.reader([header.text], delimiter=header.separator))
    count = len(list(takewhile(lambda cell: not cell.strip(), reversed(cells))))
    names = [f"column {at + 1} without a name" for at in range(len(cells) - count, len(cells))]
    named = header.text.rsplit(header.separator, count)[0]
    return header.separator.join([named, *names]), [Column(name, optional=True) for name in names]


def _one_row_a_line(body: str, header: Header, file: str, report: Report) -> str:
    """The rows with sound quoting, and with spaces for the line breaks in their cells."""
    lines, separator = body.split("\n"), header.separator
    gaps = header.text.count(separator)
    written = io.StringIO()
    writer = csv.writer(written, delimiter=separator, lineterminator="\n")
    if separator == "\t" and {line.count("\t") for line in lines if line} == {gaps}:
        # Each line is a whole row, so a quote that opens no cell is part of the text.
        writer.writerows(map(_unquoted, line.split("\t")) if line else () for line in lines)
        return written.getvalue()
    if not any(line.count('"') % 2 for line in lines):
        return body
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    start = header.line + 1
    # The strict parser names the line of a quote that is never closed.
    with suppress(csv.Error):
        for cells in reader:
            inner = [line for cell in cells for line in cell.split("\n")[1:]]
            if any(line.count(separator) >= gaps for line in inner):
                reason = "A quoted cell takes in lines that look like rows; check for a stray quote"
                report.doubted(reason, file, start)
            writer.writerow(cell.replace("\n", " ") for cell in cells)
            written.write("\n" * len(inner))
            start += len(inner) + 1
        return written.getvalue()
    return body


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell
