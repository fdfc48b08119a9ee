"""Find a delimited file's header: its line, its separator and its columns."""

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice, product

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.columns import SEPARATORS, Column, header_faults, plain, spellings
from affectbench.reading.table import to_number

FULL_WIDTH = {",": "，", ";": "；"}
"""The separators as a Chinese keyboard types them."""
_SEARCHED_LINES = 60
HEAD_LENGTH = 4 * limits.LINE_LENGTH


@dataclass(frozen=True)
class Header:
    """The line that looks most like the header."""

    line: int
    text: str
    separator: str
    names: list[str]
    above: list[tuple[int, str]]
    """The lines before it, with their numbers."""
    below: list[list[str]]
    """The first rows, split into cells."""
    known: int
    """How many declared columns it names."""
    misfits: bool = False
    """It was stated, and most rows have another number of cells."""

    @property
    def width(self) -> int:
        """The most cells that it or one of the first rows has."""
        return max(map(len, [self.names, *self.below]))


def _narrow(line: str, separator: str) -> str:
    """The line with its full-width separators replaced."""
    return line.replace(FULL_WIDTH.get(separator, separator), separator)


def _split(line: str, separator: str) -> list[str]:
    line = line[: limits.LINE_LENGTH]
    line = " ".join(line.split()) if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def find_header(text: str, columns: Sequence[Column], stated: Sequence[str] = ()) -> Header | None:
    """The first line that names the most columns. None if the text is blank.

    `stated` are the names in a file that has no header. They count as line 0.
    """
    numbered = enumerate(text[:HEAD_LENGTH].split("\n"), 1)
    filled = ((number, line) for number, line in numbered if line.strip(' \t,;|"'))
    lines = list(islice(filled, _SEARCHED_LINES))
    if not lines:
        return None
    declared = spellings(columns)
    if stated:
        rows = [line[: limits.LINE_LENGTH] for _, line in lines]
        # In a tie, a mark that the rows have comes first, but never a space.
        mark = max("\t;,| ", key=lambda m: (_fitting(rows, m, len(stated)), m != " " and m in text))
        named = len({declared[name].name for name in map(plain, stated) if name in declared})
        below = [_split(row, mark) for row in rows]
        misfits = 2 * _fitting(rows, mark, len(stated)) < len(rows)
        return Header(0, mark.join(stated), mark, list(stated), [], below, named, misfits)

    def known(line: str, separator: str) -> int:
        cells = _split(_narrow(line, separator), separator)[: limits.COLUMNS]
        return len({declared[name].name for name in map(plain, cells) if name in declared})

    # Spaces come last, or a title that mentions the columns would pass for the header.
    found, at, separator = 0, 0, SEPARATORS[0]
    for mark, place in product(SEPARATORS, range(len(lines))):
        if (count := known(lines[place][1], mark)) > found:
            found, at, separator = count, place, mark
        if found == len(columns):
            break
    number, line = lines[at]
    names = _split(_narrow(line, separator), separator)
    below = [_split(row, separator) for _, row in lines[at + 1 :] if row != line]
    # Under a nameless last column, half of a cell with a stray separator would go unnoticed.
    while names and not names[-1]:
        names.pop()
    if _has_row_names(line, names, below):
        names = ["", *names]
    return Header(number, line, separator, names, lines[:at], below, found)


def _fitting(rows: list[str], mark: str, count: int) -> int:
    """How many rows have so many cells, whether or not their quotes enclose any."""

    def fits(cells: list[str]) -> bool:
        return len(cells) >= count and not any(cells[count:])

    return sum(fits(_split(row, mark)) or fits(row.split(mark)) for row in rows)


def _has_row_names(line: str, names: list[str], rows: list[list[str]]) -> bool:
    """R's write.table starts each row with a name that has no cell in the header."""
    if not (all(len(row) == len(names) + 1 for row in rows) and any(row[-1] for row in rows)):
        return False
    # R quotes the header unless told not to; then only counting rows tell.
    return line.startswith('"') or len({row[0] for row in rows if row[0].isdigit()}) == len(rows)


def _is_no_title(line: str, header: Header, required: list[str]) -> bool:
    """Whether a line above the header is a row, or the header of a file that was joined on."""

    def numbers(cells: list[str]) -> list[bool]:
        return [not math.isnan(to_number(cell)) for cell in cells]

    for separator in SEPARATORS:
        cells = _split(line, separator)
        filled = sum(map(bool, cells))
        if {*map(plain, required)} <= {*map(plain, cells)} and filled <= len(header.names):
            return True
        if separator == header.separator != " " and filled >= max(len(required), 3):
            return True
        pattern = numbers(cells[: len(header.names)])
        is_alike = any(numbers(row[: len(pattern)]) == pattern for row in header.below[:3])
        if is_alike and any(pattern) and filled >= max(len(required) - 1, 3):
            return True
    return False


def decimal_mark(header: Header) -> str:
    """The decimal mark that the first rows use."""
    cells = (cell for row in header.below for cell in row)
    # 1,200 may have a thousands separator, so `Table.numbers` must see it as it is written.
    sure = "" if header.separator == ";" else r"(?![-+]?[1-9]\d{0,2},\d{3}$)"
    commas = any(re.fullmatch(sure + r"[-+]?\d+,\d+([eE][-+]?\d+)?", cell) for cell in cells)
    return "," if commas and header.separator != "," else "."


def place_columns(
    header: Header, columns: Sequence[Column], file: str, findings: Findings
) -> dict[str, int] | None:
    """The position of each declared column that the header has. None after a problem."""
    declared = spellings(columns)
    required = [column.name for column in columns if not column.optional]
    plain_names = [plain(name) for name in header.names]
    places = [(declared[name].name, at) for at, name in enumerate(plain_names) if name in declared]
    found = [name for name, _ in places]
    if header.misfits:
        fix = f"Give every line these cells, in this order: {', '.join(header.names)}."
        findings.add("The rows have another number of cells than expected", fix, file=file)
        return None
    faults = header_faults(columns, found)
    fix = f"Start the file with a header that names each of these once: {','.join(required)}"
    for kind, name in faults:
        findings.add(kind, fix, file=file, line=header.line, column=name, value=header.text)
    if faults:
        return None
    rows_above = [n for n, line in header.above if _is_no_title(line, header, required)]
    for number in rows_above:
        fix = "Keep one header, above all rows, and one separator. If this is a title, remove it."
        findings.add("A row stands above the header", fix, file=file, line=number)
    absent = [spelling for spelling, column in declared.items() if column.name not in found]
    for name, spelling in zip(header.names, plain_names, strict=True):
        if spelling not in declared and (close := get_close_matches(spelling, absent, 1, 0.85)):
            fix = f"If it is meant as {declared[close[0]].name}, rename it."
            kind = "A column with an unknown name is ignored"
            findings.add(kind, fix, file=file, line=header.line, value=name, warning=True)
    return None if rows_above else dict(places)
