"""Pair a list that has no ids with the labels, by its order."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from affectbench.problems import Findings
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reference import LABELS, Reference
from affectbench.reference.manifest_rows import read_items
from affectbench.track import DATASET
from affectbench_toolkit.bundle.leaks.evidence import counts
from affectbench_toolkit.bundle.leaks.matching import Pairs
from affectbench_toolkit.bundle.leaks.tables import LONG

MOST_OTHER_LINES = 12
_STRETCH, _SAMPLE = 16, 2_000


def orders(reference: Reference) -> list[np.ndarray]:
    """The lists that one might make of the items, as rows of the whole truth. -1 is not scored."""
    items = reference.manifest.items
    rows = reference.whole.truth.index.get_indexer(items.index)
    is_private = items.index.isin(reference.truth.index)
    parts = [np.ones(len(items), bool), rows >= 0, is_private, (rows >= 0) & ~is_private]
    if reference.track.datasets:
        parts += [(items[DATASET] == name).to_numpy() for name in items[DATASET].unique()]
    found = (rows[at[part[at]]] for at in _item_orders(reference) for part in parts)
    return list({order.tobytes(): order for order in found if len(order) >= LONG}.values())


def _item_orders(reference: Reference) -> Iterator[np.ndarray]:
    """The manifest's, and that of `labels.csv`: the corpus's own lists often have it too."""
    yield np.arange(len(reference.manifest.items))
    path, track = reference.labels.folder / LABELS, reference.track
    if path.is_file() and (
        table := read_delimited(Source.at(path), track.manifest_columns, Findings(secret=True))
    ):
        table, _, first = read_items(track, table)
        yield np.argsort(table.lines[first], kind="stable")


def alignments(length: int, order: np.ndarray) -> Iterator[Pairs]:
    """A list may stop early, have a header or a few other lines, or follow a longer list."""
    spare = length - len(order)
    starts = range(spare + 1) if spare <= MOST_OTHER_LINES else [spare]
    for start in sorted({0, 1, *starts}):
        scored = np.flatnonzero(order[: length - start] >= 0)
        yield start + scored, order[scored]


def is_scripted(labels: np.ndarray) -> bool:
    """Whether labels are sorted, or repeat as where each actor goes through the same emotions."""
    codes = pd.factorize(labels[:_SAMPLE])[0]
    # A run is one step, with its length: otherwise a common class would pass for a script.
    starts = np.flatnonzero(np.diff(codes, prepend=-2))
    steps = codes[starts] * len(codes) + np.diff(starts, append=len(codes))
    stretches = [steps[at : at + _STRETCH].tobytes() for at in range(len(steps) - _STRETCH)]
    runs_by_chance = np.sum(1 - counts(codes) / len(codes))
    return bool(len(starts) < runs_by_chance / 2) or len(set(stretches)) < 0.8 * len(stretches)
