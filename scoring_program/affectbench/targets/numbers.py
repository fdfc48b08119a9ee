"""A target that is a number."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np

from affectbench.reading.columns import Column
from affectbench.reading.table import Table
from affectbench.targets.target import Arrays, Target, spread

LARGEST = 1e50
"""Beyond this, sums of squares could overflow."""
_WORDS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: at for at, word in enumerate(_WORDS)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_IN_TEXT = re.compile(
    rf"(?<![\w.])-?\d+(?:\.\d+)?|\b(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_WORDS[1:10])}))?\b"
    rf"|\b(?:{'|'.join(_WORDS)})\b",
    re.ASCII,
)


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

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        text = unicodedata.normalize("NFKC", answer).casefold()
        numbers = [
            sum(_VALUES[word] for word in re.split("[- ]", found))
            if found[0].isalpha()
            else float(found)
            for found in _IN_TEXT.findall(text)
        ]
        if not numbers and re.search(r"\b(no|none)\b", text):
            numbers = [0]
        value = min(max(numbers[0] if numbers else 0, self.low), self.high)
        return float(value), set(numbers) == {value}

    def of_answers(self, values: np.ndarray) -> Any:
        return values.astype(float)

    @property
    def unclear(self) -> tuple[str, str]:
        fix = "Give one number within the range. Of several the first counts, and none counts as 0."
        return "does not give one clear number", fix
