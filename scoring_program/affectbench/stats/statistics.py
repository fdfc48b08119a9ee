"""An entry's sums for each group, and the scores that follow from weighting the groups.

A score is a function of the column sums. A bootstrap replicate weights each group by how often it
was drawn, and the jackknife omits one. A score without sums is recomputed under the same weights.
"""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from affectbench.reference import Reference
from affectbench.track import DATASET, Score

SEED = 2025
RESAMPLES = 1_000
FEW_GROUPS = 30
"""With fewer groups than this, intervals and tests are not known to keep their levels."""
MOST_GROUPS, POOLS = 10_000, 2_000
"""More groups are dealt at random into so many pools. Sums of pools vary as those of groups do."""
MANY_ROWS, FEWER_RESAMPLES = 100_000, 200
"""Recomputing a score on more rows is slow, so its track gets only so many resamples."""
_MOST_RECOMPUTED_JACKKNIFE = 200
"""With more groups, the jackknife adds next to nothing to the bootstrap."""
_WEIGHTS_AT_ONCE = 2_000_000

Replicates = dict[str, np.ndarray]
Term = Callable[[np.ndarray, np.ndarray | None], np.ndarray]
"""A value for each replicate, from its row of column sums or else from its weights of groups."""


@dataclass(frozen=True)
class Groups:
    """What is resampled."""

    of_row: np.ndarray
    """For each row of the reference's truth."""
    count: int
    datasets: dict[str, np.ndarray]
    """The groups of each dataset; a track without datasets has one, with an empty name."""

    @classmethod
    def of(cls, reference: Reference, resampled: bool) -> "Groups":
        """The reference's groups, or one for all rows if nothing is to be resampled."""
        groups, truth = reference.groups, reference.truth
        if not resampled:
            return cls(np.zeros(len(groups), np.intp), 1, {"": np.arange(1)})
        count = reference.group_count
        datasets = {
            name: np.unique(groups[(truth[DATASET] == name).to_numpy()])
            for name in reference.track.datasets_in(truth)
        } or {"": np.arange(count)}
        if count <= MOST_GROUPS:
            return cls(groups, count, datasets)
        rng, pool_of, pools = np.random.default_rng(SEED), np.empty(count, np.intp), 0
        for name, members in datasets.items():
            size = min(len(members), POOLS)
            pool_of[rng.permutation(members)] = pools + np.arange(len(members)) % size
            datasets[name], pools = pools + np.arange(size), pools + size
        return cls(pool_of[groups], pools, datasets)


@dataclass(frozen=True)
class Statistics:
    """One row a group, with a track's sums side by side."""

    track: str
    groups: Groups
    table: np.ndarray
    declared: tuple[Score, ...]
    """The scores that the entry has, headline first."""
    terms: Mapping[str, Sequence[Term]]
    """Each score but a formula is the mean of its terms."""
    is_recomputed: bool
    """Whether a score has no sums, and so is computed again for every resample."""

    def finish(
        self, totals: np.ndarray, weights: np.ndarray | None, keys: Collection[str] | None = None
    ) -> Replicates:
        """The scores for each row of column sums. Without `weights`, nothing is recomputed."""
        declared, found = {score.key: score for score in self.declared}, Replicates()

        def of_score(key: str) -> np.ndarray:
            if key not in found and (formula := declared[key].formula):
                parts = map(of_score, declared[key].parts)
                found[key] = formula(dict(zip(formula.names, parts, strict=True)))
            elif key not in found:
                found[key] = np.mean([term(totals, weights) for term in self.terms[key]], axis=0)
            return found[key]

        return {key: of_score(key) for key in declared if keys is None or key in keys}

    def scores(self) -> dict[str, float]:
        """The scores of the whole test set."""
        once = self.finish(self.table.sum(axis=0, keepdims=True), None)
        return {key: float(values[0]) for key, values in once.items()}

    def influences(self, keys: Collection[str] | None = None) -> Replicates:
        """How far each group moves every score. The squares add up to the jackknife's variance."""
        count, totals = len(self.table), np.empty(self.table.shape)
        sums = {name: self.table[at].sum(axis=0) for name, at in self.groups.datasets.items()}
        for name, at in self.groups.datasets.items():
            # The others stand in for the group, so that the dataset keeps its weight.
            others = (sums[name] - self.table[at]) * (len(at) / max(len(at) - 1, 1))
            totals[at] = others if len(at) > 1 else sums[name]
            totals[at] += sum(total for other, total in sums.items() if other != name)
        weights = 1 - np.eye(count) if count <= _MOST_RECOMPUTED_JACKKNIFE else None
        influences = {}
        for key, without in self.finish(totals, weights, keys).items():
            influences[key] = np.zeros(count)
            for at in (at[np.isfinite(without[at])] for at in self.groups.datasets.values()):
                if len(at) > 1:
                    moved = without[at].mean() - without[at]
                    influences[key][at] = moved * (1 - 1 / len(at)) ** 0.5
        return influences

    def resamples(self, asked: int = RESAMPLES) -> int:
        """How many bootstrap replicates the track gets."""
        is_slow = self.is_recomputed and len(self.groups.of_row) > MANY_ROWS
        return FEWER_RESAMPLES if is_slow and asked == RESAMPLES else asked

    def draws(self, resamples: int, seed: int) -> Iterator[np.ndarray]:
        """Blocks of bootstrap weights. Each dataset keeps its number of groups."""
        # Seeded by track, so that its intervals do not depend on what else was entered.
        rng = np.random.default_rng([seed, zlib.crc32(self.track.encode())])
        groups = len(self.table)
        block = max(1, _WEIGHTS_AT_ONCE // groups)
        for done in range(0, resamples, block):
            count = min(block, resamples - done)
            drawn = np.hstack(
                [rng.choice(at, (count, len(at))) for at in self.groups.datasets.values()]
            )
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
    cuts = np.cumsum([entry.table.shape[1] for entry in entries])[:-1]
    blocks: list[list[Replicates]] = [[] for _ in entries]
    for weights in entries[0].draws(min(entry.resamples(resamples) for entry in entries), seed):
        totals = np.split(weights @ joint, cuts, axis=1)
        for entry, total, of_entry in zip(entries, totals, blocks, strict=True):
            of_entry.append(entry.finish(total, weights, keys))
    return [
        {key: np.concatenate([block[key] for block in of_entry]) for key in of_entry[0]}
        for of_entry in blocks
    ]
