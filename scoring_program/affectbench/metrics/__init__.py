"""The common metrics, on plain arrays and strings. The truth always comes first.

`registry` has all that a score may name.
"""

from affectbench.metrics.classes import accuracy, uar, uf1
from affectbench.metrics.emotions import emotion_overlap
from affectbench.metrics.numbers import ccc
from affectbench.metrics.overlap import bleu, meteor, rouge_1, rouge_l
from affectbench.metrics.spotting import match_intervals, spotting_f1
from affectbench.metrics.texts import cider_d
from affectbench.metrics.tokens import tokenize

__all__ = [
    "accuracy",
    "bleu",
    "ccc",
    "cider_d",
    "emotion_overlap",
    "match_intervals",
    "meteor",
    "rouge_1",
    "rouge_l",
    "spotting_f1",
    "tokenize",
    "uar",
    "uf1",
]
