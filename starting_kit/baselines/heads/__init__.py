"""Heads learn targets from features: one for each type of target."""

import pandas as pd

from affectbench.metrics.metric import OWN_RULE
from affectbench.targets import Target
from affectbench.track import Track
from baselines.console import InputError
from baselines.heads.head import Head
from baselines.heads.linear import HEADS
from baselines.model_file import Parameters


def head_for(track: Track, target: Target) -> Head:
    """The linear head for any target but a text."""
    metrics = (score.definition for score in track.scores if target.name in score.targets)
    return HEADS[target.type](target, next(metrics, OWN_RULE))


def heads_to_train(track: Track, rows: pd.DataFrame) -> list[Head]:
    """A head for each column of an entry that is no text; if it is optional, only with labels."""
    return [
        head_for(track, target)
        for target in track.answered
        if not target.is_text
        and (
            not target.optional or (target.columns[0].name in rows and target.is_scored(rows).any())
        )
    ]


def trained_heads(track: Track, models: Parameters) -> list[tuple[Head, Parameters]]:
    """Those heads again, each with its model."""
    targets = [target for target in track.answered if not target.is_text]
    if missing := [t.name for t in targets if t.name not in models and not t.optional]:
        raise InputError(f"The model was not trained for {missing[0]}. Train it on this track.")
    return [(head_for(track, t), models[t.name]) for t in targets if t.name in models]
