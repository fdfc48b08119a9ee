"""What all types of target have in common, and what each must say for itself."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from affectbench.files.yaml_file import Field
from affectbench.metrics.metric import Metric
from affectbench.metrics.tokens import tokenize
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, to_number
from affectbench.targets.model_output import ModelOutput
from affectbench.targets.moods import Moods
from affectbench.targets.words import ClassesOf, spelling

Arrays = dict[str, Any]
"""Columns by name, all of one length."""
QUESTION = "question"
"""The public column that says what a text answers."""
OF_A_COLUMN = ("ignore", "optional", "truth", "examples")
"""The keys of every target that has one column."""


@dataclass(frozen=True)
class Reading:
    """Says that a target is read out of the answers to one question."""

    signed = ("source", "question", "after")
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


@dataclass(frozen=True)
class Needs:
    """What the rest of a track asks of a target's made-up labels."""

    sharing: Sequence["Target"]
    """The targets that have the same column of the labels."""
    metrics: Collection[Metric]
    """Those that take its values as they are."""
    compared: Sequence[float]
    """The numbers that a `where` compares it with."""


@dataclass(frozen=True, kw_only=True)
class Target(ABC):
    """Something that an entry predicts of each item."""

    type: ClassVar[str]
    signed: ClassVar[tuple[str, ...]] = ("type", "name", "truth", "optional", "ignore", "reading")
    """What can change a score, for the signature."""
    keys: ClassVar[tuple[str, ...]]
    """Those of its declaration, besides `type` and `about`."""
    keys_if_read: ClassVar[tuple[str, ...]] = ()
    """The same with `from`. A type that has none cannot be read out of answers."""
    is_text: ClassVar[bool] = False
    """An item has free texts, perhaps several."""
    is_single: ClassVar[bool] = False
    """An item has one class or one number, which can be compared, mapped and grouped by."""
    is_continuous: ClassVar[bool] = False
    """Its values can be averaged and interpolated."""
    is_wide: ClassVar[bool] = False
    """It has a column for each class: see `WideTarget`."""
    has_classes: ClassVar[bool] = False
    """A model may give a score for each of its classes or words."""
    also_scored_as: ClassVar[tuple[str, ...]] = ()
    """The other types whose metrics take it: see `scored_as`."""
    explained: ClassVar[str] = ""
    """What a track's page says of it, in Markdown. That fills in {name}."""

    name: str
    truth: str
    """Its column in `labels.csv`."""
    about: str = ""
    examples: tuple[str, ...] = ()
    optional: bool = False
    """An entry may leave it out, and so may the labels."""
    ignore: tuple[str, ...] = ()
    """The true values that are not scored."""
    reading: Reading | None = None

    @classmethod
    @abstractmethod
    def declared(cls, field: Field, classes_of: ClassesOf, **common: Any) -> Self:
        """The target that a declaration states. `common` has the fields above."""

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that a cell may name, if there is such a list."""
        return ()

    @property
    @abstractmethod
    def columns(self) -> tuple[Column, ...]:
        """Its columns in an entry."""

    @property
    def label_columns(self) -> tuple[Column, ...]:
        """Its columns in `labels.csv`."""
        return (replace(self.columns[0], name=self.truth),)

    @property
    def secrets(self) -> list[str]:
        """The columns from `read_truth` that the leak check looks for in a bundle's files.

        A type that changes the labels' numbers, as from counts to shares, adds them as stored.
        """
        return [column.name for column in self.columns]

    @property
    def source_columns(self) -> list[Column]:
        """The columns in which a table for `import` may hold it."""
        return [replace(c, optional=c.optional or "" in self.ignore) for c in self.label_columns]

    @property
    @abstractmethod
    def fault(self) -> str:
        """What rejects an entry, for the track's page. That fills in {names} and {classes}."""

    @property
    def stand_in(self) -> str:
        """Python for a model's output on `count` items, as a line of the kit's example."""
        return f"np.random.rand(count, {len(self.classes) or len(self.columns)}),  # probabilities"

    @abstractmethod
    def read(self, table: Table) -> Arrays:
        """An entry's cells. The result counts only if no problem was reported."""

    @abstractmethod
    def read_truth(self, table: Table) -> Arrays:
        """The labels' cells, under the entry's column names. What is not scored is missing."""

    def imported(self, table: Table, first_number: int | None) -> dict[str, np.ndarray]:
        """Those cells of a table for `import` that `read_truth` needs in another form.

        With `first_number`, a number stands for the class in that place of the declaration.
        """
        return {}

    @abstractmethod
    def from_model(self, output: ModelOutput) -> Arrays:
        """An entry's cells. Unclear values raise ValueError, or stay for `read` to report."""

    @abstractmethod
    def usual(self, truth: pd.Series) -> Any:
        """The best constant for a column that has a scored value. Ties do not depend on order."""

    @abstractmethod
    def made_up(self, moods: Moods, needs: Needs) -> Arrays:
        """Its columns in synthetic labels."""

    @abstractmethod
    def errors(self, truth: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
        """How wrong each scored row is, from 0 for right to 1."""

    def shown(self, rows: pd.DataFrame) -> list[Any]:
        """Each row's value, of the truth or an entry, as one cell in a list of mistakes."""
        return list(rows[self.name])

    def scored_as(
        self, type_: str, truth: list[Any], prediction: list[Any]
    ) -> tuple[list[Any], list[Any]]:
        """Both sides' columns, as the metrics of one of `also_scored_as` take them."""
        raise NotImplementedError

    def without(self, columns: Collection[str]) -> Self:
        """The target in a dataset that lacks these columns, but not all of its own."""
        return self

    def takes(self, value: str) -> bool:
        """Whether a true cell may be this single value."""
        return True

    def rows_by_class(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """If it `has_classes`: the positions of the rows that have each."""
        raise NotImplementedError

    def made_up_answers(self, moods: Moods) -> np.ndarray:
        """Synthetic texts that `read_answer` can read."""
        raise NotImplementedError

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        """The value that a text gives, and whether the text is clear about it."""
        raise NotImplementedError

    def read_answers(
        self, questions: pd.Series, answers: Sequence[str | None]
    ) -> tuple[Any, np.ndarray]:
        """Its column, missing where another question is asked, and the unclear answers."""
        assert self.reading
        values, unclear = np.full(len(answers), None, object), np.zeros(len(answers), bool)
        read = cache(self.read_answer)
        for row in np.flatnonzero(self.reading.asks(questions)).tolist():
            if (answer := answers[row]) is not None:
                values[row], is_clear = read(answer)
                unclear[row] = not is_clear
        return self.as_column(values), unclear

    def as_column(self, values: Iterable[Any]) -> Any:
        """Values, with None for a missing one, as one of its columns in a DataFrame."""
        cells = np.fromiter(values, object)
        return cells.astype(float) if self.columns[0].numeric else cells

    @property
    def unclear(self) -> tuple[str, str]:
        """What is wrong with an answer that is not clear, and how to fix it."""
        return "is not clear", "Give nothing but the answer."

    def is_scored(self, truth: pd.DataFrame) -> np.ndarray:
        """Which rows of the truth have a scored cell."""
        return ~reduce(np.logical_and, (pd.isna(truth[c.name].array) for c in self.columns))

    def counts_for(self, truth: pd.DataFrame, metric: Metric, classes: Sequence[str]) -> np.ndarray:
        """Which rows of the truth bear on a score with this metric and these `classes`."""
        return self.is_scored(truth)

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


@dataclass(frozen=True, kw_only=True)
class WideTarget(Target):
    """In a DataFrame, each of its names is a column of numbers."""

    signed: ClassVar[tuple[str, ...]] = (*Target.signed, "names")
    is_wide = has_classes = True
    names: tuple[str, ...]

    @property
    def label_columns(self) -> tuple[Column, ...]:
        return self.columns

    def without(self, columns: Collection[str]) -> Self:
        return replace(self, names=tuple(name for name in self.names if name not in columns))

    def counts_for(self, truth: pd.DataFrame, metric: Metric, classes: Sequence[str]) -> np.ndarray:
        return replace(self, names=tuple(classes) or self.names).is_scored(truth)

    @abstractmethod
    def nearest(self, values: np.ndarray) -> np.ndarray:
        """The valid rows that are nearest to these rows of any numbers."""


def spread(values: np.ndarray, rows: np.ndarray, missing: object) -> np.ndarray:
    """The values at the rows in a mask, and `missing` at the others."""
    if len(values) == len(rows):
        return values
    filled = np.full(len(rows), missing, values.dtype)
    filled[rows] = values
    return filled
