"""Which of a track's scores its labels allow."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.errors import OrganizerError
from affectbench.problems import Findings
from affectbench.reading.table import fold
from affectbench.reference.selection import covered, mapped, meets, values_between, values_of
from affectbench.track import DATASET, OVERALL, Score, Track


def possible_scores(track: Track, truth: pd.DataFrame, findings: Findings) -> tuple[Score, ...]:
    """The scores that these labels allow. A part of the items that lacks a target has none."""
    values: list[str] = []
    if track.breakdown:
        parts = values_of(track, truth, track.breakdown)
        values = sorted({value for value in parts.dropna().unique() if value != ""})
        values = (
            track.datasets_in(truth) if track.datasets and track.breakdown == DATASET else values
        )
        if len(values) > limits.BREAKDOWN_VALUES:
            kind = limits.exceeded("values", limits.BREAKDOWN_VALUES)
            raise OrganizerError(f"{track.name}, breakdown: {kind}. To average them, use `per`.")
    scores = track.all_scores(values)
    if len({score.key for score in scores} - {OVERALL}) < len(scores):
        raise OrganizerError(
            f"{track.name}, breakdown: it gives a key that a score has. Rename that."
        )
    absent = {t.name for t in track.targets.values() if t.columns[0].name not in truth}
    scores = [
        _with_scored_targets(track, truth, score)
        for score in scores
        if track.kind == "intervals" or not absent & {*score.targets}
    ]
    possible = {s.key: s for s in scores if s.formula or _has_labels(track, truth, s, findings)}
    while lacking := [s.key for s in possible.values() if not {*s.parts} <= {*possible}]:
        possible = {key: score for key, score in possible.items() if key not in lacking}
    headline = track.headline
    if (headline.key, headline.parent) not in {(s.key, s.parent) for s in possible.values()}:
        alike = {fold(s.key): s.key for s in possible.values() if s.breakdown}
        hint = (
            f" Did you mean '{alike[fold(headline.key)]}'?" if fold(headline.key) in alike else ""
        )
        raise OrganizerError(f"{track.name}: the labels have no item for {headline.key}.{hint}")
    return tuple(possible.values())


def _with_scored_targets(track: Track, truth: pd.DataFrame, score: Score) -> Score:
    """A mean over targets skips one that a breakdown's value, or the datasets here, do not have."""
    if not (score.breakdown or track.lacked) or score.function or len(score.targets) < 2:
        return score
    scored = (
        rows.any()
        or not (score.breakdown or {c.name for c in track.targets[name].columns} & track.lacked)
        for name, rows in zip(score.targets, covered(track, truth, score), strict=True)
    )
    return replace(score, targets=tuple(compress(score.targets, scored)) or score.targets)


def _has_labels(track: Track, truth: pd.DataFrame, score: Score, findings: Findings) -> bool:
    for condition in (c for c in score.where if c.comparison == "!=" and c.column in track.hidden):
        if not meets(track, truth, [replace(condition, comparison="==")]).any():
            kind = f"`{condition}` leaves out no row, so it may be misspelt"
            findings.add(kind, "Compare it with the labels.", warning=True, private=True)
    for at, rows in enumerate(covered(track, truth, score)):
        if not rows.any():
            if score.breakdown:
                return False
            kind = f"No item of this phase counts for {score.key}, so it is 0"
            findings.add(kind, "None needed: this holds for every entry.", warning=True)
        elif score.definition.truth_is == "binary":
            target = track.targets[score.targets[at]]
            values = mapped(score, target, truth[target.name])[rows]
            if score.between:
                values = values_between(track, truth, score, rows).mean(values)
            if not np.isin(values, (0, 1)).all():
                raise OrganizerError(
                    f"{track.name}, {score.key}: {score.metric} needs a truth of 0 or 1, and "
                    f"{target.name} has other {'means' if score.between else 'values'}."
                )
    return True
