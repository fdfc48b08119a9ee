"""Tell the quotes that enclose a cell from those that belong to its text.

Excel and pandas quote a cell that holds a separator, a quote or a line break. Most other writers
of tab-separated files quote nothing, so two quotes there can seem to enclose the rows between them.
"""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from affectbench.problems import Findings
from affectbench.reading.header import Header
from affectbench.reading.lines import below
from affectbench.reading.table import to_number

STRAY_QUOTE = (
    "A quote is never closed, or takes in the rows below",
    'Close or remove the ". Within a quoted cell, write "" for a quote, and avoid line breaks.',
)
_SEEMS_STRAY = "A quoted cell takes in what looks like other cells or rows", "Check its quotes."
_OFTEN_UNQUOTED = "\t|"
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


@dataclass(frozen=True)
class Record:
    """A row, if quotes enclose cells."""

    line: int
    text: str
    cells: list[str]
    """Empty if a cell is endless, or the line is blank."""
    end: int
    """Where the next one starts, in bytes."""


def records(content: bytes, header: Header) -> Iterator[Record]:
    """The records below the header."""
    taken: list[str] = []
    stream = below(content, header)

    def lines() -> Iterator[str]:
        for line in stream:
            taken.append(line.decode())
            yield taken[-1]

    number = header.line + 1
    try:
        for cells in csv.reader(lines(), delimiter=header.separator, skipinitialspace=True):
            yield Record(number, "".join(taken).removesuffix("\n"), cells, stream.tell())
            number += len(taken)
            taken.clear()
    except csv.Error:
        yield Record(number, "".join(taken), [], stream.tell())


class Quotes:
    """Judges a file's quotes. A row has at least `needed` cells, and numbers at `numeric`."""

    def __init__(self, header: Header, needed: int, numeric: Collection[int]) -> None:
        self._header, self._needed, self._numeric = header, max(needed, 2), numeric
        mark = self._mark = header.separator
        self._is_often_unquoted = mark in _OFTEN_UNQUOTED
        # In prose, a space follows a comma.
        is_tight = not self._is_often_unquoted and f"{mark} " not in header.text
        self._gap = re.compile(re.escape(mark) + "(?! )" * is_tight)
        mark = re.escape(mark)
        self._cell = re.compile(rf' *+(?:"(?:[^"]|"")*+" *|(?!")[^{mark}\n]*+)(?:{mark}|\Z)')
        plain = rf'(?:[^"\n{mark}]|"")*+"(?:{mark}|\n|\Z)'
        self._doubtful = re.compile(rf'"(?<![^{mark}\n ]")(?!{plain})'.encode())

    def settled(self, content: bytes, file: str, findings: Findings) -> bytes | None:
        """The content in which every quote encloses a cell or is doubled. None after a problem."""
        if b'"' not in content or not self._doubtful.search(content):
            return content
        stray, doubted, is_quoted = None, [], False
        for record in records(content, self._header):
            is_whole = "\n" not in record.text and len(record.cells) >= self._needed
            if '"' not in record.text or (is_quoted and is_whole and not self._is_often_unquoted):
                continue
            if self._is_stray(record):
                stray = record.line
                break
            if self._may_be_rows(record):
                doubted.append(record.line)
            elif not is_quoted:
                is_quoted = self._needs_its_quotes(record)
        # A writer that quotes some cells as it should leaves no quote stray.
        if not stray and (is_quoted or not doubted):
            for line in doubted:
                findings.add(*_SEEMS_STRAY, file=file, line=line, warning=True)
            return content
        if self._is_often_unquoted and (requoted := self._one_row_a_line(content)):
            return requoted
        findings.add(*STRAY_QUOTE, file=file, line=stray or doubted[0])
        return None

    def _is_stray(self, record: Record) -> bool:
        """Whether no careful writer made it, or a row clearly lies inside one of its cells."""
        first, *inner = record.text.split("\n")
        if not record.cells:
            return True
        if not self._is_well_formed(record.text):
            # Between commas, `"Oh" he said` loses its quotes and nothing else.
            return self._is_often_unquoted or bool(inner) or "\n" in "".join(record.cells)
        return any(self._is_like(line, first) for line in inner)

    def _is_well_formed(self, text: str) -> bool:
        at = 0
        while at < len(text) and (cell := self._cell.match(text, at)):
            at = cell.end()
        return at == len(text)

    def _is_like(self, line: str, first: str) -> bool:
        """Whether a line has a row's numbers, or an id like that of the line `first`."""
        cells = self._gap.split(line)
        if min(len(cells), len(self._gap.split(first))) < self._needed:
            return False
        numbers = [to_number(cells[at].strip()) for at in self._numeric if at < len(cells)]
        if numbers and not any(map(math.isnan, numbers)):
            return True
        return _shape(cells[0]) == _shape(first.partition(self._mark)[0])

    def _may_be_rows(self, record: Record) -> bool:
        """Whether its lines are whole rows, and other ones, if its quotes are text."""
        width = max(len(self._header.names), 2)
        if "\n" in record.text:
            return all(
                self._is_row(line, width) for line in record.text.split("\n") if line.strip()
            )
        is_short = len(record.cells) < (width if self._is_often_unquoted else self._needed)
        return is_short and self._is_row(record.text, width)

    def _is_row(self, line: str, fewest: int) -> bool:
        cells = self._gap.split(line)
        beyond = cells[len(self._header.names) :]
        return len(cells) >= fewest and not any(map(str.strip, beyond))

    def _needs_its_quotes(self, record: Record) -> bool:
        marks = (self._mark, "\n", '"')
        cells = (cell for cell in record.cells if any(mark in cell for mark in marks))
        return any(_in_quotes(cell) in record.text for cell in cells)

    def _one_row_a_line(self, content: bytes) -> bytes | None:
        """Each line as a row whose quotes are text. None if a line with a quote is no row."""
        lines, written = below(content, self._header), io.BytesIO()
        written.write(content[: lines.tell()])
        for line in lines:
            if b'"' in line:
                if not self._is_row(text := line.decode().removesuffix("\n"), self._needed):
                    return None
                cells = (
                    c if _QUOTED.fullmatch(c) else _in_quotes(c) for c in text.split(self._mark)
                )
                line = f"{self._mark.join(cells)}\n".encode()
            written.write(line)
        return written.getvalue()


def _in_quotes(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""'))


def _shape(cell: str) -> str:
    """`clip_07` and `take_8` have one shape."""
    return re.sub("[A-Za-z]+", "a", re.sub(r"\d+", "0", cell.strip()))
