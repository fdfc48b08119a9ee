"""One track's ranking: scores, intervals, tests of every pair, and the ranks that they allow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from affectbench.reference import Manifest
from affectbench.statistics import FEW_GROUPS, NOISE, Statistics, estimates, p_value
from affectbench.tracks.declaration import Score, Track
from affectbench.version import __version__
from affectbench_toolkit.ranking.entries import Entry

LEVEL = 0.05


@dataclass(frozen=True)
class Standing:
    """A team's row."""

    team: str
    rank: int
    score: float
    interval: tuple[float, float] | None
    rank_low: int
    rank_high: int
    scores: dict[str, float]


@dataclass(frozen=True)
class Board:
    """A track's standings, best first. The matrices of p-values are in that order too."""

    manifest: Manifest
    standings: list[Standing]
    p: np.ndarray
    p_holm: np.ndarray
    groups: int
    warnings: list[str]
    signature: str

    @property
    def track(self) -> Track:
        """The track that is ranked."""
        return self.manifest.track

    @property
    def demo(self) -> bool:
        """Whether the labels are synthetic."""
        return bool(self.manifest.settings["demo"])

    @property
    def decimals(self) -> int:
        """Four, or as many as it takes for different scores to look different."""
        scores = {standing.score for standing in self.standings}
        apart = (n for n in range(4, 11) if len({round(s, n) for s in scores}) == len(scores))
        return next(apart, 11)

    @property
    def scores(self) -> list[Score]:
        """Every score that some team has, headline first."""
        declared = self.track.all_scores(self.manifest.settings)
        return [s for s in declared if any(s.key in row.scores for row in self.standings)]

    @property
    def main_scores(self) -> list[Score]:
        """Those for a paper: no optional ones, and of the breakdowns only the headline's."""
        headline, *others = scores = [score for score in self.scores if not score.optional]
        endings = {
            score: {score.key[len(s.key) :] for s in scores if score.key.startswith(f"{s.key}_")}
            for score in others
        }
        # A breakdown, such as by dataset, gives several scores the same ending.
        uses = Counter(ending for found in endings.values() for ending in found)
        by_dataset = {f"{headline.key}_{name}" for name in self.track.datasets}
        return [
            score
            for score in others
            if score.key in by_dataset or all(uses[ending] == 1 for ending in endings[score])
        ]


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def without_noise(scores: Sequence[float]) -> list[float]:
    """The scores, with those that differ only by rounding made one number."""
    merged = {score: round(score, 12) + 0.0 for score in scores}
    for higher, lower in pairwise(sorted(merged, reverse=True)):
        if higher - lower <= NOISE:
            merged[lower] = merged[higher]
    return [merged[score] for score in scores]


def board(track: Track, entries: Sequence[Entry], resamples: int, seed: int) -> Board:
    """Rank a track's valid entries by its headline. Equal scores keep the order given."""
    headline = track.headline
    tables = [entry.statistics[track.name] for entry in entries]
    found = [of[headline.key] for of in estimates(tables, resamples, seed, {headline.key})]
    scores = without_noise([estimate.value for estimate in found])
    order = sorted(range(len(entries)), key=lambda at: -scores[at])

    p, p_holm = np.ones((2, len(order), len(order)))
    above = np.triu_indices(len(order), 1)
    p[above] = p.T[above] = [p_value(found[a], found[b]) for a, b in combinations(order, 2)]
    p_holm[above] = p_holm.T[above] = holm(p[above])
    apart = p_holm <= LEVEL

    groups = len(tables[0].table)
    resampled = groups > len(tables[0].datasets)
    if not resampled:
        p[:], p_holm[:], apart[:] = 1, 1, False
    standings = [
        Standing(
            team=entries[at].team,
            rank=1 + sum(score > scores[at] for score in scores),
            score=scores[at],
            interval=found[at].interval(headline.low, headline.high) if resampled else None,
            rank_low=1 + int(apart[place, :place].sum()),
            rank_high=len(order) - int(apart[place, place:].sum()),
            scores=tables[at].scores() | {headline.key: scores[at]},
        )
        for place, at in enumerate(order)
    ]
    signatures = dict.fromkeys(entry.signatures[track.name] for entry in entries)
    signature = " | ".join([f"affectbench {__version__}", *signatures])
    return Board(tables[0].manifest, standings, p, p_holm, groups, _doubts(tables[0]), signature)


def _doubts(statistics: Statistics) -> list[str]:
    groups, track = len(statistics.table), statistics.manifest.track
    if groups == len(statistics.datasets):
        return [f"{track.name} has too few groups to resample: no intervals, and no tests."]
    doubts = [
        f"{track.datasets[name]} is a single group, so the intervals of {track.name} leave out "
        "its share of the uncertainty."
        for name, rows in statistics.datasets.items()
        if len(rows) == 1
    ]
    if groups < FEW_GROUPS:
        doubts.append(
            f"{track.name} has only {groups} groups: too few to trust (under {FEW_GROUPS}). "
            "Read its intervals, p-values and plausible ranks as rough."
        )
    return doubts
