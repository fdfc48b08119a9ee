"""Logistic regression for a target that is one class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from baselines.console import InputError
from baselines.heads.head import Head, Matrix
from baselines.model_file import Parameters

BALANCED = ("macro_f1", "uar", "analysis_f1")
"""The metrics in which a rare class counts as much as a common one."""
NEVER = -30.0
"""The bias of what training never saw."""


def logistic_penalty(features: Matrix) -> float:
    """A penalty that suits the number of standardized features, or sparse rows of length 1."""
    return 0.5 if issparse(features) else features.shape[1] / 10


def logistic(
    features: Matrix, truth: np.ndarray, penalty: float, *, balanced: bool = False
) -> LogisticRegression:
    """The fitted solver that all classifiers here use."""
    return LogisticRegression(
        C=1 / penalty,
        class_weight="balanced" if balanced else None,
        solver="newton-cg",
        # The gradients of rare terms are small from the start.
        tol=1e-4 if issparse(features) else 3e-4,
    ).fit(features, truth)


class ClassHead(Head):
    """Its outputs are the probabilities of the classes that were seen in training."""

    def names(self, rows: pd.DataFrame) -> list[str]:
        return sorted(rows[self.target.name].unique())

    def truth(self, rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        column = rows[self.target.name]
        is_class = column.to_numpy(object)[:, None] == np.array(names, object)
        return np.where(column.isna().to_numpy()[:, None], np.nan, is_class)

    def first_penalty(self, features: Matrix) -> float:
        return logistic_penalty(features)

    def solve(self, features: Matrix, truth: np.ndarray, penalty: float) -> tuple[Any, Any]:
        seen = np.flatnonzero(truth.any(axis=0))
        weights, bias = (
            np.zeros((truth.shape[1], features.shape[1])),
            np.full(truth.shape[1], NEVER),
        )
        bias[seen] = 0
        if len(seen) > 1:
            model = logistic(
                features, truth.argmax(axis=1), penalty, balanced=self.metric in BALANCED
            )
            # Of two classes only the second has a row; the first keeps zeros.
            rows = seen[-len(model.coef_) :]
            weights[rows], bias[rows] = model.coef_, model.intercept_
        return weights, bias

    def link(self, sums: np.ndarray) -> np.ndarray:
        return softmax(sums, axis=1)

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """The mean negative log probability of the true class."""
        losses = pd.Series(-np.log((outputs * truth).sum(axis=1).clip(1e-6)))
        if self.metric in BALANCED:
            losses = losses.groupby(truth.argmax(axis=1)).mean()
        return float(losses.mean())

    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        """The likeliest of the classes that the target scores."""
        if not (legal := np.isin(model["names"], self.target.scored_classes)).any():
            raise InputError(f"The model knows none of the classes of {self.target.name}.")
        return {
            self.target.name: np.asarray(model["names"])[legal][outputs[:, legal].argmax(axis=1)]
        }
