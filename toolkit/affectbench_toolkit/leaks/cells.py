"""A column of a public file, whose meaning is not known."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from affectbench.reading import path_parts
from affectbench.reading.columns import media_stem
from affectbench.reading.table import fold, to_number

_SHORT = 10_000
_WHOLE = re.compile(r"0*([0-9]+?)(?:\.0*)?")
WORD = re.compile(r"[^\W_]+")
_BLANKS = ("", "nan", "none", "null", "na", "n a")


def id_form(value: object, folders: int = 0) -> str:
    """One form for an id, whatever its case, suffix or leading zeros. It keeps so many folders."""
    text = str(value).strip()
    name = media_stem(text)
    name = whole[1] if (whole := _WHOLE.fullmatch(name)) else name
    return "/".join([*path_parts(text.casefold())[-1 - folders : -1], name]) if folders else name


def _label_form(value: object) -> str:
    """One form for a label, whatever its case, its punctuation or the order of its words."""
    if isinstance(value, bool | np.bool_):
        return repr(float(value))
    text = " ".join(map(str, value)) if isinstance(value, frozenset) else str(value).strip()
    if np.isfinite(number := to_number(text)):
        return repr(number + 0.0)
    form = " ".join(sorted(WORD.findall(fold(text))))
    return "" if form in _BLANKS else form


class Cells:
    """The values of a column, as ids, as labels and as numbers. Each is worked out on demand."""

    def __init__(self, values: Sequence[Any] | np.ndarray) -> None:
        is_array = isinstance(values, np.ndarray)
        self.values = np.asarray(values) if is_array else np.fromiter(values, object, len(values))
        self._ids: dict[int, tuple[np.ndarray, list[str]]] = {}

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

    def ids(self, folders: int) -> tuple[np.ndarray, list[str]]:
        """A code for each cell, and the `id_form` of each code."""
        if folders not in self._ids:
            if self.values.dtype.kind == "f" and (self.numbers % 1 > 0).any():
                self._ids[folders] = np.zeros(len(self), int), [""]
            else:
                codes, distinct = self._distinct
                self._ids[folders] = codes, [id_form(value, folders) for value in distinct]
        return self._ids[folders]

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
            numbers = np.array([to_number(str(value).strip()) for value in distinct])[codes]
        return np.where(np.abs(numbers) < 1e100, numbers, np.nan)
