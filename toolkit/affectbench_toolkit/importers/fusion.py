"""Take each rater's samples over time out of a table, and fuse them into one trace."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from affectbench.kinds.frames import MAX_TIME
from affectbench.reading.columns import plain
from affectbench.reading.table import Table, to_number
from affectbench_toolkit.importers.log import ImportLog

NO_RATINGS = "A rater has no ratings"
_NO_RATERS = {
    *("", "unnamed0", "index", "frame", "starttime", "endtime"),
    *("mean", "average", "avg", "median", "sd", "std", "stdev", "ewe", "gold", "goldstandard"),
}

Scale = tuple[float, float]
_TICKS_A_SECOND = 1_000_000
_SLACK = 5.0
"""Seconds by which a rater may miss a recording's start or end without a doubt."""


class Samples(NamedTuple):
    """One rater's samples of one attribute in one recording."""

    file: str
    rater: str
    """Empty if the file is the rater's own."""
    times: np.ndarray
    values: np.ndarray


def is_rater_column(name: str) -> bool:
    """Whether a column beside the time may be a rater's, and not a counter or a summary."""
    return plain(name) not in _NO_RATERS


def numbers(table: Table, column: str, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
    """A column as floats, with NaN for a cell that is no number."""
    cells = table.cells[column]
    if cells.dtype.kind in "iuf":
        return cells.astype(float)
    plain_texts = table.with_decimal_points(column, low, high)
    return np.array([to_number(text or "") for text in plain_texts])


def samples_of(
    table: Table, time: str, column: str, scale: Scale, wanted: Scale, log: ImportLog
) -> Samples | None:
    """A column, stretched from `scale` to `wanted` if that is finite. None if none is usable."""
    times, values, (low, high) = numbers(table, time), numbers(table, column, *scale), scale
    sound = (times >= 0) & (times <= MAX_TIME) & (values >= low) & (values <= high)
    log.drop(table, ~sound, "The time or the rating is missing or out of range")
    if not sound.any():
        log.dropped(NO_RATINGS, table.file)
        return None
    if scale != wanted and np.isfinite(wanted).all():
        reason = f"The file has another scale, now stretched to {wanted[0]:g}..{wanted[1]:g}"
        log.doubted(reason, table.file)
        values = (values - low) / (high - low) * (wanted[1] - wanted[0]) + wanted[0]
    return Samples(table.file, "", times[sound], values[sound])


def _ticks(seconds: np.ndarray | float) -> np.ndarray:
    # Whole microseconds, so that a sample on a window's edge is in it on every machine.
    return np.rint(np.multiply(seconds, _TICKS_A_SECOND)).astype(np.int64)


@dataclass(frozen=True)
class Fusion:
    """How ratings become frames. All times are in seconds."""

    time_column: str
    step: float
    window: float
    lag: float
    """How long a rater's reaction trails what they saw or heard."""
    usual_raters: int = 2

    def frame_times(self, duration: float) -> np.ndarray:
        """A frame every `step` from 0, up to `lag` before the recording's end."""
        count = int(np.floor((duration - self.lag) / self.step + 1e-7)) + 1
        return _ticks(np.arange(count) * self.step) / _TICKS_A_SECOND

    def on_frames(self, times: np.ndarray, values: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """One rater at each frame: the median of the window around it, `lag` later, edges included.

        An empty window repeats the last one's value. Before any window has a sample, the rater's
        latest sample counts or, if there is none yet, their first.
        """
        order, half = np.argsort(times, kind="stable"), _ticks(self.window / 2)
        ticks, values, centres = _ticks(times)[order], values[order], _ticks(frames + self.lag)
        starts = np.searchsorted(ticks, centres - half)
        counts = np.searchsorted(ticks, centres + half, side="right") - starts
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

    def fuse(
        self,
        recording: str,
        ratings: Mapping[str, list[Samples]],
        duration: float | None,
        log: ImportLog,
    ) -> pd.DataFrame | None:
        """A recording's frames: for each attribute, the mean of its raters. None if it is dropped.

        Without a `duration`, the recording lasts as long as its longest rating.
        """
        ratings = {name: _without_copies(of, log) for name, of in ratings.items()}
        everyone = [one for of in ratings.values() for one in of]
        duration = duration or max((one.times.max() for one in everyone), default=0)
        unrated = [name for name, of in ratings.items() if not of]
        if unrated or duration < self.lag:
            lack = f"has no rater for {', '.join(unrated)}" if unrated else "ends within the lag"
            for file in dict.fromkeys(one.file for one in everyone):
                log.dropped(f"The recording {lack}", file, item=recording)
            return None
        for name, of in ratings.items():
            for one in of:
                for reason in self._doubts(one, duration):
                    item = f"{recording} {name} {one.rater}" if one.rater else ""
                    log.doubted(reason, one.file, item=item)
            if len(of) < self.usual_raters:
                reason = f"The recording has fewer than {self.usual_raters} raters"
                log.doubted(reason, of[0].file, item=f"{recording} {name}")
        frames = self.frame_times(duration)
        traces = {
            name: np.array([self.on_frames(one.times, one.values, frames) for one in of])
            for name, of in ratings.items()
        }
        means = {name: raters.mean(axis=0).round(4) + 0.0 for name, raters in traces.items()}
        return pd.DataFrame({self.time_column: frames, **means}).join(agreement(traces))

    def _doubts(self, ratings: Samples, duration: float) -> list[str]:
        first, last = ratings.times.min(), ratings.times.max()
        found = {
            "The rater stops early; their last value is held": last < duration - _SLACK,
            "The rater goes on past the end; the rest is ignored": last > duration + _SLACK,
            "The rater starts late; their first value fills the start": first > self.lag + _SLACK,
            "The rater's times run backwards; they were sorted": (np.diff(ratings.times) < 0).any(),
            "The rater never moves": np.ptp(ratings.values) == 0,
        }
        return [reason for reason, applies in found.items() if applies]


def _without_copies(raters: list[Samples], log: ImportLog) -> list[Samples]:
    """A copied file would give one rater two votes."""
    kept, seen = [], set()
    # A copy's name is the longer one.
    for one in sorted(raters, key=lambda one: len(one.file)):
        content = one.times.tobytes() + one.values.tobytes()
        # Only raters who never move can agree on every sample.
        if content in seen and np.ptp(one.values) > 0:
            reason = "The ratings repeat another rater's, sample for sample"
            log.dropped(reason, one.file, item=one.rater)
        else:
            seen.add(content)
            kept.append(one)
    return kept


def agreement(traces: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """One row with each attribute's number of raters and their consistency, for the audit."""
    row: dict[str, float] = {}
    for attribute, raters in traces.items():
        if raters.size:
            row[f"{attribute}_raters"] = len(raters)
            row[f"{attribute}_alpha"] = round(cronbach_alpha(raters), 4)
    return pd.DataFrame([row])


def cronbach_alpha(raters: np.ndarray) -> float:
    """The consistency of traces, one rater a row. NaN for one rater, or a flat mean."""
    count, spread = len(raters), raters.sum(axis=0).var()
    if count < 2 or spread < 1e-12:
        return np.nan
    return float(count / (count - 1) * (1 - raters.var(axis=1).sum() / spread))
