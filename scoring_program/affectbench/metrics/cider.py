"""CIDEr-D (Vedantam et al., 2015) as the COCO tools compute it, on sparse n-gram counts."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from affectbench.metrics.ratios import ratio
from affectbench.metrics.tokens import Text, references_of, tokens_of

_ORDERS = 4
_SIGMA = 6.0
_REFERENCES_AT_ONCE = 2_000


def cider_d(references: Sequence[str | Sequence[Text]], candidates: Sequence[Text]) -> np.ndarray:
    """Each candidate's score, from 0 to 10. N-grams are weighted by their rarity in `references`.

    >>> references = [["语速很快，声音很大"], ["听起来有些难过"]]
    >>> cider_d(references, ["语速很快，声音很大", "好"]).round(4).tolist()
    [10.0, 0.0]
    """
    if len(references) != len(candidates) or not len(candidates):
        raise ValueError("expected one list of references for each candidate")
    truths = [references_of(texts) for texts in references]
    item_of = np.repeat(np.arange(len(truths)), [len(texts) for texts in truths])
    texts = [*map(tokens_of, candidates), *chain.from_iterable(truths)]
    similarity = np.sum([_cosines(counts, item_of) for counts in _counts(texts)], axis=0)
    # COCO measures a text's length in bigrams.
    bigrams = np.array([max(len(text) - 1, 0) for text in texts])
    similarity *= np.exp(-((bigrams[item_of] - bigrams[len(truths) :]) ** 2) / (2 * _SIGMA**2))
    return 10 / _ORDERS * np.bincount(item_of, similarity) / np.bincount(item_of)


def _counts(texts: Sequence[Sequence[str]]) -> Iterator[Any]:
    """For each order, a sparse matrix of how often each text has each n-gram."""
    from scipy.sparse import csr_array

    vocabulary = {token: at for at, token in enumerate(dict.fromkeys(chain.from_iterable(texts)))}
    tokens = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(texts)), np.int32)
    text_of = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in texts])
    grams = tokens
    for extra in range(_ORDERS):
        if extra:
            grams = _numbered(grams[:-1].astype(np.int64) * len(vocabulary) + tokens[extra:])
        inside = text_of[: len(grams)] == text_of[extra:]
        yield csr_array(
            (np.ones(inside.sum()), (text_of[extra:][inside], grams[inside])),
            shape=(len(texts), grams.max(initial=0) + 1),
        )


def _numbered(values: np.ndarray) -> np.ndarray:
    """Small numbers that are equal where the values are, in less memory than `np.unique` takes."""
    order = np.argsort(values)
    numbers = np.empty(len(values), np.int32)
    numbers[order] = np.cumsum(np.diff(values[order], prepend=-1) != 0, dtype=np.int32)
    return numbers


def _cosines(vectors: Any, item_of: np.ndarray) -> np.ndarray:
    """The clipped cosine of each reference with its candidate. The candidates' rows come first."""
    from scipy.sparse import csr_array

    items, pairs = item_of[-1] + 1, len(item_of)
    rows = np.arange(items, items + pairs)
    pooling = csr_array((np.ones(pairs), (item_of, rows)), shape=(items, items + pairs))
    frequency = np.bincount((pooling @ vectors).indices, minlength=vectors.shape[1])
    vectors.data *= np.log(items / np.maximum(frequency, 1))[vectors.indices]
    cosines = []
    for start in range(0, pairs, _REFERENCES_AT_ONCE):
        block = slice(start, start + _REFERENCES_AT_ONCE)
        given, truth = vectors[item_of[block]], vectors[rows[block]]
        norms = np.sqrt(given.power(2).sum(axis=1) * truth.power(2).sum(axis=1))
        cosines.append(ratio(given.minimum(truth).multiply(truth).sum(axis=1), norms))
    return np.concatenate(cosines)
