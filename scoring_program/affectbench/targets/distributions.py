"""A target that is each class's share of the raters' votes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from affectbench.files.yaml_file import Field
from affectbench.metrics.arrays import ratio
from affectbench.metrics.metric import Metric
from affectbench.reading.columns import Column, plain
from affectbench.reading.lists import unpacked, with_lists
from affectbench.reading.table import Table
from affectbench.targets.model_output import SKIPPED, ModelOutput
from affectbench.targets.moods import Moods
from affectbench.targets.numbers import LARGEST
from affectbench.targets.target import Arrays, Needs, WideTarget, spread
from affectbench.targets.words import ClassesOf, Vocabulary, declared_vocabulary

_SLACK = 0.01 + 1e-9
_DEMO_RATERS = 7


@dataclass(frozen=True, kw_only=True)
class DistributionTarget(WideTarget):
    """In a DataFrame, each class is a column of shares, and a row sums to 1."""

    type = "distribution"
    signed = (*WideTarget.signed, "vocabulary")
    keys = ("classes", "aliases", "ignore", "optional")
    is_continuous = True
    also_scored_as = ("class",)
    explained = (
        "The truth of {name} is the share of the raters who chose each class. Give a probability "
        "for each. In place of these columns, one column {name} may hold a list in their order, or "
        "an object by class. A score of classes, such as accuracy, takes your likeliest class (in "
        "a tie, the earlier one), and covers only the items where one class has the most votes."
    )
    vocabulary: Vocabulary

    @classmethod
    def declared(cls, field: Field, classes_of: ClassesOf, **common: Any) -> Self:
        vocabulary = declared_vocabulary(field, classes_of)
        if len(vocabulary.classes) < 2:
            field.at("classes").fail("list at least two classes.")
        for item in (item for item in field.at("ignore").items() if item.text("")):
            item.fail('only blank rows can be ignored here: write `ignore: [""]`.')
        return cls(names=vocabulary.classes, vocabulary=vocabulary, **common)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.names

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        examples = self.nearest(1.0 + np.add.outer(range(3), range(len(self.names))) % 3)
        taken, aliases = set(map(plain, self.names)), self.vocabulary.names.items()
        return tuple(
            Column(
                name,
                self.about or "The probability of this class. A row's probabilities sum to 1.",
                tuple(float(f"{share:.3g}") for share in shares),
                numeric=True,
                optional=self.optional,
                aliases=tuple(a for a, meant in aliases if meant == name and plain(a) not in taken),
                list_field=self.name,
            )
            for name, shares in zip(self.names, examples.T, strict=True)
        )

    @property
    def label_columns(self) -> tuple[Column, ...]:
        return tuple(replace(c, about="Its votes, as a count or a share.") for c in self.columns)

    @property
    def stored(self) -> list[str]:
        """The truth's columns with the numbers as the labels give them."""
        return [f"{name} in {self.name}" for name in self.names]

    @property
    def secrets(self) -> list[str]:
        return [*self.names, *self.stored]

    @property
    def source_columns(self) -> list[Column]:
        return with_lists([replace(column, optional=True) for column in self.columns])

    @property
    def fault(self) -> str:
        return "a value of {names} is negative, or a row's values do not sum to 1 within 0.01"

    @property
    def stand_in(self) -> str:
        return f"np.random.dirichlet(np.ones({len(self.names)}), count),  # probabilities"

    def read(self, table: Table) -> Arrays:
        values = self._numbers(table)
        sums = values.sum(axis=1)
        table.flag(
            np.abs(sums - 1) > _SLACK,
            f"The probabilities of {self.name} do not sum to 1",
            "Write probabilities, not logits, counts or percentages, with enough decimals.",
            value=lambda row: f"{sums[row]:.6g}",
        )
        return dict(zip(self.names, ratio(values.T, sums), strict=True))

    def read_truth(self, table: Table) -> Arrays:
        scored = ~np.all([self._ignored(table, name) for name in self.names], axis=0)
        votes = self._numbers(rows := table.take(scored))
        sums = votes.sum(axis=1)
        rows.flag(sums == 0, f"A row has no vote for {self.name}", "Mark it with `scored` = no.")
        columns = (spread(c, scored, np.nan) for c in (*ratio(votes.T, sums), *votes.T))
        return dict(zip(self.secrets, columns, strict=True))

    def _numbers(self, table: Table) -> np.ndarray:
        columns = [table.numbers(name, -LARGEST, LARGEST) for name in self.names]
        for name, values in zip(self.names, columns, strict=True):
            table.flag(values < 0, "A value is negative", "Write 0 or more, not a logit.", name)
        return np.column_stack(columns)

    def imported(self, table: Table, first_number: int | None) -> dict[str, np.ndarray]:
        return unpacked(table, self.label_columns).cells

    def from_model(self, output: ModelOutput) -> Arrays:
        if output.values.ndim < 2:
            raise ValueError(f"{self.name}: give each row a probability for each class")
        codes, values = output.scores(self.vocabulary)[1], np.asarray(output.values, float)
        is_sound = (values >= 0).all(axis=1) & (np.abs(values.sum(axis=1) - 1) <= _SLACK)
        if output.logits and is_sound.all():
            raise ValueError(f"{self.name}: these are probabilities, so leave out logits=True")
        if not (output.logits or is_sound.all()):
            raise ValueError(
                f"{self.name}: row {is_sound.argmin()} is negative or does not sum to 1. Give "
                "probabilities, or pass logits=True"
            )
        if (skipped := output.codes(self.vocabulary) == SKIPPED).any():
            values = values[:, ~skipped]
            output.say("shared the skipped classes' probability among the others")
        # What is not finite stays so, for `read` to report.
        with np.errstate(invalid="ignore"):
            if output.logits:
                values = np.exp(values - values.max(axis=1, keepdims=True))
                output.say("turned logits into probabilities with the softmax")
            shares = values / values.sum(axis=1, keepdims=True) @ np.eye(len(self.names))[codes]
        output.warn_of_lacking([name for at, name in enumerate(self.names) if at not in codes])
        return dict(zip(self.names, shares.T, strict=True))

    def errors(self, truth: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
        names = list(self.names)
        return np.asarray((truth[names] - given[names]).abs().sum(axis=1) / 2)

    def shown(self, rows: pd.DataFrame) -> list[Any]:
        shares = (zip(self.names, row, strict=True) for row in rows[list(self.names)].to_numpy())
        return [", ".join(f"{n} {s:.2f}" for n, s in row if s >= 0.005) for row in shares]

    def usual(self, truth: pd.Series) -> Any:
        return float(truth.mean())

    def nearest(self, values: np.ndarray) -> np.ndarray:
        values = values.clip(1e-3)
        return values / values.sum(axis=1, keepdims=True)

    def made_up(self, moods: Moods, needs: Needs) -> Arrays:
        votes = np.array([moods.classes(self.names) for _ in range(_DEMO_RATERS)])
        return {name: (votes == name).sum(axis=0) for name in self.names}

    def scored_as(
        self, type_: str, truth: list[Any], prediction: list[Any]
    ) -> tuple[list[Any], list[Any]]:
        """The top classes. A row whose truth is a tie has none on either side."""
        true = _sole_top(np.column_stack(truth))
        given = np.where(true < 0, -1, np.column_stack(prediction).argmax(axis=1))
        x, y = (pd.Categorical.from_codes(codes, self.names) for codes in (true, given))
        return [x], [y]

    def counts_for(self, truth: pd.DataFrame, metric: Metric, classes: Sequence[str]) -> np.ndarray:
        if "class" not in metric.countings:
            return self.is_scored(truth)
        return _sole_top(truth[list(self.names)].to_numpy()) >= 0

    def rows_by_class(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """The rows in which each has the largest share alone."""
        tops = _sole_top(rows[list(self.names)].to_numpy())
        return {name: np.flatnonzero(tops == at) for at, name in enumerate(self.names)}


def _sole_top(shares: np.ndarray) -> np.ndarray:
    """Each row's top class, or -1 for a tie or a blank row."""
    is_clear = (shares == shares.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(is_clear, shares.argmax(axis=1), -1)
