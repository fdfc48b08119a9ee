"""Synthetic emotion classes of speaking turns."""

import numpy as np
import pandas as pd

from affectbench_toolkit.corpora.synthetic import DemoData, noisy_classes

CLASSES = tuple("ASHUFDCN")


def recordings(size: int, first: int) -> pd.DataFrame:
    """File names in the corpus's pattern."""
    names = [f"DEMO-PODCAST_{number + 1:04d}.wav" for number in range(first, first + size)]
    return pd.DataFrame({"FileName": names})


def labels(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """The classes are equally likely."""
    return recordings(size, first).assign(EmoClass=rng.choice(list(CLASSES), size))


def predict(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The true class, or any."""
    classes = noisy_classes(labels["EmoClass"], list(CLASSES), rng, skill)
    return labels[["FileName"]].assign(EmoClass=classes)


DEMO = DemoData(labels, predict, size=240, real_size=3200)
