"""The audit of EmotionTalk captioning."""

from collections.abc import Iterator

import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.tracks.emotiontalk_caption import DIMENSIONS, references
from affectbench_toolkit.audit.emotiontalk_recognition import SUBJECTS, public_labels, subjects
from affectbench_toolkit.audit.parts import Labelled

__all__ = ["SUBJECTS", "subjects"]

SETTINGS: dict[str, object] = {"model_metrics": []}
GUESSES = (
    "Constant: each dimension's most frequent caption. Prior: another utterance's, at random. "
    "Model-based metrics are not run."
)
_ODD_SHARE = 0.2


def truth(labels: Labelled) -> pd.DataFrame:
    """Each utterance's first reference in each dimension."""
    firsts = {d: [of[0] for of in references(labels.reference.labels, d)] for d in DIMENSIONS}
    return labels.reference.manifest.items.assign(**firsts)


def classes(labels: Labelled) -> dict[str, pd.Series]:
    """Captions have none."""
    return {}


def oddities(labels: Labelled) -> Iterator[str]:
    """Published labels, stock captions, repeats, and uneven numbers of references."""
    yield from public_labels(labels)
    rows = labels.rows.assign(text=[" ".join(tokenize(text)) for text in labels.rows["caption"]])
    if repeats := int(rows.duplicated(["item", "dimension", "text"]).sum()):
        yield f"References that repeat another of their utterance: {repeats:,}."
    for dimension, of in rows.groupby("dimension"):
        counts = of["item"].value_counts()
        if counts.min() < counts.max():
            span = f"{counts.min()} to {counts.max()} {dimension} references"
            yield f"Utterances have {span}; those with more are easier."
        stock = of.drop_duplicates(["item", "text"])["text"].value_counts().max()
        if stock > max(_ODD_SHARE * len(counts), 1):
            yield f"{stock:,} of the {len(counts):,} utterances share one {dimension} caption."
