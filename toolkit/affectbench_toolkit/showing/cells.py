"""Keep people's text as text in the CSV files that we write."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would run, or turn into a number, date or truth value that reads otherwise.
_ALTERED = re.compile(
    rf"""[-=+@'].* | true | false | (?![1-9][0-9]{{0,10}}$)(?=.*\d)
    ([-+\d\s.,:/%$€£¥()年月日] | (?<=\d)e(?=[-+]?\d) | {_MONTH} | [ap]m)+""",
    re.IGNORECASE | re.VERBOSE,
)


def as_cell(text: str) -> str:
    """A CSV cell that a spreadsheet keeps as text: where needed, behind an apostrophe."""
    return f"'{text}" if _ALTERED.fullmatch(unicodedata.normalize("NFKC", text)) else text


def from_cell(cell: str) -> str:
    """The text that `as_cell` put behind an apostrophe, or the cell as it is."""
    return cell[1:] if as_cell(cell[1:]) == cell else cell


def csv_text(rows: Iterable[Iterable[object]], line_end: str = "\n") -> str:
    """A CSV file in which every text is `as_cell`. None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator=line_end)
    writer.writerows([as_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
    return text.getvalue()
