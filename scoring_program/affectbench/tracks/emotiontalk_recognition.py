"""EmotionTalk recognition: the emotion and sentiment of Chinese utterances."""

import numpy as np
import pandas as pd

from affectbench.metrics.classes import accuracy_of_counts, class_counts, uf1_of_counts
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.items import media_stem, one_row_each
from affectbench.reading.table import Table, fold, to_number
from affectbench.tracks.declaration import Arrays, EntryFile, Labels, Score, Settings, Tally, Track

FOUR = ("neutral", "happy", "sad", "angry")
SEVEN = (*FOUR, "surprised", "disgusted", "fearful")
MODALITIES = ("text", "audio", "video")
_NOUNS = ("neutrality", "happiness", "sadness", "anger", "surprise", "disgust", "fear")
MEANINGS = dict(zip(SEVEN + _NOUNS, SEVEN * 2, strict=True))

# Each emotion column of an entry, with its label column and the classes that it is scored on.
EMOTION_COLUMNS = {
    f"{prefix}emotion{len(classes)}": (f"{prefix}emotion", classes)
    for prefix in ("", *(f"{modality}_" for modality in MODALITIES))
    for classes in (SEVEN, FOUR)
}
_REQUIRED = ("emotion7", "emotion4", "sentiment")

ID = Column(
    "id", "The utterance, as in the manifest, or its media file's name or path.", is_id=True
)


def _read_sentiment(table: Table) -> np.ndarray:
    words = {"positive": 1.0, "negative": -1.0}
    values = table.map("sentiment", lambda t: words.get(fold(t), to_number(t)), float)
    fix = "Write positive, negative, or a number whose sign says which."
    table.flag(~np.isfinite(values), "A sentiment is not understood", fix, "sentiment")
    return values


def _read_labels(table: Table, items: pd.DataFrame, settings: Settings) -> Arrays:
    columns = dict.fromkeys(column for column, _ in EMOTION_COLUMNS.values() if column in table)
    emotions = {column: table.choices(column, MEANINGS) for column in columns}
    return {**emotions, "sentiment": _read_sentiment(table)}


def _check(
    tables: list[tuple[EntryFile, Table]], manifest: pd.DataFrame, settings: Settings
) -> Arrays:
    table = one_row_each(tables[0][1], "id", list(manifest["id"]), media_stem)
    predictions = {"sentiment": _read_sentiment(table)}
    _warn_of_sentiments(table, predictions["sentiment"])
    for column, (_, classes) in EMOTION_COLUMNS.items():
        if column in table:
            predictions[column] = table.choices(column, MEANINGS)
            outside = ~np.isin(predictions[column], [*classes, ""])
            kind = "A class outside the four is always wrong in a four-class column"
            table.flag(outside, kind, f"Use one of: {', '.join(FOUR)}.", column, warning=True)
    return predictions


def _warn_of_sentiments(table: Table, values: np.ndarray) -> None:
    fix = "Write positive or negative; of a number, only the sign counts."
    table.flag(values == 0, "A sentiment of 0 is always wrong", fix, "sentiment", warning=True)
    if len(np.unique(values)) > 1 and values.min() >= 0:
        kind = "No sentiment is below 0, as if they were probabilities or another scale"
        table.findings.add(kind, fix, file=table.file, column="sentiment", warning=True)


def _reduce(predictions: pd.DataFrame, labels: Labels, findings: Findings) -> Tally:
    truth = labels.rows
    signs = (np.sign(side["sentiment"].to_numpy()) for side in (truth, predictions))
    sums = {"sentiment": class_counts(next(signs), next(signs), (-1, 1))}
    for column, (label, classes) in EMOTION_COLUMNS.items():
        if column in predictions and label in truth:
            pair = truth[label].to_numpy(), predictions[column].to_numpy()
            sums[column] = class_counts(*pair, classes)
        elif column in predictions:
            kind = "A column is not scored, since this phase has no labels for it"
            findings.add(kind, "You may leave it out.", column=column, warning=True)
    return Tally(np.arange(len(truth)), sums)


def _finish(sums: Arrays, settings: Settings) -> Arrays:
    scores = {f"rec_acc_{column}": accuracy_of_counts(counts) for column, counts in sums.items()}
    scores |= {f"rec_f1_{column}": uf1_of_counts(counts) for column, counts in sums.items()}
    return {"rec_acc": np.mean([scores[f"rec_acc_{c}"] for c in _REQUIRED], axis=0), **scores}


def _scores(settings: Settings) -> list[Score]:
    scores = [Score("rec_acc", "Mean accuracy", "The mean of the three accuracies (our choice).")]
    optional = [column for column in EMOTION_COLUMNS if column not in _REQUIRED]
    for columns in (_REQUIRED, optional):
        for key, metric in {"acc": "accuracy", "f1": "macro F1"}.items():
            for column in columns:
                task = column.replace("_", " ").replace("emotion7", "7-class")
                title = f"{task.replace('emotion4', '4-class').capitalize()} {metric}"
                about = f"The {metric} of the column `{column}`."
                scores.append(
                    Score(f"rec_{key}_{column}", title, about, optional=column in optional)
                )
    return scores


def _emotion_column(name: str) -> Column:
    label, classes = EMOTION_COLUMNS[name]
    modality = label.removesuffix("emotion").rstrip("_")
    scored = f" Scored against the labels given to the {modality} alone." if modality else ""
    return Column(name, f"One of {', '.join(classes)}.{scored}", classes, optional=bool(modality))


_SENTIMENT = Column(
    "sentiment", "`positive`, `negative`, or a number whose sign counts.", ("negative", "positive")
)
_EMOTIONS = tuple(map(_emotion_column, EMOTION_COLUMNS))

TRACK = Track(
    name="emotiontalk-recognition",
    title="EmotionTalk recognition",
    position=40,
    files=(
        EntryFile(
            "emotiontalk_pred.csv",
            (ID, *_EMOTIONS[:2], _SENTIMENT, *_EMOTIONS[2:]),
            max_rows=200_000,
        ),
    ),
    manifest_columns=(ID,),
    label_columns=(
        Column("emotion", "The multimodal class, one of the seven."),
        Column("sentiment", "The multimodal sentiment; only its sign counts, and 0 is not scored."),
        *(
            Column(f"{modality}_emotion", f"The class of the {modality} alone.", optional=True)
            for modality in MODALITIES
        ),
    ),
    key=("id",),
    unit=("id",),
    read_items=lambda table: {"id": table.names("id")},
    read_labels=_read_labels,
    check=_check,
    reduce=_reduce,
    finish=_finish,
    scores=_scores,
)
