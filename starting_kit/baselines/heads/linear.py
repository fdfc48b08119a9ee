"""The head of each type of target: logistic regression for classes, and ridge for numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge

from affectbench.metrics.numbers import ccc
from baselines.console import InputError
from baselines.heads.head import Head, Matrix, standardizer
from baselines.model_file import Parameters

_NEVER = -30.0
"""The bias of what training never saw."""
_THRESHOLDS = np.linspace(0.5, 0.05, 10)
_MOST_WORDS = 100


def _logistic(
    features: Matrix,
    truth: np.ndarray,
    penalty: float,
    shares: np.ndarray | None = None,
    *,
    balanced: bool = False,
) -> LogisticRegression:
    """The fitted solver that all classifiers here use."""
    return LogisticRegression(
        C=1 / penalty,
        class_weight="balanced" if balanced else None,
        solver="newton-cg",
        # The gradients of rare terms are small from the start.
        tol=1e-4 if issparse(features) else 3e-4,
    ).fit(features, truth, shares)


class ClassHead(Head):
    """Its outputs are the probabilities of the classes that were seen in training."""

    def names(self, rows: pd.DataFrame) -> list[str]:
        return sorted(rows[self.target.name].unique())

    def truth(self, rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        column = rows[self.target.name]
        is_class = column.to_numpy(object)[:, None] == np.array(names, object)
        return np.where(column.isna().to_numpy()[:, None], np.nan, is_class)

    def solve(self, features: Matrix, truth: np.ndarray, penalty: float) -> tuple[Any, Any]:
        seen = np.flatnonzero(truth.any(axis=0))
        weights, bias = (
            np.zeros((truth.shape[1], features.shape[1])),
            np.full(truth.shape[1], _NEVER),
        )
        bias[seen] = 0
        if len(seen) > 1:
            model = self._fitted(features, truth, penalty)
            # Of two classes only the second has a row; the first keeps zeros.
            rows = seen[-len(model.coef_) :]
            weights[rows], bias[rows] = model.coef_, model.intercept_
        return weights, bias

    def _fitted(self, features: Matrix, truth: np.ndarray, penalty: float) -> LogisticRegression:
        balanced = self.metric.averages_classes
        return _logistic(features, truth.argmax(axis=1), penalty, balanced=balanced)

    def link(self, sums: np.ndarray) -> np.ndarray:
        return softmax(sums, axis=1)

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """The mean negative log probability of the true class."""
        losses = pd.Series(-np.log((outputs * truth).sum(axis=1).clip(1e-6)))
        if self.metric.averages_classes:
            losses = losses.groupby(truth.argmax(axis=1)).mean()
        return float(losses.mean())

    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        """The likeliest of the classes that the target scores."""
        if not (legal := np.isin(model["names"], self.target.scored_classes)).any():
            raise InputError(f"The model knows none of the classes of {self.target.name}.")
        return {
            self.target.name: np.asarray(model["names"])[legal][outputs[:, legal].argmax(axis=1)]
        }

    def probabilities(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        """Among the scored classes. One that training never saw gets 0."""
        scored = outputs @ (np.asarray(model["names"])[:, None] == self.target.scored_classes)
        return dict(zip(self.target.scored_classes, scored.T / scored.sum(axis=1), strict=True))


class DistributionHead(ClassHead):
    """Learns the shares: a row counts for each of its classes, by that class's share."""

    names, truth, probabilities = Head.names, Head.truth, Head.probabilities

    def _fitted(self, features: Matrix, truth: np.ndarray, penalty: float) -> LogisticRegression:
        rows, classes = np.nonzero(truth)
        return _logistic(features[rows], classes, penalty, truth[rows, classes])

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """The cross-entropy."""
        return float(-(truth * np.log(outputs.clip(1e-6))).sum(axis=1).mean())

    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        """No class is ruled out, which the cross-entropy would punish."""
        return dict(zip(map(str, model["names"]), outputs.clip(1e-6).round(6).T, strict=True))


