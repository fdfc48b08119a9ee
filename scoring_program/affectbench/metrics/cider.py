"""CIDEr-D (Vedantam et al., 2015) as the COCO tools compute it."""

from collections.abc import Sequence

import numpy as np

from affectbench.metrics.corpus import Corpus
from affectbench.metrics.tokens import Text, references_of, tokens_of


def cider_d(references: Sequence[str | Sequence[Text]], candidates: Sequence[Text]) -> np.ndarray:
    """Each candidate's score, from 0 to 10. N-grams are weighted by their rarity in `references`.

    >>> references = [["语速很快，声音很大"], ["听起来有些难过"]]
    >>> cider_d(references, ["语速很快，声音很大", "好"]).round(4).tolist()
    [10.0, 0.0]
    """
    if len(references) != len(candidates) or not len(candidates):
        raise ValueError("expected one list of references for each candidate")
    corpus = Corpus([references_of(texts) for texts in references])
    return corpus.gram_scores(list(map(tokens_of, candidates)))["cider_d"]
