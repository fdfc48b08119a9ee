"""A column of a public file, whose meaning is not known."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from affectbench.reading import path_parts
from affectbench.reading.columns import media_stem
from affectbench.reading.table import fold, to_number

_SHORT, _GLANCE = 10_000, 100
_WRAPPING = " \t'\"`[](){}<>*"
_ID_WORD = re.compile(r"0*([0-9]+)|([^\W\d_]+)")
WORD = re.compile(r"[^\W_]+")
_NUMERIC = re.compile(r"\W*\d[\d\We]*")
_BLANKS = ("", "nan", "none", "null", "na", "n a")


def id_form(value: object, folders: int | None = 0) -> str:
    """An id's words and numbers, without case, suffix or leading zeros, and so many folders."""
    text = str(value).strip(_WRAPPING)
    name = media_stem(text)
    if ("." in name or name.startswith("-")) and np.isfinite(number := to_number(name)):
        name = str(int(number)) if number.is_integer() else name
        if not name.isdigit():
            return name
    if folders != 0:
        above = path_parts(text.casefold())[:-1]
        name = " ".join([*(above[-folders:] if folders else above), name])
    return " ".join(number or word for number, word in _ID_WORD.findall(name))


def _number(value: object) -> float:
    return to_number(str(value).strip(_WRAPPING))


def _label_form(value: object) -> str:
    """One form for a label, whatever its case, its punctuation or the order of its words."""
    if isinstance(value, bool | np.bool_):
        return repr(float(value))
    text = " ".join(map(str, value)) if isinstance(value, frozenset) else str(value).strip()
    if np.isfinite(number := _number(text)):
        return repr(number + 0.0)
    form = " ".join(sorted(WORD.findall(fold(text))))
    return "" if form in _BLANKS else form


class Cells:
    """The values of a column, as ids, as labels and as numbers. Each is worked out on demand."""

    def __init__(self, values: Sequence[Any] | np.ndarray) -> None:
        is_array = isinstance(values, np.ndarray)
        self.values = np.asarray(values) if is_array else np.fromiter(values, object, len(values))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> "Cells":
        """Those at these positions."""
        taken = Cells(self.values[rows])
        # A short column is read once, for all the ways in which it is paired.
        if len(self) <= _SHORT:
            taken.labels, taken.numbers = self.labels[rows], self.numbers[rows]
        return taken

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, list[Any]]:
        codes, distinct = pd.factorize(self.values, use_na_sentinel=False)
        return codes, distinct.tolist()

    @cached_property
    def ids(self) -> tuple[np.ndarray, list[str]]:
        """A code for each cell, and the `id_form` of each code with all its folders."""
        if self.values.dtype.kind == "f" and (self.numbers % 1 > 0).any():
            return np.zeros(len(self), int), [""]
        codes, distinct = self._distinct
        return codes, [id_form(value, None) for value in distinct]

    @cached_property
    def longer_ids(self) -> tuple[str, list[int]]:
        """The `ids` of several words as one text, to be searched at once, and where each ends."""
        spaced = [f" {form} |" if " " in form else "|" for form in self.ids[1]]
        return "".join(spaced), list(accumulate(map(len, spaced)))

    @cached_property
    def _middle(self) -> list[str]:
        start = max(0, (len(self) - _GLANCE) // 2)
        return list(map(str, self.values[start : start + _GLANCE]))

    @cached_property
    def may_be_labels(self) -> bool:
        """At a glance: numbers or words that recur, and not the words of prose or code."""
        cells = self._middle
        numbers = sum(1 for cell in cells if _NUMERIC.fullmatch(cell))
        recurring = sum(n for cell, n in Counter(cells).items() if n > 1 and WORD.search(cell))
        return max(numbers, recurring) > 0.75 * len(cells)

    @cached_property
    def may_be_names(self) -> bool:
        """At a glance: words that do not recur."""
        words = {cell for cell in self._middle if not _NUMERIC.fullmatch(cell)}
        return len(words) > 0.9 * len(self._middle)

    @cached_property
    def labels(self) -> np.ndarray:
        """A hash of each cell's label, which is 0 for a blank."""
        codes, distinct = self._distinct
        return np.array([hash(_label_form(value)) for value in distinct], np.int64)[codes]

    @cached_property
    def numbers(self) -> np.ndarray:
        """Floats, which are NaN for anything else."""
        if self.values.dtype.kind in "fiub":
            numbers = self.values.astype(float)
        else:
            codes, distinct = self._distinct
            numbers = np.array([_number(value) for value in distinct])[codes]
        return np.where(np.abs(numbers) < 1e100, numbers, np.nan)
