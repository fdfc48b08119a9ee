"""A score as a mean over parts of the rows: the values of its `per`, or else one part."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affectbench.metrics.arrays import ratio
from affectbench.metrics.counting import Bins, Counting
from affectbench.metrics.metric import Metric


@dataclass(frozen=True)
class Rows:
    """The rows of the truth that a score covers of one target. They depend on no entry."""

    at: np.ndarray | slice
    parts: Bins
    codes: np.ndarray | None
    """Each part's value of `per`, as a number that all targets share. None without `per`."""
    groups: Bins

    @cached_property
    def group_of_part(self) -> np.ndarray | None:
        """None unless every part lies within one group."""
        found = self.parts.any_of(self.groups.of_row)
        return found if (self.parts.spread(found) == self.groups.of_row).all() else None


class Parts:
    """One metric of one or more targets, in each part."""

    def __init__(self, metric: Metric, targets: Sequence[tuple[Rows, Counting]]) -> None:
        self.metric, self.targets = metric, targets
        codes = [np.zeros(1, int) if rows.codes is None else rows.codes for rows, _ in targets]
        every = np.unique(np.concatenate(codes))
        self.count, self._places = len(every), [np.searchsorted(every, own) for own in codes]

    def group_of_part(self) -> np.ndarray | None:
        """None unless every part lies within one group, so that no resample changes its score."""
        found = np.full(self.count, -1)
        for (rows, _), at in zip(self.targets, self._places, strict=True):
            if (own := rows.group_of_part) is None or ((found[at] >= 0) & (found[at] != own)).any():
                return None
            found[at] = own
        return found

    def sums(self, weights: np.ndarray | None = None) -> list[np.ndarray]:
        """For each target, each part's sums and then its size. `weights` are those of groups."""
        found = []
        for rows, counting in self.targets:
            bins = rows.parts
            if weights is not None:
                bins = Bins(bins.of_row, bins.count, weights[rows.groups.of_row])
            found.append(np.column_stack([counting.sums(bins), bins.sizes]))
        return found

    def scores(self, sums: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each part's mean over the targets that count in it, and whether any does."""
        total, counted = np.zeros((2, *sums[0].shape[:-2], self.count))
        for (rows, counting), at, own in zip(self.targets, self._places, sums, strict=True):
            counts = own[..., -1] > 0
            if rows.codes is not None and counting.is_defined:
                counts &= counting.is_defined(own[..., :-1])
            total[..., at] += np.where(counts, self.metric.of(counting.read(own[..., :-1])), 0)
            counted[..., at] += counts
        return ratio(total, counted), counted > 0
