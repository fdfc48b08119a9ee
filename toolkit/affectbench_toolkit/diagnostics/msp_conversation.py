"""Why a CCC is what it is: correlation, scale, bias and lag; and the traces themselves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from affectbench.metrics.concordance import ccc_of_moments
from affectbench.metrics.ratios import ratio
from affectbench.scoring import ScoredTrack
from affectbench.tracks.frames import STEP
from affectbench.tracks.msp_conversation import ATTRIBUTES, PART, TIME
from affectbench_toolkit.axis import Axis

MOST_LAG = 100
"""In frames, each way."""
POINTS = 300
PARTS = 150


@dataclass(frozen=True)
class Split:
    """CCC = correlation × scale factor × bias factor."""

    correlation: float
    scale_factor: float
    bias_factor: float
    bias: float
    """The prediction's mean less the truth's."""
    scale: float | None
    """The prediction's standard deviation over the truth's; None if the truth is constant."""


def split(truth: np.ndarray, prediction: np.ndarray) -> Split:
    """Factor the CCC. The last two factors multiply to Lin's bias correction."""
    sx, sy = (float(side.std()) if np.ptp(side) else 0.0 for side in (truth, prediction))
    bias, spread = float(prediction.mean() - truth.mean()), sx**2 + sy**2
    covariance = np.mean((truth - truth.mean()) * (prediction - prediction.mean()))
    return Split(
        correlation=float(ratio(covariance, sx * sy)),
        scale_factor=float(ratio(2 * sx * sy, spread)),
        bias_factor=float(ratio(spread, spread + bias**2)),
        bias=bias,
        scale=sy / sx if sx else None,
    )


def ccc_by_lag(
    truth: np.ndarray, prediction: np.ndarray, starts: np.ndarray, most: int
) -> np.ndarray:
    """The CCC if each part's prediction came -most to most frames earlier, holding its ends."""

    def padded(values: np.ndarray, mode: Any) -> np.ndarray:
        return np.concatenate([np.pad(part, most, mode) for part in np.split(values, starts[1:])])

    # With gaps between the parts, each lag is one slice and no frame meets another part's.
    y = padded(prediction, "edge")
    squares, length = y * y, len(y) - 2 * most
    x, is_frame = (padded(v, "constant")[most:][:length] for v in (truth, np.ones(len(truth))))
    n, sum_x, sum_xx = len(truth), truth.sum(), truth @ truth
    windows = (slice(first, first + length) for first in range(2 * most + 1))
    sums = [
        [n, sum_x, is_frame @ y[at], sum_xx, is_frame @ squares[at], x @ y[at]] for at in windows
    ]
    return ccc_of_moments(np.array(sums))


def _line(x: np.ndarray, y: np.ndarray, across: Axis, up: Axis) -> str:
    """The points of a polyline in a box of 1000 by 1000."""
    left = np.rint(1000 * (x - across.low) / (across.high - across.low)).astype(int)
    top = np.rint(1000 * (up.high - y) / (up.high - up.low)).astype(int)
    return " ".join(map("{},{}".format, left.tolist(), top.tolist()))


def _thinned(values: np.ndarray) -> np.ndarray:
    starts = np.arange(0, len(values), -(-len(values) // POINTS))
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


def _traces(times: np.ndarray, truth: np.ndarray, prediction: np.ndarray) -> dict[str, Any]:
    times, truth, prediction = map(_thinned, (times, truth, prediction))
    across = Axis(min(times[0], 0), max(times[-1], 1))
    up = Axis.around(min(truth.min(), prediction.min()), max(truth.max(), prediction.max()))
    lines = {"truth": truth, "prediction": prediction}
    return {
        "x": across,
        "y": up,
        "lines": {k: _line(times, v, across, up) for k, v in lines.items()},
    }


def _lag(truth: np.ndarray, prediction: np.ndarray, starts: np.ndarray) -> dict[str, Any]:
    most = int(np.clip(np.median(np.diff(starts, append=len(truth))) // 2, 1, MOST_LAG))
    curve, lags = ccc_by_lag(truth, prediction, starts, most), STEP * np.arange(-most, most + 1)
    # Of lags that score the same, the shortest.
    best = np.lexsort((np.abs(lags), -curve.round(9)))[0]
    across, up = Axis(lags[0], lags[-1]), Axis.around(curve.min(), curve.max())
    return {
        "best": lags[best],
        "ccc": curve[best],
        "at_edge": best in (0, 2 * most),
        "plot": {"x": across, "y": up, "lines": {"prediction": _line(lags, curve, across, up)}},
    }


def diagnose(scored: ScoredTrack) -> dict[str, Any]:
    """Each attribute over all frames, then the parts from worst to best."""
    rows, starts = scored.reference.labels.rows, scored.tally.items
    sides = {a: (rows[a].to_numpy(), scored.predictions[a].to_numpy()) for a in ATTRIBUTES}
    attributes = [
        {
            "name": name,
            "ccc": scored.scores[f"msp_ccc_{name.lower()}"],
            "split": split(*pair),
            "lag": _lag(*pair, starts),
        }
        for name, pair in sides.items()
    ]
    by_part, times = ccc_of_moments(scored.tally.sums["moments"]), rows[TIME].to_numpy()
    order, ends = np.argsort(by_part.mean(axis=1), kind="stable"), [*starts[1:], len(rows)]
    parts = []
    for at in order[np.linspace(0, len(order) - 1, min(len(order), PARTS)).round().astype(int)]:
        own = slice(starts[at], ends[at])
        plots = [_traces(times[own], truth[own], given[own]) for truth, given in sides.values()]
        panels = list(zip(ATTRIBUTES, by_part[at], plots, strict=True))
        parts.append(
            {"name": rows[PART].iloc[own.start], "ccc": by_part[at].mean(), "panels": panels}
        )
    return {"attributes": attributes, "parts": parts, "all_parts": len(order), "points": POINTS}
