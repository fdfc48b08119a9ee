"""Of several texts, the one that agrees most with the others."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from affectbench.metrics.tokens import tokenize


def _grams(text: str) -> list[str]:
    tokens = tokenize(text)
    return [*tokens, *map(" ".join, pairwise(tokens))]


def text_vectors(texts: Iterable[str]) -> Any:
    """A sparse row of unit length for each text, from its tokens and their pairs."""
    return TfidfVectorizer(analyzer=_grams, use_idf=False).fit_transform(texts)


def most_typical(vectors: Any, rows: np.ndarray) -> int:
    """The one of `rows` whose text is most like the rest; of equals, the first."""
    chosen = vectors[rows]
    likeness = chosen @ np.asarray(chosen.sum(axis=0)).ravel()
    return int(rows[likeness.round(9).argmax()])
