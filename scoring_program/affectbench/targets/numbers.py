"""A target that is a number."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column
from affectbench.reading.table import Table
from affectbench.targets.grammar import numbers_in, says_none
from affectbench.targets.target import Arrays, Target, spread

LARGEST = 1e50
"""Beyond this, sums of squares could overflow."""


@dataclass(frozen=True, kw_only=True)
class NumberTarget(Target):
    """Its column in a DataFrame holds floats."""

    type = "number"
    low: float = -LARGEST
    high: float = LARGEST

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

    def read(self, table: Table) -> Arrays:
        return {self.name: table.numbers(self.name, self.low, self.high)}

    def read_truth(self, table: Table) -> Arrays:
        scored, cells = self._scored_cells(table, self.truth)
        return {self.name: spread(cells.numbers(self.truth, self.low, self.high), scored, np.nan)}

    def plain_truth(self, table: Table) -> np.ndarray:
        """The labels' cells as text, with the numbers written so that they have one reading."""
        scored, cells = self._scored_cells(table, self.truth)
        texts = table.text(self.truth)
        texts[scored] = cells.with_decimal_points(self.truth, self.low, self.high)
        return np.where(pd.isna(texts), table.text(self.truth), texts)

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        numbers = numbers_in(answer, self.low, self.high) or [0.0] * says_none(answer)
        value = min(max(numbers[0] if numbers else 0, self.low), self.high)
        return float(value), set(numbers) == {value}

    def of_answers(self, values: np.ndarray) -> Any:
        return values.astype(float)

    @property
    def unclear(self) -> tuple[str, str]:
        fix = "Give one number within the range. Of several the first counts, and none counts as 0."
        return "does not give one clear number", fix
