"""Ridge regression for attributes that are scored by CCC."""

from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from affectbench.metrics.concordance import ccc
from baselines.console import note, progress
from baselines.parameters import Parameters
from baselines.tuning import splits, standardizer, trained_on

# Penalties for each training row, so that they mean the same on a corpus of any size.
_PENALTIES = (0.001, 0.01, 0.1, 1.0, 10.0)


def regress(model: Parameters, features: np.ndarray) -> np.ndarray:
    """A column for each attribute."""
    return features @ model["weights"].T + model["bias"]


def _fit(features: np.ndarray, targets: np.ndarray, penalty: float) -> Parameters:
    mean, scale = standardizer(features)
    ridge = Ridge(alpha=penalty * len(features), copy_X=False)
    ridge.fit((features - mean) / scale, targets)
    weights = ridge.coef_.reshape(targets.shape[1], -1) / scale
    # Least squares shrinks towards the mean, and CCC punishes that: restore the spread.
    weights *= (targets.std(axis=0) / standardizer(features @ weights.T)[1])[:, None]
    return {"weights": weights, "bias": targets.mean(axis=0) - weights @ mean}


def mean_ccc(targets: np.ndarray, given: np.ndarray) -> float:
    """The mean CCC of the columns."""
    return float(np.mean([ccc(*pair) for pair in zip(targets.T, given.T, strict=True)]))


def fit_ridge(
    features: np.ndarray, targets: np.ndarray, fold: Any
) -> tuple[Parameters, np.ndarray]:
    """A model tuned for mean CCC, and what held-out rows got; NaN in the other rows."""
    fold = np.asarray(fold)
    folds, final = splits(fold), trained_on(fold)
    trials = {penalty: np.full(targets.shape, np.nan) for penalty in _PENALTIES}
    penalty = _PENALTIES[len(_PENALTIES) // 2]
    if folds:
        for tried in progress(_PENALTIES, "Tuning ridge"):
            for fit, held in folds:
                model = _fit(features[fit], targets[fit], tried)
                trials[tried][held] = regress(model, features[held])
        held = np.any([held for _, held in folds], axis=0)
        scores = {tried: mean_ccc(targets[held], given[held]) for tried, given in trials.items()}
        penalty = max(scores, key=scores.__getitem__)
        note(f"Ridge: penalty {penalty:g}, held-out CCC {scores[penalty]:.4f}.")
    else:
        note("Ridge: too few groups to tune on.")
    return _fit(features[final], targets[final], penalty), trials[penalty]
