"""Confusion matrices."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Confusion:
    """Counts by true class (rows) and predicted class (columns, which begin with the rows)."""

    title: str
    rows: list[str]
    columns: list[str]
    counts: np.ndarray


def confusion(
    title: str,
    truth: Iterable[str],
    prediction: Iterable[str],
    classes: Sequence[str],
    rest: str = "other",
) -> Confusion:
    """As in the scores, only truths among `classes` count. Other predictions come under `rest`."""
    pairs = Counter(
        (true, given if given in classes else None)
        for true, given in zip(truth, prediction, strict=True)
    )
    counts = np.array([[pairs[true, given] for given in (*classes, None)] for true in classes])
    if counts[:, -1].any():
        return Confusion(title, list(classes), [*classes, rest], counts)
    return Confusion(title, list(classes), list(classes), counts[:, :-1])
