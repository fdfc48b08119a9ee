"""Scores of numbers: Lin's concordance (Biometrics, 1989), correlations, ranks and errors."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from affectbench.metrics.arrays import flat_pair, ratio
from affectbench.metrics.counting import Bins, Counting, means, unsummed
from affectbench.metrics.metric import Metric, Sides

_ROUNDING = 1e-12
"""A variance below this share of the mean square is what rounding leaves of a constant."""
_ALL_EQUAL = "true values that are all equal"


class Moments(NamedTuple):
    """Population moments, in units that keep their digits."""

    rows: np.ndarray
    x_variance: np.ndarray
    y_variance: np.ndarray
    covariance: np.ndarray
    """Like the variances, with each side in a unit of its own."""
    in_one_unit: Callable[[], tuple[np.ndarray, np.ndarray]]
    """Twice the covariance; and the sum of both variances and the squared gap of the means."""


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


def _moments(sides: Sides) -> Counting:
    """It reads sums that have the parts on the last axis but one."""
    [truth], [prediction], parts = sides
    (x, x_mean, x_unit), (y, y_mean, y_unit) = _centred(truth, parts), _centred(prediction, parts)
    unit = np.maximum(np.abs(x_mean - y_mean), max(x_unit, y_unit))
    scales = np.array([ratio(each, unit) for each in (x_unit, y_unit, x_mean - y_mean)])

    def sums(bins: Bins) -> np.ndarray:
        products = (bins.dot(left, right) for left, right in ((x, x), (y, y), (x, y)))
        return np.stack([bins.sizes, bins.sum(x), bins.sum(y), *products], axis=-1)

    def read(sums: np.ndarray, parts: slice = slice(None)) -> Moments:
        a, b, offset = scales[:, parts]
        mx, my, xx, yy, xy = np.moveaxis(ratio(sums[..., 1:], sums[..., :1]), -1, 0)
        vx, vy = _variance(mx, xx), _variance(my, yy)
        covariance = np.where((vx > 0) & (vy > 0), xy - mx * my, 0)

        def in_one_unit() -> tuple[np.ndarray, np.ndarray]:
            gap = a * mx - b * my + offset
            gap = np.where(np.abs(gap) > _ROUNDING * (np.abs(a * mx) + np.abs(b * my)), gap, 0)
            return 2 * a * b * covariance, a * a * vx + b * b * vy + gap * gap

        return Moments(sums[..., 0], vx, vy, covariance, in_one_unit)

    def is_defined(sums: np.ndarray) -> np.ndarray:
        return _variance(*(ratio(sums[..., at], sums[..., 0]) for at in (1, 3))) > 0

    return Counting(6, sums, read, is_defined, differs_by_part=True)


def _variance(mean: np.ndarray, mean_square: np.ndarray) -> np.ndarray:
    variance = mean_square - mean * mean
    return np.where(variance > _ROUNDING * mean_square, variance, 0)


def _rounded_moments(sides: Sides) -> Counting:
    [truth], [prediction], parts = sides
    return _moments(Sides([np.rint(truth)], [np.rint(prediction)], parts))


def _pearson(of: Moments) -> np.ndarray:
    return np.clip(ratio(of.covariance, np.sqrt(of.x_variance * of.y_variance)), -1, 1)


def _concordance(of: Moments, *, of_one_constant: int) -> np.ndarray:
    agreement, spread = of.in_one_unit()
    value = np.clip(ratio(agreement, spread), -1, 1)
    return np.where(spread == 0, of_one_constant * (of.rows > 0), value)


def _errors(sides: Sides) -> Counting:
    errors = sides.truth[0] - sides.prediction[0]
    return means({"mae": np.abs(errors), "mse": errors**2})


def _ties(values: np.ndarray, parts: Bins) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the distinct values, part by part and rising: each row's, and each number's part."""
    levels = np.unique(values, return_inverse=True)[1]
    ties, tie_of_row = np.unique(parts.of_row * len(values) + levels, return_inverse=True)
    return tie_of_row, ties // max(len(values), 1)


def _ranker(values: np.ndarray, parts: Bins) -> Callable[[Bins], np.ndarray]:
    """Gives each row's rank within its part, minus the part's mean rank. Ties share their mean.

    The values are sorted once, so each resample costs one pass over the rows.
    """
    tie_of_row, part_of_tie = _ties(values, parts)

    def ranks(bins: Bins) -> np.ndarray:
        sizes = np.bincount(tie_of_row, bins.weights, len(part_of_tie))
        middles = np.cumsum(bins.sizes) - bins.sizes / 2
        return (np.cumsum(sizes) - sizes / 2 - middles[part_of_tie])[tie_of_row]

    return ranks


def _spearman(sides: Sides) -> Counting:
    [truth], [prediction], parts = sides
    rankers = _ranker(truth, parts), _ranker(prediction, parts)

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        x, y = (ranks(bins) for ranks in rankers)
        spread = bins.dot(x, x)
        return np.clip(ratio(bins.dot(x, y), np.sqrt(spread * bins.dot(y, y))), -1, 1), spread > 0

    return unsummed("spearman", scores)


