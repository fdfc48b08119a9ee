"""Synthetic arousal, valence and dominance of speaking turns."""

import numpy as np
import pandas as pd

from affectbench_toolkit.corpora.msp_podcast.demo_classes import recordings
from affectbench_toolkit.corpora.synthetic import DemoData

ATTRIBUTES, LOW, HIGH = ("EmoAct", "EmoVal", "EmoDom"), 1, 7


def _ratings(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(4.2, 1, size).clip(LOW, HIGH)


def labels(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Values around the middle of the scale."""
    return recordings(size, first).assign(**{c: _ratings(rng, size).round(1) for c in ATTRIBUTES})


def predict(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The truth, blended with unrelated values."""
    blend = {c: skill * labels[c] + (1 - skill) * _ratings(rng, len(labels)) for c in ATTRIBUTES}
    return labels[["FileName"]].assign(**blend).round(3)


DEMO = DemoData(labels, predict, size=240, real_size=3200)
