"""A target that is a column of 0 or 1 for each of several names."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from affectbench.files.yaml_file import Field
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.table import Table, fold, to_number
from affectbench.targets.model_output import ModelOutput
from affectbench.targets.moods import Moods
from affectbench.targets.sets import chosen, listed, probabilities
from affectbench.targets.target import Arrays, Needs, WideTarget
from affectbench.targets.words import (
    NUMBERS_FIX,
    OTHER_FORM,
    ClassesOf,
    Vocabulary,
    by_number,
)

_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


@dataclass(frozen=True, kw_only=True)
class MultiLabelTarget(WideTarget):
    """In a DataFrame, each name is a column of 0 and 1: floats, if a cell may be missing."""

    type = "labels"
    signed = (*WideTarget.signed, "threshold")
    keys = ("columns", "threshold", "ignore", "optional")
    threshold: float | None = None
    """With it, an entry gives values from 0 to 1, and those above it count as 1."""

    @classmethod
    def declared(cls, field: Field, classes_of: ClassesOf, **common: Any) -> Self:
        threshold = field.at("threshold").number() if field.at("threshold") else None
        if threshold is not None and not 0 <= threshold < 1:
            field.at("threshold").fail("write a number from 0 to under 1.")
        if not (names := tuple(item.text() for item in field.at("columns").items())):
            field.at("columns").fail("list the names of the columns, such as [joy, anger].")
        return cls(names=names, threshold=threshold, **common)

    @property
    def columns(self) -> tuple[Column, ...]:
        about = "1 if it applies, else 0."
        if self.threshold is not None:
            about = f"From 0 to 1; above {self.threshold:g} counts as 1."
        taken = set(map(plain, self.names))
        forms = (OTHER_FORM.get(plain(name), plain(name)) for name in self.names)
        return tuple(
            Column(
                name,
                self.about or about,
                (1, 0, 0) if at % 2 else (0, 1, 0),
                numeric=True,
                optional=self.optional,
                aliases=() if form in taken else (form,),
                list_field=self.name,
                is_flag=True,
            )
            for at, (name, form) in enumerate(zip(self.names, forms, strict=True))
        )

    @property
    def label_columns(self) -> tuple[Column, ...]:
        about = "1 if it applies, else 0."
        return tuple(replace(column, about=about, list_field=None) for column in self.columns)

    @property
    def source_columns(self) -> list[Column]:
        if plain(self.name) in spellings(columns := super().source_columns):
            return columns
        # One column that lists an item's labels can stand for them all.
        listing = Column(self.name, optional=True, separator=";")
        return [*(replace(column, optional=True) for column in columns), listing]

    @property
    def fault(self) -> str:
        valid = "0 or 1" if self.threshold is None else "a number from 0 to 1"
        return "a column of {names} is not " + valid

    def read(self, table: Table) -> Arrays:
        return {name: _read(table, name, self.threshold).view(np.int8) for name in self.names}

    def read_truth(self, table: Table) -> Arrays:
        truth = {}
        for name in self.names:
            ignored = self._ignored(table, name)
            truth[name] = _read(table, name, None, ignored).astype(np.float32)
            truth[name][np.flatnonzero(ignored)] = np.nan
        return truth

    def imported(self, table: Table, first_number: int | None) -> dict[str, np.ndarray]:
        if self.name not in table or any(name in table for name in self.names):
            return {}
        numbered = by_number(self.names, first_number)
        spelled = {word: column.name for word, column in spellings(self.label_columns).items()}

        def names_in(text: str) -> set[str | None]:
            words = listed(text)
            if len(words) == len(self.names) > 2 and set(words) <= {"0", "1"}:
                return {name for name, word in zip(self.names, words, strict=True) if word == "1"}
            return {numbered.get(to_number(word)) or spelled.get(plain(word)) for word in words}

        codes, texts = table.distinct(self.name)
        lists = list(map(names_in, texts))
        unknown = np.array([None in names for names in lists], bool)[codes]
        fix = f"List some of: {', '.join(self.names)}. {NUMBERS_FIX}"
        table.flag(unknown, "A label is not in the track's list", fix, self.name)
        return {
            name: np.array(["1" if name in names else "0" for names in lists], object)[codes]
            for name in self.names
        }

    def from_model(self, output: ModelOutput) -> Arrays:
        found = probabilities(Vocabulary(self.names), output)
        # A track with a threshold of its own takes the probabilities as they are.
        found = chosen(found, output).astype(int) if self.threshold is None else found
        return dict(zip(self.names, found.T, strict=True))

    def errors(self, truth: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
        true, said = (side[list(self.names)].to_numpy() == 1 for side in (truth, given))
        return (true ^ said).sum(axis=1) / np.maximum((true | said).sum(axis=1), 1)

    def shown(self, rows: pd.DataFrame) -> list[Any]:
        names = np.array(self.names, object)
        return [", ".join(names[row]) for row in rows[list(names)].to_numpy() == 1]

    def usual(self, truth: pd.Series) -> Any:
        return float(np.count_nonzero(truth.values == 1) > np.count_nonzero(truth.values == 0))

    def nearest(self, values: np.ndarray) -> np.ndarray:
        return (values > 0.5).astype(float)

    def made_up(self, moods: Moods, needs: Needs) -> Arrays:
        return dict(zip(self.names, moods.flags(self.names).T.astype(int), strict=True))

    def rows_by_class(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        return {name: np.flatnonzero(rows[name] == 1) for name in self.names}


def _read(
    table: Table, column: str, threshold: float | None, ignored: np.ndarray | bool = False
) -> np.ndarray:
    values = table.cells[column]
    if values.dtype.kind not in "iufb":
        values = table.map(column, lambda text: _WORDS.get(fold(text), to_number(text)), float)
    if threshold is None:
        is_one = values == 1
        table.flag(
            ~(is_one | (values == 0) | ignored), "A value is not 0 or 1", "Write 0 or 1.", column
        )
    else:
        is_one = values > threshold
        sound = (values >= 0) & (values <= 1)
        fix = "Write a probability, not a logit or a percentage."
        table.flag(~sound, "A value is not a number from 0 to 1", fix, column)
    return is_one
