"""An entry's sums for each group, and the scores that follow from weighting the groups.

A score is a function of the column sums. A bootstrap replicate weights each group by how often it
was drawn, and the jackknife omits one. A score without sums is recomputed under the same weights.
"""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from affectbench.metrics.counting import Bins
from affectbench.reference import Reference
from affectbench.stats.sums import Block, Joint
from affectbench.track import DATASET, Score

SEED = 2025
RESAMPLES = 1_000
FEW_GROUPS = 30
"""With fewer groups than this, intervals and tests are not known to keep their levels."""
MOST_GROUPS, POOLS = 10_000, 2_000
"""More groups are dealt at random into so many pools. Sums of pools vary as those of groups do."""
MANY_ROWS, FEWER_RESAMPLES = 100_000, 200
"""Recomputing a score on more rows is slow, so its track gets only so many resamples."""
MOST_RECOMPUTED_JACKKNIFE = 200
"""With more groups, the jackknife adds next to nothing to the bootstrap."""
_WEIGHTS_AT_ONCE = 2_000_000
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 1_000, 4_000_000
"""How many replicates are scored together, and how many sums they may have."""
_BATCH_BYTES = 120_000_000
"""Entries are resampled together until they take this much."""

Replicates = dict[str, np.ndarray]


class Term(NamedTuple):
    """A value for each replicate."""

    blocks: Sequence[int]
    value: Callable[[list[np.ndarray], np.ndarray | None], np.ndarray]
    """From a row of sums in each of its blocks, or else from its weights of groups."""
    size: int = 0
    """Roughly the bytes that it keeps of the entry's rows, if it is recomputed from them."""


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
            return cls(Bins.single(len(groups)).of_row, 1, {"": np.arange(1)})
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
    """What an entry's scores in one track follow from."""

    track: str
    groups: Groups
    blocks: Mapping[int, Block]
    declared: tuple[Score, ...]
    """The scores that the entry has, headline first."""
    terms: Mapping[str, Sequence[Term]]
    """Each score but a formula is the mean of its terms."""
    is_recomputed: bool
    """Whether a score has no sums, and so is computed again for every resample."""
    again: "Callable[[], Statistics] | None" = None
    """Makes the blocks and terms anew, if they were dropped to save memory."""
    _scores: dict[object, Replicates] = field(default_factory=dict, init=False, compare=False)

    @property
    def size(self) -> int:
        """Roughly the bytes that it keeps."""
        rows = sum(term.size for terms in self.terms.values() for term in terms)
        return rows + sum(block.size for block in self.blocks.values())

    @property
    def has_sums(self) -> bool:
        """Whether all of its terms have."""
        return all(term.blocks for terms in self.terms.values() for term in terms)

    def dropped(self, again: "Callable[[], Statistics]") -> "Statistics":
        """Without all that takes memory. Only `only` brings it back."""
        return replace(self, blocks={}, terms={}, again=again)

    def only(self, keys: Collection[str] | None) -> "Statistics":
        """With the blocks and terms that these scores need, and no others."""
        whole = self.again() if self.again else self
        terms = {s.key: whole.terms[s.key] for s in whole._behind(keys) if not s.formula}
        blocks = {at: whole.blocks[at] for of in terms.values() for t in of for at in t.blocks}
        return replace(whole, blocks=blocks, terms=terms)

    def _behind(self, keys: Collection[str] | None) -> list[Score]:
        """The scores of these keys, each once and after all that its formula takes."""
        own = [score for score in self.declared if keys is None or score.key in keys]
        parts = {part for score in own for part in score.parts}
        return list({s.key: s for s in [*(self._behind(parts) if parts else ()), *own]}.values())

    def finish(
        self,
        sums: Callable[[int], np.ndarray],
        count: int,
        weights: np.ndarray | None,
        keys: Collection[str] | None,
    ) -> Replicates:
        """`count` replicates, from each block's `sums`. Without `weights`, none is recomputed."""
        found, of_block = Replicates(), cache(sums)
        for score in self._behind(keys):
            if formula := score.formula:
                parts = (found[part] for part in score.parts)
                found[score.key] = formula(dict(zip(formula.names, parts, strict=True)))
            else:
                terms = self.terms[score.key]
                values = [term.value([*map(of_block, term.blocks)], weights) for term in terms]
                found[score.key] = sum(values, np.zeros(count)) / len(values)
        return {s.key: found[s.key] for s in self.declared if keys is None or s.key in keys}

    def scores(self, keys: Collection[str] | None = None) -> dict[str, float]:
        """The scores of the whole test set."""
        if (asked := None if keys is None else frozenset(keys)) not in self._scores:
            self._scores[asked] = self.finish(lambda at: self.blocks[at].total, 1, None, keys)
        return {key: float(values[0]) for key, values in self._scores[asked].items()}

    def within_each(self, keys: Collection[str] | None = None) -> Replicates:
        """The scores of each group by itself."""
        count = self.groups.count
        return self.finish(lambda at: self.blocks[at].table(count), count, np.eye(count), keys)

    def without_each(self, keys: Collection[str] | None, *, stand_in: bool) -> Replicates:
        """The scores without each group. With many groups, those without sums are left as they are.

        With `stand_in`, a dataset's other groups make up for it, so the dataset keeps its weight.
        """
        count, datasets = self.groups.count, list(self.groups.datasets.values())
        dataset_of = np.empty(count, np.intp)
        for number, members in enumerate(datasets):
            dataset_of[members] = number
        numbers = np.arange(len(datasets))
        by_dataset = {
            at: (dataset_of[block.groups] == numbers[:, None]).astype(float) @ block.values
            for at, block in self.blocks.items()
        }

        whole, reach = self.scores(keys), self._datasets_behind(keys, dataset_of)

        def without(groups: np.ndarray) -> Replicates:
            """They are of one dataset. A block that has none of them gives one row for all."""
            size = len(datasets[number := dataset_of[groups[0]]])

            def sums(at: int) -> np.ndarray:
                own, others = by_dataset[at][[number]], (numbers != number) @ by_dataset[at]
                places, rows = self.blocks[at].among(groups)
                if len(places) == len(groups):
                    own = own - rows
                elif len(places):
                    own = own.T.repeat(len(groups), axis=1).T
                    own[places] -= rows
                own *= size / max(size - 1, 1) if stand_in else 1
                own += others
                return np.asarray(own)

            is_few = count <= MOST_RECOMPUTED_JACKKNIFE
            weights = 1 - np.eye(count)[groups] if is_few else None
            moved = self.finish(sums, len(groups), weights, {k for k in whole if reach[k][number]})
            return {key: moved.get(key, np.full(len(groups), whole[key])) for key in whole}

        step = max(1, _CELLS_AT_ONCE // (1 + sum(block.width for block in self.blocks.values())))
        pieces = [of[at : at + step] for of in datasets for at in range(0, len(of), step)]
        order = np.argsort(np.concatenate(pieces))
        return {key: values[order] for key, values in _joined([*map(without, pieces)]).items()}

    def _datasets_behind(self, keys: Collection[str] | None, dataset_of: np.ndarray) -> Replicates:
        """For each score, which datasets can move it."""
        found = Replicates()
        for score in self._behind(keys):
            own = found[score.key] = np.zeros(len(self.groups.datasets), bool)
            for part in score.parts:
                own |= found[part]
            for term in self.terms.get(score.key, ()):
                own |= not term.blocks
                for at in term.blocks:
                    own[dataset_of[self.blocks[at].groups]] = True
        return found

    def influences(self, keys: Collection[str] | None = None) -> Replicates:
        """How far each group moves every score. The squares add up to the jackknife's variance."""
        influences = {}
        for key, without in self.without_each(keys, stand_in=True).items():
            influences[key] = np.zeros(self.groups.count)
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
        groups = self.groups.count
        block = max(1, _WEIGHTS_AT_ONCE // groups)
        for done in range(0, resamples, block):
            count = min(block, resamples - done)
            drawn = np.hstack(
                [rng.choice(at, (count, len(at))) for at in self.groups.datasets.values()]
            )
            drawn += np.arange(count)[:, None] * groups
            yield np.bincount(drawn.ravel(), minlength=drawn.size).reshape(count, -1)


def bootstrap(
    entries: Iterable[Statistics],
    resamples: int = RESAMPLES,
    seed: int = SEED,
    keys: Collection[str] | None = None,
) -> list[Replicates]:
    """Replicates of every score, or of `keys`. Entries get the same draws, so they are paired."""
    found: list[Replicates] = []
    joint, size = Joint(), 0
    batch: list[tuple[Statistics, dict[int, np.ndarray]]] = []
    for entry in entries:
        if joint.size + size + 8 * _ROWS_AT_ONCE * joint.width > _BATCH_BYTES:
            found += _resampled(batch, joint, resamples, seed, keys)
            joint, size, batch = Joint(), 0, []
        places = {at: joint.add(block) for at, block in entry.blocks.items()}
        batch.append((replace(entry, blocks={}), places))
        size += batch[-1][0].size
    return found + _resampled(batch, joint, resamples, seed, keys)


def _resampled(
    batch: Sequence[tuple[Statistics, dict[int, np.ndarray]]],
    joint: Joint,
    resamples: int,
    seed: int,
    keys: Collection[str] | None,
) -> list[Replicates]:
    """`batch` says where `joint` has each entry's blocks."""
    first, found = batch[0][0], list[list[Replicates]]()
    # Both bound the memory: the sums of the widest entry, and the weights of one dataset.
    widest = max(sum(map(len, places.values())) for _, places in batch)
    most = max(widest, *map(len, first.groups.datasets.values()))
    step = min(max(1, _CELLS_AT_ONCE // most), _ROWS_AT_ONCE)

    def finished(weights: np.ndarray) -> Iterator[Replicates]:
        totals = joint.weighted(weights)
        for entry, of in batch:
            yield entry.finish(lambda at: totals[of[at]].T, len(weights), weights, keys)  # noqa: B023

    due = np.zeros((0, first.groups.count), np.uint8)
    for drawn in first.draws(resamples, seed):
        # The chance that a group is drawn 256 times is under 1e-500.
        due = np.concatenate([due, drawn.astype(np.uint8)])
        while len(due) >= step:
            found.append([*finished(due[:step])])
            due = due[step:]
    found += [[*finished(due)]] if len(due) else []
    return [_joined(of_entry) for of_entry in zip(*found, strict=True)]


def _joined(pieces: Sequence[Replicates]) -> Replicates:
    return {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}
