"""Give a corpus's delimited text the header that the reader of entries needs.

Corpora come without headers, and with notes beside the table. Every line keeps its number.
"""

import csv
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from affectbench.reading.columns import Column
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.header import Header, find_header
from affectbench.reading.table import Table
from affectbench_toolkit.importers.log import ImportLog

_SEPARATORS = "\t;,| "
_SAMPLED_CHARACTERS = 20_000


def parse_table(text: str, file: str, columns: Sequence[Column], log: ImportLog) -> Table | None:
    """The columns of a text that has a header. None after a problem."""
    header = find_header(text, columns)
    if header is None or not header.known or header.separator == " ":
        return parse_delimited(text, file, columns, log.findings)
    *above, _, body = (text + "\n" * (text.count("\n") < header.line)).split("\n", header.line)
    line, nameless = _with_all_names(header)
    text = "\n".join([*above, line, body])
    table = parse_delimited(text, file, (*columns, *nameless), log.findings)
    if table is None:
        return None
    for column in nameless:
        # A stray separator could have pushed the cell there.
        for number in table.lines[table.text(column.name) != ""].tolist():
            log.doubted("A cell in a column without a name is ignored", file, number)
        del table.cells[column.name]
    if '"' in body:
        texts = [name for name, cells in table.cells.items() if cells.dtype == object]
        table.cells.update({name: table.map(name, _on_one_line) for name in texts})
    return table


def parse_headerless(
    text: str, file: str, names: Sequence[str], columns: Sequence[Column], log: ImportLog
) -> Table | None:
    """Like `parse_table`, for a text whose columns have these `names` in this order."""
    rows = [row for row in text[:_SAMPLED_CHARACTERS].split("\n") if row.strip()]

    def fits(cells: list[str]) -> bool:
        return len(cells) >= len(names) and not any(cells[len(names) :])

    def rows_that_fit(mark: str) -> int:
        quoted = (next(csv.reader([row], delimiter=mark, skipinitialspace=True)) for row in rows)
        bare = (row.split(mark) for row in rows)
        return sum(map(max, map(fits, quoted), map(fits, bare)))

    separator = max(_SEPARATORS, key=rows_that_fit)
    if 2 * rows_that_fit(separator) < len(rows):
        fix = f"Give every line these cells, in this order: {', '.join(names)}."
        log.findings.add("The rows have another number of cells than expected", fix, file=file)
        return None
    # The added header shifts every line by one, also in what the parser reports.
    shifted = ImportLog()
    shifted.findings.guessed = log.findings.guessed
    table = parse_table(f"{separator.join(names)}\n{text}", file, columns, shifted)
    log.merge(shifted, -1)
    return None if table is None else replace(table, lines=table.lines - 1, findings=log.findings)


def _on_one_line(text: str) -> str:
    return text.replace("\n", " ")


def _with_all_names(header: Header) -> tuple[str, list[Column]]:
    """The header's line with names for the empty cells at its end. People keep notes below them."""
    cells = next(csv.reader([header.text], delimiter=header.separator))
    count = len(list(takewhile(lambda cell: not cell.strip(), reversed(cells))))
    names = [f"column {at + 1} without a name" for at in range(len(cells) - count, len(cells))]
    named = header.text.rsplit(header.separator, count)[0]
    return header.separator.join([named, *names]), [Column(name, optional=True) for name in names]
