"""Synthetic arousal, valence and dominance of speaking turns."""

import numpy as np
import pandas as pd

from affectbench.catalogue import built_in
from affectbench_toolkit.demo.msp_podcast_categorical import recordings

ATTRIBUTES, LOW, HIGH = tuple(built_in("msp-podcast-attributes").targets), 1, 7
DEMO_SIZE, REAL_SIZE = 240, 3200


def _ratings(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(4.2, 1, size).clip(LOW, HIGH)


def labels(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Values around the middle of the scale."""
    return recordings(size, first).assign(**{c: _ratings(rng, size).round(1) for c in ATTRIBUTES})


def predict(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The truth, blended with unrelated values."""
    blend = {c: skill * labels[c] + (1 - skill) * _ratings(rng, len(labels)) for c in ATTRIBUTES}
    return labels[["FileName"]].assign(**blend).round(3)
