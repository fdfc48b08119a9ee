"""Lin's concordance correlation coefficient (Biometrics, 1989)."""

import numpy as np
from numpy.typing import ArrayLike

from affectbench.metrics.ratios import ratio

# Summed moments of values up to 100 leave rounding noise below these.
_EQUAL_CONSTANTS = 1e-8
_CONSTANT = 1e-10


def moments(truth: np.ndarray, prediction: np.ndarray, starts: ArrayLike) -> np.ndarray:
    """n, Σx, Σy, Σx², Σy² and Σxy of each run of values that begins at one of `starts`."""
    at = np.asarray(starts)
    sums = [np.diff(at, append=len(truth))]
    sums += [np.add.reduceat(values, at) for values in (truth, prediction)]
    pairs = ((truth, truth), (prediction, prediction), (truth, prediction))
    sums += [np.add.reduceat(left * right, at) for left, right in pairs]
    return np.stack(sums, axis=-1)


def ccc_of_moments(sums: np.ndarray) -> np.ndarray:
    """The CCC of summed `moments`, which lie on the last axis."""
    x, y, xx, yy, xy = np.moveaxis(ratio(sums[..., 1:], sums[..., :1]), -1, 0)
    spread_x, spread_y = xx - x * x, yy - y * y
    covariance = np.where(np.minimum(spread_x, spread_y) < _CONSTANT, 0, xy - x * y)
    denominator = spread_x + spread_y + (x - y) ** 2
    value = np.clip(ratio(2 * covariance, denominator), -1, 1)
    return np.where(denominator < _EQUAL_CONSTANTS, sums[..., 0] > 0, value)


def ccc(truth: ArrayLike, prediction: ArrayLike) -> float:
    """2 cov(x, y) / (var x + var y + (mean x - mean y)²), with population moments.

    A constant prediction scores 0, unless the truth is the same constant.

    >>> round(ccc([1, 2, 3], [2, 3, 4]), 4)
    0.5714
    """
    x, y = np.asarray(truth, dtype=float), np.asarray(prediction, dtype=float)
    if x.ndim != 1 or x.shape != y.shape or not len(x):
        raise ValueError(f"expected two flat arrays of one length, got {x.shape} and {y.shape}")
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise ValueError("the values must be finite")
    # CCC ignores a common origin and unit; fixing both suits the noise floors to any scale.
    x, y = x - x[0], y - x[0]
    unit = max(np.abs(x).max(), np.abs(y).max()) / 100 or 1.0
    return float(ccc_of_moments(moments(x / unit, y / unit, [0]))[0])
