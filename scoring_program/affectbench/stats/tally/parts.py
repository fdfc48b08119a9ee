"""A score in parts of the rows: the values of its `per` or `between`, or else one part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from affectbench.metrics.arrays import ratio
from affectbench.metrics.counting import Bins, Counting, unsummed
from affectbench.metrics.metric import OWN_RULE, Metric, Sides
from affectbench.stats.sums import Block

_LARGE_PART = 100
Sums = list[list[np.ndarray]]
"""For each target, pieces that each have some parts' sums and then their sizes."""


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

    @cached_property
    def cells(self) -> tuple[Bins, list[tuple[np.ndarray, int]]]:
        """Bins for the sums of each group in each part, and the groups and parts of each block.

        A large part is a block, with a bin for each of its own groups. Small ones share a block.
        """
        groups, parts = self.groups, self.parts
        if parts.count > 1 and len(parts.of_row) >= _LARGE_PART * parts.count:
            keys, of_row = np.unique(parts.of_row * groups.count + groups.of_row, False, True)
            cuts = np.searchsorted(keys, np.arange(1, parts.count) * groups.count)
            return Bins(of_row, len(keys)), [(of, 1) for of in np.split(keys % groups.count, cuts)]
        used = np.flatnonzero(groups.sizes) if len(groups.of_row) else np.arange(1)
        if parts.count > 1 or len(used) < groups.count:
            of_row = np.searchsorted(used, groups.of_row) * parts.count + parts.of_row
            groups = Bins(of_row, len(used) * parts.count)
        return groups, [(used, parts.count)]

    def blocks(self, counting: Counting) -> list[Block]:
        """Side by side, they have each part's sums and then its size."""
        bins, layout = self.cells
        sums = np.column_stack([counting.sums(bins), bins.sizes])
        cuts = np.cumsum([len(groups) for groups, _ in layout])[:-1]
        return [
            Block.of(groups, rows.reshape(len(groups), parts * sums.shape[1]))
            for (groups, parts), rows in zip(layout, np.split(sums, cuts), strict=True)
        ]


class Parts:
    """One metric of one or more targets, in each part."""

    def __init__(
        self, metric: Metric, targets: Sequence[tuple[Rows, Counting]], zeros: np.ndarray
    ) -> None:
        """`zeros` has the codes of the parts that the entry left out. They count 0."""
        self.metric, self.targets = metric, targets
        codes = [np.zeros(1, int) if rows.codes is None else rows.codes for rows, _ in targets]
        every = np.unique(np.concatenate(codes))
        self.count, self._places = len(every), [np.searchsorted(every, own) for own in codes]
        self._is_zero = np.isin(every, zeros)

    def group_of_part(self) -> np.ndarray | None:
        """None unless every part lies within one group, so that no resample changes its score."""
        found = np.full(self.count, -1)
        for (rows, _), at in zip(self.targets, self._places, strict=True):
            if (own := rows.group_of_part) is None or ((found[at] >= 0) & (found[at] != own)).any():
                return None
            found[at] = own
        return found

    def forget_rows(self) -> None:
        """Keep only what `scores` needs, so that an entry's rows can be freed."""
        self.targets = [(rows, replace(of, sums=_forgotten)) for rows, of in self.targets]

    def sums(self, weights: np.ndarray | None = None) -> Sums:
        """Of all rows. `weights` are those of groups."""
        found = []
        for rows, counting in self.targets:
            bins = rows.parts
            if weights is not None:
                bins = Bins(bins.of_row, bins.count, weights.astype(float)[rows.groups.of_row])
            found.append([np.column_stack([counting.sums(bins), bins.sizes])])
        return found

    def scores(self, sums: Sums) -> tuple[np.ndarray, np.ndarray]:
        """Each part's mean over the targets that count in it, and whether any does."""
        replicates = max(own.shape[:-2] for pieces in sums for own in pieces)
        total = np.zeros((*replicates, self.count), order="F")
        counted = np.zeros_like(total)
        for (rows, counting), places, pieces in zip(self.targets, self._places, sums, strict=True):
            # Mostly a target has every part, and slices are much faster than positions.
            parts, has_all = slice(0, 0), np.array_equal(places, np.arange(self.count))
            for own in pieces:
                parts = slice(parts.stop, parts.stop + own.shape[-2])
                counts = own[..., -1] > 0
                if rows.codes is not None and counting.is_defined:
                    counts &= counting.is_defined(own[..., :-1])
                read = counting.read(own[..., :-1], *[parts] * counting.differs_by_part)
                at = parts if has_all else places[parts]
                total[..., at] += np.where(counts, self.metric.of(read), 0)
                counted[..., at] += counts
        return np.where(self._is_zero, 0, ratio(total, counted)), counted > 0


def _forgotten(bins: Bins) -> np.ndarray:
    raise AssertionError("the rows are forgotten")


def of_means(metric: Metric, sides: Sides, values: Bins, groups: Bins) -> Counting:
    """Counts the means of both sides within each of `values`. It reads as for `OWN_RULE`."""
    numbers = sides.truth[0], sides.prediction[0]

    def counting(bins: Bins) -> Counting:
        x, y = ([bins.mean(side)] for side in numbers)
        return metric.countings["number"](Sides(x, y, Bins.single(bins.count)))

    if (values.spread(values.any_of(groups.of_row)) == groups.of_row).all():
        # A resample takes a value's rows whole, so one of them stands for the mean.
        whole, row = counting(values), values.any_of(np.arange(len(values.of_row)))
        return Counting(
            whole.width,
            lambda bins: whole.sums(
                Bins(
                    bins.of_row[row],
                    bins.count,
                    None if bins.weights is None else bins.weights[row],
                )
            ),
            lambda sums: {OWN_RULE.name: metric.of(whole.read(sums))},
        )

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        drawn = replace(values, weights=bins.weights)
        found = counting(drawn)
        once_each = replace(Bins.single(drawn.count), weights=np.sign(drawn.sizes))
        return metric.of(found.read(found.sums(once_each))), bins.sizes > 0

    return unsummed(OWN_RULE.name, scores)