def _auc(sides: Sides) -> Counting:
    """The chance that a row of truth 1 is predicted above one of truth 0 (Mann and Whitney)."""
    [truth], [prediction], parts = sides
    ranks = _ranker(prediction, parts)

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        positives = bins.sum(truth)
        pairs = positives * (bins.sizes - positives)
        return ratio(bins.dot(truth, ranks(bins)) + pairs / 2, pairs), pairs > 0

    return unsummed("auc", scores)


def _average_precision(sides: Sides) -> Counting:
    """The mean, over the rows of truth 1, of the precision among the rows predicted as high."""
    [truth], [prediction], parts = sides
    tie_of_row, part_of_tie = _ties(-prediction, parts)
    first = np.searchsorted(part_of_tie, part_of_tie)

    def so_far(of_ties: np.ndarray) -> np.ndarray:
        running = np.append(0, np.cumsum(of_ties))
        return running[1:] - running[first]

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        ties, positives = Bins(tie_of_row, len(first), bins.weights), bins.sum(truth)
        precisions = ratio(so_far(ties.sum(truth)), so_far(ties.sizes))
        return ratio(bins.dot(truth, precisions[tie_of_row]), positives), positives > 0

    return unsummed("average_precision", scores)


_error = partial(Metric, countings={"number": _errors}, high=math.inf, better="lower")

METRICS = (
    _CCC := Metric(
        "ccc",
        "CCC",
        "The concordance correlation coefficient",
        {"number": _moments},
        partial(_concordance, of_one_constant=1),
        low=-1,
        explained="**CCC** is the concordance correlation coefficient of the true values $x$ and "
        "yours, $y$:\n\n"
        r"$$\mathrm{CCC} = \frac{2\,\sigma_{xy}}{\sigma_x^2 + \sigma_y^2 + (\mu_x - \mu_y)^2}$$"
        "\n\nThe variances and the covariance divide by the number of values. Unlike plain "
        "correlation, CCC falls when your level\nor your scale is off: against 1, 2, 3, 4, the "
        "answer 2, 3, 4, 5 gets 0.7143. A constant answer gets 0.",
        rewards_spread=True,
    ),
    Metric(
        "pearson",
        "Pearson's r",
        "Pearson's correlation",
        {"number": _moments},
        _pearson,
        low=-1,
        explained="**Pearson's r** measures how close your values and the true ones come to a "
        "straight line. Your level and your scale do not matter. A constant answer gets 0.",
        undefined_by=_ALL_EQUAL,
    ),
    Metric(
        "spearman",
        "Spearman's rho",
        "The correlation of the ranks",
        {"number": _spearman},
        low=-1,
        explained="**Spearman's rho** is the correlation of the ranks, so only the order of your "
        "values matters. Equal values share their mean rank.",
        undefined_by=_ALL_EQUAL,
    ),
    _error(
        "mae",
        "MAE",
        "The mean absolute error",
        explained="**MAE** is the mean of $|y - x|$, where $x$ is the true value and $y$ is yours.",
    ),
    _error(
        "mse",
        "MSE",
        "The mean squared error",
        explained="**MSE** is the mean of $(y - x)^2$, where $x$ is the true value and $y$ is "
        "yours. A few large errors cost more than many small ones.",
    ),
    _error(
        "rmse",
        "RMSE",
        "The root of the mean squared error",
        # Leaving a group out of a sum can end just under 0.
        value=lambda errors: np.sqrt(np.maximum(errors["mse"], 0)),
        explained="**RMSE** is the square root of the mean squared error, so it is in the unit of "
        "the values.",
    ),
    Metric(
        "quadratic_kappa",
        "Quadratic kappa",
        "Cohen's kappa with quadratic weights, of rounded values",
        {"number": _rounded_moments},
        # On whole numbers, it is the same ratio as the CCC.
        partial(_concordance, of_one_constant=0),
        low=-1,
        explained="**Quadratic kappa** rounds both values to whole numbers, and measures how far "
        "they agree beyond chance. A difference counts with its square. 1 is perfect, and 0 is "
        "chance.",
        undefined_by=_ALL_EQUAL,
        rewards_spread=True,
        truth_is="whole",
    ),
    Metric(
        "auc",
        "AUC",
        "The area under the ROC curve",
        {"number": _auc},
        explained="**AUC** is the chance that you give a higher value to a positive case than to a "
        "negative one. A tie counts half, and guessing gets 0.5.",
        undefined_by=_ALL_EQUAL,
        truth_is="binary",
    ),
    Metric(
        "average_precision",
        "Average precision",
        "The mean precision at each positive case, from the highest value down",
        {"number": _average_precision},
        explained="**Average precision** sorts the cases by your value. At each positive case it "
        "takes the share of positives among the cases with that value or a higher one, and "
        "averages those shares. A constant answer gets the share of positives.",
        undefined_by="no positive",
        truth_is="binary",
    ),
)


def ccc(truth: ArrayLike, prediction: ArrayLike) -> float:
    """2 cov(x, y) / (var x + var y + (mean x - mean y)²), with population moments.

    A constant prediction scores 0, unless the truth is the same constant.

    >>> round(ccc([1, 2, 3], [2, 3, 4]), 4)
    0.5714
    """
    x, y = (side.astype(float) for side in flat_pair(truth, prediction))
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise ValueError("the values must be finite")
    return _CCC.of_arrays("number", x, y)
