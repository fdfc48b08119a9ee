"""Average precision of intervals that come with a confidence."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from affectbench.metrics.arrays import ratio
from affectbench.metrics.counting import Bins
from affectbench.metrics.spotting import overlap, reaches


def match_in_turn(
    events: np.ndarray, spotted: np.ndarray, confidence: np.ndarray, ious: Sequence[float]
) -> np.ndarray:
    """For each IoU, the event that each prediction takes, or -1.

    Rows are (first frame, last frame, key), and only those of one key pair up. The surest goes
    first, and takes the free event that fits best. All ties go to the earlier interval.
    """
    turns = np.lexsort((spotted[:, 1], spotted[:, 0], -confidence, spotted[:, 2]))
    spotted, keys = spotted[turns], spotted[turns, 2]
    starts, ends = (np.searchsorted(keys, events[:, 2], side) for side in ("left", "right"))
    fitting = [np.zeros((4, 0), np.int64)]
    for at in np.flatnonzero(starts < ends):
        shared, union = overlap(events[at], spotted[starts[at] : ends[at]])
        near = np.flatnonzero(reaches(shared, union, min(ious)))
        fitting.append(
            np.array([near + starts[at], np.full_like(near, at), shared[near], union[near]])
        )
    turn, event, shared, union = pairs = np.hstack(fitting)
    pairs = pairs[:, np.lexsort((events[event, 1], events[event, 0], -shared / union, turn))]
    taken = np.full((len(ious), len(spotted)), -1)
    for row, iou in zip(taken, ious, strict=True):
        holder, last = {}, -1
        for surest, best in pairs[:2, reaches(pairs[2], pairs[3], iou)].T.tolist():
            if surest != last and best not in holder:
                holder[best] = last = surest
        row[turns[list(holder.values())]] = list(holder)
    return taken


class Ranking(NamedTuple):
    """The events and predictions that a score covers, each as its recording and its class."""

    events: np.ndarray
    predictions: np.ndarray
    confidence: np.ndarray
    hits: np.ndarray
    """For each IoU, whether each prediction takes an event."""
    classes: int
    parts: Bins
    """Of the recordings."""


def precisions(ranking: Ranking) -> Callable[[np.ndarray | None], tuple[np.ndarray, np.ndarray]]:
    """From the recordings' weights to the average precision and the events of each part and class.

    Sorting is done here, once, so that a resample costs only some running sums.
    """
    events, predictions, confidence, hits, classes, parts = ranking
    true, given = (parts.of_row[of[0]] * classes + of[1] for of in (events, predictions))
    order, count = np.lexsort((-confidence, given)), parts.count * classes
    given, recording, confidence = given[order], predictions[0][order], confidence[order]
    # Only hits gain recall, so only their points count. A point takes in all that are as sure.
    level, at = np.nonzero(hits[:, order])
    steps = np.flatnonzero((given[1:] != given[:-1]) | (confidence[1:] != confidence[:-1]))
    first = np.searchsorted(given, given[at])
    end = np.append(steps + 1, len(given))[np.searchsorted(steps, at)]
    place, curve = level * len(given) + at, level * count + given[at]
    first_hit, end_hit = (np.searchsorted(place, place - at + edge) for edge in (first, end))
    # The running sums begin with a recording that weighs nothing.
    of_row, of_hit, class_of_hit = np.append(-1, recording), np.append(-1, recording[at]), given[at]
    # Complex numbers compare by their real part first, so a maximum restarts with each curve.
    points = -curve.astype(complex)

    def under(weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        # Running sums of whole numbers are several times as fast as those of floats.
        weights = np.ones(len(parts.of_row)) if weights is None else weights
        weights = np.append(weights, 0).astype(int)
        made, gain = weights[of_row], weights[of_hit]
        made, right = made.cumsum(out=made), gain.cumsum()
        points.imag = (right[end_hit] - right[first_hit]) / (made[end] - made[first]).clip(1)
        best = np.maximum.accumulate(points[::-1])[::-1].imag
        support = np.bincount(true, weights[events[0]], count).reshape(-1, classes)
        areas = np.bincount(class_of_hit, gain[1:] * best, count).reshape(-1, classes)
        return ratio(areas, support * len(hits)), support

    return under
