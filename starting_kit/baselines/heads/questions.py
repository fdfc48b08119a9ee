"""Classify a recording, then give the answers that training recordings of that class got.

It serves a track that reads classes out of the answers to some of its questions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.targets import Target
from affectbench.targets.target import QUESTION
from affectbench.track import Track
from baselines.data import FOLD, Data, trained_on
from baselines.encoders.encoder import Features
from baselines.heads import head_for
from baselines.heads.retrieval import most_typical, text_vectors
from baselines.model_file import Parameters


def asked_classes(track: Track) -> list[Target]:
    """The classes that are read out of answers, such as a coarse and then a fine one."""
    return [t for t in track.targets.values() if t.reading and t.is_single and t.classes]


def _plain(questions: pd.Series) -> np.ndarray:
    return np.array([" ".join(tokenize(question)) for question in questions])


def fit(names: Sequence[str], sources: Sequence[Features], data: Data) -> Parameters:
    """Fit a classifier for each class question. Keep each answer with its recording's classes."""
    rows, kept = data.rows, trained_on(data.rows[FOLD].to_numpy())
    recording, classes = data.recording_of_row, {}
    for target in asked_classes(data.track):
        known = rows[target.name].astype(object).groupby(recording).transform("first").fillna("")
        model, _ = head_for(data.track, target).fit(sources, rows)
        classes[target.name] = {"model": model, "known": known.to_numpy(str)[kept]}
    answers = {name: rows[name].str[0].fillna("").to_numpy(str)[kept] for name in names}
    return {"questions": _plain(rows[QUESTION])[kept], "answers": answers, "classes": classes}


def _classes(model: Parameters, sources: Sequence[Features], track: Track) -> list[tuple[Any, Any]]:
    """For each class question, the training answers' classes and each row's likeliest class.

    A class that went with the class before it in training beats one that did not.
    """
    found: list[tuple[Any, Any]] = []
    for target in asked_classes(track):
        of, head = model["classes"][target.name], head_for(track, target)
        outputs = head.outputs(of["model"], sources)
        for known, given in found[-1:]:
            outputs += [np.isin(of["model"]["names"], of["known"][known == c]) for c in given]
        found.append((of["known"], head.columns(of["model"], outputs)[target.name]))
    return found


def predict(model: Parameters, sources: Sequence[Features], data: Data) -> dict[str, Any]:
    """The typical answer to the nearest training question, among recordings of the same class."""
    classes, columns = _classes(model, sources, data.track), {}
    for name, answers in model["answers"].items():
        asked, seen = _plain(data.rows[QUESTION]), np.unique(model["questions"][answers != ""])
        questions = text_vectors([*seen, *asked])
        nearest = seen[(questions[len(seen) :] @ questions[: len(seen)].T).toarray().argmax(axis=1)]
        vectors, picks = text_vectors(answers), []
        for row, question in enumerate(nearest):
            alike = (model["questions"] == question) & (answers != "")
            for known, given in classes:
                narrower = alike & (known == given[row])
                alike = narrower if narrower.any() else alike
            picks.append(most_typical(vectors, np.flatnonzero(alike)))
        columns[name] = answers[picks]
    return columns
