"""Do intervals and tests keep their levels? `python benchmarks/calibration.py [GROUPS [TRIALS]]`.

A population of groups goes through a track's real scorer, so the true score is known. Test sets
are drawn from it, and two systems with the same true score are compared on each: a steady one,
and one that is much better on some groups and much worse on the rest.
"""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affectbench.catalogue import FIRST_SEVEN, built_in
from affectbench.entry import check_entry
from affectbench.estimates import estimates, p_value
from affectbench.problems import Findings
from affectbench.reference import load_reference
from affectbench.scoring import score_track
from affectbench.statistics import RESAMPLES, Groups, Statistics
from affectbench.track import Track
from affectbench_toolkit import demo

SKILLS = (0.15, 0.5, 0.85)
_LEVELS = np.linspace(0, 1, 6)


@dataclass(frozen=True)
class Population:
    """Each group's statistics at every level of skill: (levels, groups, statistics)."""

    tables: np.ndarray
    datasets: np.ndarray
    like: Statistics

    def statistics(self, table: np.ndarray, groups: np.ndarray) -> Statistics:
        """A test set made of some of a table's groups."""
        rows = {name: np.flatnonzero(self.datasets[groups] == name) for name in self.like.datasets}
        drawn = Groups(np.arange(len(groups)), len(groups), rows)
        return replace(self.like, table=table[groups], groups=drawn)

    def true_score(self, table: np.ndarray) -> float:
        """The headline over all groups."""
        whole = self.statistics(table, np.arange(len(table)))
        return whole.scores()[whole.manifest.track.headline.key]


def population(track: Track, test_sets: int, rng: np.random.Generator) -> Population:
    """The groups of several demo test sets, each scored at every level."""
    tables, datasets, generator = [], [], demo.generator(track)
    with tempfile.TemporaryDirectory() as scratch:
        phase, entry = Path(scratch, "phase"), Path(scratch, "entry")
        for _ in range(test_sets):
            labels = generator.labels(rng, generator.size, 0)
            demo.write_labels(track, labels, phase)
            reference, levels = load_reference(track, phase / track.name), []
            for skill in _LEVELS:
                demo.write_entry(track, labels, entry, skill, int(rng.integers(2**31)))
                rows = check_entry([entry], {track.name: reference.manifest}).predictions
                like = score_track(rows[track.name], reference, Findings()).statistics
                levels.append(like.table)
            tables.append(levels)
            names = {row: name for name, at in like.datasets.items() for row in at}
            datasets += [names[row] for row in sorted(names)]
    return Population(np.concatenate(tables, axis=1), np.array(datasets), like)


def equal_systems(
    pool: Population, skill: float, uneven: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The two systems' tables. Groups differ in difficulty and, if `uneven`, in weight."""
    count = len(pool.datasets)
    ease = rng.normal(0, 0.15, count)
    size = np.ceil(rng.lognormal(0.5, 0.7, (count, 1))) if uneven else 1

    def system(mean: float) -> np.ndarray:
        own = (len(_LEVELS) - 1) * (mean + ease + rng.normal(0, 0.1, count))
        level = np.clip(own + rng.random(count), 0, len(_LEVELS) - 1).astype(int)
        return size * pool.tables[level, np.arange(count)]

    steady, weak, strong = system(skill), system(skill - 0.3), system(skill + 0.3)
    turn, target = rng.permutation(count)[:, None], pool.true_score(steady)
    mixes = (np.where(turn < cut, strong, weak) for cut in range(count + 1))
    return steady, min(mixes, key=lambda mix: abs(pool.true_score(mix) - target))


def simulate(
    pool: Population,
    systems: tuple[np.ndarray, np.ndarray],
    groups: int,
    trials: int,
    rng: np.random.Generator,
    resamples: int = RESAMPLES,
) -> np.ndarray:
    """Percent covered and percent called different: by our method, then by plain percentiles."""
    headline, truth = pool.like.manifest.track.headline, pool.true_score(systems[0])
    strata = [np.flatnonzero(pool.datasets == name) for name in pool.like.datasets]
    outcomes = []
    for trial in range(trials):
        drawn = [rng.choice(at, round(groups * len(at) / len(pool.datasets))) for at in strata]
        entries = [pool.statistics(table, np.concatenate(drawn)) for table in systems]
        one, other = (of[headline.key] for of in estimates(entries, resamples, trial))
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


def main(groups: int = 30, trials: int = 1000) -> None:
    """Print each track's lowest and highest rate over three skills, with even and uneven groups."""
    print("| Track | True scores | Covered | Called different | Plain: covered | different |")
    print("|---|---|---|---|---|---|")
    for track in map(built_in, FIRST_SEVEN):
        rng = np.random.default_rng(0)
        pool = population(track, 15, rng)
        cases = [equal_systems(pool, s, uneven, rng) for s in SKILLS for uneven in (False, True)]
        truths = [pool.true_score(steady) for steady, _ in cases]
        rates = np.array([simulate(pool, systems, groups, trials, rng) for systems in cases])
        cells = " | ".join(f"{min(of):.1f} to {max(of):.1f}%" for of in rates.T)
        print(f"| {track.name} | {min(truths):.2f} to {max(truths):.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
