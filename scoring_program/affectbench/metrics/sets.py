"""Scores of several labels an item, given as columns of 0 and 1 or as sets of words."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain

import numpy as np

from affectbench.metrics.classes import (
    POOLED_F1,
    Occurrences,
    f1_of_each,
    has_positive,
    occurrence_statistic,
)
from affectbench.metrics.counting import Bins, Statistic, means
from affectbench.metrics.ratios import ratio

Words = Sequence[Collection[str]]


def label_statistic(truth: Sequence[np.ndarray], prediction: Sequence[np.ndarray]) -> Statistic:
    """F1 over columns. A truth of NaN is not scored; the mean covers columns with a scored cell."""
    cells = _cells(truth, prediction)

    def sums(bins: Bins) -> np.ndarray:
        return np.stack([bins.sum(column) for kind in cells for column in kind], axis=-1)

    def macro_f1(sums: np.ndarray) -> np.ndarray:
        counts, scored = np.split(sums, [3 * len(truth)], axis=-1)
        return ratio(f1_of_each(counts).sum(-1), (scored > 0).sum(-1))

    def of_counts(metric: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
        return lambda sums: metric(sums[..., : 3 * len(truth)])

    pooled = {name: of_counts(metric) for name, metric in POOLED_F1.items()}
    metrics = {"macro_f1": macro_f1, **pooled}
    return Statistic(4 * len(truth), sums, metrics, {"weighted_f1": of_counts(has_positive)})


def label_item_statistic(
    truth: Sequence[np.ndarray], prediction: Sequence[np.ndarray]
) -> Statistic:
    """Means over items, of each item's scored cells."""
    return _item_means(*(np.sum(kind, axis=0) for kind in _cells(truth, prediction)[:3]))


def _cells(truth: Sequence[np.ndarray], prediction: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
    """For each column, which cells are true positives, true, predicted, and scored."""
    scored = [~np.isnan(column) for column in truth]
    true = [column == 1 for column in truth]
    predicted = [(column == 1) & known for column, known in zip(prediction, scored, strict=True)]
    return [[a & b for a, b in zip(true, predicted, strict=True)], true, predicted, scored]


def set_statistic(truth: Words, prediction: Words) -> Statistic:
    """F1 over words. Those in no truth share one class, which only the micro F1 counts."""
    codes = {word: at for at, word in enumerate(sorted(set(chain.from_iterable(truth))))}

    def occurrences(sets: Words) -> Occurrences:
        found = np.fromiter((codes.get(word, len(codes)) for s in sets for word in s), np.intp)
        return np.repeat(np.arange(len(sets)), _sizes(sets)), found

    right, true, predicted = map(occurrences, (_shared(truth, prediction), truth, prediction))
    return occurrence_statistic(right, true, predicted, len(codes) + 1)


def set_item_statistic(truth: Words, prediction: Words) -> Statistic:
    """Means over items."""
    return _item_means(*map(_sizes, (_shared(truth, prediction), truth, prediction)))


def _shared(truth: Words, prediction: Words) -> Words:
    return [frozenset(a).intersection(b) for a, b in zip(truth, prediction, strict=True)]


def _sizes(sets: Words) -> np.ndarray:
    return np.fromiter(map(len, sets), np.intp)


def _item_means(right: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> Statistic:
    values = {
        "exact_match": (right == true) & (right == predicted),
        "jaccard": ratio(right, true + predicted - right),
        "item_precision": ratio(right, predicted),
        "item_recall": ratio(right, true),
        "item_f1": ratio(2 * right, true + predicted),
    }
    both_empty = true + predicted == 0
    return means({name: np.where(both_empty, 1.0, scores) for name, scores in values.items()})
