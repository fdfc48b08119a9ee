"""The counts behind the scores of intervals."""

import numpy as np
import pandas as pd

from affectbench.kinds.ids import codes_of
from affectbench.kinds.intervals import matches
from affectbench.metrics.classes import counts
from affectbench.metrics.counting import Statistic
from affectbench.metrics.ratios import ratio
from affectbench.reference import Reference
from affectbench.settings import PUBLISHED
from affectbench.track import Score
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


def interval_statistic(reference: Reference, score: Score, found: np.ndarray) -> Statistic:
    """From some rows of `interval_counts`."""
    if not score.classes:
        return Statistic(
            3,
            lambda bins: np.stack([bins.sum(column) for column in found.T[:3]], axis=-1),
            {
                "spotting_f1": lambda sums: ratio(2 * sums[..., 0], sums[..., 1] + sums[..., 2]),
                "spotting_precision": lambda sums: ratio(sums[..., 0], sums[..., 2]),
                "spotting_recall": lambda sums: ratio(sums[..., 0], sums[..., 1]),
            },
        )
    names = reference.labels.rows[score.targets[0]].array.categories
    at = names.get_indexer(list(score.classes))
    confusion = found[:, 3:].reshape(-1, len(names), len(names))[:, at]
    right = confusion[:, np.arange(len(at)), at]
    columns = np.hstack([right, confusion.sum(axis=2), confusion[:, :, at].sum(axis=1)]).T

    def analysis_f1(sums: np.ndarray) -> np.ndarray:
        """As published: precision and recall are averaged over all classes, present or not."""
        right, support, predicted = counts(sums)
        if reference.track.settings["protocol"] == PUBLISHED:
            right = strs_2024.true_positives(right, support)
        precision, recall = ratio(right, predicted).mean(-1), ratio(right, support).mean(-1)
        return ratio(2 * precision * recall, precision + recall)

    return Statistic(
        len(columns),
        lambda bins: np.stack([bins.sum(column) for column in columns], axis=-1),
        {"analysis_f1": analysis_f1},
    )
