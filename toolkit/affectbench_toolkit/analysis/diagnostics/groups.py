"""The headline within each group, such as a speaker or a video."""

from typing import Any

import numpy as np

from affectbench.api.mistakes import group_names
from affectbench.api.scoring import ScoredTrack
from affectbench.reference.selection import covered
from affectbench.stats.guesses import is_defined

_MOST_GROUPS = 2_000


def diagnose(scored: ScoredTrack) -> dict[str, Any] | None:
    """The worst first. Where each item is a group, the list of mistakes says the same."""
    reference, statistics = scored.reference, scored.statistics
    track, count, score = reference.track, reference.group_count, statistics.declared[0]
    if count == 1 or (count == len(reference.truth) and track.kind == "items"):
        return None
    found = {"title": score.title, "by": reference.grouped_by, "count": count, "rows": []}
    if count > _MOST_GROUPS:
        return found
    values = statistics.within_each([score.key])[score.key]
    # Without a row for some part of the score, a group would get 0 for it.
    has_score = np.isfinite(values) & is_defined(reference, score.key, reference.groups)
    for part in (part for part in reference.behind([score.key]) if not part.formula):
        for rows in covered(track, reference.truth, part):
            has_score &= np.bincount(reference.groups[rows], minlength=count) > 0
    order = np.argsort(values if score.better == "higher" else -values, kind="stable")
    rows = np.array([group_names(reference), np.bincount(reference.groups), values], object).T
    return found | {"rows": rows[order[has_score[order]]].tolist()}
