"""Synthetic emotion classes, arousal, valence and dominance of speaking turns."""

import numpy as np
import pandas as pd

from affectbench_toolkit.importers.corpora.hooks import DemoData, noisy_classes

_CLASSES = tuple("ASHUFDCN")
_ATTRIBUTES, LOW, HIGH = ("EmoAct", "EmoVal", "EmoDom"), 1, 7


def recordings(size: int, first: int) -> pd.DataFrame:
    """File names in the corpus's pattern."""
    names = [f"DEMO-PODCAST_{number + 1:04d}.wav" for number in range(first, first + size)]
    return pd.DataFrame({"FileName": names})


def _classes(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """The classes are equally likely."""
    return recordings(size, first).assign(EmoClass=rng.choice(_CLASSES, size))


def _predict_classes(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The true class, or any."""
    classes = noisy_classes(labels["EmoClass"], _CLASSES, rng, skill)
    return labels[["FileName"]].assign(EmoClass=classes)


CLASSES = DemoData(_classes, _predict_classes, size=240, real_size=3200)


def _ratings(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(4.2, 1, size).clip(LOW, HIGH)


def _attributes(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Values around the middle of the scale."""
    return recordings(size, first).assign(**{c: _ratings(rng, size).round(1) for c in _ATTRIBUTES})


def _predict_attributes(
    labels: pd.DataFrame, rng: np.random.Generator, skill: float
) -> pd.DataFrame:
    """The truth, blended with unrelated values."""
    blend = {c: skill * labels[c] + (1 - skill) * _ratings(rng, len(labels)) for c in _ATTRIBUTES}
    return labels[["FileName"]].assign(**blend).round(3)


ATTRIBUTES = DemoData(_attributes, _predict_attributes, size=240, real_size=3200)
