"""Where the published STRS script departs from MEGC's rules: `protocol: strs-2024`."""

import numpy as np
from numpy.typing import ArrayLike

from affectbench.metrics.spotting import overlap, reaches


def match_greedily(truth: ArrayLike, prediction: ArrayLike, iou: float) -> list[tuple[int, int]]:
    """An event goes to the first prediction that fits, so a prediction may take several."""
    events, spotted = (np.asarray(side, np.int64).reshape(-1, 2) for side in (truth, prediction))
    pairs = []
    for at, event in enumerate(events):
        fitting = np.flatnonzero(reaches(*overlap(event, spotted), iou))
        pairs += [(at, int(first)) for first in fitting[:1]]
    return pairs


def counted(subject: np.ndarray, events: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """The recordings that the script sees: those with events, of a subject with a prediction."""
    return (events > 0) & np.isin(subject, subject[predictions > 0])


def true_positives(right: np.ndarray, support: np.ndarray) -> np.ndarray:
    """If all pairs carry one class, its confusion matrix has one cell, and it gives zeros."""
    return np.where(right == support.sum(-1, keepdims=True), 0, right)
