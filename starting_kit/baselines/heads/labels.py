"""Logistic regression for each of several labels, or each word of a set."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from baselines.heads.classes import BALANCED, NEVER, logistic, logistic_penalty
from baselines.heads.head import Head, Matrix
from baselines.model_file import Parameters

_THRESHOLDS = np.linspace(0.5, 0.05, 10)
_MOST_WORDS = 100


class LabelsHead(Head):
    """Its outputs are the probability of each label."""

    def names(self, rows: pd.DataFrame) -> list[str]:
        return list(self.target.names)

    def truth(self, rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        return rows[list(names)].to_numpy(float)

    def first_penalty(self, features: Matrix) -> float:
        return logistic_penalty(features)

    def solve(self, features: Matrix, truth: np.ndarray, penalty: float) -> tuple[Any, Any]:
        weights, bias = np.zeros((truth.shape[1], features.shape[1])), np.empty(truth.shape[1])
        for at, column in enumerate(truth.T):
            known = ~np.isnan(column)
            if len(np.unique(column[known])) == 2:
                model = logistic(features[known], column[known], penalty)
                weights[at], bias[at] = model.coef_[0], model.intercept_[0]
            else:
                bias[at] = -NEVER if column[known].any() else NEVER
        return weights, bias

    def link(self, sums: np.ndarray) -> np.ndarray:
        return expit(sums)

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """The mean negative log probability of each known cell."""
        return float(-np.nanmean(np.log((1 - np.abs(outputs - truth)).clip(1e-6))))

    def decision(self, outputs: np.ndarray, truth: np.ndarray) -> Parameters:
        """The threshold with the best held-out F1, and whether every item has a label."""
        known = ~np.isnan(outputs + truth)
        axis = 0 if self.metric in BALANCED else None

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


class SetHead(LabelsHead):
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
