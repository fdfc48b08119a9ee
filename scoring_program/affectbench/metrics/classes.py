"""Classification scores, from counts that add up across groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from affectbench.metrics.ratios import ratio


def class_counts(truth: np.ndarray, prediction: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    """Whether each item is a hit, a member and a guess of each class: (items, 3, classes).

    An item whose truth is not among `classes` counts nowhere.
    """
    member = np.stack([truth == name for name in classes], axis=-1)
    guess = np.stack([prediction == name for name in classes], axis=-1)
    guess &= member.any(axis=-1, keepdims=True)
    return np.stack([member & guess, member, guess], axis=-2)


def accuracy_of_counts(counts: np.ndarray) -> np.ndarray:
    """The accuracy of summed `class_counts`."""
    hits, members, _ = np.moveaxis(counts, -2, 0)
    return ratio(hits.sum(-1), members.sum(-1))


def uf1_of_counts(counts: np.ndarray) -> np.ndarray:
    """The macro F1 of summed `class_counts`, over the classes in the truth."""
    hits, members, guesses = np.moveaxis(counts, -2, 0)
    return ratio(ratio(2 * hits, members + guesses).sum(-1), (members > 0).sum(-1))


def uar_of_counts(counts: np.ndarray) -> np.ndarray:
    """The macro recall of summed `class_counts`, over the classes in the truth."""
    hits, members, _ = np.moveaxis(counts, -2, 0)
    return ratio(ratio(hits, members).sum(-1), (members > 0).sum(-1))


def _totals(truth: ArrayLike, prediction: ArrayLike) -> np.ndarray:
    x, y = np.asarray(truth), np.asarray(prediction)
    if x.ndim != 1 or x.shape != y.shape or not len(x):
        raise ValueError(f"expected two flat arrays of one length, got {x.shape} and {y.shape}")
    if isinstance(x[0], str) != isinstance(y[0], str):
        raise ValueError("one side holds class names and the other class numbers")
    totals: np.ndarray = class_counts(x, y, np.unique(x).tolist()).sum(axis=0)
    return totals


def accuracy(truth: ArrayLike, prediction: ArrayLike) -> float:
    """The share of items with the right class.

    >>> accuracy(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"])
    0.75
    """
    return float(accuracy_of_counts(_totals(truth, prediction)))


def uf1(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Unweighted (macro) F1: the mean of 2TP / (2TP + FP + FN) over the classes in the truth.

    >>> round(uf1(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"]), 4)
    0.4286
    """
    return float(uf1_of_counts(_totals(truth, prediction)))


def uar(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Unweighted average recall: the mean of TP / (TP + FN) over the classes in the truth.

    >>> uar(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"])
    0.5
    """
    return float(uar_of_counts(_totals(truth, prediction)))
