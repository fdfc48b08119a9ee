"""MSP-Podcast, Interspeech 2025 task 2: arousal, valence and dominance of each speaking turn."""

import numpy as np
import pandas as pd

from affectbench.metrics.concordance import ccc_of_moments, moments
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.items import media_stem, one_row_each
from affectbench.reading.table import Table
from affectbench.tracks.declaration import Arrays, EntryFile, Labels, Score, Settings, Tally, Track
from affectbench.tracks.msp_podcast_categorical import FILE_NAME

LOW, HIGH = 1, 7
ATTRIBUTES = {"EmoAct": "arousal", "EmoVal": "valence", "EmoDom": "dominance"}
VALUES = tuple(
    Column(column, f"The {name}, from {LOW} to {HIGH}.", (4.25, 3.5, 5.0), numeric=True)
    for column, name in ATTRIBUTES.items()
)


def read_values(table: Table) -> Arrays:
    """The three attributes, of an entry or of labels."""
    return {column: table.numbers(column, LOW, HIGH) for column in ATTRIBUTES}


def _check(
    tables: list[tuple[EntryFile, Table]], manifest: pd.DataFrame, settings: Settings
) -> Arrays:
    names = list(manifest[FILE_NAME.name])
    return read_values(one_row_each(tables[0][1], FILE_NAME.name, names, media_stem))


def _reduce(predictions: pd.DataFrame, labels: Labels, findings: Findings) -> Tally:
    each = np.arange(len(predictions))
    sums = [moments(labels.rows[c].to_numpy(), predictions[c].to_numpy(), each) for c in ATTRIBUTES]
    return Tally(each, {"moments": np.stack(sums, axis=1)})


def _finish(sums: Arrays, settings: Settings) -> Arrays:
    ccc = ccc_of_moments(sums["moments"])
    apart = {f"pod_ccc_{name}": ccc[:, at] for at, name in enumerate(ATTRIBUTES.values())}
    return {"pod_ccc": ccc.mean(axis=1), **apart}


TRACK = Track(
    name="msp-podcast-attributes",
    title="MSP-Podcast emotional attributes",
    position=70,
    files=(
        EntryFile(
            "msp_podcast_attributes_pred.csv", (FILE_NAME, *VALUES), max_rows=200_000, any_name=True
        ),
    ),
    manifest_columns=(FILE_NAME,),
    label_columns=VALUES,
    key=(FILE_NAME.name,),
    unit=(FILE_NAME.name,),
    entries_per_day=1,
    read_items=lambda table: {FILE_NAME.name: table.names(FILE_NAME.name)},
    read_labels=lambda table, items, settings: read_values(table),
    check=_check,
    reduce=_reduce,
    finish=_finish,
    scores=lambda settings: (
        Score("pod_ccc", "Mean CCC", "The mean of the three attributes' CCCs.", low=-1),
        *(
            Score(f"pod_ccc_{name}", f"{name.title()} CCC", f"The CCC of `{column}`.", low=-1)
            for column, name in ATTRIBUTES.items()
        ),
    ),
)
