"""Classification scores, from each class's true positives, support and predicted count."""

from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from affectbench.metrics.arrays import as_array, flat_pair
from affectbench.metrics.counting import Bins, Statistic
from affectbench.metrics.ratios import ratio

Occurrences = tuple[np.ndarray | slice, np.ndarray]
"""Rows, and the class that each of them has. A row may occur with several classes."""


def class_statistic(truth: np.ndarray, prediction: np.ndarray, classes: int) -> Statistic:
    """For one class a row, numbered from 0. A prediction of -1 names no class."""
    right, named = np.flatnonzero(truth == prediction), np.flatnonzero(prediction >= 0)
    return occurrence_statistic(
        (right, truth[right]), (slice(None), truth), (named, prediction[named]), classes
    )


def occurrence_statistic(
    right: Occurrences, true: Occurrences, predicted: Occurrences, classes: int
) -> Statistic:
    """For any number of classes a row. Means cover the classes in the truth."""

    def sums(bins: Bins) -> np.ndarray:
        return np.hstack([bins.count_codes(*found, classes) for found in (right, true, predicted)])

    def macro_f1(sums: np.ndarray) -> np.ndarray:
        return ratio(f1_of_each(sums).sum(-1), (counts(sums)[1] > 0).sum(-1))

    metrics = {"accuracy": _accuracy, "uar": _uar, "macro_f1": macro_f1}
    defined = dict.fromkeys(("macro_f1", "weighted_f1"), has_positive)
    return Statistic(3 * classes, sums, metrics | POOLED_F1, defined)


def has_positive(sums: np.ndarray) -> np.ndarray:
    """Whether the truth has anything to find."""
    found: np.ndarray = counts(sums)[1].sum(-1) > 0
    return found


def counts(sums: np.ndarray) -> list[np.ndarray]:
    """The true positives, support and predicted count, with the classes on the last axis."""
    return np.split(sums, 3, axis=-1)


def f1_of_each(sums: np.ndarray) -> np.ndarray:
    """Each class's F1."""
    right, support, predicted = counts(sums)
    return ratio(2 * right, support + predicted)


def _accuracy(sums: np.ndarray) -> np.ndarray:
    right, support, _ = counts(sums)
    return ratio(right.sum(-1), support.sum(-1))


def _uar(sums: np.ndarray) -> np.ndarray:
    right, support, _ = counts(sums)
    return ratio(ratio(right, support).sum(-1), (support > 0).sum(-1))


def _micro_f1(sums: np.ndarray) -> np.ndarray:
    right, support, predicted = (count.sum(-1) for count in counts(sums))
    return ratio(2 * right, support + predicted)


def _weighted_f1(sums: np.ndarray) -> np.ndarray:
    support = counts(sums)[1]
    return ratio((f1_of_each(sums) * support).sum(-1), support.sum(-1))


POOLED_F1 = {"micro_f1": _micro_f1, "weighted_f1": _weighted_f1}


def value_statistic(truth: np.ndarray, prediction: np.ndarray) -> Statistic:
    """For values that serve as classes."""
    codes, classes = pd.factorize(truth)
    return class_statistic(codes, pd.Index(classes).get_indexer(prediction), len(classes))


def _score(metric: str, truth: ArrayLike, prediction: ArrayLike) -> float:
    # numpy would turn a NaN among names into the name "nan".
    x, y = flat_pair(
        *(
            np.array(side, object) if isinstance(side, list) and str in map(type, side) else side
            for side in (truth, prediction)
        )
    )
    if any(pd.isna(side).any() for side in (x, y)):
        raise ValueError("a class is missing: the values must be finite")
    if isinstance(x[0], str) != isinstance(y[0], str):
        raise ValueError("one side holds class names and the other class numbers")
    if isinstance(x[0], Real | np.bool_):
        x, y = as_array(x).astype(float), as_array(y).astype(float)
        if not (np.isfinite(x).all() and np.isfinite(y).all()):
            raise ValueError("the values must be finite")
        # A truth with halves, say, has classes that are no whole numbers.
        if (y % 1 != 0).any() and not (x % 1 != 0).any():
            raise ValueError("the predictions look like probabilities: give classes")
    return value_statistic(x, y).value(metric, len(x))


def accuracy(truth: ArrayLike, prediction: ArrayLike) -> float:
    """The share of items with the right class.

    >>> accuracy(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"])
    0.75
    """
    return _score("accuracy", truth, prediction)


def uf1(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Unweighted (macro) F1: the mean of 2TP / (2TP + FP + FN) over the classes in the truth.

    >>> round(uf1(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"]), 4)
    0.4286
    """
    return _score("macro_f1", truth, prediction)


def uar(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Unweighted average recall: the mean of TP / (TP + FN) over the classes in the truth.

    >>> uar(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"])
    0.5
    """
    return _score("uar", truth, prediction)
