from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affectbench_toolkit.importers.fusion import Fusion, cronbach_alpha

FUSION = Fusion("time", step=0.1, window=0.12, lag=3)
frame_times, on_frames = FUSION.frame_times, FUSION.on_frames


def literally(samples, frames):
    """The rule in plain loops, on whole milliseconds."""
    samples = [(time - 3000, value) for time, value in sorted(samples, key=lambda s: s[0])]
    earlier = [value for time, value in samples if time < -60]
    last, trace = earlier[-1] if earlier else samples[0][1], []
    for frame in range(frames):
        window = [value for time, value in samples if abs(time - 100 * frame) <= 60]
        last = median(window) if window else last
        trace.append(last)
    return trace


milliseconds = st.one_of(st.integers(0, 4500), st.integers(145, 200).map(lambda n: 20 * n))


@given(st.lists(st.tuples(milliseconds, st.integers(-100, 100)), min_size=1, max_size=60))
def test_against_the_literal_rule(samples):
    times, values = np.array(samples, dtype=float).T
    assert list(on_frames(times / 1000, values, frame_times(4.2))) == literally(samples, 13)


def test_a_reaction_is_moved_three_seconds_earlier():
    times = np.arange(0, 10, 0.01)
    trace = on_frames(times, np.where(times > 5.02, 50.0, 0.0), frame_times(10))
    assert list(trace) == [0] * 21 + [50] * 50


@pytest.mark.parametrize(("duration", "count"), [(2.9, 0), (3, 1), (3.3, 4), (303.29, 3003)])
def test_the_last_three_seconds_have_no_frames(duration, count):
    assert list(frame_times(duration)) == [n / 10 for n in range(count)]


def test_alpha_against_its_covariance_form():
    rng = np.random.default_rng(0)
    raters = rng.normal(size=50) + rng.normal(size=(6, 50))
    covariance = np.cov(raters)
    between = covariance[~np.eye(6, dtype=bool)].mean()
    expected = 6 * between / (np.diag(covariance).mean() + 5 * between)
    assert cronbach_alpha(raters) == pytest.approx(expected)
    assert np.isnan(cronbach_alpha(raters[:1])) and np.isnan(cronbach_alpha(np.ones((3, 9))))
