"""The audit of EmotionTalk recognition."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column
from affectbench.tracks.emotiontalk_recognition import EMOTION_COLUMNS, MEANINGS, SEVEN
from affectbench_toolkit.audit.parts import Labelled, Section
from affectbench_toolkit.corpora.emotiontalk.importer import PUBLIC
from affectbench_toolkit.corpora.emotiontalk.release import UTTERANCE

COLUMNS = (Column("votes", optional=True),)
SUBJECTS = "speakers"
_SIGNS = {-1: "negative", 0: "zero (not scored)", 1: "positive"}
_EXPECTED = {"happy": 1, "sad": -1, "angry": -1, "disgusted": -1, "fearful": -1}
_ODD_SHARE = 0.25


def truth(labels: Labelled) -> pd.DataFrame:
    """Four-class columns and sentiment are empty where they are not scored."""
    rows = labels.rows
    emotions = {
        column: rows[label].where(rows[label].isin(among))
        for column, (label, among) in EMOTION_COLUMNS.items()
        if label in rows
    }
    sentiment = np.sign(rows["sentiment"]).map({-1: "negative", 1: "positive"}).astype(object)
    return rows[["id"]].assign(**emotions, sentiment=sentiment)


def classes(labels: Labelled) -> dict[str, pd.Series]:
    """Each emotion column, with the classes that it lacks, and the sentiment's sign."""
    rows = labels.rows
    names = dict.fromkeys(label for label, _ in EMOTION_COLUMNS.values() if label in rows)
    emotions = {name: rows[name].astype(pd.CategoricalDtype(SEVEN)) for name in names}
    return {**emotions, "sentiment": np.sign(rows["sentiment"]).map(_SIGNS)}


def subjects(labels: Labelled) -> pd.Series:
    """The speaker in each id, unless the file has a column for it."""
    if "subject" in labels.stated:
        return labels.stated["subject"]
    return labels.stated["id"].str.extract(UTTERANCE)["speaker"]


def public_labels(labels: Labelled) -> Iterator[str]:
    """The warning for labels whose ids are the corpus's own."""
    is_demo = labels.reference.manifest.settings["demo"]
    if not is_demo and labels.stated["id"].str.match(UTTERANCE.pattern).any():
        yield PUBLIC


def oddities(labels: Labelled) -> Iterator[str]:
    """Published labels, and emotions whose sentiment often has the other sign."""
    yield from public_labels(labels)
    for emotion, sign in _EXPECTED.items():
        signs = np.sign(labels.rows["sentiment"][labels.rows["emotion"] == emotion])
        if (against := int((signs == -sign).sum())) > _ODD_SHARE * len(signs):
            count = f"{against:,} of the {len(signs):,}"
            yield f'{count} "{emotion}" rows have {_SIGNS[-sign]} sentiment.'


def krippendorff_alpha(votes: Sequence[Sequence[str]]) -> float:
    """For classes, from each item's two or more votes. NaN if all votes are the same."""
    total = Counter(vote for of_item in votes for vote in of_item)
    observed = sum(_unequal_pairs(Counter(of_item)) / (len(of_item) - 1) for of_item in votes)
    expected = _unequal_pairs(total) / (total.total() - 1)
    return 1 - observed / expected if expected else np.nan


def _unequal_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def agreement(labels: Labelled) -> Section | None:
    """From the column `votes`: each rater's class, with spaces between."""
    cells = (cell.casefold().split() for cell in labels.stated.get("votes", ()))
    votes = [[MEANINGS.get(word, word) for word in words] for words in cells if len(words) > 1]
    if not votes:
        return None
    unanimous = np.mean([len(set(of_item)) == 1 for of_item in votes])
    alpha = f"{krippendorff_alpha(votes):.3f}".replace("nan", "undefined")
    row = ("emotion", f"{len(votes):,}", f"{np.mean(list(map(len, votes))):.1f}", alpha)
    header = ("Label", "Items", "Raters", "Krippendorff's alpha", "Unanimous")
    return Section("Rater agreement", "", header, [(*row, f"{unanimous:.1%}")])
