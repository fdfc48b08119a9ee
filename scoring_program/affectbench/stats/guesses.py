"""Entries made from the labels alone: the perfect one, and the one that always says the same."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.kinds.ids import codes_of
from affectbench.kinds.intervals import INTERVAL
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reference import Reference, once_per_reference
from affectbench.reference.selection import covered
from affectbench.stats.tally.counter import tally
from affectbench.targets import Target
from affectbench.targets.target import QUESTION, Arrays

FEW_ITEMS, RARE, NEARLY_PERFECT = 30, 5, 0.95
"""A constant's score could tell single labels with fewer items, with a text that fewer items
share, or beyond this share of the score's range."""
FEW_TIMES = 5
"""A question that is asked less often has no usual answer."""


def _usual_label(target: Target, column: Column, truth: pd.DataFrame) -> Any:
    """The most frequent label, or the mean of numbers. Without any, a valid placeholder."""
    if column.name in truth and not pd.isna(truth[column.name].values).all():
        return target.usual(truth[column.name])
    return frozenset() if column.separator else column.examples[0]


def _repeated(one: Any, count: int) -> Any:
    return np.broadcast_to(one, count) if isinstance(one, np.ndarray) else one.repeat(count)


def _constants(reference: Reference) -> Arrays:
    """A column for each target that every entry or these labels have. It cannot be changed."""
    truth, count = reference.truth, len(reference.manifest.items)
    return {
        column.name: _repeated(target.as_column([_usual_label(target, column, truth)]), count)
        for target in reference.track.answered
        for column in target.columns
        if not column.optional or column.name in truth
    }


def questions_of(reference: Reference, fewest: int = FEW_TIMES) -> np.ndarray:
    """For each row, a number for its question. Those asked under `fewest` times share one."""
    if QUESTION not in reference.truth:
        return np.zeros(len(reference.truth), np.intp)
    codes = codes_of(reference.truth, [QUESTION])
    return np.asarray(pd.factorize(np.where(np.bincount(codes)[codes] < fewest, -1, codes))[0])


def rows_by_bin(bins: np.ndarray) -> list[np.ndarray]:
    """The rows of each bin, which count from 0."""
    return np.split(np.argsort(bins, kind="stable"), np.cumsum(np.bincount(bins))[:-1])


def usual(reference: Reference, bins: np.ndarray) -> pd.DataFrame:
    """An entry's rows with the usual label of each bin. `bins` is for the rows of the truth."""
    truth = reference.truth
    columns = _constants(reference)
    rows_of = rows_by_bin(bins) if bins.any() else []
    for target in reference.track.answered if rows_of else ():
        for column in (column for column in target.columns if column.name in truth):
            true = truth[[column.name]]
            values = [_usual_label(target, column, true.iloc[rows]) for rows in rows_of]
            columns[column.name] = columns[column.name].copy()
            columns[column.name][truth.index] = target.as_column(values)[bins]
    items = reference.manifest.items
    # `assign` would copy every column.
    return pd.DataFrame(dict(items.items()) | columns, items.index, copy=False)


def constant(reference: Reference) -> pd.DataFrame:
    """An entry's rows with one answer for all items, or for each question. Of intervals, none."""
    if reference.track.kind == "intervals":
        return perfect(reference)[:0]
    return usual(reference, questions_of(reference))


def perfect(reference: Reference) -> pd.DataFrame:
    """An entry's rows with the truth, and with the constant answer where nothing is scored."""
    track, truth = reference.track, reference.truth
    if track.kind == "intervals":
        events = reference.labels.rows.dropna(subset=INTERVAL)
        rows = events[[*reference.manifest.items, *INTERVAL, *track.targets]]
        classes = {t.name: t.columns[0].examples[0] for t in track.answered}
        rows = rows.fillna(classes).assign(**{track.confidence: 1.0} if track.confidence else {})
        return rows if track.in_seconds else rows.astype(dict.fromkeys(INTERVAL, np.int64))
    columns = _constants(reference)
    for target in track.answered:
        for name in (column.name for column in target.columns if column.name in truth):
            known = truth[name].dropna()
            values = [texts[0] for texts in known] if target.is_text else known.to_numpy()
            columns[name] = columns[name].copy()
            columns[name][known.index] = values
    return reference.manifest.items.assign(**columns)


def is_defined(reference: Reference, key: str, bins: np.ndarray) -> np.ndarray:
    """For each bin of the truth's rows: False if even a perfect entry gets 0 in a part of a score.

    An AUC without a positive case is like that, and so says nothing of an entry.
    """
    track, truth, count = reference.track, reference.truth, int(bins.max()) + 1
    is_intervals, found = track.kind == "intervals", np.ones(count, bool)
    scores = tuple(
        replace(part, key=f"{part.key} {names}", targets=names)
        for part in reference.behind([key])
        if part.definition.lack([track.targets[name].type for name in part.targets], part.classes)
        for names in ([part.targets] if part.per or is_intervals else zip(part.targets))
    )
    if not scores:
        return found
    entry = perfect(reference) if is_intervals else truth
    statistics = tally(entry, replace(reference, groups=bins, scores=scores), Findings())[0]
    best = statistics.within_each()
    for score in scores:
        has_rows = np.bincount(bins, np.any(covered(track, truth, score), axis=0), count) > 0
        found &= (best[score.key] > 0) | ~has_rows
    return found


@once_per_reference
def public_constant_score(reference: Reference) -> float | None:
    """The constant entry's headline, if the organizer allows it and it tells no single label."""
    track, truth, headline = reference.track, reference.truth, reference.track.headline
    if not track.settings["show_constant"] or track.kind == "intervals":
        return None
    parts = (score for score in reference.behind([headline.key]) if not score.formula)
    masks = (rows for score in parts for rows in covered(track, truth, score))
    if all(np.count_nonzero(rows) < FEW_ITEMS for rows in accumulate(masks, np.logical_or)):
        return None
    predictions = constant(reference)
    for name in (t.name for t in track.answered if t.is_text and t.name in truth):
        pairs = zip(predictions[name].to_numpy()[truth.index], truth[name], strict=True)
        shared = Counter(text for text, texts in pairs if texts and text in texts)
        if max(shared.values(), default=0) < RARE:
            return None
    for name, target in track.targets.items():
        if target.reading:
            answers = predictions[target.reading.source].to_numpy()
            predictions[name] = target.read_answers(predictions[QUESTION], answers)[0]
    # The organizer's own function may refuse a constant.
    with suppress(OrganizerError):
        found = tally(predictions, reference, Findings(), intervals=False, keys=[headline.key])[0]
        value = found.scores()[headline.key]
        worst, best = (headline.low, headline.high)[:: 1 if headline.better == "higher" else -1]
        share = (value - worst) / (best - worst)
        if np.isfinite(value) and value != best and not share > NEARLY_PERFECT:
            return value
    return None
