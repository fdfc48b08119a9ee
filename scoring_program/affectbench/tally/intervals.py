"""The counts behind the scores of intervals."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from affectbench.kinds.ids import codes_of
from affectbench.kinds.intervals import matches
from affectbench.metrics.classes import counts
from affectbench.metrics.counting import Statistic
from affectbench.metrics.ratios import ratio
from affectbench.reference import Reference
from affectbench.settings import PUBLISHED
from affectbench.track import ONSET, Score
from affectbench.tracks import strs_2024


def interval_counts(reference: Reference, predictions: pd.DataFrame, iou: float) -> np.ndarray:
    """A row for each scored recording: its pairs, events and predictions, then a confusion matrix.

    The matrix is flat, and counts the pairs by true class and predicted class.
    """
    track, labels = reference.track, reference.labels.rows
    target = next(iter(track.targets), None)
    classes = len(labels[target].array.categories) if target else 0
    found = np.zeros((len(reference.truth), 3 + classes**2))
    for at, (_, events, spotted, pairs) in enumerate(matches(track, predictions, labels, iou)):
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


def interval_statistic(
    reference: Reference, score: Score, found: np.ndarray, rows: np.ndarray | slice
) -> Statistic:
    """From these rows of `interval_counts`.

    Without an event to find there is no recall. A false alarm still gives a precision and an F1.
    """
    labels = reference.labels.rows
    due = (
        labels[score.targets[0]].isin(score.classes)
        if score.classes
        else labels[ONSET.name].notna()
    )
    has_event = reference.truth.index.isin(labels.index[due])[rows]
    columns, metrics = _columns_and_metrics(reference, score, found[rows])
    return Statistic(
        len(columns) + 1,
        lambda bins: np.stack([bins.sum(column) for column in (*columns, has_event)], axis=-1),
        metrics,
        dict.fromkeys(("spotting_recall", "analysis_f1"), lambda sums: sums[..., -1] > 0),
    )


def _columns_and_metrics(
    reference: Reference, score: Score, found: np.ndarray
) -> tuple[np.ndarray, dict[str, Callable[[np.ndarray], np.ndarray]]]:
    if not score.classes:
        return found.T[:3], {
            "spotting_f1": lambda sums: ratio(2 * sums[..., 0], sums[..., 1] + sums[..., 2]),
            "spotting_precision": lambda sums: ratio(sums[..., 0], sums[..., 2]),
            "spotting_recall": lambda sums: ratio(sums[..., 0], sums[..., 1]),
        }
    names = reference.labels.rows[score.targets[0]].array.categories
    at = names.get_indexer(list(score.classes))
    confusion = found[:, 3:].reshape(-1, len(names), len(names))[:, at]
    right = confusion[:, np.arange(len(at)), at]
    columns = np.hstack([right, confusion.sum(axis=2), confusion[:, :, at].sum(axis=1)]).T

    def analysis_f1(sums: np.ndarray) -> np.ndarray:
        """As published: precision and recall are averaged over all classes, present or not."""
        right, support, predicted = counts(sums[..., :-1])
        if reference.track.settings["protocol"] == PUBLISHED:
            right = strs_2024.true_positives(right, support)
        precision, recall = ratio(right, predicted).mean(-1), ratio(right, support).mean(-1)
        return ratio(2 * precision * recall, precision + recall)

    return columns, {"analysis_f1": analysis_f1}
