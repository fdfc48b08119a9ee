"""Do intervals and tests keep their levels? `python benchmarks/calibration.py [GROUPS [TRIALS]]`.

A population of groups goes through a track's real scorer, so the true score is known. Test sets
are drawn from it, and two systems with the same true score are compared on each: a steady one,
and one that is much better on some groups and much worse on the rest.

`python benchmarks/calibration.py seeds [TRIALS]` does the same for systems of several runs.
"""

import sys
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from operator import itemgetter

import numpy as np
import pandas as pd

from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench.entries.in_memory import check_dataframes
from affectbench.problems import Findings
from affectbench.reference import Reference, load_reference
from affectbench.stats.estimates import Estimate, estimates, p_value
from affectbench.stats.statistics import RESAMPLES, Groups, Statistics
from affectbench.stats.sums import Block
from affectbench.stats.systems import mean_of_runs, p_of_systems
from affectbench.stats.tally.counter import tally
from affectbench.track import Track
from affectbench_toolkit.synthetic import demo

SKILLS = (0.15, 0.5, 0.85)
_LEVELS = np.linspace(0, 1, 6)


@dataclass(frozen=True)
class Population:
    """Labels, and checked predictions for all of them at every level of skill."""

    reference: Reference
    predictions: list[pd.DataFrame]

    def statistics(self, levels: np.ndarray, weights: np.ndarray) -> Statistics:
        """Those of a system with a level for each group. A group counts as often as its weight."""
        reference = self.reference
        of_item = pd.Series(levels[reference.groups], reference.truth.index)
        parts = [
            rows[of_item[rows.index].to_numpy() == n] for n, rows in enumerate(self.predictions)
        ]
        rows = pd.concat(parts).sort_index(kind="stable")
        found, _ = tally(rows, reference, Findings(), keys=[reference.track.headline.key])
        return with_rows(found, found.groups, lambda table: table * weights[:, None])


def with_rows(
    statistics: Statistics, groups: Groups, change: Callable[[np.ndarray], np.ndarray]
) -> Statistics:
    """With other sums. `change` gets a row for each old group, and gives one for each new one."""
    blocks = {
        at: Block.of(np.arange(groups.count), change(block.table(statistics.groups.count)))
        for at, block in statistics.blocks.items()
    }
    return replace(statistics, groups=groups, blocks=blocks)


def population(track: Track, test_sets: int, rng: np.random.Generator) -> Population:
    """As many groups as so many demo test sets have."""
    generator = demo.generator(track)
    labels = generator.labels(rng, test_sets * generator.size, 0)
    reference = load_reference(track, labels)
    entries = (generator.predict(labels, rng, skill) for skill in _LEVELS)
    checked = (check_dataframes(rows, {track.name: reference.manifest}) for rows in entries)
    return Population(reference, [entry.predictions[track.name] for entry in checked])


def true_score(system: Statistics) -> float:
    """The headline over the whole population."""
    return system.scores()[system.declared[0].key]


def equal_systems(
    pool: Population, skill: float, uneven: bool, rng: np.random.Generator
) -> tuple[Statistics, Statistics]:
    """The two systems. Groups differ in difficulty and, if `uneven`, in weight."""
    count = pool.reference.group_count
    ease = rng.normal(0, 0.15, count)
    weights = np.ceil(rng.lognormal(0.5, 0.7, count)) if uneven else np.ones(count)

    def levels(mean: float) -> np.ndarray:
        own = (len(_LEVELS) - 1) * (mean + ease + rng.normal(0, 0.1, count))
        return np.clip(own + rng.random(count), 0, len(_LEVELS) - 1).astype(int)

    steady = pool.statistics(levels(skill), weights)
    weak, strong, turn = levels(skill - 0.3), levels(skill + 0.3), rng.permutation(count)
    mixed = cache(lambda cut: pool.statistics(np.where(turn < cut, strong, weak), weights))
    target = true_score(steady)
    cut = bisect_left(range(count), target, 1, key=lambda cut: true_score(mixed(cut)))
    return steady, min(mixed(cut - 1), mixed(cut), key=lambda mix: abs(true_score(mix) - target))


