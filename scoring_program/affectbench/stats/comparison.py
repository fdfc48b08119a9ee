"""Rank several entries to one reference, with intervals and a paired test of every pair."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from affectbench.problems import printable, suggestion
from affectbench.reference import Reference
from affectbench.reference.selection import values_of
from affectbench.stats.estimates import NOISE, Estimate, estimates, mean_of_tracks
from affectbench.stats.statistics import FEW_GROUPS, RESAMPLES, Statistics
from affectbench.stats.systems import System, by_system, p_of_systems
from affectbench.track import DATASET, OVERALL, Score

RANKING_RESAMPLES = 10_000
LEVEL = 0.05
_ESTIMATES_BYTES = 200_000_000
"""The scores of a track are resampled in several rounds if they would take more."""

Entries = Mapping[str, Mapping[str, Statistics]]
"""Each entry's statistics, by its name and then by track."""
Tables = dict[str, list[Score]]
"""For each track, the scores that get a table."""


class CannotRank(ValueError):
    """The score that was asked for cannot rank the entries."""


@dataclass(frozen=True)
class Standing:
    """An entry's row. A baseline has no ranks."""

    name: str
    score: float
    interval: tuple[float, float] | None
    rank: int | None
    plausible_ranks: tuple[int, int] | None
    """The best and the worst rank that the paired tests do not rule out."""
    runs: tuple[float, ...] = ()
    """The scores of a system's runs, if it has several."""


@dataclass(frozen=True)
class Comparison:
    """The standings of one track, or of `overall`, best first."""

    track: str
    score: Score
    standings: list[Standing]
    p: np.ndarray
    p_holm: np.ndarray
    """Like `p`, a symmetric matrix in the order of the standings."""
    groups: int
    resamples: int
    warnings: list[str]

    def pairs(self) -> list[tuple[str, str, float, float, float]]:
        """For each two entries: the better, the other, its score minus the other's, p, p_holm."""
        return [
            (one.name, other.name, one.score - other.score, self.p[a, b], self.p_holm[a, b])
            for (a, one), (b, other) in combinations(enumerate(self.standings), 2)
        ]


@dataclass(frozen=True)
class _Sample:
    """The groups that a score rests on."""

    groups: int
    is_resampled: bool
    warnings: list[str]


def ranked_scores(references: Mapping[str, Reference], by: Collection[str]) -> Tables:
    """The scores that rank each track: its headline, unless `by` names some of its keys.

    `overall` comes first if `by` names it. Raises `CannotRank`.
    """
    known = [score.key for loaded in references.values() for score in loaded.scores]
    for key in by:
        if key != OVERALL and key not in known:
            hint = suggestion(key, [OVERALL, *known]) or f" The keys are {', '.join(known)}."
            raise CannotRank(f"No track has the score '{printable(key)}'.{hint}")
    return ({OVERALL: [_overall_score(references)]} if OVERALL in by else {}) | {
        name: [score for score in loaded.scores if score.key in by] or [loaded.track.headline]
        for name, loaded in references.items()
    }


def _overall_score(references: Mapping[str, Reference]) -> Score:
    headlines = [loaded.track.headline for loaded in references.values()]
    if errors := [score.key for score in headlines if score.better == "lower"]:
        raise CannotRank(f"There is no overall score, because {errors[0]} is better when lower.")
    low, high = np.mean([(min(s.low, 0), max(s.high, 0)) for s in headlines], axis=0).tolist()
    about = "The mean of the tracks' headline scores, with 0 for a track that was not entered."
    return Score(OVERALL, "Overall score", about, low, high)


def compare_entries(
    entries: Entries,
    references: Mapping[str, Reference],
    scores: Tables,
    baselines: Collection[str],
    resamples: int | None,
    seed: int,
    systems: Mapping[str, str] | None = None,
) -> list[Comparison]:
    """A comparison for each of `ranked_scores` whose track was entered. Raises `CannotRank`.

    `systems` names the system of each entry that is one of several runs.
    """
    comparisons, headlines, samples = [], [], []
    for track, reference in references.items():
        if not (tables := {name: of[track] for name, of in sorted(entries.items()) if track in of}):
            continue
        headline, keys = reference.track.headline, {score.key for score in scores[track]}
        had = {score.key for table in tables.values() for score in table.declared}
        # Where teams choose their datasets, some may have no team.
        if (unmet := keys - had) and (unmet == keys or not reference.track.partial):
            raise CannotRank(
                f"No entry has the optional columns or datasets that {min(unmet)} needs."
            )
        is_slow = any(table.is_recomputed for table in tables.values())
        count = resamples or (RESAMPLES if is_slow else RANKING_RESAMPLES)
        due = [score.key for score in scores[track]] + [headline.key] * (OVERALL in scores)
        each = _each_score(tables, due, count, seed)
        # Beside a table of all teams, it is no news that one has left out a dataset.
        shows_all = reference.track.partial and not all(s.breakdown for s in scores[track])
        for score in scores[track]:
            if not (own := next(each)):
                continue
            ranked, sample = by_system(own, systems or {}), _sample(reference, score)
            comparisons.append(_compare(track, score, ranked, sample, baselines))
            lacking = [name for name in tables if name not in own]
            if lacking and not (shows_all and score.breakdown):
                comparisons[-1].warnings.append(
                    f"Not ranked, for lack of {score.key}: {', '.join(lacking)}."
                )
        if OVERALL in scores:
            headlines.append(next(each))
            samples.append(_sample(reference, headline))
    if headlines:
        overall = by_system(_overall(headlines, len(references)), systems or {})
        sample = _Sample(
            sum(sample.groups for sample in samples),
            all(sample.is_resampled for sample in samples),
            [warning for sample in samples for warning in sample.warnings],
        )
        comparisons.insert(0, _compare(OVERALL, scores[OVERALL][0], overall, sample, baselines))
    return comparisons


