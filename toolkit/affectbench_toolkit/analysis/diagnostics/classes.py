"""Confusion matrices, or else each class's precision and recall; how reliable shares are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from affectbench.api.mistakes import compared
from affectbench.api.scoring import ScoredTrack
from affectbench.targets import ClassTarget, Target
from affectbench_toolkit.analysis.diagnostics.plots import Plot
from affectbench_toolkit.showing.axis import Axis

_MOST_CLASSES = 30
"""A larger matrix cannot be read. Such a target gets a row for each class instead."""
_LONGEST_CODE, _MOST_ROWS = 2, 40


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


def _has_matrix(target: Target) -> bool:
    return target.is_single and 0 < len(target.classes) <= _MOST_CLASSES


def confusions(scored: ScoredTrack) -> list[Confusion]:
    """One for each class target that was scored."""
    found = []
    for target, true, given in compared(scored.reference, scored.predictions, _has_matrix):
        assert isinstance(target, ClassTarget)
        title = target.reading.question if target.reading else target.name
        sides = true[target.name], given[target.name]
        found.append(confusion(title, target, *sides, target.scored_classes))
    return found


def counts(scored: ScoredTrack) -> list[dict[str, Any]]:
    """For each other target with classes or words: the most frequent of them, the worst first."""
    tables = []
    for target, true, given in compared(
        scored.reference, scored.predictions, lambda t: t.has_classes and not _has_matrix(t)
    ):
        due, said = map(target.rows_by_class, (true, given.where(true[list(given)].notna())))
        if "class" in target.also_scored_as:
            # Ties count as in the scores.
            sides = ([side[name] for name in given] for side in (true, given))
            [tops] = target.scored_as("class", *sides)[1]
            said = {name: np.flatnonzero(tops == name) for name in due}
        every: list[dict[str, Any]] = []
        for name in due if target.is_wide else sorted(due | said):
            x, y = due.get(name, ()), said.get(name, ())
            hits = len(np.intersect1d(x, y))
            f1 = 2 * hits / max(len(x) + len(y), 1)
            every.append({"name": name, "true": len(x), "said": len(y), "right": hits, "f1": f1})
        every.sort(key=lambda row: -row["true"] - row["said"])
        shown = sorted(every[:_MOST_ROWS], key=lambda row: row["f1"])
        shares = (side[list(given)].to_numpy() for side in (true, given))
        plot = _reliability(*shares) if target.is_continuous else None
        tables.append({"title": target.name, "rows": shown, "count": len(every), "plot": plot})
    return tables


def _reliability(true: np.ndarray, given: np.ndarray) -> dict[str, Any]:
    """The probabilities of all classes in tenths, each with the mean share that came true."""
    tenth = np.minimum(given.ravel() * 10, 9).astype(int)
    sizes = np.bincount(tenth, minlength=10)
    x, y = (
        np.bincount(tenth, side.ravel(), 10)[sizes > 0] / sizes[sizes > 0] for side in (given, true)
    )
    axis, ends = Axis(0, 1), np.arange(2)
    heights = np.pad(np.repeat(100 * sizes / sizes.sum(), 2), 1)
    return {
        "curve": Plot(axis, axis).line("guide", ends, ends).line("hit", x, y).dots("dots", x, y),
        "sizes": Plot(axis, Axis.around(0, heights.max())).line(
            "bars", np.repeat(np.linspace(0, 1, 11), 2), heights
        ),
        "gap": np.average(np.abs(x - y), weights=sizes[sizes > 0]),
    }
