"""Write a text by retrieval: the most typical one among the most similar training items."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from affectbench.metrics.tokens import tokenize
from affectbench.targets.target import QUESTION
from baselines.console import InputError, note, progress
from baselines.data import FOLD, splits, trained_on
from baselines.encoders.encoder import Features
from baselines.heads.head import Matrix, matrix, standardizer
from baselines.model_file import Parameters

_NEIGHBOURS = (1, 3, 7, 15, 31, 63)
_TUNING_ITEMS = 200
# So large that an answer comes from the same question, if training has it.
_QUESTION_WEIGHT = 100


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


def _matrices(sources: Sequence[Features]) -> list[Matrix]:
    """Each encoder's middle band, which is the only one of most."""
    return [f if sparse.issparse(f) else matrix(f, [f.shape[1] // 2]) for f in sources]


def _with_questions(
    known: list[Matrix], asked: list[Matrix], seen: Sequence[str], questions: Sequence[str]
) -> tuple[list[Matrix], list[Matrix]]:
    if not len(seen):
        return known, asked
    vectors = _QUESTION_WEIGHT * text_vectors([*seen, *questions])
    return [*known, vectors[: len(seen)]], [*asked, vectors[len(seen) :]]


def _nearest(known: Sequence[Matrix], asked: Sequence[Matrix]) -> np.ndarray:
    """For each asked row, the positions of the nearest known rows. Encoders weigh alike."""
    sides = []
    for old, new in zip(known, asked, strict=True):
        if not sparse.issparse(old):
            mean, scale = standardizer(old)
            old, new = ((side - mean) / scale / np.sqrt(len(mean)) for side in (old, new))
        sides.append((old, new))
    join = sparse.hstack if any(map(sparse.issparse, known)) else np.hstack
    old, new = map(join, zip(*sides, strict=True))
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS[-1], old.shape[0])).fit(old)
    return search.kneighbors(new, return_distance=False)


def _references(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """All the texts of a column of tuples, and the row of each."""
    texts = column.reset_index(drop=True).explode().dropna()
    return texts.to_numpy(), texts.index.to_numpy()


def _picks(vectors: Any, owners: np.ndarray, nearest: np.ndarray, count: int) -> list[int]:
    """For each row of `nearest`, the most typical text of its first `count` that have any."""
    texts_of, picks = pd.Series(owners).groupby(owners).indices, []
    for row in nearest:
        near = [texts_of[at] for at in row if at in texts_of][:count]
        picks.append(most_typical(vectors, np.concatenate(near or list(texts_of.values()))))
    return picks


def fit(names: Sequence[str], sources: Sequence[Features], rows: pd.DataFrame) -> Parameters:
    """Keep the training items' features and texts, and choose how many neighbours to consult."""
    features, fold = _matrices(sources), rows[FOLD].to_numpy()
    questions = rows[QUESTION].to_numpy(str) if QUESTION in rows else np.array([], str)
    compared, _ = _with_questions(features, [], questions.tolist(), [])
    trials = []
    for known, held in splits(fold):
        asked = np.random.default_rng(0).permutation(np.flatnonzero(held))[:_TUNING_ITEMS]
        found = _nearest([f[known] for f in compared], [f[asked] for f in compared])
        trials.append((asked, np.flatnonzero(known)[found]))
    kept, targets = trained_on(fold), {}
    for name in progress(names, "Tuning retrieval"):
        if not rows[name][kept].notna().any():
            raise InputError(f"No training row has a label for {name}.")
        texts, owners = _references(rows[name])
        vectors, likeness = text_vectors(texts), dict.fromkeys(_NEIGHBOURS, 0.0)
        for asked, nearest in trials:
            has_text = np.isin(asked, owners)
            truth = vectors[np.searchsorted(owners, asked[has_text])]
            for count in likeness:
                picks = _picks(vectors, owners, nearest[has_text], count)
                likeness[count] += vectors[picks].multiply(truth).sum()
        count = max(likeness, key=likeness.__getitem__)
        note(f"{name}: chooses among the texts of the {count} nearest training items.")
        texts, owners = _references(rows[name][kept])
        targets[name] = {"texts": texts, "owners": owners, "neighbours": count}
    return {
        "features": {str(at): f[kept] for at, f in enumerate(features)},
        "questions": questions[kept] if len(questions) else questions,
        "targets": targets,
    }


def predict(model: Parameters, sources: Sequence[Features], rows: pd.DataFrame) -> dict[str, Any]:
    """A training text for each row and target."""
    features = list(model["features"].values()), _matrices(sources)
    nearest = _nearest(*_with_questions(*features, model["questions"], rows.get(QUESTION, [])))
    columns = {}
    for name, known in progress(model["targets"].items(), "Retrieving"):
        vectors, count = text_vectors(known["texts"]), int(known["neighbours"])
        columns[name] = known["texts"][_picks(vectors, known["owners"], nearest, count)]
    return columns
