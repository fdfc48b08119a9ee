"""Counts that add up over rows, which is what makes resampling cheap."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from affectbench.metrics.arrays import ratio, run_starts


@dataclass(frozen=True)
class Bins:
    """Puts each row into one of `count` bins. With `weights`, a row counts that many times."""

    of_row: np.ndarray
    count: int
    weights: np.ndarray | None = None

    @classmethod
    def single(cls, rows: int) -> "Bins":
        """One bin for all rows."""
        return cls(np.broadcast_to(np.intp(0), rows), 1)

    def take(self, rows: np.ndarray | slice) -> "Bins":
        """Of the rows in a mask, without weights."""
        if self.count == 1 and isinstance(rows, np.ndarray):
            return Bins.single(int(np.count_nonzero(rows)))
        return Bins(self.of_row[rows], self.count)

    @cached_property
    def _run_starts(self) -> np.ndarray | None:
        """Where the bin changes, if that is rare: adding up runs is several times as fast."""
        return run_starts(self.of_row)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many rows each bin has."""
        if self.weights is None and (starts := self._run_starts) is not None:
            lengths = np.diff(starts, append=len(self.of_row))
            return np.bincount(self.of_row[starts], lengths, self.count)
        return np.bincount(self.of_row, self.weights, self.count).astype(float)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Each bin's sum of one value a row."""
        values = values if self.weights is None else values * self.weights
        if self.count == 1:
            return np.array(
                [np.count_nonzero(values) if values.dtype == bool else values.sum()], float
            )
        if (starts := self._run_starts) is None:
            return np.bincount(self.of_row, values, self.count).astype(float, copy=False)
        runs = np.add.reduceat(values, starts, dtype=np.int32 if values.dtype == bool else float)
        return np.bincount(self.of_row[starts], runs, self.count)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each bin's mean. That of a constant is exact, or rounding would pass for a spread."""
        some = self.any_of(values)
        varies = self.sum(values != self.spread(some)) > 0
        return np.where(varies, ratio(self.sum(values), self.sizes), some)

    def dot(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Each bin's sum of products."""
        if self.count == 1 and self.weights is None:
            return np.array([np.einsum("i,i", left, right)])
        return self.sum(left * right)

    def spread(self, of_bins: np.ndarray) -> np.ndarray:
        """For each row, its bin's value."""
        if self.count == 1:
            return np.broadcast_to(of_bins, len(self.of_row))
        return of_bins[self.of_row]

    def any_of(self, values: np.ndarray) -> np.ndarray:
        """For each bin, the value of one of its rows; 0 if it has none."""
        found = np.zeros(self.count, values.dtype)
        rows = slice(None) if self._run_starts is None else self._run_starts
        found[self.of_row[rows]] = values[rows]
        return found

    def count_codes(self, rows: np.ndarray | slice, codes: np.ndarray, width: int) -> np.ndarray:
        """How often each code from 0 to `width` occurs in each bin, given a code for each row."""
        weights = None if self.weights is None else self.weights[rows]
        cells = self.of_row[rows] * width
        cells += codes
        counts = np.bincount(cells, weights, self.count * width)
        return counts.reshape(self.count, width).astype(float, copy=False)


@dataclass(frozen=True)
class Counting:
    """What some metrics need to know of a truth and a prediction."""

    width: int | None
    """How many sums a bin has. None for a metric that has no sums, such as one of ranks."""
    sums: Callable[[Bins], np.ndarray]
    """A row for each bin. Without a `width`, it holds the bin's score itself."""
    read: Callable[..., Any]
    """Turns sums, on the last axis, into what a metric's `value` takes."""
    is_defined: Callable[[np.ndarray], np.ndarray] | None = None
    """Whether the truth of each row of sums is unlike a metric's `undefined_by`.
    No prediction may change it, or an entry could choose what it is scored on."""
    differs_by_part: bool = False
    """Whether `read` must also be told the slice of the parts that the sums are of."""


def means(values: Mapping[str, np.ndarray]) -> Counting:
    """The means, by name, of some values for each row."""
    # Reading outlives the summing, and must not keep the rows.
    names = list(values)
    return Counting(
        len(values) + 1,
        lambda bins: np.stack([bins.sizes, *map(bins.sum, values.values())], axis=-1),
        lambda sums: {name: ratio(sums[..., at], sums[..., 0]) for at, name in enumerate(names, 1)},
    )


def unsummed(metric: str, scores: Callable[[Bins], tuple[np.ndarray, np.ndarray]]) -> Counting:
    """A metric that must see each bin's rows. `scores` also says where the truth defines it."""
    return Counting(
        None,
        lambda bins: np.stack(scores(bins), axis=-1),
        lambda sums: {metric: sums[..., 0]},
        lambda sums: sums[..., 1] > 0,
    )
