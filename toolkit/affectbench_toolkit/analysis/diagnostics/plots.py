"""Plots, as the coordinates that `templates/figures.html` draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from affectbench_toolkit.showing.axis import Axis

_BOX = 1000
"""Paths are drawn in a square of this size, which is then stretched."""


@dataclass(frozen=True)
class Plot:
    """Two axes, and SVG paths by their CSS class."""

    x: Axis
    y: Axis
    classes: Sequence[str] = ()
    """What the values 0, 1, ... on the y axis stand for, if not for themselves."""
    paths: dict[str, str] = field(default_factory=dict)

    def y_ticks(self) -> list[tuple[float, str]]:
        """The place and label of each."""
        return [(self.y.at(at), name) for at, name in enumerate(self.classes)] or self.y.ticks(4)

    def line(self, kind: str, x: np.ndarray, y: np.ndarray) -> "Plot":
        """Add a path through the points, which breaks where `y` is NaN."""
        known = np.flatnonzero(~np.isnan(y))
        points = zip(self._points(x[known], y[known]), np.diff(known, prepend=-2) > 1, strict=True)
        self.paths[kind] = "".join(f"M{p}h0L{p}" if start else f" {p}" for p, start in points)
        return self

    def dots(self, kind: str, x: np.ndarray, y: np.ndarray) -> "Plot":
        """Add a path of lines without length, whose round ends are the dots."""
        self.paths[kind] = "".join(f"M{point}h0" for point in self._points(x, y))
        return self

    def _points(self, x: np.ndarray, y: np.ndarray) -> list[str]:
        left = np.rint(_BOX * (x - self.x.low) / (self.x.high - self.x.low)).astype(int)
        top = np.rint(_BOX * (self.y.high - y) / (self.y.high - self.y.low)).astype(int)
        return list(map("{},{}".format, left.tolist(), top.tolist()))
