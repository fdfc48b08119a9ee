"""Why numbers are off: correlation, scale and bias; a scatter plot, and the errors."""

from typing import Any

import numpy as np

from affectbench.api.mistakes import compared
from affectbench.api.scoring import ScoredTrack
from affectbench.kinds.ids import row_names
from affectbench.metrics import ccc
from affectbench.metrics.arrays import ratio
from affectbench.stats.statistics import SEED
from affectbench_toolkit.analysis.diagnostics.plots import Plot
from affectbench_toolkit.showing.axis import Axis

MOST_DOTS, _BARS, _WORST = 2_000, 25, 5


def split(truth: np.ndarray, prediction: np.ndarray) -> dict[str, float | None]:
    """CCC = correlation × scale factor × bias factor. The last two give Lin's bias correction."""
    sx, sy = (float(side.std()) if np.ptp(side) else 0.0 for side in (truth, prediction))
    bias, spread = float(prediction.mean() - truth.mean()), sx**2 + sy**2
    covariance = np.mean((truth - truth.mean()) * (prediction - prediction.mean()))
    return {
        "correlation": float(ratio(covariance, sx * sy)),
        "scale_factor": float(ratio(2 * sx * sy, spread)),
        "bias_factor": float(ratio(spread, spread + bias**2)),
        "bias": bias,
        "scale": sy / sx if sx else None,
    }


def _scatter(truth: np.ndarray, prediction: np.ndarray) -> Plot:
    low, high = min(truth.min(), prediction.min()), max(truth.max(), prediction.max())
    axis = Axis(low, high) if high - low > 1e-6 else Axis.around(low, high)
    shown = np.random.default_rng(SEED).choice(len(truth), min(len(truth), MOST_DOTS), False)
    ends = np.array([axis.low, axis.high])
    return Plot(axis, axis).line("guide", ends, ends).dots("dots", truth[shown], prediction[shown])


def _histogram(errors: np.ndarray) -> Plot:
    reach = float(np.abs(errors).max())
    across = Axis.around(-reach, reach)
    counts, edges = np.histogram(errors, _BARS, (across.low, across.high))
    up = Axis.around(0, 100 * counts.max() / len(errors))
    heights = np.concatenate([[0], np.repeat(100 * counts / len(errors), 2), [0]])
    return Plot(across, up).line("bars", np.repeat(edges, 2), heights)


def diagnose(scored: ScoredTrack) -> list[dict[str, Any]]:
    """Each number target, over all its scored rows, and the rows that are furthest off."""
    found = []
    for target, true, given in compared(
        scored.reference, scored.predictions, lambda t: t.is_single and t.is_continuous
    ):
        x, y = true[target.name].to_numpy(), given[target.name].to_numpy()
        errors = np.abs(y - x)
        furthest = [at for at in np.argsort(-errors, kind="stable")[:_WORST] if errors[at]]
        names = row_names(scored.reference.track, true.iloc[furthest])
        found.append(
            {
                "name": target.name,
                "count": len(x),
                "ccc": ccc(x, y),
                "mae": errors.mean(),
                "rmse": np.sqrt(np.mean(errors**2)),
                "split": split(x, y),
                "scatter": _scatter(x, y),
                "errors": _histogram(y - x),
                "worst": list(zip(names, x[furthest], y[furthest], strict=True)),
            }
        )
    return found
