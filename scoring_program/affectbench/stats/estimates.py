"""Intervals and paired tests, from bootstrap replicates and the jackknife."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist

import numpy as np

from affectbench.stats.statistics import RESAMPLES, SEED, Statistics, bootstrap

NOISE = 1e-10
"""Scores this close are equal: the order of a sum alone can make such a difference."""
_NORMAL_975 = 1.959964
_MOST_FREEDOM = 2_000


@dataclass(frozen=True)
class Estimate:
    """A score with its bootstrap replicates and the influence of each group.

    At 30 groups the plain percentile bootstrap is too sure of itself, most of all when they are
    uneven. So its spread is raised to the jackknife's, and Student's t replaces the normal law.
    """

    value: float
    replicates: np.ndarray
    influences: np.ndarray

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference of paired estimates."""
        return Estimate(
            self.value - other.value,
            self.replicates - other.replicates,
            self.influences - other.influences,
        )

    @cached_property
    def _valued(self) -> int:
        """A formula or a function may have no value on some resamples."""
        return int(np.count_nonzero(np.isfinite(self.replicates)))

    @property
    def _finite(self) -> np.ndarray:
        if self._valued == len(self.replicates):
            return self.replicates
        finite = self.replicates[np.isfinite(self.replicates)]
        return finite if len(finite) else np.array([self.value])

    @property
    def is_resampled(self) -> bool:
        """Whether enough resamples have a value to give an interval."""
        return 2 * self._valued >= len(self.replicates)

    def error(self) -> tuple[float, int]:
        """The standard error, and Satterthwaite's degrees of freedom for it."""
        squares = self.influences**2
        counts = squares > NOISE**2
        squares = np.where(counts, squares, 0)
        freedom, variance = len(self.influences) - 1.0, squares.sum()
        if variance:
            # Few, if a few groups make up most of the variance.
            freedom = min(int(np.count_nonzero(counts)) - 1, 2 * variance**2 / (squares @ squares))
        centred = (finite := self._finite) - finite.sum() / len(finite)
        error = math.sqrt(max(variance, centred @ centred / len(finite)))
        return error, min(max(int(freedom + 1e-6), 1), _MOST_FREEDOM)

    def interval(self, lowest: float = -math.inf, highest: float = math.inf) -> tuple[float, float]:
        """The 95% interval: the middle 95% of the replicates, widened, around the score."""
        if (spread := self._finite.std()) < NOISE:
            return self.value, self.value
        error, freedom = self.error()
        low, middle, high = np.quantile(self._finite, [0.025, 0.5, 0.975])
        stretch = error / spread * t_quantile(0.975, freedom) / _NORMAL_975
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
    exact = []

    def one_at_a_time() -> Iterator[Statistics]:
        for entry in (entry.only(keys) for entry in entries):
            exact.append((entry.scores(keys), entry.influences(keys)))
            yield entry

    count = min(entry.resamples(resamples) for entry in entries)
    drawn = bootstrap(one_at_a_time(), count, seed, keys)
    return [
        {key: Estimate(scores[key], replicates[key], influences[key]) for key in replicates}
        for replicates, (scores, influences) in zip(drawn, exact, strict=True)
    ]


def mean_of_tracks(headlines: Sequence[Estimate], tracks: int) -> Estimate:
    """The mean over so many tracks, of which those without an estimate count 0."""
    common = min(len(headline.replicates) for headline in headlines)
    return Estimate(
        sum(headline.value for headline in headlines) / tracks,
        np.sum([headline.replicates[:common] for headline in headlines], axis=0) / tracks,
        np.concatenate([headline.influences for headline in headlines]) / tracks,
    )


def p_value(one: Estimate, other: Estimate) -> float:
    """The two-sided test of equal true scores, for paired estimates.

    It studentizes the difference. Counting replicates instead could give no p-value small enough
    to survive the correction for hundreds of pairs.
    """
    gap = one - other
    if abs(gap.value) <= NOISE or not gap.is_resampled:
        return 1.0
    error, freedom = gap.error()
    # No test can be surer than the chance that every group favours the same entry.
    least = 0.5 ** (len(gap.influences) - 1)
    return max(t_tails(gap.value / max(error, NOISE), freedom), least)


@cache
def _factors(freedom: int) -> np.ndarray:
    steps = np.arange(1 + freedom % 2, freedom - 2, 2)
    return steps / (steps + 1)


def t_tails(t: float, freedom: int) -> float:
    """P(|T| > |t|) by Abramowitz and Stegun 26.7.3-4. Importing scipy would slow every run."""
    angle = math.atan(abs(t) / math.sqrt(freedom))
    odd, sine, cosine = freedom % 2, math.sin(angle), math.cos(angle)
    series = (freedom > 1) + (_factors(freedom) * cosine**2).cumprod().sum()
    inside = 2 / math.pi * (angle + sine * cosine * series) if odd else sine * series
    return max(1 - float(inside), 0.0)


@cache
def t_quantile(share: float, freedom: int) -> float:
    """The value below which Student's t lies with this probability, from 0.5 to 0.975."""
    low, high, tails = round(NormalDist().inv_cdf(share), 6), 13.0, 2 * (1 - share)
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, freedom) > tails else (low, middle)
    return high
