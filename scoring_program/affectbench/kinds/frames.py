"""Match an entry's time-stamped rows to the frames of recordings."""

from dataclasses import dataclass

import numpy as np

from affectbench.track import Timing

MAX_TIME = 100_000.0

_TICKS_A_SECOND = 1_000_000
_RECORDING_SPAN = 2**40


def timeline(recordings: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Lay recordings far apart on one line of whole microseconds, so one search serves all."""
    ticks = np.rint(times * _TICKS_A_SECOND).astype(np.int64)
    return recordings.astype(np.int64) * _RECORDING_SPAN + ticks


def _ticks(seconds: float) -> int:
    return round(seconds * _TICKS_A_SECOND)


def _nearest(line: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position on a sorted line nearest to each point (the earlier of two), and how far."""
    if not len(line):
        return np.zeros(len(points), np.int64), np.full(len(points), _RECORDING_SPAN)
    after = np.searchsorted(line, points).clip(max=len(line) - 1)
    before = (after - 1).clip(min=0)
    nearest = np.where(points - line[before] <= line[after] - points, before, after)
    return nearest, np.abs(line[nearest] - points)


def last_frames(frames: np.ndarray) -> np.ndarray:
    """Which frames of a sorted timeline end their recording."""
    return np.append(np.diff(frames) > _RECORDING_SPAN // 2, True)


def badly_spaced(frames: np.ndarray, timing: Timing) -> np.ndarray:
    """Which frames are not a step after the one before. A recording's last may be off the grid."""
    last = last_frames(frames)
    gap = np.diff(frames, prepend=frames[0])
    sound = np.abs(gap - _ticks(timing.step)) <= _ticks(timing.tolerance)
    return ~(sound | np.roll(last, 1) | (last & (gap > 0) & (gap < _ticks(2 * timing.step))))


@dataclass(frozen=True)
class Alignment:
    """The row of each frame (or -1), and masks of the rows that no frame took."""

    row: np.ndarray
    repeated: np.ndarray
    tail: np.ndarray
    stray: np.ndarray


def align(frames: np.ndarray, rows: np.ndarray, timing: Timing) -> Alignment:
    """Give each frame of a sorted timeline its row, whatever the order of `rows`."""
    if np.array_equal(frames, rows):
        none = np.zeros(len(rows), bool)
        return Alignment(np.arange(len(rows)), none, none, none)
    order = np.argsort(rows, kind="stable")
    line = rows[order]
    last = last_frames(frames)
    off_grid = last & (
        np.abs(np.diff(frames, prepend=0) - _ticks(timing.step)) > _ticks(timing.step / 100)
    )

    nearest, distance = _nearest(line, frames)
    row = np.where((distance <= _ticks(timing.tolerance)) & ~off_grid, nearest, -1)
    taken = np.zeros(len(line), bool)
    taken[row[row >= 0]] = True
    free = np.flatnonzero(~taken)
    nearest, distance = _nearest(line[free], frames[off_grid])
    near = distance <= _ticks(timing.step)
    row[np.flatnonzero(off_grid)[near]] = free[nearest[near]]
    taken[free[nearest[near]]] = True
    # Where two rows fit the frame before, the two frames take them in the order of time.
    crossed = np.flatnonzero(off_grid & ~np.roll(last, 1) & (row >= 0) & (row < np.roll(row, 1)))
    crossed = crossed[np.abs(line[row[crossed]] - frames[crossed - 1]) <= _ticks(timing.tolerance)]
    row[crossed - 1], row[crossed] = row[crossed], row[crossed - 1]

    free = np.flatnonzero(~taken)
    twin = np.diff(line, prepend=line[:1] - 1) == 0
    repeated = twin[free] | (_nearest(frames[~off_grid], line[free])[1] <= _ticks(timing.tolerance))
    ends = frames[last]
    past_end = line[free] - ends[_nearest(ends, line[free])[0]]
    tail = ~repeated & (past_end > 0) & (past_end <= _ticks(timing.tail + timing.tolerance))
    masks = np.zeros((3, len(rows)), bool)
    masks[:, order[free]] = repeated, tail, ~repeated & ~tail
    # A row repeated at the very end could otherwise pass as the off-grid frame's.
    masks[0, order[twin]] = True
    return Alignment(np.append(order, -1)[row], *masks)
