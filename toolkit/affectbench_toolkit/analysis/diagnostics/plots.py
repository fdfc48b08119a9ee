"""Plots, as the coordinates that `templates/figures.html` draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from affectbench_toolkit.showing.axis import Axis

_BOX = 1000
"""Paths are drawn in a square of this size, which is then stretched."""


@dataclass(frozen=True)
class Plot:
    """Two axes, and SVG paths by their CSS class."""

    x: Axis
    y: Axis
    paths: Mapping[str, str]
    classes: Sequence[str] = ()
    """What the values 0, 1, ... on the y axis stand for, if not for themselves."""

    def y_ticks(self) -> list[tuple[float, str]]:
        """The place and label of each."""
        return [(self.y.at(at), name) for at, name in enumerate(self.classes)] or self.y.ticks(4)


def _points(x: np.ndarray, y: np.ndarray, across: Axis, up: Axis) -> list[str]:
    left = np.rint(_BOX * (x - across.low) / (across.high - across.low)).astype(int)
    top = np.rint(_BOX * (up.high - y) / (up.high - up.low)).astype(int)
    return list(map("{},{}".format, left.tolist(), top.tolist()))


def line(x: np.ndarray, y: np.ndarray, across: Axis, up: Axis) -> str:
    """A path through the points, which breaks where `y` is NaN."""
    known = np.flatnonzero(~np.isnan(y))
    points = _points(x[known], y[known], across, up)
    starts = np.diff(known, prepend=-2) > 1
    return "".join(
        f"M{p}h0L{p}" if start else f" {p}" for p, start in zip(points, starts, strict=True)
    )


def dots(x: np.ndarray, y: np.ndarray, across: Axis, up: Axis) -> str:
    """A path of lines without length, whose round ends are the dots."""
    return "".join(f"M{point}h0" for point in _points(x, y, across, up))
