"""What each model metric provides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Scorer:
    """A metric with its models loaded."""

    encoder: str
    """Names all that `encode` depends on, for the signature and the cache."""
    encode: Callable[[Sequence[str]], list[np.ndarray]]
    """An array for each text. The arrays differ in their first axis at most."""
    compare: Callable[[np.ndarray, list[np.ndarray]], float]
    """The score of one encoded caption, given its encoded references."""
    are_cut: Callable[[Sequence[str]], list[bool]] = lambda texts: [False] * len(texts)
    """Which texts are longer than the model reads."""
    listen: Callable[[Sequence[Path]], list[np.ndarray]] | None = None
    """Encodes recordings, for a metric that compares with them instead of the references."""
    weigh: Callable[[Sequence[str]], np.ndarray] = lambda texts: np.ones(len(texts))
    """A factor for each caption's score."""
    provenance: Mapping[str, str] = field(default_factory=dict)
    """Further facts for the signature."""


def mean_cosine(caption: np.ndarray, references: list[np.ndarray]) -> float:
    """A `Scorer.compare` for vectors of length 1."""
    return float(np.clip(np.mean([caption @ truth for truth in references]), -1, 1))
