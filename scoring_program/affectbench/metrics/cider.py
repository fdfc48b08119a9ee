"""CIDEr-D (Vedantam et al., 2015) as the COCO tools compute it, on sparse n-gram counts."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from affectbench.metrics.ratios import ratio
from affectbench.metrics.tokens import Text, references_of, tokens_of

_ORDERS = 4
_SIGMA = 6.0


def cider_d(references: Sequence[str | Sequence[Text]], candidates: Sequence[Text]) -> np.ndarray:
    """Each candidate's score, from 0 to 10. N-grams are weighted by their rarity in `references`.

    >>> references = [["语速很快，声音很大"], ["听起来有些难过"]]
    >>> cider_d(references, ["语速很快，声音很大", "好"]).round(4).tolist()
    [10.0, 0.0]
    """
    from scipy.sparse import csr_array

    if len(references) != len(candidates) or not len(candidates):
        raise ValueError("expected one list of references for each candidate")
    truths = [references_of(texts) for texts in references]
    items = len(truths)
    item_of = np.repeat(np.arange(items), [len(texts) for texts in truths])
    texts = [*map(tokens_of, candidates), *chain.from_iterable(truths)]
    lengths = np.array([len(text) for text in texts])
    vocabulary = {token: at for at, token in enumerate(dict.fromkeys(chain.from_iterable(texts)))}
    tokens = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(texts)), np.int64)
    text_of = np.repeat(np.arange(len(texts)), lengths)
    pooling = csr_array((np.ones(len(item_of)), (item_of, np.arange(len(item_of)))))

    similarity = np.zeros(len(item_of))
    grams = tokens
    for extra in range(_ORDERS):
        if extra:
            grams = np.unique(grams[:-1] * len(vocabulary) + tokens[extra:], return_inverse=True)[1]
        inside = text_of[: len(grams)] == text_of[extra:]
        places = text_of[extra:][inside], grams[inside]
        shape = len(texts), grams.max(initial=0) + 1
        vectors = csr_array((np.ones(inside.sum()), places), shape=shape)
        frequency = np.bincount((pooling @ vectors[items:]).indices, minlength=shape[1])
        vectors.data *= np.log(items / np.maximum(frequency, 1))[vectors.indices]
        norms = np.sqrt(vectors.multiply(vectors).sum(axis=1))
        truth = vectors[items:]
        clipped = vectors[item_of].minimum(truth).multiply(truth).sum(axis=1)
        similarity += ratio(clipped, norms[item_of] * norms[items:])

    # COCO measures a text's length in bigrams.
    bigrams = np.maximum(lengths - 1, 0)
    similarity *= np.exp(-((bigrams[item_of] - bigrams[items:]) ** 2) / (2 * _SIGMA**2))
    scores: np.ndarray = 10 / _ORDERS * np.bincount(item_of, similarity) / np.bincount(item_of)
    return scores
