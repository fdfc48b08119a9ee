"""Confusion matrices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from affectbench.scoring import ScoredTrack
from affectbench.targets import ClassTarget
from affectbench_toolkit.diagnostics.compared import compared

MOST_CLASSES = 30
"""A larger matrix cannot be read. Such a target gets a row for each class instead."""
_LONGEST_CODE = 2


@dataclass(frozen=True)
class Confusion:
    """Counts by true class (rows) and predicted class (columns, which begin with the rows)."""

    title: str
    rows: list[str]
    columns: list[str]
    counts: np.ndarray


def class_names(target: ClassTarget, classes: Sequence[str]) -> list[str]:
    """Classes that are mere codes go by their first alias, if they have one."""
    if max(map(len, target.classes)) > _LONGEST_CODE:
        return list(classes)
    aliases = {meant: alias for alias, meant in reversed(list(target.vocabulary.aliases.items()))}
    return [aliases.get(name, name) for name in classes]


def confusion(
    title: str, target: ClassTarget, truth: pd.Series, given: pd.Series, classes: Sequence[str]
) -> Confusion:
    """As in the scores, only truths among `classes` count. Other predictions share a column."""
    count, names = len(classes), class_names(target, classes)
    place = [classes.index(name) if name in classes else count for name in target.classes]
    true, said = (np.array([*place, count])[side.array.codes] for side in (truth, given))
    counts = np.bincount(true * (count + 1) + said, minlength=(count + 1) ** 2)
    counts = counts.reshape(count + 1, -1)[:count]
    if not counts[:, -1].any():
        return Confusion(title, names, names, counts[:, :-1])
    rest = "no class" if count == len(target.classes) else "another"
    return Confusion(title, names, [*names, rest], counts)


def diagnose(scored: ScoredTrack) -> list[Confusion]:
    """One for each class target that was scored."""
    return [
        confusion(
            target.reading.question if target.reading else target.name,
            target,
            true[target.name],
            given[target.name],
            target.scored_classes,
        )
        for target, true, given in compared(scored, "class")
        if isinstance(target, ClassTarget) and len(target.classes) <= MOST_CLASSES
    ]
