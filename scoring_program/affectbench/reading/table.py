"""A file's cells, and typed views of them that report each bad cell with its line."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from affectbench.problems import SHOWN_PER_FILE, Findings

_SAMPLE = 10_000
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def fold(text: str) -> str:
    """A label without its case, or the wide letters of a Chinese keyboard."""
    return unicodedata.normalize("NFKC", text).casefold()


def to_number(text: str) -> float:
    """A number as people type it, or NaN."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else np.nan


@dataclass(frozen=True)
class _Factorized:
    """A text column as a code for each row, and the stripped text of each code."""

    cells: np.ndarray
    codes: np.ndarray
    texts: list[str]


def _factorize(cells: np.ndarray) -> _Factorized:
    sample = [*cells[: _SAMPLE // 2], *cells[_SAMPLE // 2 :: len(cells) // _SAMPLE + 1]]
    if len(cells) > _SAMPLE and len(set(sample)) == len(sample):
        # Ids that hardly repeat are not worth a hash table.
        with suppress(TypeError):
            return _Factorized(cells, np.arange(len(cells)), list(map(str.strip, cells)))
    codes, objects = np.arange(len(cells)), cells
    if cells.dtype == object:
        # A parser reuses one object for a repeated text, and addresses hash far faster than texts.
        codes, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp), size_hint=2**10)
        rows = np.empty(len(addresses), np.intp)
        rows[codes] = np.arange(len(cells))
        objects = cells[rows]
    merged, values = pd.factorize(objects)
    texts = list(map(str.strip, map(str, values)))
    if (missing := merged < 0).any():
        merged[missing] = len(texts)
        texts.append("")
    return _Factorized(cells, merged[codes], texts)


@dataclass(frozen=True)
class Table:
    """Columns by their declared names, and the physical line of each row."""

    file: str
    cells: dict[str, np.ndarray]
    lines: np.ndarray
    findings: Findings
    factorized: dict[str, _Factorized] = field(default_factory=dict, repr=False, compare=False)
    """What `distinct` has worked out so far."""

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def take(self, rows: np.ndarray) -> "Table":
        """The rows that a mask or a list of positions picks."""
        if rows.dtype == bool and rows.all():
            return self
        cells = {name: values[rows] for name, values in self.cells.items()}
        return replace(self, cells=cells, lines=self.lines[rows], factorized={})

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
                column=column,
                value="" if cell != cell else cell,
                warning=warning,
                count=len(rows) - len(shown) + 1 if row == shown[-1] else 1,
            )

    def distinct(self, column: str) -> tuple[np.ndarray, list[str]]:
        """A code for each row, and the stripped text of each code. Two codes may share a text."""
        cells, known = self.cells[column], self.factorized.get(column)
        if known is None or known.cells is not cells:
            known = self.factorized[column] = _factorize(cells)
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
        return pd.Categorical.from_codes(merged[codes], pd.Index(names, object), validate=False)

    def names(self, column: str, canonical: Callable[[str], str] = str) -> pd.Categorical:
        """Text that identifies something, and so may not be empty."""
        if "" in self.distinct(column)[1]:
            self.flag(~self.map(column, bool, bool), "A cell is empty", "Fill it in.", column)
        return self.categories(column, canonical)

    def numbers(self, column: str, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
        """Finite numbers from `low` to `high`; NaN where a cell was reported."""
        cells = self.cells[column]
        if cells.dtype.kind in "iuf":
            values = cells.astype(float, copy=False)
        else:
            # One stray word leaves a long column as objects, most of them floats already.
            read = lru_cache(2**16, typed=True)(lambda cell: to_number(str(cell).strip()))
            parsed = (cell if type(cell) is float else read(cell) for cell in cells)
            values = np.fromiter(parsed, float, len(cells))
        finite = np.isfinite(values)
        self.flag(~finite, "A value is not a finite number", "Write a number.", column)
        outside = finite & ((values < low) | (values > high))
        fix = f"Keep it from {low:.12g} to {high:.12g}."
        self.flag(outside, "A value is out of range", fix, column)
        sound = finite & ~outside
        return values if sound.all() else np.where(sound, values, np.nan)

    def whole_numbers(self, column: str, low: float, high: float) -> np.ndarray:
        """Like `numbers`, for frames: 12.0 is whole, 12.5 is not, and 1,000 is ambiguous."""
        values = self.numbers(column, low, high)
        grouped = self.map(column, lambda text: bool(_THOUSANDS.fullmatch(text)), bool)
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
