"""A target that is a number."""

from dataclasses import dataclass
from numbers import Number
from typing import Any, Self

import numpy as np
import pandas as pd

from affectbench.errors import Rejected
from affectbench.files.yaml_file import Field
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, to_number
from affectbench.targets.model_output import PREDICTIONS, ModelOutput, flat
from affectbench.targets.moods import Moods
from affectbench.targets.target import OF_A_COLUMN, Arrays, Needs, Target, spread
from affectbench.targets.words import ClassesOf

LARGEST = 1e50
"""Beyond this, sums of squares could overflow."""
_OVERSHOOT = 0.1
"""The share of its values that a model on the right scale may put outside the range."""


@dataclass(frozen=True, kw_only=True)
class NumberTarget(Target):
    """Its column in a DataFrame holds floats."""

    type = "number"
    signed = (*Target.signed, "low", "high")
    keys = ("range", *OF_A_COLUMN)
    keys_if_read = ("range",)
    is_single = is_continuous = True
    low: float = -LARGEST
    high: float = LARGEST

    @classmethod
    def declared(cls, field: Field, classes_of: ClassesOf, **common: Any) -> Self:
        low, high = read_range(field.at("range"), LARGEST)
        for item in field.at("examples").items():
            if not low <= to_number(item.text()) <= high:
                item.fail("write a number within the range.")
        return cls(low=low, high=high, **common)

    @property
    def bounded(self) -> bool:
        """Whether the declaration gives both ends of its range."""
        return max(-self.low, self.high) < LARGEST

    @property
    def columns(self) -> tuple[Column, ...]:
        about = f"A number from {self.low:g} to {self.high:g}." if self.bounded else "A number."
        start = float(np.clip(0, self.low, self.high - 1))
        low, high = (self.low, self.high) if self.bounded else (start, start + 1)
        examples = tuple(map(float, self.examples)) or tuple(
            float(f"{low + share * (high - low):.6g}") for share in (0.55, 0.4, 0.65)
        )
        column = Column(self.name, self.about or about, examples, True, self.optional)
        return (column,)

    @property
    def fault(self) -> str:
        within = f" from {self.low:g} to {self.high:g}" if self.bounded else ""
        return "{names} is not a finite number" + within

    @property
    def stand_in(self) -> str:
        example = self.columns[0].examples[0]
        return "np.random.rand(count)," if self.bounded else f"np.full(count, {example}),"

    def read(self, table: Table) -> Arrays:
        return {self.name: table.numbers(self.name, self.low, self.high)}

    def read_truth(self, table: Table) -> Arrays:
        scored, cells = self._scored_cells(table, self.truth)
        return {self.name: spread(cells.numbers(self.truth, self.low, self.high), scored, np.nan)}

    def imported(self, table: Table, first_number: int | None) -> dict[str, np.ndarray]:
        """The numbers, written so that they have one reading."""
        scored, cells = self._scored_cells(table, self.truth)
        texts = table.text(self.truth)
        texts[scored] = cells.with_decimal_points(self.truth, self.low, self.high)
        return {self.truth: np.where(pd.isna(texts), table.text(self.truth), texts)}

    def from_model(self, output: ModelOutput) -> Arrays:
        values = flat(self.name, output.values)
        values = self._stated(values, output) if values.dtype == object else values.astype(float)
        if output.scale is not None:
            if not self.bounded:
                raise ValueError(f"{self.name} has no range to rescale to")
            low, high = map(float, output.scale)
            if not np.isfinite([low, high]).all() or low == high:
                raise ValueError(
                    "rescale= takes the two ends of your model's scale, such as (0, 1)"
                )
            values = self.low + (values - low) / (high - low) * (self.high - self.low)
            output.say(f"rescaled from {low:g}..{high:g} to {self.low:g}..{self.high:g}")
        return {self.name: self._clipped(values, output)}

    def _stated(self, cells: np.ndarray, output: ModelOutput) -> np.ndarray:
        """Each text as the number that it gives, on the model's scale."""
        from affectbench.targets.grammar import numbers_in

        name, findings = self.name, Findings()
        if not all(isinstance(cell, Number | str | None) for cell in cells):
            raise ValueError(f"{name}: expected one number a row")
        ends = (self.low, self.high) if output.scale is None else output.scale
        texts = ["" if c is None else str(c if isinstance(c, str) else float(c)) for c in cells]
        worded = [at for at, text in enumerate(texts) if np.isnan(to_number(text.strip()))]
        for at in worded:
            if len(given := set(numbers_in(texts[at], min(ends), max(ends)))) == 1:
                texts[at] = repr(given.pop())
        findings.dataframes.add(PREDICTIONS)
        table = Table(PREDICTIONS, {name: np.array(texts, object)}, np.arange(len(texts)), findings)
        # Values out of range are clipped or refused later.
        table.cells[name] = table.with_decimal_points(name, min(ends), max(ends))
        values = np.zeros(0) if findings.problems else table.numbers(name)
        if findings.problems:
            raise Rejected(findings.problems)
        output.say_read(len(worded))
        return values

    def _clipped(self, values: np.ndarray, output: ModelOutput) -> np.ndarray:
        """Clipping mends a model that overshoots, but it would hide one on another scale."""
        finite, scale = np.isfinite(values), f"{self.low:g}..{self.high:g}"
        clipped = np.where(finite, values.clip(self.low, self.high), values)
        beyond = np.abs(values[finite] - clipped[finite])
        if count := np.count_nonzero(beyond):
            if 2 * count > len(beyond) or beyond.max() > (self.high - self.low) / 2:
                raise ValueError(
                    f"{self.name}: the values lie from {values[finite].min():.3g} to "
                    f"{values[finite].max():.3g}, far outside {scale}. Give the ends of your "
                    "model's scale, such as rescale=(0, 1), or clip the values yourself"
                )
            output.say(f"clipped {count:,} of {len(values):,} values to {scale}")
        if count > _OVERSHOOT * len(beyond):
            fix = (
                f"{count:,} of {len(values):,} lay outside {scale}. If your model has another "
                "scale, give its two ends as rescale=."
            )
            output.changes.findings.add(
                "Many values were clipped", fix, column=self.name, warning=True
            )
        return clipped

    def errors(self, truth: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
        true, said = (side[self.name].to_numpy(float) for side in (truth, given))
        span = self.high - self.low if self.bounded else np.ptp([true, said])
        return np.abs(true - said) / (span or 1)

    def usual(self, truth: pd.Series) -> Any:
        return float(np.clip(truth.mean(), self.low, self.high))

    def made_up(self, moods: Moods, needs: Needs) -> Arrays:
        strength = moods.strength(self.name)
        if any(metric.truth_is == "binary" for metric in needs.metrics):
            return {self.truth: np.asarray(strength > np.quantile(strength, 0.6), int)}
        middle = float(np.mean(needs.compared)) if needs.compared else 0.0
        width = max(abs(middle) / 3, 0.2) if middle else 1.0
        if self.bounded:
            middle, width = (self.low + self.high) / 2, (self.high - self.low) / 6
        middle = min(max(middle, self.low + 2 * width), self.high - 2 * width)
        is_whole = any(metric.truth_is == "whole" for metric in needs.metrics)
        digits = 0 if is_whole else max(0, 2 - int(np.floor(np.log10(width))))
        return {self.truth: (middle + width * strength).round(digits).clip(self.low, self.high) + 0}

    def takes(self, value: str) -> bool:
        return self.low <= to_number(value) <= self.high

    def made_up_answers(self, moods: Moods) -> np.ndarray:
        counts = max(self.low, 0) + np.abs(np.rint(3 + 2 * moods.strength(self.name)))
        return np.array([f"{count:g}" for count in counts.clip(self.low, self.high)], object)

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        from affectbench.targets.grammar import numbers_in, says_none

        numbers = numbers_in(answer, self.low, self.high) or [0.0] * says_none(answer)
        value = min(max(numbers[0] if numbers else 0, self.low), self.high)
        return float(value), set(numbers) == {value}

    @property
    def unclear(self) -> tuple[str, str]:
        fix = "Give one number within the range. Of several the first counts, and none counts as 0."
        return "does not give one clear number", fix


def read_range(place: Field, largest: float) -> tuple[float, float]:
    """The two ends of a `range`, no further out than `largest`."""
    ends = [item.number(infinite=True) for item in place.items()] if place else [-np.inf, np.inf]
    if len(ends) != 2 or max(ends[0], -largest) >= min(ends[1], largest):
        place.fail("write the lowest and the highest value, such as [-1, 1].")
    return max(ends[0], -largest), min(ends[1], largest)
