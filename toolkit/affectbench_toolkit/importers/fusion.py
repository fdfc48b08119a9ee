"""Fuse raters' time-continuous traces as MSP-Conversation's authors do."""

import numpy as np

LAG = 3.0
"""Seconds by which a rater's reaction trails what they heard."""
_STEP, _HALF_WINDOW = 100_000, 60_000
_TICKS_A_SECOND = 1_000_000


def _ticks(seconds: np.ndarray | float) -> np.ndarray:
    # Whole microseconds, so that a sample on a window's edge is in it on every machine.
    return np.rint(np.multiply(seconds, _TICKS_A_SECOND)).astype(np.int64)


def frame_times(duration: float) -> np.ndarray:
    """A part's frames: every 0.1 s from 0, up to `LAG` before its end."""
    return np.arange(0, _ticks(duration - LAG) + 1, _STEP) / _TICKS_A_SECOND


def on_frames(times: np.ndarray, values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """One rater at each frame: the median of the 120 ms around it, `LAG` later, edges included.

    An empty window repeats the last one's value. Before any window has a sample, the rater's
    latest sample counts or, if there is none yet, their first.
    """
    order = np.argsort(times, kind="stable")
    ticks, values, centres = _ticks(times)[order], values[order], _ticks(frames + LAG)
    starts = np.searchsorted(ticks, centres - _HALF_WINDOW)
    counts = np.searchsorted(ticks, centres + _HALF_WINDOW, side="right") - starts
    # Lay the windows end to end, and sort within each.
    firsts = np.cumsum(counts) - counts
    window = np.repeat(np.arange(len(frames)), counts)
    members = values[np.arange(len(window)) + (starts - firsts)[window]]
    # One nearly sorted key is several times quicker than sorting by two.
    members = members[np.argsort(window * (np.ptp(values) + 1) + members, kind="stable")]
    filled = counts > 0
    firsts, counts = firsts[filled], counts[filled]
    medians = (members[firsts + (counts - 1) // 2] + members[firsts + counts // 2]) / 2
    return np.append(values[max(starts[0] - 1, 0)], medians)[np.cumsum(filled)]


def cronbach_alpha(raters: np.ndarray) -> float:
    """The consistency of traces, one rater a row. NaN for one rater, or a flat mean."""
    count, spread = len(raters), raters.sum(axis=0).var()
    if count < 2 or spread < 1e-12:
        return np.nan
    return float(count / (count - 1) * (1 - raters.var(axis=1).sum() / spread))
