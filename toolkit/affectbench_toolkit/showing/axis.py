"""The axis of a plot.

Plots are SVG that templates write, so people's names stay text in the reader's own fonts, and a
page with hundreds of plots takes no time to make.
"""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    """A linear scale from `low` to `high`."""

    low: float
    high: float

    @classmethod
    def around(cls, low: float, high: float) -> "Axis":
        """An axis that holds both values and ends on ticks."""
        if high - low < 1e-6 * (size := max(abs(low), 1)):
            low, high = low - 0.01 * size, high + 0.01 * size
        step = cls(low, high).step()
        return cls(math.floor(low / step) * step, math.ceil(high / step) * step)

    def at(self, value: float) -> float:
        """Where a value lies, in percent of the length."""
        return round(100 * (value - self.low) / (self.high - self.low), 3)

    def step(self, most: int = 5) -> float:
        """The smallest round distance that cuts the axis into at most so many pieces."""
        least = (self.high - self.low) / most * (1 - 1e-9)
        unit = 10.0 ** math.floor(math.log10(least))
        return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)

    def ticks(self, most: int = 5) -> list[tuple[float, str]]:
        """The place and label of each tick."""
        step = self.step(most)
        first, last = math.ceil(self.low / step - 1e-6), math.floor(self.high / step + 1e-6)
        return [(self.at(n * step), f"{n * step:z,.10g}") for n in range(first, last + 1)]
