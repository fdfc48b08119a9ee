from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from affectbench.metrics import match_intervals

INTERVAL = st.tuples(st.integers(-1, 5), st.integers(0, 6)).map(lambda i: (i[0], i[0] + i[1]))


def iou(a, b):
    first, second = set(range(a[0], a[1] + 1)), set(range(b[0], b[1] + 1))
    return Fraction(len(first & second), len(first | second))


def matchings(events, predictions, event=0, used=()):
    if event == len(events):
        yield []
        return
    yield from matchings(events, predictions, event + 1, used)
    for at, prediction in enumerate(predictions):
        if at not in used and iou(events[event], prediction) >= 0.5:
            for rest in matchings(events, predictions, event + 1, (*used, at)):
                yield [(event, at), *rest]


@settings(max_examples=400)
@given(st.lists(INTERVAL, max_size=4, unique=True), st.lists(INTERVAL, max_size=6))
def test_matching_is_the_best_of_all(events, predictions):
    def rank(pairs):
        in_time = sorted(pairs, key=lambda pair: events[pair[0]])
        return (
            -len(pairs),
            -sum(iou(events[e], predictions[p]) for e, p in pairs),
            [events[e] for e, _ in in_time],
            [(predictions[p], p) for _, p in in_time],
        )

    assert match_intervals(events, predictions) == min(matchings(events, predictions), key=rank)


def test_a_crowded_video_gets_scipys_optimum():
    rng = np.random.default_rng(0)
    events, predictions = (np.cumsum(rng.integers(5, 60, (n, 2)), axis=1) for n in (60, 70))
    overlaps = np.array([[float(iou(e, p)) for p in predictions] for e in events])
    gains = np.where(overlaps >= 0.5, 1000 + overlaps, 0)
    found = sum(gains[pair] for pair in match_intervals(events, predictions))
    assert found == pytest.approx(
        gains[linear_sum_assignment(gains, maximize=True)].sum(), abs=1e-7
    )


def test_half_an_overlap_counts_with_inclusive_frames():
    assert match_intervals([(1, 10)], [(1, 5)]) == [(0, 0)]
    assert match_intervals([(1, 11)], [(1, 5)]) == []
    assert match_intervals([(-(2**31), 2**31)], [(0, 2**31)]) == [(0, 0)]
