"""Retrieve captions: the most typical one among the training utterances that sound most alike."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from affectbench.tracks.emotiontalk_caption import DIMENSIONS
from baselines.acoustics import utterance_features
from baselines.consensus import most_typical, text_vectors
from baselines.console import note, progress
from baselines.corpus import FOLD, Corpus
from baselines.parameters import Parameters
from baselines.tuning import splits, standardizer, trained_on

_NEIGHBOURS = (1, 3, 7, 15, 31, 63)
_TUNING_UTTERANCES = 200


def _nearest(known: np.ndarray, asked: np.ndarray, count: int) -> np.ndarray:
    """For each asked row, the positions of the nearest known rows, nearest first."""
    mean, scale = standardizer(known)
    search = NearestNeighbors(n_neighbors=min(count, len(known))).fit((known - mean) / scale)
    return search.kneighbors((asked - mean) / scale, return_distance=False)


def _captions_of(owners: np.ndarray) -> list[np.ndarray]:
    """For each utterance, the positions of its captions. `owners` is sorted."""
    return np.split(np.arange(len(owners)), np.flatnonzero(np.diff(owners)) + 1)


def _retrieve(vectors: Any, captions_of: list[np.ndarray], neighbours: np.ndarray) -> int:
    return most_typical(vectors, np.concatenate([captions_of[at] for at in neighbours]))


def _tune(features: np.ndarray, fold: np.ndarray, texts: pd.Series, owners: np.ndarray) -> int:
    """The number of neighbours whose pick is most like the held-out references."""
    vectors, captions_of = text_vectors(texts), _captions_of(owners)
    likeness = dict.fromkeys(_NEIGHBOURS, 0.0)
    for fit, held in splits(fold):
        asked = np.random.default_rng(0).permutation(np.flatnonzero(held))[:_TUNING_UTTERANCES]
        nearest = np.flatnonzero(fit)[_nearest(features[fit], features[asked], _NEIGHBOURS[-1])]
        truth = vectors[[captions_of[utterance][0] for utterance in asked]]
        for count in likeness:
            picks = [_retrieve(vectors, captions_of, row[:count]) for row in nearest]
            likeness[count] += vectors[picks].multiply(truth).sum()
    return max(likeness, key=likeness.__getitem__)


def train(corpus: Corpus) -> Parameters:
    """Keep each training utterance's features and captions."""
    utterances = corpus.rows.drop_duplicates("id")
    rows = corpus.rows.assign(owner=pd.factorize(corpus.rows["id"])[0])
    features, fold = utterance_features(corpus.media, utterances["id"]), utterances[FOLD].to_numpy()
    kept, captions = trained_on(fold), {}
    for dimension in progress(DIMENSIONS, "Tuning retrieval"):
        of = rows[rows["dimension"] == dimension]
        owners = of["owner"].to_numpy()
        count = _tune(features, fold, of["caption"], owners)
        note(f"{dimension}: {count} nearest.")
        texts = of["caption"].to_numpy()[kept[owners]]
        captions[dimension] = {"texts": texts, "owners": owners[kept[owners]], "neighbours": count}
    return {"features": features[kept], "captions": captions}


def predict(corpus: Corpus, parameters: Parameters) -> pd.DataFrame:
    """A training caption for each utterance and dimension."""
    features = utterance_features(corpus.media, corpus.rows["id"])
    nearest = _nearest(parameters["features"], features, _NEIGHBOURS[-1])
    columns = {}
    for dimension in progress(DIMENSIONS, "Retrieving"):
        known = parameters["captions"][dimension]
        vectors, captions_of = text_vectors(known["texts"]), _captions_of(known["owners"])
        picks = [_retrieve(vectors, captions_of, row[: known["neighbours"]]) for row in nearest]
        columns[dimension] = known["texts"][picks]
    return corpus.rows.assign(**columns)
