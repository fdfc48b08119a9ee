"""Scores of spotted intervals, once they are paired with the true events."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from affectbench.metrics.arrays import ratio
from affectbench.metrics.counting import Bins, Counting, unsummed
from affectbench.metrics.detection import Ranking, precisions
from affectbench.metrics.metric import Metric


class Matches(NamedTuple):
    """The arrays have a row for each recording that a score covers."""

    counts: np.ndarray
    """Its pairs, events and predictions."""
    confusion: np.ndarray
    """Its pairs by true class, of the score's `classes`, and by predicted class, those first."""
    has_event: np.ndarray
    """Whether it has one to find."""
    true_positives: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """What the track's protocol makes of each class's right pairs, given its support."""


class _Found(NamedTuple):
    right: np.ndarray
    true: np.ndarray
    predicted: np.ndarray


def _counting(
    matches: Matches, columns: np.ndarray, read: Callable[[np.ndarray], _Found]
) -> Counting:
    every = (*columns.T, matches.has_event)
    return Counting(
        len(every),
        lambda bins: np.stack([*map(bins.sum, every)], axis=-1),
        lambda sums: read(sums[..., :-1]),
        lambda sums: sums[..., -1] > 0,
    )


def _pairs(matches: Matches) -> Counting:
    return _counting(matches, matches.counts, lambda sums: _Found(*np.moveaxis(sums, -1, 0)))


def _classes_of_pairs(matches: Matches) -> Counting:
    confusion = matches.confusion
    named = confusion[:, :, : confusion.shape[1]]
    columns = np.hstack([named.diagonal(0, 1, 2), confusion.sum(axis=2), named.sum(axis=1)])

    def read(sums: np.ndarray) -> _Found:
        right, true, predicted = np.split(sums, 3, axis=-1)
        return _Found(matches.true_positives(right, true), true, predicted)

    return _counting(matches, columns, read)


def _analysis_f1(found: _Found) -> np.ndarray:
    """As published: precision and recall are averaged over all classes, present or not."""
    precision, recall = (ratio(found.right, of).mean(-1) for of in (found.predicted, found.true))
    return ratio(2 * precision * recall, precision + recall)


def _mean_average_precision(ranking: Ranking) -> Counting:
    under = precisions(ranking)

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        of_classes, events = under(bins.weights)
        present = np.count_nonzero(events, axis=-1)
        return ratio(of_classes.sum(-1), present), present > 0

    return unsummed("mean_average_precision", scores)


_of_events = partial(Metric, countings={"intervals": _pairs}, keys=("same_class",))
# Where there is none, a false alarm still gives a precision and an F1.
_NO_EVENT = "no event to find"

METRICS = (
    _of_events(
        "spotting_f1",
        "Spotting F1",
        "F1 of the intervals",
        value=lambda found: ratio(2 * found.right, found.true + found.predicted),
    ),
    _of_events(
        "spotting_precision",
        "Spotting precision",
        "The share of predictions that find an event",
        value=lambda found: ratio(found.right, found.predicted),
    ),
    _of_events(
        "spotting_recall",
        "Spotting recall",
        "The share of events found",
        value=lambda found: ratio(found.right, found.true),
        undefined_by=_NO_EVENT,
    ),
    _of_events(
        "analysis_f1",
        "Analysis F1",
        "F1 of the classes of the intervals",
        countings={"intervals": _classes_of_pairs},
        value=_analysis_f1,
        keys=("target", "classes"),
        topic="pairs",
        undefined_by=_NO_EVENT,
        averages_classes=True,
    ),
    _of_events(
        "mean_average_precision",
        "mAP",
        "Mean average precision of the intervals",
        countings={"intervals": _mean_average_precision},
        keys=("target",),
        declared_as="average_precision",
        ranks=True,
        explained="**Average precision** takes the intervals of each class by falling confidence, "
        "then by onset and offset. Each takes the free event of its class that it fits best, or is "
        "a false alarm. After each distinct confidence there is a precision and a recall. Each "
        "gain in recall is multiplied by the best precision at that recall or beyond, and these "
        "are summed. The score is the mean over the classes in the labels, and over the IoUs.",
        undefined_by=_NO_EVENT,
        averages_classes=True,
    ),
)
