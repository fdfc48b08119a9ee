"""MSP-Podcast, Interspeech 2025 task 1: one of eight emotions for each speaking turn."""

import numpy as np
import pandas as pd

from affectbench.metrics.classes import accuracy_of_counts, class_counts, uf1_of_counts
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.items import media_stem, one_row_each
from affectbench.reading.table import Table
from affectbench.tracks.declaration import Arrays, EntryFile, Labels, Score, Settings, Tally, Track

CLASSES = {
    "A": "anger",
    "S": "sadness",
    "H": "happiness",
    "U": "surprise",
    "F": "fear",
    "D": "disgust",
    "C": "contempt",
    "N": "neutral",
}
MEANINGS = {word: letter for letter, name in CLASSES.items() for word in (letter.lower(), name)}

FILE_NAME = Column("FileName", "The recording, as in the manifest. Folders and `.wav` may differ.")
CLASS = Column("EmoClass", f"One of {', '.join(CLASSES)}, or the emotion's name.", tuple(CLASSES))


def _read_class(table: Table) -> Arrays:
    return {CLASS.name: table.choices(CLASS.name, MEANINGS)}


def _check(
    tables: list[tuple[EntryFile, Table]], manifest: pd.DataFrame, settings: Settings
) -> Arrays:
    names = list(manifest[FILE_NAME.name])
    return _read_class(one_row_each(tables[0][1], FILE_NAME.name, names, media_stem))


def _reduce(predictions: pd.DataFrame, labels: Labels, findings: Findings) -> Tally:
    truth, given = labels.rows[CLASS.name].to_numpy(), predictions[CLASS.name].to_numpy()
    return Tally(np.arange(len(truth)), {"classes": class_counts(truth, given, list(CLASSES))})


def _finish(sums: Arrays, settings: Settings) -> Arrays:
    counts = sums["classes"]
    return {"pod_f1": uf1_of_counts(counts), "pod_acc": accuracy_of_counts(counts)}


TRACK = Track(
    name="msp-podcast-categorical",
    title="MSP-Podcast categorical emotion",
    position=60,
    files=(
        EntryFile(
            "msp_podcast_categorical_pred.csv", (FILE_NAME, CLASS), max_rows=200_000, any_name=True
        ),
    ),
    manifest_columns=(FILE_NAME,),
    label_columns=(CLASS,),
    key=(FILE_NAME.name,),
    unit=(FILE_NAME.name,),
    entries_per_day=1,
    read_items=lambda table: {FILE_NAME.name: table.names(FILE_NAME.name)},
    read_labels=lambda table, items, settings: _read_class(table),
    check=_check,
    reduce=_reduce,
    finish=_finish,
    scores=lambda settings: (
        Score("pod_f1", "Macro F1", "The mean F1 of the classes in the truth."),
        Score("pod_acc", "Accuracy", "The share of recordings with the right class."),
    ),
)
