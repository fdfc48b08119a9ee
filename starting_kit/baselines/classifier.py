"""Logistic regression, with its penalty chosen by log loss on held-out rows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from baselines.console import note, progress
from baselines.parameters import Parameters
from baselines.tuning import splits, standardizer, trained_on

Features = Any
"""A row an item: an array, which is standardized here, or a sparse matrix, which is not."""

_THREADS = ThreadpoolController()
_DENSE_C = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_SPARSE_C = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)


def _fit(features: Features, truth: np.ndarray, c: float, balanced: bool) -> Parameters:
    classes = np.unique(truth)
    weights, bias = np.zeros((len(classes), features.shape[1])), np.zeros(len(classes))
    if len(classes) > 1:
        mean, scale = np.zeros(features.shape[1]), np.ones(features.shape[1])
        if not issparse(features):
            mean, scale = standardizer(features)
            features = (features - mean) / scale
        model = LogisticRegression(
            C=c, class_weight="balanced" if balanced else None, solver="newton-cg"
        )
        # The products are so small that threads only wait for each other.
        with _THREADS.limit(limits=1):
            model.fit(features, truth)
        # Of two classes only the second has a row; the first keeps zeros.
        rows = len(model.coef_)
        weights[-rows:] = model.coef_ / scale
        bias[-rows:] = model.intercept_ - weights[-rows:] @ mean
    return {"classes": classes, "weights": weights, "bias": bias}


def probabilities(classifier: Parameters, features: Features) -> pd.DataFrame:
    """Each row's probability of each class that was seen in training."""
    logits = features @ classifier["weights"].T + classifier["bias"]
    return pd.DataFrame(softmax(logits, axis=1), columns=classifier["classes"])


def classify(classifier: Parameters, features: Features) -> np.ndarray:
    """Each row's likeliest class."""
    return classifier["classes"][probabilities(classifier, features).to_numpy().argmax(axis=1)]


def log_loss(given: pd.DataFrame, truth: np.ndarray, balanced: bool = False) -> float:
    """The mean negative log probability of the truth; with `balanced`, classes weigh alike."""
    is_true = given.columns.to_numpy(str) == truth[:, None]
    losses = pd.Series(-np.log((given.to_numpy() * is_true).sum(axis=1).clip(1e-6)))
    return float((losses.groupby(truth).mean() if balanced else losses).mean())


def fit_classifier(
    features: Features, truth: Any, fold: Any, name: str, *, balanced: bool = False
) -> tuple[Parameters, pd.DataFrame]:
    """A tuned classifier, and the probabilities that held-out rows got, by row number.

    With `balanced`, rare classes weigh as much as common ones, which suits macro averages.
    """
    truth, fold = np.asarray(truth, dtype=str), np.asarray(fold)
    candidates = _SPARSE_C if issparse(features) else _DENSE_C
    folds, final = splits(fold), trained_on(fold)
    if not folds:
        note(f"{name}: too few groups to tune on.")
        return _fit(features, truth, 1.0, balanced), pd.DataFrame()
    best: tuple[float, float, list[Parameters], pd.DataFrame] | None = None
    for c in progress(candidates, f"Tuning {name}"):
        models = [_fit(features[fit], truth[fit], c, balanced) for fit, _ in folds]
        given = pd.concat(
            probabilities(model, features[held]).set_axis(np.flatnonzero(held))
            for model, (_, held) in zip(models, folds, strict=True)
        ).fillna(0)
        loss = log_loss(given, truth[given.index], balanced)
        # The loss has one minimum, and weak penalties are the slow ones to fit.
        if best and loss >= best[0]:
            break
        best = loss, c, models, given
    assert best
    _, c, models, given = best
    accuracy = np.mean(given.idxmax(axis=1).to_numpy(str) == truth[given.index])
    note(f"{name}: C = {c:g}, held-out accuracy {accuracy:.4f}.")
    if np.array_equal(folds[0][0], final):
        return models[0], given
    return _fit(features[final], truth[final], c, balanced), given