def _each_score(
    entries: Mapping[str, Statistics], keys: Sequence[str], resamples: int, seed: int
) -> Iterator[dict[str, Estimate]]:
    """For each key in turn, the estimates of the entries that have it."""
    of_one = sum(8 * (resamples + entry.groups.count) for entry in entries.values())
    step = max(1, _ESTIMATES_BYTES // of_one)
    for some in (keys[at : at + step] for at in range(0, len(keys), step)):
        found = estimates([*entries.values()], resamples, seed, some)
        for key in some:
            yield {name: of[key] for name, of in zip(entries, found, strict=True) if key in of}
        del found


def _sample(reference: Reference, score: Score) -> _Sample:
    track, truth = reference.track, reference.truth
    groups = pd.DataFrame({"group": reference.groups, DATASET: ""})
    if track.datasets:
        groups[DATASET] = truth[DATASET].to_numpy()
    if track.breakdown and score.breakdown is not None:
        groups = groups[(values_of(track, truth, track.breakdown) == score.breakdown).to_numpy()]
    sizes = groups.groupby(DATASET)["group"].nunique()
    count = int(sizes.sum())
    if count == len(sizes):
        warning = f"{track.name} has too few groups to resample: no intervals, and no tests."
        return _Sample(count, False, [warning])
    warnings = [
        f"{track.dataset(name).title} is a single group, so the intervals of {track.name} leave "
        "out its share of the uncertainty."
        for name in sizes.index[sizes == 1]
    ]
    if count < FEW_GROUPS:
        warnings.append(
            f"{track.name} has only {count} groups: too few to trust (under {FEW_GROUPS}). "
            "Read its intervals, p-values and plausible ranks as rough."
        )
    return _Sample(count, True, warnings)


def _overall(tracks: Sequence[Mapping[str, Estimate]], count: int) -> dict[str, Estimate]:
    """Each entry's mean. A missing track is 0 in every group, which keeps the entries paired."""
    zeros = [
        Estimate(0.0, np.zeros_like(some.replicates), np.zeros_like(some.influences))
        for some in (next(iter(of.values())) for of in tracks)
    ]
    return {
        name: mean_of_tracks([of.get(name, z) for of, z in zip(tracks, zeros, strict=True)], count)
        for name in sorted({name for of in tracks for name in of})
    }


def _compare(
    track: str,
    score: Score,
    found: Mapping[str, Estimate],
    sample: _Sample,
    baselines: Collection[str],
) -> Comparison:
    sign = -1 if score.better == "lower" else 1
    values = dict(zip(found, without_noise([e.value for e in found.values()]), strict=True))
    names = sorted(found, key=lambda name: (-sign * values[name], name in baselines))
    ranked = np.array([name not in baselines for name in names])

    p, p_holm = np.ones((2, len(names), len(names)))
    if sample.is_resampled:
        above = np.triu_indices(len(names), 1)
        p[above] = p.T[above] = [
            p_of_systems(found[a], found[b]) for a, b in combinations(names, 2)
        ]
        # Pairs with a baseline are corrected apart, so that adding one moves no plausible rank.
        among_ranked = ranked[above[0]] & ranked[above[1]]
        for family in (among_ranked, ~among_ranked):
            pairs = above[0][family], above[1][family]
            p_holm[pairs] = p_holm.T[pairs] = holm(p[pairs])
    apart = (p_holm <= LEVEL) & ranked

    merits = np.array([sign * values[name] for name in names])
    standings = []
    for at, name in enumerate(names):
        has_interval = sample.is_resampled and found[name].is_resampled
        interval = found[name].interval(score.low, score.high) if has_interval else None
        rank = 1 + int((merits[ranked] > merits[at]).sum())
        plausible = 1 + int(apart[at, :at].sum()), int(ranked.sum() - apart[at, at:].sum())
        ranks = (rank, plausible) if ranked[at] else (None, None)
        runs = (
            tuple(run.value for run in own.runs) if isinstance(own := found[name], System) else ()
        )
        standings.append(Standing(name, values[name], interval, ranks[0], ranks[1], runs))
    resamples = len(found[names[0]].replicates)
    warnings = list(sample.warnings)
    return Comparison(track, score, standings, p, p_holm, sample.groups, resamples, warnings)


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
