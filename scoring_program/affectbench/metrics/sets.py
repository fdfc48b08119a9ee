"""Scores that compare each item's labels, given as columns of 0 and 1 or as sets of words."""

from functools import partial

import numpy as np

from affectbench.metrics.arrays import ratio
from affectbench.metrics.classes import label_cells, set_cells
from affectbench.metrics.counting import Counting, means
from affectbench.metrics.metric import Metric, Sides


def _of_labels(sides: Sides) -> Counting:
    kinds = zip(*(cells[:3] for cells in label_cells(sides)), strict=True)
    return _item_means(*(np.sum(kind, axis=0) for kind in kinds))


def _of_sets(sides: Sides) -> Counting:
    return _item_means(*(np.fromiter(map(len, sets), np.intp) for sets in set_cells(sides)))


def _item_means(right: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> Counting:
    """Given how many labels each item has in both sides, in the truth, and in the prediction."""
    both_empty = true + predicted == 0
    values = {metric.name: metric.each(right, true, predicted) for metric in METRICS if metric.each}
    return means({name: np.where(both_empty, 1.0, each) for name, each in values.items()})


_mean = partial(Metric, countings={"labels": _of_labels, "set": _of_sets}, topic="sets")

METRICS: tuple[Metric, ...] = (
    _mean(
        "exact_match",
        "Exact match",
        "The share of items with every label right",
        each=lambda right, true, predicted: (right == true) & (right == predicted),
        explained="**Exact match** is 1 if the two sets are equal, and else 0.",
    ),
    _mean(
        "jaccard",
        "Jaccard",
        "The mean of each item's intersection over union",
        each=lambda right, true, predicted: ratio(right, true + predicted - right),
        explained=r"**Jaccard** is $|P \cap T| / |P \cup T|$.",
    ),
    _mean(
        "item_precision",
        "Item precision",
        "The mean of each item's precision",
        each=lambda right, true, predicted: ratio(right, predicted),
        explained=r"**Item precision** is $|P \cap T| / |P|$.",
    ),
    _mean(
        "item_recall",
        "Item recall",
        "The mean of each item's recall",
        each=lambda right, true, predicted: ratio(right, true),
        explained=r"**Item recall** is $|P \cap T| / |T|$.",
    ),
    _mean(
        "item_f1",
        "Item F1",
        "The mean of each item's F1",
        each=lambda right, true, predicted: ratio(2 * right, true + predicted),
        explained=r"**Item F1** is $2\,|P \cap T| / (|P| + |T|)$.",
    ),
)
