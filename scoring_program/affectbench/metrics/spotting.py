"""Match spotted intervals to true events. Frames are inclusive."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from affectbench.metrics.arrays import as_array, ratio
from affectbench.metrics.assignment import best_assignment


def overlap(event: np.ndarray, intervals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frames in the intersection, and in the union, of one event with each interval."""
    first, last = np.maximum(event[0], intervals[:, 0]), np.minimum(event[1], intervals[:, 1])
    shared = np.maximum(last - first + 1, 0)
    return shared, (event[1] - event[0] + 1) + (intervals[:, 1] - intervals[:, 0] + 1) - shared


def _intervals(values: ArrayLike) -> np.ndarray:
    array = as_array(values).astype(float)
    array = array if array.size else array.reshape(0, 2)
    if array.shape[1:] != (2,) or (array % 1 != 0).any() or (array[:, 1] < array[:, 0]).any():
        raise ValueError("expected (onset, offset) pairs of whole frames, with onset <= offset")
    return array.astype(np.int64)


def reaches(shared: np.ndarray, union: np.ndarray, iou: float) -> np.ndarray:
    """Which overlaps have at least this IoU. Equal fractions round alike: 3 of 10 reach 0.3."""
    return (shared / union >= _as_fraction(iou)) & (shared > 0)


@cache
def _as_fraction(iou: float) -> float:
    return float(Fraction(iou).limit_denominator(10**6))


def match_intervals(
    truth: ArrayLike, prediction: ArrayLike, iou: float = 0.5
) -> list[tuple[int, int]]:
    """The one-to-one matching of one video, as (event, prediction) positions.

    A pair needs an IoU of `iou` or more. The matching has the most pairs, then the most total IoU,
    then the earliest events, and then gives each event in turn the earliest prediction. Of equal
    intervals, the first one given is earlier.

    >>> match_intervals([(10, 19), (14, 23)], [(12, 21), (8, 17)])
    [(0, 1), (1, 0)]
    """
    events, spotted = _intervals(truth), _intervals(prediction)
    event_order, spotted_order = np.lexsort(events.T[::-1]), np.lexsort(spotted.T[::-1])
    spotted = spotted[spotted_order]
    candidates = []
    for event in events[event_order]:
        shared, union = overlap(event, spotted)
        near = np.flatnonzero(reaches(shared, union, iou))
        # Rivals take fewer predictions than there are events, so the best so many suffice.
        near = near[np.argsort(-shared[near] / union[near], kind="stable")[: len(events)]]
        candidates.append([(int(at), int(shared[at]), int(union[at])) for at in near])

    # One integer a pair ranks matchings by all four rules: each outweighs the sum of the later.
    count, base = len(events), len(spotted) + 1
    # The unions of nanoseconds have no small common multiple, so their IoUs get 64 binary places.
    unit = math.lcm(*(union for fits in candidates for _, _, union in fits if union < 10**6)) << 64
    scale = base**count
    gains = []
    for event_at, fits in enumerate(candidates):
        later = count - 1 - event_at
        digit = base**later
        gains.append(
            {
                at: (((count * unit + 1 + shared * unit // union) << count) + (1 << later)) * scale
                + (base - 1 - at) * digit
                for at, shared, union in fits
            }
        )
    pairs = best_assignment(gains).items()
    return sorted((int(event_order[event]), int(spotted_order[at])) for event, at in pairs)


def spotting_f1(truth: ArrayLike, prediction: ArrayLike) -> float:
    """2 pairs / (events + predictions) for one video's (onset, offset) intervals.

    >>> spotting_f1([(10, 19)], [(12, 21), (40, 50), (70, 80)])
    0.5
    """
    total = len(_intervals(truth)) + len(_intervals(prediction))
    return float(ratio(2 * len(match_intervals(truth, prediction)), total))
