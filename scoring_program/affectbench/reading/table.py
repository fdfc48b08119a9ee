"""A file's cells, and typed views of them that report each bad cell with its line."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from affectbench.problems import SHOWN_PER_FILE, Findings
from affectbench.reading.factorized import Factorized, factorize

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{point}]\d+)?")
    for mark, point in ((",", "."), (".", ","), (" '’", ".,"))
}
"""A number with a thousands separator, by the separator."""
_OTHER_MARK = re.compile(r"[, ']|\.\d{3}\.")
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?")


def fold(text: str) -> str:
    """A label without its case, or the wide letters of a Chinese keyboard."""
    return unicodedata.normalize("NFKC", text).casefold()


def to_number(text: str) -> float:
    """A number as people type it, or NaN."""
    text = _narrow(text).replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else np.nan


def _narrow(number: str) -> str:
    return unicodedata.normalize("NFKC", number).replace("\u2212", "-").replace("\u2013", "-")


def _ungrouped(text: str) -> tuple[str, str]:
    """A number that has one reading, with a decimal point, and the decimal mark that it shows."""
    if _NUMBER.fullmatch(plain := text.replace(",", ".")):
        return plain, "," if "," in text else "." if "." in text else ""
    for marks, pattern in GROUPED.items():
        if pattern.fullmatch(text):
            plain, shown = _ungrouped(re.sub(f"[{marks}]", "", text))
            return plain, {",": ".", ".": ","}.get(marks, shown)
    return text, ""


def _with_points(texts: list[str], low: float, high: float, decimal: str) -> list[str | None]:
    """A column's numbers with a decimal point and no thousands separator. Other texts stay.

    `1,200` is settled by the range, else by the other cells, else by `decimal`, else it is None.
    `1.200` has a decimal point, unless the other cells have decimal commas.
    """
    if (joined := "\n".join(texts)).isascii() and not _OTHER_MARK.search(joined):
        return list(texts)
    texts = list(map(_narrow, texts))
    read = {text: _ungrouped(text) for text in texts if not _THOUSANDS.fullmatch(text)}
    shown = {mark for _, mark in read.values()} - {""}
    plain = {text: number for text, (number, _) in read.items()}
    for mark, default in ((",", decimal if not shown else ""), (".", ".")):
        unsure = [text for text in texts if text not in read and mark in text]
        ways = {mark: [text.replace(mark, ".") for text in unsure]}
        ways["." if mark == "," else ","] = [text.replace(mark, "") for text in unsure]
        fitting = [m for m, way in ways.items() if all(low <= float(n) <= high for n in way)]
        # A model may overshoot a range, so that alone never turns 1.200 into 1200.
        fitting = fitting if mark == "," or fitting == ["."] else []
        chosen = next((next(iter(of)) for of in (fitting, shown) if len(of) == 1), default)
        plain.update(zip(unsure, ways.get(chosen, ()), strict=False))
    return [plain.get(text) for text in texts]


@dataclass(frozen=True)
class Table:
    """Columns by their declared names, and the physical line of each row."""

    file: str
    cells: dict[str, np.ndarray]
    """Ids and classes may be a Categorical, which spares hashing their texts."""
    lines: np.ndarray
    findings: Findings
    factorized: dict[str, Factorized] = field(default_factory=dict, repr=False, compare=False)
    """What `distinct` has worked out so far."""
    decimal: str = ""
    """The decimal mark, if the file's form implies one, as semicolons imply a comma."""
    paths: np.ndarray | None = None
    """Where each row is in nested JSON, which may be one long line."""
    sent_as: Mapping[str, str] = field(default_factory=dict)
    """The file's own names for columns, where a problem should give those."""

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def take(self, rows: np.ndarray) -> "Table":
        """The rows that a mask or a list of positions picks."""
        if rows.dtype == bool and rows.all():
            return self
        cells = {name: values[rows] for name, values in self.cells.items()}
        paths = None if self.paths is None else self.paths[rows]
        return replace(self, cells=cells, lines=self.lines[rows], paths=paths, factorized={})

    def only(self, column: str) -> "Table":
        """One column of it."""
        return replace(self, cells={column: self.cells[column]})

    def flag(
        self,
        where: np.ndarray,
        kind: str,
        fix: str | Callable[[int], str],
        column: str | None = None,
        *,
        value: Callable[[int], object] | None = None,
        warning: bool = False,
    ) -> None:
        """Report the rows in the mask `where`. `fix` and `value` may depend on the row."""
        rows = np.flatnonzero(where)
        shown = rows[np.argsort(self.lines[rows], kind="stable")[:SHOWN_PER_FILE]].tolist()
        for row in shown:
            cell = value(row) if value else self.cells[column][row] if column else None
            self.findings.add(
                kind,
                fix if isinstance(fix, str) else fix(row),
                file=self.file,
                line=int(self.lines[row]),
                path=None if self.paths is None else self.paths[row],
                column=column and self.sent_as.get(column, column),
                value="" if cell != cell else cell,
                warning=warning,
                count=len(rows) - len(shown) + 1 if row == shown[-1] else 1,
            )

    def distinct(self, column: str) -> tuple[np.ndarray, list[str]]:
        """A code for each row, and the stripped text of each code. Two codes may share a text."""
        cells, known = self.cells[column], self.factorized.get(column)
        if known is None or known.cells is not cells:
            known = self.factorized[column] = factorize(cells)
        return known.codes, known.texts

    def map(self, column: str, convert: Callable[[str], Any], dtype: type = object) -> np.ndarray:
        """Convert each cell's stripped text, once for each distinct one."""
        codes, texts = self.distinct(column)
        converted: np.ndarray = np.fromiter(map(convert, texts), dtype, len(texts))[codes]
        return converted

    def text(self, column: str) -> np.ndarray:
        """Stripped text, which may be empty."""
        return self.map(column, str)

    def categories(self, column: str, canonical: Callable[[str], str] = str) -> pd.Categorical:
        """Like `text`, for a column in which values repeat."""
        codes, texts = self.distinct(column)
        merged, names = pd.factorize(np.fromiter(map(canonical, texts), object, len(texts)))
        codes = merged.astype(np.min_scalar_type(-len(names) - 2))[codes]
        return pd.Categorical.from_codes(codes, pd.Index(names, object), validate=False)

    def names(self, column: str, canonical: Callable[[str], str] = str) -> pd.Categorical:
        """Text that identifies something, and so may not be empty."""
        if "" in self.distinct(column)[1]:
            self.flag(~self.map(column, bool, bool), "A cell is empty", "Fill it in.", column)
        return self.categories(column, canonical)

    def with_decimal_points(
        self, column: str, low: float = -np.inf, high: float = np.inf
    ) -> np.ndarray:
        """The cells as text, with each number in its plain form; None where it was reported."""
        codes, texts = self.distinct(column)
        plain = np.array(_with_points(texts, low, high, self.decimal), object)[codes]
        kind = "A comma may be a thousands separator or a decimal mark"
        self.flag(pd.isna(plain), kind, "Write 1200 or 1.2, not 1,200.", column)
        return plain

    def numbers(self, column: str, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
        """Finite numbers from `low` to `high`; NaN where a cell was reported."""
        cells, unsure = self.cells[column], np.zeros(len(self), bool)
        if cells.dtype.kind in "iuf":
            values = cells.astype(float, copy=False)
        else:
            # One stray word leaves a long column as objects, most of them floats already.
            typed = np.fromiter((type(cell) is not float for cell in cells), bool, len(cells))
            as_text = np.array(list(map(str, cells[typed])), object)
            part = replace(self.only(column).take(typed), cells={column: as_text}, factorized={})
            plain = part.with_decimal_points(column, low, high)
            values = np.where(typed, np.nan, cells).astype(float)
            values[typed] = [float(t) if t and _NUMBER.fullmatch(t) else np.nan for t in plain]
            unsure[typed] = pd.isna(plain)
        finite = np.isfinite(values)
        self.flag(~finite & ~unsure, "A value is not a finite number", "Write a number.", column)
        outside = finite & ((values < low) | (values > high))
        fix = f"Keep it from {low:.12g} to {high:.12g}."
        self.flag(outside, "A value is out of range", fix, column)
        sound = finite & ~outside
        return values if sound.all() else np.where(sound, values, np.nan)

    def whole_numbers(self, column: str, low: float, high: float) -> np.ndarray:
        """Like `numbers`, for frames: 12.0 is whole, 12.5 is not, and 1,000 is ambiguous."""
        values = self.numbers(column, low, high)
        # 1,200 is no fraction here if the column shows that its comma separates thousands.
        grouped = self.map(column, lambda text: bool(_THOUSANDS.fullmatch(text)), bool)
        grouped &= np.abs(values) < 1000
        # If several different numbers all end in .000, that is a format.
        texts = self.distinct(column)[1]
        if len(texts) > 2 and all(text.endswith((".000", ",000")) for text in texts):
            grouped[:] = False
        fix = "Write a whole number with no thousands separator and no decimals."
        self.flag(grouped, "A number may hold a thousands separator or a fraction", fix, column)
        fraction = ~grouped & (values - np.floor(values) > 0)
        self.flag(
            fraction,
            "A value is not a whole number",
            "Count in whole frames, not in seconds.",
            column,
        )
        return np.where(grouped | fraction, np.nan, values)

    def choices(self, column: str, meanings: Mapping[str, str]) -> np.ndarray:
        """The label that each cell means, whatever its case; empty where it was reported."""
        labels = self.map(column, lambda text: meanings.get(fold(text), ""))
        fix = f"Use one of: {', '.join(dict.fromkeys(meanings.values()))}."
        self.flag(labels == "", "A label is not in the track's list", fix, column)
        return labels
