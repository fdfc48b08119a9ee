"""TF-IDF of words and their pairs. In Chinese, Japanese and Thai, of characters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from baselines.console import InputError
from baselines.encoders.encoder import Encoder, Features
from baselines.model_file import Parameters

# A transcriber's mark such as [laughing], a word of a script with spaces, or any other character.
_TOKEN = r"\[[a-z/]+\]|[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+|\S"


class Tfidf(Encoder):
    """The built-in encoder of text. Its terms occur in at least two training texts."""

    kind = "tfidf"
    modality = "text"

    def __init__(self, token: Any = _TOKEN, terms: Any = None, idf: Any = None) -> None:
        self.token, self.terms, self.idf = str(token), terms, idf

    def _counter(self, terms: Sequence[str] | None = None) -> CountVectorizer:
        return CountVectorizer(
            token_pattern=self.token, ngram_range=(1, 2), min_df=2, vocabulary=terms, dtype=float
        )

    def fit(self, inputs: Sequence[str]) -> None:
        counter = self._counter()
        try:
            counts = counter.fit_transform(inputs)
        except ValueError:
            raise InputError("No word occurs in two training texts. Add more.") from None
        self.terms, self.idf = counter.get_feature_names_out(), TfidfTransformer().fit(counts).idf_

    def parameters(self) -> Parameters:
        return {"token": self.token, "terms": self.terms, "idf": self.idf}

    def summaries(self, inputs: Sequence[str]) -> Features:
        counts = self._counter(self.terms.tolist()).transform(inputs)
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return normalize(counts)
