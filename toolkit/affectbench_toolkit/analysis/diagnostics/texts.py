"""The worst texts, the questions that cost most, and whether texts are too short or all alike."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from affectbench.api.mistakes import compared
from affectbench.api.scoring import ScoredTrack
from affectbench.kinds.ids import row_names
from affectbench.metrics.metric import Metric
from affectbench.metrics.texts import ROUGE_1
from affectbench.metrics.tokens import tokenize
from affectbench.problems import Findings
from affectbench.stats.tally.texts import TextScores
from affectbench.targets.target import QUESTION
from affectbench.track import Track

_WORST_TEXTS, _WORST_ANSWERS, _PER_QUESTION = 5, 15, 3


def _metrics(track: Track, target: str) -> list[Metric]:
    """The target's metrics that share a scale and need no model or list, or else ROUGE-1."""
    declared = {
        score.metric for score in track.scores if target in score.targets and score.words is None
    }
    plain = (
        metric
        for metric in track.metrics
        if metric.high == 1 and not (metric.model or metric.pools)
    )
    return [metric for metric in plain if metric.name in declared] or [ROUGE_1]


def _questions(rows: pd.DataFrame, means: dict[str, tuple[str, str]]) -> list[dict[str, Any]]:
    found = rows.groupby(QUESTION, observed=True).agg(**means).reset_index()
    found["lost"] = found["times"] * (1 - found["score"])
    return list(found[found["lost"] > 1e-9].nlargest(_WORST_ANSWERS, "lost").to_dict("records"))


def _worst(rows: pd.DataFrame, means: dict[str, tuple[str, str]], *, asks: bool) -> pd.DataFrame:
    """A mistake that repeats is listed once, and before rarer ones that score the same."""
    mistakes = (
        rows[rows["score"] < 1 - 1e-9]
        .groupby([QUESTION, "references", "given"], observed=True, sort=False)
        .agg(item=("item", "first"), **means)
        .reset_index()
        .sort_values(["score", "times"], ascending=[True, False], kind="stable")
    )
    varied = mistakes.groupby(QUESTION, observed=True).head(_PER_QUESTION if asks else _WORST_TEXTS)
    return varied.head(_WORST_ANSWERS)


def diagnose(scored: ScoredTrack) -> list[dict[str, Any]]:
    """Each text target, over all its scored rows. A text's score is the mean of its metrics."""
    reference, found = scored.reference, []
    track, truth = reference.track, reference.truth
    left_out = reference.manifest.left_out(scored.predictions)
    scores = TextScores(reference, reference.beside_truth(scored.predictions, left_out), Findings())
    for target, true, given in compared(
        scored.reference, scored.predictions, lambda target: target.is_text
    ):
        values = {
            metric.title: scores.of(
                replace(track.headline, metric=metric.name, where=()), target.name
            )[truth.index.isin(true.index)]
            for metric in _metrics(track, target.name)
        }
        rows = pd.DataFrame(
            {
                "item": true.index,
                QUESTION: true.get(QUESTION, ""),
                "references": true[target.name],
                "given": given[target.name],
                "score": np.mean(list(values.values()), axis=0),
                **values,
            }
        )
        means = {"times": ("score", "size")} | {name: (name, "mean") for name in ("score", *values)}
        worst = _worst(rows, means, asks=QUESTION in true)
        worst = worst.assign(id=row_names(track, true.loc[worst["item"]]))
        found.append(
            {
                "name": target.name,
                "metrics": list(values),
                "count": len(rows),
                "score": rows["score"].mean(),
                "distinct": rows["given"].nunique(),
                "length": rows["given"].map(tokenize).map(len).mean(),
                "true_length": rows["references"].explode().map(tokenize).map(len).mean(),
                "questions": _questions(rows, means) if QUESTION in true else [],
                "worst": worst.to_dict("records"),
            }
        )
    return found
