"""Ridge regression on acoustic statistics."""

import pandas as pd

from affectbench.tracks.msp_podcast_attributes import ATTRIBUTES, HIGH, LOW
from baselines.acoustics import utterance_features
from baselines.corpus import FOLD, Corpus
from baselines.parameters import Parameters
from baselines.ridge import fit_ridge, regress


def train(corpus: Corpus) -> Parameters:
    """Choose the penalty by held-out CCC."""
    features = utterance_features(corpus.media, corpus.rows["FileName"])
    return fit_ridge(features, corpus.rows[list(ATTRIBUTES)].to_numpy(), corpus.rows[FOLD])[0]


def predict(corpus: Corpus, parameters: Parameters) -> pd.DataFrame:
    """Each recording's three values, kept on the scale."""
    values = regress(parameters, utterance_features(corpus.media, corpus.rows["FileName"]))
    return corpus.rows.join(pd.DataFrame(values.clip(LOW, HIGH).round(3), columns=list(ATTRIBUTES)))
