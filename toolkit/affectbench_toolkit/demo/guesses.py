"""How a simulated system errs on classes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def guess(
    truth: ArrayLike, classes: Sequence[str], rng: np.random.Generator, skill: float
) -> np.ndarray:
    """The truth with probability `skill`, else any of `classes`."""
    true = np.asarray(truth, dtype=object)
    return np.where(rng.random(len(true)) < skill, true, rng.choice(classes, len(true)))
