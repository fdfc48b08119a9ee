"""Precision and recall for each label of a multi-label target, and for each word of a set."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from affectbench.scoring import ScoredTrack
from affectbench.targets import ClassTarget, LabelsTarget, Target
from affectbench_toolkit.diagnostics.classes import MOST_CLASSES
from affectbench_toolkit.diagnostics.compared import compared

MOST_ROWS = 40


@dataclass(frozen=True)
class Label:
    """How many items have a label in the truth, in the entry, and in both."""

    name: str
    true: int
    predicted: int
    right: int

    @property
    def f1(self) -> float:
        """0 if neither side has the label."""
        return 2 * self.right / max(self.true + self.predicted, 1)


@dataclass(frozen=True)
class LabelTable:
    """The most frequent of a target's `count` labels, the worst first."""

    title: str
    labels: list[Label]
    count: int


def _labels(target: Target, true: pd.DataFrame, given: pd.DataFrame) -> list[Label]:
    if isinstance(target, LabelsTarget):
        sides = {n: (true[n] == 1, (given[n] == 1) & true[n].notna()) for n in target.names}
        return [
            Label(n, int(x.sum()), int(y.sum()), int((x & y).sum())) for n, (x, y) in sides.items()
        ]
    due, said = (
        [
            cell if isinstance(cell, frozenset) else {cell} if pd.notna(cell) else set()
            for cell in side[target.name]
        ]
        for side in (true, given)
    )
    both = [one & other for one, other in zip(due, said, strict=True)]
    counts = [Counter(chain.from_iterable(sets)) for sets in (due, said, both)]
    return [Label(word, *(of[word] for of in counts)) for word in sorted(counts[0] | counts[1])]


def diagnose(scored: ScoredTrack) -> list[LabelTable]:
    """Also for a class target with too many classes for a confusion matrix."""
    tables = []
    for target, true, given in compared(scored, "labels", "set", "class"):
        if not isinstance(target, ClassTarget) or len(target.classes) > MOST_CLASSES:
            every = sorted(_labels(target, true, given), key=lambda of: -of.true - of.predicted)
            shown = sorted(every[:MOST_ROWS], key=lambda label: label.f1)
            tables.append(LabelTable(target.name, shown, len(every)))
    return tables
