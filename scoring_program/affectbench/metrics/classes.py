"""Classification scores, from each class's true positives, support and predicted count."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from affectbench.metrics.arrays import as_array, flat_pair, ratio
from affectbench.metrics.counting import Bins, Counting
from affectbench.metrics.metric import Metric, Sides

_Words = Sequence[Collection[str]]


class Counts(NamedTuple):
    """The classes are on the last axis of each."""

    right: np.ndarray
    support: np.ndarray
    predicted: np.ndarray
    scored: np.ndarray | None = None
    """For columns of 0 and 1, how many cells are scored."""

    @property
    def f1(self) -> np.ndarray:
        """Each class's F1."""
        return ratio(2 * self.right, self.support + self.predicted)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the classes in the truth, or the columns with a scored cell."""
        covered = self.support if self.scored is None else self.scored
        return ratio(values.sum(-1), (covered > 0).sum(-1))


def _of_classes(sides: Sides) -> Counting:
    """A missing class is counted in none. After a `map`, the values in no truth share one."""
    [truth], [prediction] = sides.truth, sides.prediction
    if isinstance(truth, pd.Categorical):
        x, y, count = truth.codes, prediction.codes, len(truth.categories)
    else:
        x, classes = pd.factorize(truth)
        y, count = pd.Index(classes).get_indexer(prediction), len(classes) + 1
        y[(y < 0) & pd.notna(prediction)] = len(classes)
    width = count + 1
    # Each row's cell in a table of two rows, wrong and right, whose first column is "missing".
    cell = np.where(x == y, np.int32(width + 1), np.int32(1)) + x

    def sums(bins: Bins) -> np.ndarray:
        wrong, right = np.hsplit(bins.count_codes(slice(None), cell, 2 * width), 2)
        predicted = bins.count_codes(slice(None), y + np.int32(1), width)
        return np.hstack([each[:, 1:] for each in (right, right + wrong, predicted)])

    return _counting(3, count, sums)


def _of_sets(sides: Sides) -> Counting:
    """The words that are in no truth share one class, which only the micro F1 counts."""
    codes = {word: at for at, word in enumerate(sorted(set(chain.from_iterable(sides.truth[0]))))}

    def occurrences(sets: _Words) -> tuple[np.ndarray, np.ndarray]:
        """Each word's row and class."""
        found = np.fromiter((codes.get(word, len(codes)) for s in sets for word in s), np.intp)
        return np.repeat(np.arange(len(sets)), np.fromiter(map(len, sets), np.intp)), found

    kinds, classes = [*map(occurrences, set_cells(sides))], len(codes) + 1

    def sums(bins: Bins) -> np.ndarray:
        return np.hstack([bins.count_codes(*found, classes) for found in kinds])

    return _counting(len(kinds), classes, sums)


def _of_labels(sides: Sides) -> Counting:
    def sums(bins: Bins) -> np.ndarray:
        by_column = [[*map(bins.sum, cells)] for cells in label_cells(sides)]
        return np.stack([*chain.from_iterable(zip(*by_column, strict=True))], axis=-1)

    return _counting(4, len(sides.truth), sums)


def _counting(kinds: int, classes: int, sums: Callable[[Bins], np.ndarray]) -> Counting:
    def read(sums: np.ndarray) -> Counts:
        return Counts(*(sums[..., at * classes : (at + 1) * classes] for at in range(kinds)))

    return Counting(kinds * classes, sums, read, lambda sums: read(sums).support.sum(-1) > 0)


def label_cells(sides: Sides) -> Iterator[tuple[np.ndarray, ...]]:
    """For each column in turn, which cells are true positives, true, predicted, and scored."""
    for truth, prediction in zip(sides.truth, sides.prediction, strict=True):
        true, scored = truth == 1, ~np.isnan(truth)
        predicted = (prediction == 1) & scored
        yield true & predicted, true, predicted, scored


def set_cells(sides: Sides) -> list[_Words]:
    """For each item, its words that are right, true, and predicted."""
    true, predicted = sides.truth[0].tolist(), sides.prediction[0].tolist()
    return [
        [frozenset(a).intersection(b) for a, b in zip(true, predicted, strict=True)],
        true,
        predicted,
    ]


_f1 = partial(
    Metric,
    countings={"class": _of_classes, "labels": _of_labels, "set": _of_sets},
    keys=("classes",),
    topic="f1",
    skips_unscored_of=("labels",),
)

METRICS = (
    _ACCURACY := Metric(
        "accuracy",
        "Accuracy",
        "The share of items with the right class",
        {"class": _of_classes},
        lambda counts: ratio(counts.right.sum(-1), counts.support.sum(-1)),
        explained="**Accuracy** is the number of right answers divided by the number of answers "
        "scored.",
        topic="answers",
        undefined_by="no true label",
        always_defined_for=("class", "number"),
    ),
    _MACRO_F1 := _f1(
        "macro_f1",
        "Macro F1",
        "The plain mean of each class's F1",
        value=lambda counts: counts.mean(counts.f1),
        explained="**Macro F1** is the plain mean of the classes' F1, so a rare class weighs as "
        "much as a common one.",
        undefined_by="no true label",
        always_defined_for=("class", "number", "labels"),
        averages_classes=True,
    ),
    _f1(
        "weighted_f1",
        "Weighted F1",
        "The mean of each class's F1, weighted by its size",
        value=lambda counts: ratio((counts.f1 * counts.support).sum(-1), counts.support.sum(-1)),
        explained="**Weighted F1** weighs each class's F1 by how often the class is true.",
        undefined_by="no true label",
        always_defined_for=("class", "number"),
    ),
    _f1(
        "micro_f1",
        "Micro F1",
        "The F1 of all labels pooled",
        value=lambda counts: Counts(*(each.sum(-1) for each in counts[:3])).f1,
        explained="**Micro F1** adds up the counts of all classes first, and then computes one F1.",
    ),
    _UAR := Metric(
        "uar",
        "UAR",
        "The plain mean of each class's recall",
        {"class": _of_classes},
        lambda counts: counts.mean(ratio(counts.right, counts.support)),
        explained="**UAR**, the unweighted average recall, is the plain mean of the classes' "
        "recall. The recall of a class is the share\n  of its true cases in which you predict it.",
        keys=("classes",),
        topic="classes",
        undefined_by="no true label",
        always_defined_for=("class", "number"),
        averages_classes=True,
    ),
)


def _score(metric: Metric, truth: ArrayLike, prediction: ArrayLike) -> float:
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
    return metric.of_arrays("class", x, y)


def accuracy(truth: ArrayLike, prediction: ArrayLike) -> float:
    """The share of items with the right class.

    >>> accuracy(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"])
    0.75
    """
    return _score(_ACCURACY, truth, prediction)


def uf1(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Unweighted (macro) F1: the mean of 2TP / (2TP + FP + FN) over the classes in the truth.

    >>> round(uf1(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"]), 4)
    0.4286
    """
    return _score(_MACRO_F1, truth, prediction)


def uar(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Unweighted average recall: the mean of TP / (TP + FN) over the classes in the truth.

    >>> uar(["sad", "sad", "sad", "happy"], ["sad", "sad", "sad", "sad"])
    0.5
    """
    return _score(_UAR, truth, prediction)
