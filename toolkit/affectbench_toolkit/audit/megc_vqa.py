"""The audit of MEGC visual question answering."""

from collections.abc import Iterator

import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.tracks.megc_vqa import QUESTIONS, classes_named
from affectbench_toolkit.audit.megc_str import subjects, telling_names
from affectbench_toolkit.audit.parts import Labelled, listed
from affectbench_toolkit.corpora.megc.sheets import COARSE

__all__ = ["subjects"]

ALIKE = ("question",)
GUESSES = (
    "Constant: each question's most frequent answer. Prior: an answer to the same question, at "
    "random. Both know the answer to a question that is asked only once."
)
_ENOUGH_ANSWERS, _TELLING_SHARE = 20, 0.9


def _named(labels: Labelled, level: str) -> pd.DataFrame:
    rows, settings = labels.rows, labels.reference.manifest.settings
    asks, named = classes_named(rows["question"], list(rows["answer"]), level, settings)
    return rows.loc[asks, ["dataset", "video"]].assign(**{level: named[asks]})


def classes(labels: Labelled) -> dict[str, pd.Series]:
    """The answers to the two direct questions, and to those that take yes or no."""
    found = {f"the {level} question": _named(labels, level)[level] for level in QUESTIONS}
    return {**found, "yes-or-no questions": _yes_or_no(labels)}


def _yes_or_no(labels: Labelled) -> pd.Series:
    words = labels.rows["answer"].map(lambda answer: " ".join(tokenize(answer)))
    return words[words.isin(["yes", "no"])]


def _telling_order(labels: Labelled) -> Iterator[str]:
    answers = _yes_or_no(labels)
    place = labels.rows.loc[answers.index].groupby(["dataset", "video"], observed=True).cumcount()
    if len(answers) >= _ENOUGH_ANSWERS:
        right = pd.crosstab(place, answers).max(axis=1).sum()
        if right >= _TELLING_SHARE * len(answers) > answers.value_counts().max():
            yield (
                f"A question's place among its clip's gives away {right:,} of the {len(answers):,} "
                "yes-or-no answers, and the kit shows that place. Number them in a random order."
            )


def oddities(labels: Labelled) -> Iterator[str]:
    """Direct questions that are missing or at odds, questions asked twice, and a telling order."""
    named = {level: _named(labels, level) for level in QUESTIONS}
    for dataset in labels.rows["dataset"].unique():
        for level in (level for level in QUESTIONS if dataset not in set(named[level]["dataset"])):
            yield f"No {dataset} clip has the {level} question, so its UF1 and UAR are always 0."
    both = named["coarse"].merge(named["fine"])
    implied = both["fine"].map(COARSE)
    if odd := list(both["video"][implied.notna() & (implied != both["coarse"])]):
        yield f"The coarse class does not follow from the fine-grained one in {listed(odd)}."
    twice = labels.rows["video"][labels.rows.duplicated(["dataset", "video", "question"])]
    if len(twice):
        yield f"A question is asked twice about {listed(list(twice.unique()))}."
    yield from _telling_order(labels)
    yield from telling_names(labels)
