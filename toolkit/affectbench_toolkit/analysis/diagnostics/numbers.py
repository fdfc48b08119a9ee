"""Why numbers are off: correlation, scale and bias; a scatter plot, and the errors."""

from dataclasses import dataclass

import numpy as np

from affectbench.api.scoring import ScoredTrack
from affectbench.metrics import ccc
from affectbench.metrics.arrays import ratio
from affectbench.stats.statistics import SEED
from affectbench_toolkit.analysis.diagnostics.compared import compared, row_names
from affectbench_toolkit.analysis.diagnostics.plots import Plot, dots, line
from affectbench_toolkit.showing.axis import Axis

MOST_DOTS, _BARS, _WORST = 2_000, 25, 5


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


@dataclass(frozen=True)
class Numbers:
    """One target. `worst` has the name, truth and prediction of the rows that are furthest off."""

    name: str
    count: int
    ccc: float
    mae: float
    rmse: float
    split: Split
    scatter: Plot
    errors: Plot
    worst: list[tuple[str, float, float]]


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


def _scatter(truth: np.ndarray, prediction: np.ndarray) -> Plot:
    low, high = min(truth.min(), prediction.min()), max(truth.max(), prediction.max())
    axis = Axis(low, high) if high - low > 1e-6 else Axis.around(low, high)
    shown = np.random.default_rng(SEED).choice(len(truth), min(len(truth), MOST_DOTS), False)
    ends = np.array([axis.low, axis.high])
    paths = {
        "guide": line(ends, ends, axis, axis),
        "dots": dots(truth[shown], prediction[shown], axis, axis),
    }
    return Plot(axis, axis, paths)


def _histogram(errors: np.ndarray) -> Plot:
    reach = float(np.abs(errors).max())
    across = Axis.around(-reach, reach)
    counts, edges = np.histogram(errors, _BARS, (across.low, across.high))
    up = Axis.around(0, 100 * counts.max() / len(errors))
    heights = np.concatenate([[0], np.repeat(100 * counts / len(errors), 2), [0]])
    return Plot(across, up, {"bars": line(np.repeat(edges, 2), heights, across, up)})


def diagnose(scored: ScoredTrack) -> list[Numbers]:
    """Each number target, over all its scored rows."""
    found = []
    for target, true, given in compared(scored, lambda t: t.is_single and t.is_continuous):
        x, y = true[target.name].to_numpy(), given[target.name].to_numpy()
        errors = np.abs(y - x)
        furthest = [at for at in np.argsort(-errors, kind="stable")[:_WORST] if errors[at]]
        names = row_names(scored.reference.track, true.iloc[furthest])
        found.append(
            Numbers(
                name=target.name,
                count=len(x),
                ccc=ccc(x, y),
                mae=errors.mean(),
                rmse=np.sqrt(np.mean(errors**2)),
                split=split(x, y),
                scatter=_scatter(x, y),
                errors=_histogram(y - x),
                worst=list(zip(names, x[furthest], y[furthest], strict=True)),
            )
        )
    return found
