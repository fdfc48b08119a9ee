"""Distances between each item's true shares and an entry's, which have a row for each class."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from affectbench.metrics.arrays import ratio
from affectbench.metrics.counting import Counting, means
from affectbench.metrics.metric import Metric, Sides

_FLOOR = 1e-12
_SIDES = "$t$ is a class's true share and $p$ is yours"
_RUNNING = "$T$ and $P$ are the running sums of the true shares and yours, in the classes' order"


def _metric(
    name: str,
    title: str,
    about: str,
    each: Callable[[np.ndarray, np.ndarray], np.ndarray],
    formula: str,
    **traits: Any,
) -> Metric:
    """`each` gives a value for each class and item, and an item's value is their sum."""

    def counting(sides: Sides) -> Counting:
        return means({name: each(np.array(sides.truth), np.array(sides.prediction)).sum(axis=0)})

    honest = " Your honest probabilities score best." * traits.get("rewards_honesty", False)
    explained = f"**{title}** is the mean over the items of {formula}.{honest}"
    countings = {"distribution": counting}
    return Metric(name, title, about, countings, better="lower", explained=explained, **traits)


def _jensen_shannon(t: np.ndarray, p: np.ndarray) -> np.ndarray:
    halves = (x * np.log(np.where(x > 0, ratio(2 * x, t + p), 1)) / 2 for x in (t, p))
    return np.maximum(np.add(*halves), 0)


METRICS = (
    _metric(
        "brier",
        "Brier score",
        "The squared errors of an item's probabilities, added up",
        lambda t, p: (p - t) ** 2,
        rf"$\sum (p - t)^2$, where {_SIDES}",
        high=2,
        rewards_honesty=True,
    ),
    _metric(
        "cross_entropy",
        "Cross-entropy",
        "The negative log probability of a rater's vote",
        lambda t, p: t * np.abs(np.log(np.maximum(p, _FLOOR))),
        rf"$-\sum t \ln \max(p, 10^{{-12}})$, where {_SIDES}. Where raters disagree, even the true "
        "shares get more than 0",
        high=math.inf,
        best_varies=True,
        rewards_honesty=True,
    ),
    _metric(
        "ranked_probability",
        "Ranked probability score",
        "The squared error of the probabilities, summed up along the classes' order",
        lambda t, p: np.cumsum(p - t, axis=0) ** 2 / (len(t) - 1),
        rf"$\sum (P - T)^2 / (K - 1)$ over the $K$ classes, where {_RUNNING}",
        rewards_honesty=True,
    ),
    _metric(
        "manhattan",
        "Manhattan distance",
        "The absolute errors of an item's probabilities, added up",
        lambda t, p: np.abs(p - t),
        rf"$\sum |p - t|$, where {_SIDES}",
        high=2,
    ),
    _metric(
        "wasserstein",
        "Wasserstein distance",
        "How many classes the probability must move to match the votes",
        lambda t, p: np.abs(np.cumsum(p - t, axis=0)),
        rf"$\sum |P - T|$, where {_RUNNING}",
        high=math.inf,
    ),
    _metric(
        "jensen_shannon",
        "Jensen-Shannon divergence",
        "How far the probabilities and the votes are from their mean, in nats",
        _jensen_shannon,
        rf"$\frac12 \sum (t \ln \frac{{t}}{{m}} + p \ln \frac{{p}}{{m}})$, where {_SIDES}, and $m$ "
        "is their mean",
        high=math.log(2),
    ),
)
