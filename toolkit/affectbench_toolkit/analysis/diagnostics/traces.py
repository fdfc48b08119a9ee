"""How late a trace comes, and the traces themselves from the worst recording to the best."""

from typing import Any, Literal

import numpy as np

from affectbench.api.mistakes import compared
from affectbench.api.scoring import ScoredTrack
from affectbench.kinds.ids import names_of
from affectbench.kinds.traces import recording_of
from affectbench.metrics import ccc
from affectbench.metrics.arrays import ratio
from affectbench.targets import ClassTarget, Target
from affectbench_toolkit.analysis.diagnostics.classes import class_names
from affectbench_toolkit.analysis.diagnostics.plots import Plot
from affectbench_toolkit.showing.axis import Axis

_LAG_SECONDS, _MOST_LAG_FRAMES = 10, 250
POINTS, RECORDINGS = 300, 150


def ccc_by_lag(
    truth: np.ndarray, prediction: np.ndarray, starts: np.ndarray, most: int
) -> np.ndarray:
    """The CCC if each recording's prediction came -most to most frames earlier, holding its ends.

    The truth is NaN where it is not scored.
    """

    def padded(values: np.ndarray, mode: Literal["edge", "constant"]) -> np.ndarray:
        return np.concatenate([np.pad(part, most, mode) for part in np.split(values, starts[1:])])

    known, centre = ~np.isnan(truth), np.nanmean(truth)
    # With gaps between the recordings, each lag is one slice and no frame meets another's.
    y = padded(prediction - centre, "edge")
    squares, length, count = y * y, len(y) - 2 * most, known.sum()
    sides = np.where(known, truth - centre, 0), known.astype(float)
    x, is_scored = (padded(values, "constant")[most:][:length] for values in sides)
    windows = (slice(first, first + length) for first in range(2 * most + 1))
    xy, yy = np.array([(x @ y[at], is_scored @ squares[at]) for at in windows]).T / count
    # The truth's mean is 0, so the prediction's mean square is its variance plus the squared bias.
    return ratio(2 * xy, x @ x / count + yy)


def _lag(truth: np.ndarray, given: np.ndarray, starts: np.ndarray, step: float) -> dict[str, Any]:
    """The shift, in seconds, that gives the highest CCC."""
    longest = min(np.median(np.diff(starts, append=len(truth))) // 2, round(_LAG_SECONDS / step))
    most = int(np.clip(longest, 1, _MOST_LAG_FRAMES))
    curve, lags = ccc_by_lag(truth, given, starts, most), step * np.arange(-most, most + 1)
    # Of lags that score the same, the shortest.
    best = np.lexsort((np.abs(lags), -curve.round(9)))[0]
    across, up = Axis(lags[0], lags[-1]), Axis.around(curve.min(), curve.max())
    plot = Plot(across, up).line("prediction", lags, curve)
    return {"best": lags[best], "ccc": curve[best], "at_edge": best in (0, 2 * most), "plot": plot}


def _thinned(values: np.ndarray, *, average: bool) -> np.ndarray:
    starts = np.arange(0, len(values), -(-len(values) // POINTS))
    if not average:
        return values[starts]
    counts = np.add.reduceat(~np.isnan(values), starts, dtype=int)
    return np.where(counts, ratio(np.add.reduceat(np.nan_to_num(values), starts), counts), np.nan)


def _plot(target: Target, times: np.ndarray, truth: np.ndarray, given: np.ndarray) -> Plot:
    names = class_names(target, target.classes) if isinstance(target, ClassTarget) else []
    times, truth, given = (_thinned(side, average=not names) for side in (times, truth, given))
    across, both = Axis(min(times[0], 0), max(times[-1], 1)), np.append(truth, given)
    up = Axis(-0.5, len(names) - 0.5) if names else Axis.around(np.nanmin(both), np.nanmax(both))
    return Plot(across, up, names).line("truth", times, truth).line("prediction", times, given)


def _measure(metric: str, truth: np.ndarray, given: np.ndarray) -> float:
    x, y = truth[~np.isnan(truth)], given[~np.isnan(truth)]
    if not len(x):
        return np.nan
    if metric == "RMSE":
        return float(np.sqrt(np.mean((x - y) ** 2)))
    return ccc(x, y) if metric == "CCC" else float(np.mean(x == y))


def _frames(scored: ScoredTrack) -> list[tuple[Target, np.ndarray, np.ndarray]]:
    """The truth and the prediction at every frame of the manifest. A class is its number."""
    found = []
    frames = scored.reference.manifest.items.index
    for target, true, _ in compared(
        scored.reference, scored.predictions, lambda target: target.is_single
    ):
        sides = [rows[target.name].reindex(frames) for rows in (true, scored.predictions)]
        if target.classes:
            sides = [side.cat.codes.where(side.notna()) for side in sides]
        # A dataset may lack the target, or be left out. No score takes those frames.
        found.append((target, sides[0].to_numpy(float), sides[1].fillna(0).to_numpy(float)))
    return found


def diagnose(scored: ScoredTrack) -> dict[str, Any] | None:
    """Recordings are ordered by RMSE if the headline is an error, else by CCC, else by accuracy."""
    track, items = scored.reference.track, scored.reference.manifest.items
    assert track.time
    if not (frames := _frames(scored)):
        return None
    starts = np.flatnonzero(np.diff(recording_of(track, items), prepend=-1))
    spans = list(map(slice, starts, [*starts[1:], len(items)]))
    of_numbers = "RMSE" if track.headline.better == "lower" else "CCC"
    metrics = [of_numbers if target.is_continuous else "accuracy" for target, _, _ in frames]
    values = np.array(
        [
            [_measure(m, x[at], y[at]) for m, (_, x, y) in zip(metrics, frames, strict=True)]
            for at in spans
        ]
    )
    by = of_numbers if of_numbers in metrics else "accuracy"
    counted = np.ma.masked_invalid(values[:, [metric == by for metric in metrics]])
    means = counted.mean(axis=1).filled(np.nan)
    order = np.argsort(-means if by == "RMSE" else means, kind="stable")[: np.isfinite(means).sum()]
    names, times = names_of(items.iloc[starts], track.id), items[track.time.column].to_numpy()
    recordings = []
    for at in order[
        np.linspace(0, len(order) - 1, min(len(order), RECORDINGS)).round().astype(int)
    ]:
        own = spans[at]
        panels = [
            (target.name, metric, value, _plot(target, times[own], x[own], y[own]))
            for (target, x, y), metric, value in zip(frames, metrics, values[at], strict=True)
            if not np.isnan(value)
        ]
        recordings.append({"name": names[at], "mean": means[at], "panels": panels})
    lags = {t.name: _lag(x, y, starts, track.time.step) for t, x, y in frames if t.is_continuous}
    return {"lags": lags, "recordings": recordings, "count": len(order), "by": by, "points": POINTS}
