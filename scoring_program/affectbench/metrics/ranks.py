"""Scores of ranks. The values are sorted once, so each resample costs one pass over the rows."""

from collections.abc import Callable

import numpy as np

from affectbench.metrics.counting import Bins, Statistic, unsummed
from affectbench.metrics.ratios import ratio


def _ranker(values: np.ndarray, parts: Bins) -> Callable[[Bins], np.ndarray]:
    """Gives each row's rank within its part, minus the part's mean rank. Ties share their mean."""
    levels = np.unique(values, return_inverse=True)[1]
    ties, tie_of_row = np.unique(parts.of_row * len(values) + levels, return_inverse=True)
    part_of_tie = ties // max(len(values), 1)

    def ranks(bins: Bins) -> np.ndarray:
        sizes = np.bincount(tie_of_row, bins.weights, len(ties))
        middles = np.cumsum(bins.sizes) - bins.sizes / 2
        return (np.cumsum(sizes) - sizes / 2 - middles[part_of_tie])[tie_of_row]

    return ranks


def spearman_statistic(truth: np.ndarray, prediction: np.ndarray, parts: Bins) -> Statistic:
    """The correlation of the ranks, within each of the `parts`."""
    rankers = _ranker(truth, parts), _ranker(prediction, parts)

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        x, y = (ranks(bins) for ranks in rankers)
        spread = bins.dot(x, x)
        return np.clip(ratio(bins.dot(x, y), np.sqrt(spread * bins.dot(y, y))), -1, 1), spread > 0

    return unsummed("spearman", scores)


def auc_statistic(truth: np.ndarray, prediction: np.ndarray, parts: Bins) -> Statistic:
    """The chance that a row of truth 1 is predicted above one of truth 0 (Mann and Whitney)."""
    ranks = _ranker(prediction, parts)

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        positives = bins.sum(truth)
        pairs = positives * (bins.sizes - positives)
        return ratio(bins.dot(truth, ranks(bins)) + pairs / 2, pairs), pairs > 0

    return unsummed("auc", scores)
