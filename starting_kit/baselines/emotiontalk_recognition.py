"""Logistic regression on TF-IDF of characters and their pairs, with optional fusion of audio."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from affectbench.problems import Findings, describe
from affectbench.reading.columns import Column
from affectbench.reading.delimited import read_delimited
from affectbench.reading.columns import media_stem
from affectbench.reading.sources import Source
from affectbench.tracks.emotiontalk_recognition import EMOTION_COLUMNS
from baselines.acoustics import utterance_features
from baselines.classifier import Features, fit_classifier, log_loss, probabilities
from baselines.console import InputError, first_few, note
from baselines.corpus import FOLD, Corpus
from baselines.parameters import Parameters
from baselines.tuning import trained_on

OPTIONS = {"audio": "Fuse a classifier on WAV files with the one on transcripts."}

# The release's file also has `emotion`. That is a label, so it is not among these.
_TRANSCRIPT = (Column("name", aliases=("id", "file_name")), Column("chinese", aliases=("text",)))
# A transcriber's mark, such as [laughing], is one token; so is any other character.
_TOKEN = r"\[[a-z/]+\]|\S"
# Marks of overlapping speech fall inside words, and would split their pairs.
_OVERLAP = re.compile(r"\[/?over/?\]")
_SOURCES = {
    "emotion": ("text", "audio"),
    "sentiment": ("text", "audio"),
    "text_emotion": ("text",),
    "audio_emotion": ("audio",),
}
_AUDIO_SHARES = np.linspace(0, 1, 11)


def _transcripts(corpus: Corpus) -> list[str]:
    """Each row's text, from every `transcription.csv` among the media."""
    paths = corpus.media.files([".csv"]).get("transcription", [])
    if not paths:
        raise InputError(f"{corpus.media} has no transcription.csv. Copy the corpus's there.")
    texts: dict[str, str] = {}
    for path in paths:
        # A row's values stay out of messages, since one of them may be a label.
        findings = Findings(secret=True)
        table = read_delimited(Source.at(path, str(path)), _TRANSCRIPT, findings)
        if table is None or findings.problems:
            raise InputError(f"{path} cannot be used.\n{describe(findings.problems)}")
        for name, text in zip(table.map("name", media_stem), table.text("chinese"), strict=True):
            if texts.setdefault(name, text) != text:
                raise InputError(f"{path} gives {first_few([name])} a second text. Keep one.")
    if missing := [name for name in corpus.rows["id"] if media_stem(name) not in texts]:
        raise InputError(f"{first_few(paths)} has no row for {first_few(missing)}. Add them.")
    return [_OVERLAP.sub("", texts[media_stem(name)]) for name in corpus.rows["id"]]


def _counter(vocabulary: Sequence[str] | None = None) -> CountVectorizer:
    return CountVectorizer(
        token_pattern=_TOKEN, ngram_range=(1, 2), min_df=2, vocabulary=vocabulary, dtype=float
    )


def _fit_terms(texts: Sequence[str]) -> Parameters:
    counter = _counter()
    try:
        counts = counter.fit_transform(texts)
    except ValueError:
        raise InputError("No character occurs in two training transcripts. Add more.") from None
    return {"names": counter.get_feature_names_out(), "idf": TfidfTransformer().fit(counts).idf_}


def _tfidf(terms: Parameters, texts: Sequence[str]) -> Features:
    counts = _counter(terms["names"].tolist()).transform(texts)
    counts.data = (1 + np.log(counts.data)) * terms["idf"][counts.indices]
    return normalize(counts)


def _fuse(given: dict[str, pd.DataFrame], audio_share: float) -> pd.DataFrame:
    if len(given) == 1:
        return next(iter(given.values()))
    return (1 - audio_share) * given["text"] + audio_share * given["audio"]


def _fit_label(
    features: dict[str, Features], truth: np.ndarray, fold: np.ndarray, label: str
) -> Parameters:
    """A classifier on each source, and the audio's share in their mean. Skips empty truths."""
    rows = truth != ""
    models, given = {}, {}
    for source, matrix in features.items():
        models[source], given[source] = fit_classifier(
            matrix[rows], truth[rows], fold[rows], f"{label} from {source}"
        )
    share = 0.5
    if len(given) > 1 and len(held := given["text"].index):
        share = min(_AUDIO_SHARES, key=lambda s: log_loss(_fuse(given, s), truth[rows][held]))
        note(f"{label}: audio weighs {share:.1f}.")
    return {"classifiers": models, "audio_share": share}


def train(corpus: Corpus) -> Parameters:
    """Fit the multimodal labels, and the labels of each modality that is read."""
    rows, fold = corpus.rows, corpus.rows[FOLD].to_numpy()
    texts = _transcripts(corpus)
    terms = _fit_terms([texts[at] for at in np.flatnonzero(trained_on(fold))])
    features = {"text": _tfidf(terms, texts)}
    if "audio" in corpus.options:
        features["audio"] = utterance_features(corpus.media, rows["id"])
    if not rows["sentiment"].any():
        raise InputError("Every training sentiment is 0, so there is no sign to learn.")
    signs = np.select([rows["sentiment"] < 0, rows["sentiment"] > 0], ["negative", "positive"], "")
    rows, labels = rows.assign(sentiment=signs), {}
    for label, sources in _SOURCES.items():
        usable = {source: features[source] for source in sources if source in features}
        if label in rows and usable:
            labels[label] = _fit_label(usable, rows[label].to_numpy(str), fold, label)
    return {"terms": terms, "labels": labels}


def predict(corpus: Corpus, parameters: Parameters) -> pd.DataFrame:
    """Each column's likeliest class. A four-class column takes the likeliest of its four."""
    features = {"text": _tfidf(parameters["terms"], _transcripts(corpus))}
    if "audio" in parameters["labels"]["emotion"]["classifiers"]:
        features["audio"] = utterance_features(corpus.media, corpus.rows["id"])
    given = {}
    for label, fitted in parameters["labels"].items():
        each = {s: probabilities(model, features[s]) for s, model in fitted["classifiers"].items()}
        given[label] = _fuse(each, float(fitted["audio_share"]))
    columns = {
        column: given[label].reindex(columns=classes, fill_value=0).idxmax(axis=1)
        for column, (label, classes) in EMOTION_COLUMNS.items()
        if label in given
    }
    return corpus.rows.assign(**columns, sentiment=given["sentiment"].idxmax(axis=1))
