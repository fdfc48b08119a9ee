"""Scores of numbers: Lin's concordance (Biometrics, 1989), correlation and errors."""

import numpy as np
from numpy.typing import ArrayLike

from affectbench.metrics.arrays import flat_pair
from affectbench.metrics.counting import Bins, Statistic, means
from affectbench.metrics.ratios import ratio

_ROUNDING = 1e-12
"""A variance below this share of the mean square is what rounding leaves of a constant."""


def _centred(values: np.ndarray, parts: Bins) -> tuple[np.ndarray, np.ndarray, float]:
    """The values minus their part's mean and in a unit near their size; those means; the unit.

    Sums of squares then lose no digits at any scale, and a constant part is exactly 0.
    """
    if not len(values):
        return values, np.zeros(parts.count), 0.0
    origin = parts.any_of(values)
    centred = values - parts.spread(origin)
    shift = ratio(parts.sum(centred), parts.sizes)
    centred -= parts.spread(shift)
    unit = float(max(centred.max(), -centred.min()))
    centred /= unit or 1.0
    return centred, origin + shift, unit


def moment_statistic(truth: np.ndarray, prediction: np.ndarray, parts: Bins) -> Statistic:
    """Population moments. Its metrics take sums with the `parts` on the last axis but one."""
    (x, x_mean, x_unit), (y, y_mean, y_unit) = _centred(truth, parts), _centred(prediction, parts)
    unit = np.maximum(np.abs(x_mean - y_mean), max(x_unit, y_unit))
    a, b, offset = ratio(x_unit, unit), ratio(y_unit, unit), ratio(x_mean - y_mean, unit)

    def sums(bins: Bins) -> np.ndarray:
        products = (bins.dot(left, right) for left, right in ((x, x), (y, y), (x, y)))
        return np.stack([bins.sizes, bins.sum(x), bins.sum(y), *products], axis=-1)

    def moments(sums: np.ndarray) -> tuple[np.ndarray, ...]:
        mx, my, xx, yy, xy = np.moveaxis(ratio(sums[..., 1:], sums[..., :1]), -1, 0)
        vx, vy = (
            np.where(s - m * m > _ROUNDING * s, s - m * m, 0) for m, s in ((mx, xx), (my, yy))
        )
        covariance = np.where((vx > 0) & (vy > 0), xy - mx * my, 0)
        gap = a * mx - b * my + offset
        gap = np.where(np.abs(gap) > _ROUNDING * (np.abs(a * mx) + np.abs(b * my)), gap, 0)
        return vx, vy, covariance, a * a * vx + b * b * vy + gap * gap

    def pearson(sums: np.ndarray) -> np.ndarray:
        vx, vy, covariance, _ = moments(sums)
        return np.clip(ratio(covariance, np.sqrt(vx * vy)), -1, 1)

    def concordance(sums: np.ndarray, of_equal_constants: ArrayLike) -> np.ndarray:
        _, _, covariance, denominator = moments(sums)
        value = np.clip(ratio(2 * a * b * covariance, denominator), -1, 1)
        return np.where(denominator == 0, of_equal_constants, value)

    metrics = {
        "pearson": pearson,
        "ccc": lambda sums: concordance(sums, sums[..., 0] > 0),
        # On whole numbers, Cohen's kappa with quadratic weights is the same ratio.
        "quadratic_kappa": lambda sums: concordance(sums, 0),
    }
    varies = dict.fromkeys(("pearson", "quadratic_kappa"), lambda sums: moments(sums)[0] > 0)
    return Statistic(6, sums, metrics, varies)


def error_statistic(truth: np.ndarray, prediction: np.ndarray) -> Statistic:
    """The mean absolute and squared errors."""
    errors = means({"mae": np.abs(truth - prediction), "mse": (truth - prediction) ** 2})
    mse = errors.metrics["mse"]
    # Leaving a group out of a sum can end just under 0.
    root = {"rmse": lambda sums: np.sqrt(np.maximum(mse(sums), 0))}
    return Statistic(errors.width, errors.sums, {**errors.metrics, **root})


def ccc(truth: ArrayLike, prediction: ArrayLike) -> float:
    """2 cov(x, y) / (var x + var y + (mean x - mean y)²), with population moments.

    A constant prediction scores 0, unless the truth is the same constant.

    >>> round(ccc([1, 2, 3], [2, 3, 4]), 4)
    0.5714
    """
    x, y = (side.astype(float) for side in flat_pair(truth, prediction))
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise ValueError("the values must be finite")
    return moment_statistic(x, y, Bins.single(len(x))).value("ccc", len(x))
