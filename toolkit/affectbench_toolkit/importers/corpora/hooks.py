"""What a corpus may add to its tracks' declarations: checks for the audit, and demo data."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from affectbench.reference import Reference


@dataclass(frozen=True)
class AuditHooks:
    """What the audit of a track can find only by knowing its corpus."""

    oddities: Callable[[Reference], Iterable[str]] = lambda _: ()
    """Sentences on what the organizer should look at."""
    subjects: Callable[[Reference], Iterable[str]] = lambda _: ()
    """Who was recorded, read from the ids. A column of `labels.csv` that says so comes first."""
    subjects_name: str = "subjects"


@dataclass(frozen=True)
class DemoData:
    """How to make up a track's labels, and the predictions of a simulated system.

    A size counts the videos, clips, parts or utterances of a phase.
    """

    labels: Callable[[np.random.Generator, int, int], pd.DataFrame]
    """Takes a size and the first item's number. Gives the rows of `labels.csv`."""
    predict: Callable[[pd.DataFrame, np.random.Generator, float], pd.DataFrame]
    """Takes labels and a skill, from guesswork (0) to the truth (1). Gives an entry's rows."""
    size: int
    real_size: int
    """Of the corpus's test set, for benchmarks."""


def noisy_classes(
    truth: ArrayLike, classes: Sequence[str], rng: np.random.Generator, skill: float
) -> np.ndarray:
    """The truth with probability `skill`, else any of `classes`."""
    true = np.asarray(truth, dtype=object)
    return np.where(rng.random(len(true)) < skill, true, rng.choice(classes, len(true)))
