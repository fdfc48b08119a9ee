"""Which rows tune a model, and which train it."""

import numpy as np

from baselines.corpus import ALWAYS_TRAINED


def splits(fold: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Masks of the rows to fit on and the rows held out, for each fold that leaves both."""
    numbers = np.setdiff1d(fold, [ALWAYS_TRAINED])
    return [(fold != number, fold == number) for number in numbers if (fold != number).any()]


def trained_on(fold: np.ndarray) -> np.ndarray:
    """A mask of the rows that the final model is fitted on: never a validation set."""
    training = fold == ALWAYS_TRAINED
    return training if training.any() else ~training


def standardizer(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the scale of each feature. A constant feature keeps its scale."""
    spread = features.std(axis=0, dtype=float)
    return features.mean(axis=0, dtype=float), np.where(spread > 1e-6, spread, 1)
