"""Classify a clip's motion, then give the answers that training clips of that class got."""

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.tracks.megc_vqa import QUESTIONS, classes_named
from baselines.classifier import classify, fit_classifier, probabilities
from baselines.consensus import most_typical, text_vectors
from baselines.console import InputError, progress
from baselines.corpus import FOLD, Corpus
from baselines.face_motion import clip_features, note_faceless
from baselines.parameters import Parameters
from baselines.tuning import trained_on
from baselines.videos import find_videos

_CLIP = ["dataset", "video"]


def _clips(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """The features of each clip, and each row's clip."""
    clip = corpus.rows.groupby(_CLIP, observed=True, sort=False).ngroup().to_numpy()
    names = corpus.rows[_CLIP].drop_duplicates().to_numpy()
    paths = find_videos(corpus.media, [(dataset, "", video) for dataset, video in names])
    read = [clip_features(path) for path in progress(paths, "Reading clips")]
    note_faceless([has_face for _, has_face in read])
    return np.array([features for features, _ in read]), clip


def _plain(questions: pd.Series) -> np.ndarray:
    return np.array([" ".join(tokenize(question)) for question in questions])


def train(corpus: Corpus) -> Parameters:
    """Fit a classifier for each level, and keep each answer with its clip's classes."""
    rows, fold = corpus.rows, corpus.rows[FOLD].to_numpy()
    features, clip = _clips(corpus)
    known = {"question": _plain(rows["question"]), "answer": rows["answer"].to_numpy()}
    parameters = {}
    for level, question in QUESTIONS.items():
        asks, named = classes_named(rows["question"], list(rows["answer"]), level, corpus.settings)
        if not (asks & trained_on(fold)).any():
            raise InputError(f"No training clip is asked '{question}', so there is no class.")
        parameters[level], _ = fit_classifier(
            features[clip[asks]], named[asks], fold[asks], f"{level} class", balanced=True
        )
        of_clip = np.full(len(features), "", dtype=object)
        of_clip[clip[asks]] = named[asks]
        known[level] = of_clip[clip]
    return parameters | {"known": {name: of[trained_on(fold)] for name, of in known.items()}}


def _classes(parameters: Parameters, features: np.ndarray) -> dict[str, np.ndarray]:
    """The likeliest coarse class, and the likeliest fine class that goes with it."""
    coarse, known = classify(parameters["coarse"], features), parameters["known"]
    given = probabilities(parameters["fine"], features)
    fits = np.array([given.columns.isin(known["fine"][known["coarse"] == c]) for c in coarse])
    return {"coarse": coarse, "fine": (given + fits).idxmax(axis=1).to_numpy()}


def predict(corpus: Corpus, parameters: Parameters) -> pd.DataFrame:
    """The typical answer to the nearest training question, among clips of the same class."""
    features, clip = _clips(corpus)
    classes, known = _classes(parameters, features), parameters["known"]
    asked, seen = _plain(corpus.rows["question"]), np.unique(known["question"])
    questions = text_vectors([*seen, *asked])
    nearest = seen[(questions[len(seen) :] @ questions[: len(seen)].T).toarray().argmax(axis=1)]
    vectors, answers = text_vectors(known["answer"]), []
    for question, number in zip(nearest, clip, strict=True):
        alike = known["question"] == question
        for level in ("coarse", "fine"):
            narrower = alike & (known[level] == classes[level][number])
            alike = narrower if narrower.any() else alike
        answers.append(str(known["answer"][most_typical(vectors, np.flatnonzero(alike))]))
    return corpus.rows.assign(answer=answers)