def simulate(
    systems: tuple[Statistics, Statistics],
    groups: int,
    trials: int,
    rng: np.random.Generator,
    resamples: int = RESAMPLES,
) -> np.ndarray:
    """Percent covered and percent called different: by our method, then by plain percentiles."""
    steady = systems[0]
    headline, truth = steady.declared[0], true_score(steady)
    every = steady.groups
    sizes = [round(groups * len(at) / every.count) for at in every.datasets.values()]
    rows = np.arange(sum(sizes))
    datasets = dict(zip(steady.groups.datasets, np.split(rows, np.cumsum(sizes)[:-1]), strict=True))
    test_set, outcomes = Groups(rows, len(rows), datasets), []
    for trial in range(trials):
        drawn = np.concatenate(list(map(rng.choice, steady.groups.datasets.values(), sizes)))
        entries = [with_rows(s, test_set, itemgetter(drawn)) for s in systems]
        found = estimates(entries, resamples, trial, [headline.key])
        one, other = (of[headline.key] for of in found)
        low, high = one.interval(headline.low, headline.high)
        plain = np.quantile([one.replicates, one.replicates - other.replicates], [0.025, 0.975], 1)
        outcomes.append(
            [
                low <= truth <= high,
                p_value(one, other) <= 0.05,
                plain[0, 0] <= truth <= plain[1, 0],
                not plain[0, 1] <= 0 <= plain[1, 1],
            ]
        )
    return 100 * np.mean(outcomes, axis=0)


def called_different(
    runs: tuple[int, int],
    spreads: tuple[float, float],
    gap: float,
    trials: int,
    rng: np.random.Generator,
    groups: int = 40,
) -> np.ndarray:
    """Percent of trials, by our test and by that of the test items alone. The score is accuracy.

    Each trial draws new groups of 25 items and new runs. Groups differ in ease for both systems
    and for each; a run's accuracy differs from its system's with the standard deviation `spreads`.
    """
    outcomes = []
    for _ in range(trials):
        ease = 0.6 + rng.normal(0, 0.08, groups)
        weights = rng.multinomial(groups, np.full(groups, 1 / groups), 200) / groups
        systems = []
        for count, spread, gain in zip(runs, spreads, (gap / 2, -gap / 2), strict=True):
            chance = ease + gain + rng.normal(0, 0.02, groups) + rng.normal(0, spread, (count, 1))
            shares = rng.binomial(25, chance.clip(0, 1)) / 25
            moved = (shares - shares.mean(1, keepdims=True)) / np.sqrt(groups * (groups - 1))
            each = map(Estimate, shares.mean(1), shares @ weights.T, moved)
            systems.append(mean_of_runs(list(each)))
        outcomes.append([p_of_systems(*systems) <= 0.05, p_value(*systems) <= 0.05])
    return 100 * np.mean(outcomes, axis=0)


def seeds(trials: int = 2000) -> None:
    """Print the range of false findings over six spreads, and the power at a spread of 0.01."""
    spreads = (0, 0), (0.01, 0.01), (0.06, 0.06), (0, 0.02), (0, 0.06), (0.06, 0.01)
    print("| Runs | Equal: called different | By items alone | Found: gap 0.03 | 0.05 | 0.1 |")
    print("|---|---|---|---|---|---|")
    for runs in (2, 2), (2, 5), (3, 3), (3, 5), (4, 4), (5, 5):
        rng = np.random.default_rng(0)
        rates = np.array([called_different(runs, each, 0, trials, rng) for each in spreads])
        power = (called_different(runs, spreads[1], g, trials // 4, rng) for g in (0.03, 0.05, 0.1))
        cells = [f"{min(of):.1f} to {max(of):.1f}%" for of in rates.T]
        cells += [f"{found[0]:.0f}%" for found in power]
        print(f"| {runs[0]} and {runs[1]} | {' | '.join(cells)} |", flush=True)


def main(groups: int = 30, trials: int = 1000) -> None:
    """Print each track's lowest and highest rate over three skills, with even and uneven groups."""
    print("| Track | True scores | Covered | Called different | Plain: covered | different |")
    print("|---|---|---|---|---|---|")
    for track in map(built_in, FIRST_SEVEN):
        rng = np.random.default_rng(0)
        pool = population(track, 15, rng)
        cases = [equal_systems(pool, s, uneven, rng) for s in SKILLS for uneven in (False, True)]
        truths = [true_score(steady) for steady, _ in cases]
        rates = np.array([simulate(systems, groups, trials, rng) for systems in cases])
        cells = " | ".join(f"{min(of):.1f} to {max(of):.1f}%" for of in rates.T)
        print(f"| {track.name} | {min(truths):.2f} to {max(truths):.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["seeds"]:
        seeds(*map(int, sys.argv[2:]))
    else:
        main(*map(int, sys.argv[1:]))