class MultiLabelHead(Head):
    """Its outputs are the probability of each label."""

    def solve(self, features: Matrix, truth: np.ndarray, penalty: float) -> tuple[Any, Any]:
        weights, bias = np.zeros((truth.shape[1], features.shape[1])), np.empty(truth.shape[1])
        for at, column in enumerate(truth.T):
            known = ~np.isnan(column)
            if len(np.unique(column[known])) == 2:
                model = _logistic(features[known], column[known], penalty)
                weights[at], bias[at] = model.coef_[0], model.intercept_[0]
            else:
                bias[at] = -_NEVER if column[known].any() else _NEVER
        return weights, bias

    def link(self, sums: np.ndarray) -> np.ndarray:
        return expit(sums)

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """The mean negative log probability of each known cell."""
        return float(-np.nanmean(np.log((1 - np.abs(outputs - truth)).clip(1e-6))))

    def decision(self, outputs: np.ndarray, truth: np.ndarray) -> Parameters:
        """The threshold with the best held-out F1, and whether every item has a label."""
        known = ~np.isnan(outputs + truth)
        axis = 0 if self.metric.averages_classes else None

        def f1(threshold: float) -> float:
            given, true = known & (outputs > threshold), known & (truth == 1)
            return float(
                np.mean(2 * (given & true).sum(axis) / (given.sum(axis) + true.sum(axis)).clip(1))
            )

        return {"threshold": max(_THRESHOLDS, key=f1), "never_none": not (truth == 0).all(1).any()}

    def chosen(self, model: Parameters, outputs: np.ndarray) -> np.ndarray:
        """Which labels each row gets."""
        likeliest = np.arange(outputs.shape[1]) == outputs.argmax(axis=1)[:, None]
        return (outputs > model["threshold"]) | (likeliest & bool(model["never_none"]))

    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        chosen = self.chosen(model, outputs).astype(int)
        return dict(zip(map(str, model["names"]), chosen.T, strict=True))


class SetHead(MultiLabelHead):
    """Its labels are the commonest words of the training sets."""

    def names(self, rows: pd.DataFrame) -> list[str]:
        counts = Counter(word for words in rows[self.target.name] for word in sorted(words))
        return [word for word, _ in counts.most_common(_MOST_WORDS)]

    def truth(self, rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        truth = np.full((len(rows), len(names)), np.nan)
        for at, words in enumerate(rows[self.target.name]):
            if isinstance(words, frozenset):
                truth[at] = [name in words for name in names]
        return truth

    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        sets = (np.asarray(model["names"])[row] for row in self.chosen(model, outputs))
        return {self.target.name: list(map(self.target.separator.join, sets))}


class NumberHead(Head):
    """Its one output is the number."""

    def first_penalty(self, features: Matrix) -> float:
        return 3 if issparse(features) else features.shape[0] / 10

    def solve(self, features: Matrix, truth: np.ndarray, penalty: float) -> tuple[Any, Any]:
        weights = Ridge(alpha=penalty).fit(features, truth).coef_.reshape(1, -1).astype(float)
        if self.metric.rewards_spread:
            weights *= truth.std() / standardizer(features @ weights.T)[1]
        return weights, (truth - features @ weights.T).mean(axis=0)

    def link(self, sums: np.ndarray) -> np.ndarray:
        return sums

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """1 - CCC where the spread counts, else the mean squared error."""
        if self.metric.rewards_spread:
            return 1 - ccc(truth[:, 0], outputs[:, 0])
        return float(np.mean((outputs - truth) ** 2))

    def probabilities(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        return {}

    def decision(self, outputs: np.ndarray, truth: np.ndarray) -> Parameters:
        """Enough decimals for a thousandth of the spread."""
        return {"decimals": max(3, 3 - int(np.floor(np.log10(np.nanstd(truth) or 1))))}

    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        values = outputs[:, 0].round(int(model["decimals"]))
        return {self.target.name: values.clip(self.target.low, self.target.high)}


HEADS: dict[str, type[Head]] = {
    "class": ClassHead,
    "number": NumberHead,
    "labels": MultiLabelHead,
    "distribution": DistributionHead,
    "set": SetHead,
}
"""For every type but text, which is retrieved instead."""
