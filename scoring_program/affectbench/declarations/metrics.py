"""The metrics that a score may name."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from affectbench.track import Score


@dataclass(frozen=True)
class Metric:
    """How a metric is described, and what it applies to."""

    title: str
    about: str
    types: tuple[str, ...]
    """Types of target, or `intervals`."""
    low: float = 0.0
    high: float = 1.0
    better: Literal["higher", "lower"] = "higher"
    model: str | None = None
    """The name in `model_metrics` that computes it."""


_CLASS, _NUMBER, _SEVERAL, _TEXT = ("class",), ("number",), ("labels", "set"), ("text",)
_SPOTTING = ("intervals",)


def _error(title: str, about: str) -> Metric:
    return Metric(title, about, _NUMBER, high=math.inf, better="lower")


METRICS = {
    "accuracy": Metric("Accuracy", "The share of items with the right class", _CLASS),
    "macro_f1": Metric("Macro F1", "The plain mean of each class's F1", _CLASS + _SEVERAL),
    "weighted_f1": Metric(
        "Weighted F1", "The mean of each class's F1, weighted by its size", _CLASS + _SEVERAL
    ),
    "uar": Metric("UAR", "The plain mean of each class's recall", _CLASS),
    "ccc": Metric("CCC", "The concordance correlation coefficient", _NUMBER, -1),
    "pearson": Metric("Pearson's r", "Pearson's correlation", _NUMBER, -1),
    "spearman": Metric("Spearman's rho", "The correlation of the ranks", _NUMBER, -1),
    "mae": _error("MAE", "The mean absolute error"),
    "mse": _error("MSE", "The mean squared error"),
    "rmse": _error("RMSE", "The root of the mean squared error"),
    "quadratic_kappa": Metric(
        "Quadratic kappa", "Cohen's kappa with quadratic weights, of rounded values", _NUMBER, -1
    ),
    "auc": Metric("AUC", "The area under the ROC curve", _NUMBER),
    "micro_f1": Metric("Micro F1", "The F1 of all labels pooled", _SEVERAL),
    "exact_match": Metric("Exact match", "The share of items with every label right", _SEVERAL),
    "jaccard": Metric("Jaccard", "The mean of each item's intersection over union", _SEVERAL),
    "item_precision": Metric("Item precision", "The mean of each item's precision", _SEVERAL),
    "item_recall": Metric("Item recall", "The mean of each item's recall", _SEVERAL),
    "item_f1": Metric("Item F1", "The mean of each item's F1", _SEVERAL),
    "bleu": Metric("BLEU-4", "Mean sentence BLEU-4", _TEXT),
    "rouge_1": Metric("ROUGE-1", "Mean F1 of single tokens", _TEXT),
    "rouge_l": Metric("ROUGE-L", "Mean F1 of the longest common subsequence", _TEXT),
    "meteor": Metric("METEOR", "Mean METEOR, by exact and stem matches", _TEXT),
    "cider_d": Metric("CIDEr-D", "Mean CIDEr-D, from 0 to 10", _TEXT, high=10),
    "bertscore": Metric(
        "BERTScore",
        "Mean F1 of greedily matched token vectors, against the best reference; no IDF, no "
        "rescaling",
        _TEXT,
        -1,
        model="bertscore",
    ),
    "spider": Metric(
        "SPIDEr (adapted)",
        "The mean of CIDEr-D and SPICE, from 0 to 5.5. Adapted: SPICE's tuples come from a Chinese "
        "dependency parse, so it is not comparable with published SPIDEr",
        _TEXT,
        high=5.5,
        model="spider",
    ),
    "spice": Metric(
        "SPICE (adapted)",
        "Mean F1 of object, attribute and relation tuples. Adapted: they come from a Chinese "
        "dependency parse, not the English scene-graph parser, and match only if equal",
        _TEXT,
        model="spider",
    ),
    "fense": Metric(
        "FENSE (adapted)",
        "Mean sentence-vector cosine to the references. Adapted: a multilingual encoder replaces "
        "the English one, and disfluency is penalized only if the organizer names a detector",
        _TEXT,
        -1,
        model="fense",
    ),
    "clapscore": Metric(
        "CLAPScore",
        "Mean cosine of the CLAP vectors of a caption and the middle of its recording. Public CLAP "
        "models learned from English text",
        _TEXT,
        -1,
        model="clapscore",
    ),
    "clap_text": Metric(
        "CLAPScore to references",
        "Mean cosine of the CLAP vectors of a caption and its references; no audio is used. Public "
        "CLAP models learned from English text",
        _TEXT,
        -1,
        model="clap_text",
    ),
    "spotting_f1": Metric("Spotting F1", "F1 of the intervals", _SPOTTING),
    "spotting_precision": Metric(
        "Spotting precision", "The share of predictions that find an event", _SPOTTING
    ),
    "spotting_recall": Metric("Spotting recall", "The share of events found", _SPOTTING),
    "analysis_f1": Metric("Analysis F1", "F1 of the classes of the intervals", _SPOTTING),
}


def undefined_by(metric: str, types: Collection[str]) -> str | None:
    """What a truth is like that gives the metric no value, for targets of these types."""
    if metric in ("pearson", "spearman", "quadratic_kappa", "auc"):
        return "true values that are all equal"
    is_weighted = metric == "weighted_f1" and {*types} & {*_SEVERAL}
    if is_weighted or (metric == "macro_f1" and "set" in types):
        return "no true label"
    return "no event to find" if metric in ("spotting_recall", "analysis_f1") else None


def models_of(scores: Iterable[Score]) -> list[str]:
    """The names in `model_metrics` that these scores need."""
    models = (METRICS[score.metric].model for score in scores if score.metric)
    return list(dict.fromkeys(filter(None, models)))
