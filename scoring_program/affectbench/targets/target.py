"""What all targets have in common."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, fold, to_number

Arrays = dict[str, Any]
"""Columns by name, all of one length."""
QUESTION = "question"
"""The public column that says what a text answers."""


def spelling(text: str) -> str:
    """One form for a value however it is typed: `Joy` is `joy`, and `1.0` is `1`."""
    number = to_number(text)
    return repr(number + 0.0) if np.isfinite(number) else " ".join(fold(text).split())


@dataclass(frozen=True)
class Reading:
    """Says that a target is read out of the answers to one question."""

    source: str
    """The text target that holds the answers."""
    question: str
    """A `*` in it stands for any words."""
    after: str | None = None
    """Words that announce the class, such as `coarse [expression] class [is]`."""

    def asks(self, questions: pd.Series) -> np.ndarray:
        """Which rows ask the question, whatever its case and punctuation."""
        pieces = (re.escape(" ".join(tokenize(piece))) for piece in self.question.split("*"))
        pattern = re.compile(" ?.+? ?".join(pieces))
        codes, distinct = pd.factorize(questions)
        return np.array([bool(pattern.fullmatch(" ".join(tokenize(q)))) for q in distinct])[codes]


@dataclass(frozen=True, kw_only=True)
class Target(ABC):
    """Something that an entry predicts of each item."""

    type: ClassVar[str]
    name: str
    truth: str
    """Its column in `labels.csv`."""
    about: str = field(default="", repr=False)
    examples: tuple[str, ...] = field(default=(), repr=False)
    optional: bool = False
    """An entry may leave it out, and so may the labels."""
    ignore: tuple[str, ...] = ()
    """The true values that are not scored."""
    reading: Reading | None = None

    @property
    @abstractmethod
    def columns(self) -> tuple[Column, ...]:
        """Its columns in an entry."""

    @property
    def label_columns(self) -> tuple[Column, ...]:
        """Its columns in `labels.csv`."""
        return (replace(self.columns[0], name=self.truth),)

    @abstractmethod
    def read(self, table: Table) -> Arrays:
        """An entry's cells. The result counts only if no problem was reported."""

    @abstractmethod
    def read_truth(self, table: Table) -> Arrays:
        """The labels' cells, under the entry's column names. What is not scored is missing."""

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        """The value that a text gives, and whether the text is clear about it."""
        raise NotImplementedError

    def of_answers(self, values: np.ndarray) -> Any:
        """What `read_answer` gave, and None elsewhere, as this target's column."""
        return values

    @property
    def unclear(self) -> tuple[str, str]:
        """What is wrong with an answer that is not clear, and how to fix it."""
        raise NotImplementedError

    def is_scored(self, truth: pd.DataFrame) -> np.ndarray:
        """Which rows of the truth have a scored cell."""
        return ~reduce(np.logical_and, (pd.isna(truth[c.name].array) for c in self.columns))

    def _ignored(self, table: Table, column: str) -> np.ndarray:
        """Which true cells are listed in `ignore`."""
        cells = table.cells[column]
        if not self.ignore:
            return np.zeros(len(table), bool)
        if cells.dtype.kind in "iuf":
            listed = (cells == to_number(text) if text else np.isnan(cells) for text in self.ignore)
            return reduce(np.logical_or, listed)
        ignored = set(map(spelling, self.ignore))
        return table.map(column, lambda text: spelling(text) in ignored, bool)

    def _scored_cells(self, table: Table, column: str) -> tuple[np.ndarray, Table]:
        """Which true cells are scored, and a table of those alone."""
        scored = ~self._ignored(table, column)
        return scored, table if scored.all() else table.only(column).take(scored)


def spread(values: np.ndarray, rows: np.ndarray, missing: object) -> np.ndarray:
    """The values at the rows in a mask, and `missing` at the others."""
    if len(values) == len(rows):
        return values
    filled = np.full(len(rows), missing, values.dtype)
    filled[rows] = values
    return filled
