"""Synthetic traces of arousal, valence and dominance."""

import numpy as np
import pandas as pd

from affectbench_toolkit.importers.corpora.hooks import DemoData

PART, TIME = "Conversation_part", "Central_Time"
ATTRIBUTES = ("Arousal", "Valence", "Dominance")
_DEMO_FRAMES, _REAL_FRAMES = 80, 3019


def _wander(rng: np.random.Generator, parts: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A level for each part, and slow waves around it."""
    count = parts.max() + 1
    values = rng.normal(0, 16, count)[parts]
    for period in (4.3, 11.0, 37.0):
        values += 9 * np.sin(2 * np.pi * (times / period + rng.random(count)[parts]))
    return values


def labels(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Parts of 8 s in the demo, and of five minutes from the real size on."""
    length = _REAL_FRAMES if size >= DEMO.real_size else _DEMO_FRAMES
    parts, times = np.repeat(np.arange(size), length), np.tile(np.arange(length) / 10, size)
    names = [f"DEMO-Conversation_{number + 1:04d}_1" for number in range(first, first + size)]
    traces = {a: (15 + _wander(rng, parts, times)).clip(-100, 100).round(4) for a in ATTRIBUTES}
    return pd.DataFrame({PART: pd.Categorical.from_codes(parts, names), TIME: times, **traces})


def predict(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The truth, blended with an unrelated trace."""
    parts, times = pd.factorize(labels[PART])[0], labels[TIME].to_numpy()
    blend = {
        name: skill * labels[name] + (1 - skill) * (15 + 1.5 * _wander(rng, parts, times))
        for name in ATTRIBUTES
    }
    return labels[[PART, TIME]].join(pd.DataFrame(blend).clip(-100, 100).round(4))


DEMO = DemoData(labels, predict, size=32, real_size=108)
