"""An entry's additive statistics per group, and all that follows from weighting them.

A score is `finish` of the column sums. A dataset's score weights the other datasets' groups by 0,
a bootstrap replicate weights each group by how often it was drawn, and the jackknife omits one.
"""

import math
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from affectbench.reference import Manifest, Reference
from affectbench.tracks.declaration import Tally

SEED = 2025
RESAMPLES = 1_000
FEW_GROUPS = 30
"""With fewer groups than this, intervals and tests are not known to keep their levels."""
NOISE = 1e-10
"""Scores this close are equal: the order of a sum alone can make such a difference."""
_NORMAL_975 = 1.959964
_MOST_FREEDOM = 2_000
_WEIGHTS_AT_ONCE = 2_000_000

Replicates = dict[str, np.ndarray]


@dataclass(frozen=True)
class Statistics:
    """One row a group, with a track's statistics side by side."""

    manifest: Manifest
    table: np.ndarray
    shapes: dict[str, tuple[int, ...]]
    """Each statistic's shape, in the order of the columns."""
    datasets: dict[str, np.ndarray]
    """The rows of each dataset; a track without datasets has one, with an empty name."""

    @classmethod
    def of(cls, tally: Tally, reference: Reference) -> "Statistics":
        """Sum a tally over the reference's groups."""
        manifest, groups = reference.manifest, reference.groups
        flat = np.hstack([np.reshape(sums, (len(tally.items), -1)) for sums in tally.sums.values()])
        table = np.zeros((groups.max() + 1, flat.shape[1]))
        np.add.at(table, groups[tally.items], flat.astype(float))
        datasets = {
            name: rows
            for name in manifest.track.datasets
            if len(rows := np.unique(groups[manifest.items["dataset"] == name]))
        }
        shapes = {name: sums.shape[1:] for name, sums in tally.sums.items()}
        return cls(manifest, table, shapes, datasets or {"": np.arange(len(table))})

    def weighted(self, weights: np.ndarray) -> Replicates:
        """Every score that the entry has, once for each row of `weights`, in declared order."""
        return self._finish(self._totals(weights, self.table))

    def _totals(self, weights: np.ndarray, table: np.ndarray) -> dict[str, np.ndarray]:
        """Each dataset's weighted sums of a table with these groups."""
        if "" in self.datasets:
            return {"": weights @ table}
        return {name: weights[:, at] @ table[at] for name, at in self.datasets.items()}

    def _finish(self, parts: dict[str, np.ndarray]) -> Replicates:
        """The scores of each dataset's totals, and of their sum."""
        track, settings = self.manifest.track, self.manifest.settings
        totals = {"": np.sum(list(parts.values()), axis=0)}
        totals |= {f"_{name}": total for name, total in parts.items() if name}
        cuts = np.cumsum([np.prod(shape, dtype=int) for shape in self.shapes.values()])[:-1]
        scores: Replicates = {}
        for suffix, total in totals.items():
            blocks = zip(self.shapes.items(), np.split(total, cuts, axis=1), strict=True)
            sums = {name: block.reshape(-1, *shape) for (name, shape), block in blocks}
            scores |= {key + suffix: value for key, value in track.finish(sums, settings).items()}
        declared = [score.key for score in track.all_scores(settings)]
        return {key: scores[key] for key in sorted(scores, key=declared.index)}

    def scores(self) -> dict[str, float]:
        """The scores of the whole test set."""
        once = self.weighted(np.ones((1, len(self.table))))
        return {key: float(values[0]) for key, values in once.items()}

    def influences(self) -> Replicates:
        """How far each group moves every score. The squares add up to the jackknife's variance."""
        parts = {}
        for name, at in self.datasets.items():
            total = self.table[at].sum(axis=0)
            parts[name] = np.tile(total, (len(self.table), 1))
            if len(at) > 1:
                # The others stand in for the group, so that the dataset keeps its weight.
                parts[name][at] = (total - self.table[at]) * (len(at) / (len(at) - 1))
        influences = {}
        for key, without in self._finish(parts).items():
            influences[key] = np.zeros(len(self.table))
            for at in self.datasets.values():
                influences[key][at] = (without[at].mean() - without[at]) * (1 - 1 / len(at)) ** 0.5
        return influences

    def draws(self, resamples: int, seed: int) -> Iterator[np.ndarray]:
        """Blocks of bootstrap weights. Each dataset keeps its number of groups."""
        # Seeded by track, so that its intervals do not depend on what else was entered.
        rng = np.random.default_rng([seed, zlib.crc32(self.manifest.track.name.encode())])
        groups = len(self.table)
        block = max(1, _WEIGHTS_AT_ONCE // groups)
        for done in range(0, resamples, block):
            count = min(block, resamples - done)
            drawn = np.hstack([rng.choice(at, (count, len(at))) for at in self.datasets.values()])
            drawn += np.arange(count)[:, None] * groups
            yield np.bincount(drawn.ravel(), minlength=drawn.size).reshape(count, -1).astype(float)


def bootstrap(
    entries: Sequence[Statistics],
    resamples: int = RESAMPLES,
    seed: int = SEED,
    keys: Collection[str] | None = None,
) -> list[Replicates]:
    """Replicates of every score, or of `keys`. Entries share the draws, so they are paired."""
    # One product for all entries is much faster than one for each.
    joint = np.hstack([entry.table for entry in entries])
    ends = np.cumsum([entry.table.shape[1] for entry in entries])
    blocks: list[list[Replicates]] = [[] for _ in entries]
    for weights in entries[0].draws(resamples, seed):
        totals = entries[0]._totals(weights, joint)
        for entry, end, of_entry in zip(entries, ends, blocks, strict=True):
            own = slice(end - entry.table.shape[1], end)
            scores = entry._finish({name: total[:, own] for name, total in totals.items()})
            of_entry.append({k: v for k, v in scores.items() if keys is None or k in keys})
    return [
        {key: np.concatenate([block[key] for block in of_entry]) for key in of_entry[0]}
        for of_entry in blocks
    ]


@dataclass(frozen=True)
class Estimate:
    """A score with its bootstrap replicates and the influence of each group.

    At 30 groups the plain percentile bootstrap is too sure of itself, most of all when they are
    uneven. So its spread is raised to the jackknife's, and Student's t replaces the normal law.
    """

    value: float
    replicates: np.ndarray
    influences: np.ndarray

    def error(self) -> tuple[float, int]:
        """The standard error, and Satterthwaite's degrees of freedom for it."""
        squares = self.influences[np.abs(self.influences) > NOISE] ** 2
        freedom = len(self.influences) - 1.0
        if len(squares):
            # Few, if a few groups make up most of the variance.
            freedom = min(len(squares) - 1, 2 * squares.sum() ** 2 / (squares**2).sum())
        error = max(math.sqrt(squares.sum()), float(self.replicates.std()))
        return error, min(max(int(freedom + 1e-6), 1), _MOST_FREEDOM)

    def interval(self, lowest: float = -math.inf, highest: float = math.inf) -> tuple[float, float]:
        """The 95% interval: the middle 95% of the replicates, widened, around the score."""
        if (spread := self.replicates.std()) < NOISE:
            return self.value, self.value
        error, freedom = self.error()
        low, middle, high = np.quantile(self.replicates, [0.025, 0.5, 0.975])
        stretch = error / spread * _t_975(freedom) / _NORMAL_975
        return (
            float(max(self.value - stretch * (middle - low), min(lowest, self.value))),
            float(min(self.value + stretch * (high - middle), max(highest, self.value))),
        )


def estimates(
    entries: Sequence[Statistics],
    resamples: int = RESAMPLES,
    seed: int = SEED,
    keys: Collection[str] | None = None,
) -> list[dict[str, Estimate]]:
    """Paired estimates of every score, or of `keys`, for entries to one reference."""
    found = []
    for entry, replicates in zip(entries, bootstrap(entries, resamples, seed, keys), strict=True):
        scores, influences = entry.scores(), entry.influences()
        found.append({k: Estimate(scores[k], replicates[k], influences[k]) for k in replicates})
    return found


def mean_of_tracks(headlines: Sequence[Estimate], tracks: int) -> Estimate:
    """The mean over so many tracks, of which those without an estimate count 0."""
    return Estimate(
        sum(headline.value for headline in headlines) / tracks,
        np.sum([headline.replicates for headline in headlines], axis=0) / tracks,
        np.concatenate([headline.influences for headline in headlines]) / tracks,
    )


def p_value(one: Estimate, other: Estimate) -> float:
    """The two-sided test of equal true scores, for paired estimates.

    It studentizes the difference. Counting replicates instead could give no p-value small enough
    to survive the correction for hundreds of pairs.
    """
    gap = Estimate(
        one.value - other.value,
        one.replicates - other.replicates,
        one.influences - other.influences,
    )
    if abs(gap.value) <= NOISE:
        return 1.0
    error, freedom = gap.error()
    # No test can be surer than the chance that every group favours the same entry.
    least = 0.5 ** (len(gap.influences) - 1)
    return max(t_tails(gap.value / max(error, NOISE), freedom), least)


def t_tails(t: float, freedom: int) -> float:
    """P(|T| > |t|) by Abramowitz and Stegun 26.7.3-4. Importing scipy would slow every run."""
    angle = math.atan(abs(t) / math.sqrt(freedom))
    odd, sine, cosine = freedom % 2, math.sin(angle), math.cos(angle)
    steps = np.arange(1 + odd, freedom - 2, 2)
    series = (freedom > 1) + np.cumprod(steps / (steps + 1) * cosine**2).sum()
    inside = 2 / math.pi * (angle + sine * cosine * series) if odd else sine * series
    return max(1 - float(inside), 0.0)


@cache
def _t_975(freedom: int) -> float:
    low, high = _NORMAL_975, 13.0
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, freedom) > 0.05 else (low, middle)
    return high
