"""An entry's additive statistics per group, and all that follows from weighting them.

A score is `finish` of the column sums. A dataset's score weights the other datasets' groups by 0,
and a bootstrap replicate weights each group by how often it was drawn.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from affectbench.reference import Manifest, Reference
from affectbench.tracks.declaration import Tally

SEED = 2025
RESAMPLES = 1_000
FEW_GROUPS = 30
"""With fewer groups than this, bootstrap intervals are too narrow."""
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
        track, settings = self.manifest.track, self.manifest.settings
        if "" in self.datasets:
            totals = {"": weights @ self.table}
        else:
            parts = {f"_{n}": weights[:, at] @ self.table[at] for n, at in self.datasets.items()}
            totals = {"": np.sum(list(parts.values()), axis=0), **parts}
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
    entries: Sequence[Statistics], resamples: int = RESAMPLES, seed: int = SEED
) -> list[Replicates]:
    """Replicates of every score. Entries to one reference share the draws, so they are paired."""
    blocks = [[entry.weighted(w) for entry in entries] for w in entries[0].draws(resamples, seed)]
    return [
        {key: np.concatenate([block[key] for block in of_entry]) for key in of_entry[0]}
        for of_entry in zip(*blocks, strict=True)
    ]


def interval(replicates: np.ndarray) -> tuple[float, float]:
    """The 95% percentile interval."""
    low, high = np.quantile(replicates, [0.025, 0.975])
    return float(low), float(high)
