"""The counts behind the scores of intervals."""

import numpy as np
import pandas as pd

from affectbench.kinds.ids import codes_of
from affectbench.kinds.intervals import classes_of, matches, taken_events
from affectbench.metrics.counting import Bins
from affectbench.metrics.detection import Ranking
from affectbench.metrics.intervals import Matches
from affectbench.reference import Reference
from affectbench.settings import PUBLISHED
from affectbench.track import ONSET, Score
from affectbench.tracks import strs_2024


def interval_counts(reference: Reference, predictions: pd.DataFrame, score: Score) -> np.ndarray:
    """A row for each scored recording: its pairs, events and predictions, then a confusion matrix.

    The matrix is flat, and counts the pairs by true class and predicted class, if a score asks.
    """
    track, labels = reference.track, reference.labels.rows
    target = next((each.targets[0] for each in track.scores if each.classes), None)
    classes = len(labels[target].array.categories) if target else 0
    found = np.zeros((len(reference.truth), 3 + classes**2))
    for at, (_, events, spotted, pairs) in enumerate(matches(track, predictions, labels, score)):
        event, prediction = np.array(pairs, dtype=int).reshape(-1, 2).T
        # Under the published protocol, one prediction may stand for several pairs.
        found[at, :3] = len(pairs), len(events), len(pairs) + len(spotted) - len(set(prediction))
        if target:
            true = labels[target].array.codes[events[event]].astype(int)
            given = predictions[target].array.codes[spotted[prediction]]
            cells = (true * classes + given)[true >= 0]
            found[at, 3:] = np.bincount(cells, minlength=classes**2)
    if track.settings["protocol"] == PUBLISHED:
        subject = codes_of(reference.truth, track.id[:-1] or track.id)
        found[~strs_2024.counted(subject, found[:, 1], found[:, 2])] = 0
    return found


def ranking_of(
    reference: Reference,
    predictions: pd.DataFrame,
    score: Score,
    rows: np.ndarray | slice,
    parts: Bins,
) -> Ranking:
    """For these rows of the truth."""
    track, items = reference.track, reference.truth.index[rows]
    sides = reference.labels.rows.dropna(subset=ONSET.name), predictions
    events, spotted = (side[side.index.isin(items)] for side in sides)
    true, given = (
        np.array([items.get_indexer(side.index), classes_of(track, side)[0]])
        for side in (events, spotted)
    )
    hits = taken_events(track, spotted, events, score.ious) >= 0
    confidence = spotted[track.confidence].to_numpy(float)
    return Ranking(true, given, confidence, hits, classes_of(track, events)[1], parts)


def matches_of(
    reference: Reference, score: Score, found: np.ndarray, rows: np.ndarray | slice
) -> Matches:
    """From these rows of `interval_counts`."""
    labels, found = reference.labels.rows, found[rows]
    due, confusion = labels[ONSET.name].notna(), np.zeros((len(found), 0, 0))
    if score.classes:
        column = labels[score.targets[0]]
        due, names = column.isin(score.classes), column.array.categories
        at = names.get_indexer(list(dict.fromkeys([*score.classes, *names])))
        confusion = found[:, 3:].reshape(-1, len(at), len(at))[:, at[: len(score.classes)]][..., at]
    is_published = reference.track.settings["protocol"] == PUBLISHED
    return Matches(
        found[:, :3],
        confusion,
        reference.truth.index.isin(labels.index[due])[rows],
        strs_2024.true_positives if is_published else lambda right, support: right,
    )
