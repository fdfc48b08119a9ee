"""Logistic regression on acoustic statistics, with rare classes weighted up for macro F1."""

import pandas as pd

from baselines.acoustics import utterance_features
from baselines.classifier import classify, fit_classifier
from baselines.corpus import FOLD, Corpus
from baselines.parameters import Parameters


def train(corpus: Corpus) -> Parameters:
    """Choose the penalty on held-out rows."""
    rows = corpus.rows
    features = utterance_features(corpus.media, rows["FileName"])
    return fit_classifier(features, rows["EmoClass"], rows[FOLD], "EmoClass", balanced=True)[0]


def predict(corpus: Corpus, parameters: Parameters) -> pd.DataFrame:
    """Each recording's likeliest class."""
    features = utterance_features(corpus.media, corpus.rows["FileName"])
    return corpus.rows.assign(EmoClass=classify(parameters, features))
