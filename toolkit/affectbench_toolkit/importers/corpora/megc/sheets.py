"""What both MEGC importers need of an annotation sheet: datasets, types and emotions."""

import re
from collections.abc import Mapping, Sequence

import click
import numpy as np
import pandas as pd

from affectbench.reading.columns import Column, plain
from affectbench.reading.table import Table, fold
from affectbench_toolkit.importers.log import ImportLog

DATASET = Column("dataset", optional=True, aliases=("database", "corpus"))
SUBJECT = Column("subject", aliases=("subject id", "sub", "participant"), is_id=True)
VIDEO = Column("video", aliases=("filename", "file", "video name", "clip"), is_id=True)
EMOTION = Column(
    "emotion", aliases=("estimated emotion", "emotion type", "emotion class", "emotion label")
)
TYPE = Column("type", optional=True, aliases=("expression type", "micro", "micro/macro"))

OTHERS = "others"
COARSE = {
    "happiness": "positive",
    **dict.fromkeys(("anger", "contempt", "disgust", "fear", "sadness", "repression"), "negative"),
    **{name: name for name in ("positive", "negative", "surprise", OTHERS)},
}
"""The coarse class of every class."""
ADJECTIVES = {
    **{"happy": "happiness", "angry": "anger", "disgusted": "disgust", "fearful": "fear"},
    **{"sad": "sadness", "surprised": "surprise", "other": OTHERS},
}
_DATASET_WORD = re.compile(r"(?<![a-z])(cas|samm|smic)(?:me|meii|lv)?(?![a-z])")


def _meanings(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    pairs = (fold(value).rpartition("=") for value in values)
    stated = {word.strip(): name.strip() for word, _, name in pairs}
    if "" in stated or not set(stated.values()) <= COARSE.keys():
        raise click.BadParameter(f"write WORD=CLASS, with one of: {', '.join(COARSE)}.")
    return {name: name for name in COARSE} | ADJECTIVES | stated


def _dataset_in(text: str) -> str:
    named = set(_DATASET_WORD.findall(fold(text)))
    return named.pop() if len(named) == 1 else ""


def dataset_name(text: str) -> str:
    """`cas` for CASME II and CAS(ME)³ alike. A corpus that we do not know keeps its name."""
    return _dataset_in(text) or plain(text)


dataset_option = click.option(
    "--dataset",
    metavar="NAME",
    help="The dataset of rows that state none, such as cas or samm. Default: the one in the "
    "file's or sheet's name.",
)
emotion_option = click.option(
    "--emotion",
    "meanings",
    metavar="WORD=CLASS",
    multiple=True,
    callback=_meanings,
    help="The class that a word in a sheet stands for, such as tense=negative; repeatable.",
)


def datasets(table: Table, stated: str | None) -> np.ndarray:
    """Each row's dataset: its own, the option's, or that in the nearest name. Else empty."""
    names = map(_dataset_in, reversed(re.split(r"/|, sheet ", table.file)))
    default = dataset_name(stated or "") or next(filter(None, names), "")
    if DATASET.name not in table:
        return np.full(len(table), default, dtype=object)
    return table.map(DATASET.name, lambda text: dataset_name(text) or default)


def require_datasets(rows: pd.DataFrame, log: ImportLog) -> None:
    """Stop if a row has no dataset."""
    fix = "Add a dataset column, put cas or samm into the file's name, or give --dataset."
    log.refuse(rows, rows["dataset"] == "", "The row's dataset is not known", fix)
    log.stop_on_problems()


def is_macro(table: Table) -> np.ndarray:
    """Which rows are macro-expressions. Without a type column, none is."""
    if TYPE.name not in table:
        return np.zeros(len(table), bool)
    kinds = table.map(
        TYPE.name, lambda text: {"me": "micro", "mae": "macro"}.get(plain(text), text)
    )
    kinds = np.array([plain(kind)[:5] for kind in kinds], dtype=object)
    # A row that only names a video needs no type.
    stated = [table.text(name) != "" for name in (EMOTION.name, "onset") if name in table]
    unknown = ~np.isin(kinds, ["micro", "macro"]) & np.any(stated, axis=0)
    table.flag(unknown, "A type is neither micro nor macro", "Write one of the two.", TYPE.name)
    return kinds == "macro"


def classes(words: pd.Series, meanings: Mapping[str, str], log: ImportLog) -> pd.Series:
    """The class that each word stands for; empty for an unknown one."""
    named = words.map(lambda word: meanings.get(fold(word), ""))
    if len(named) and (named == "").all():
        raise log.failure("No emotion is a known word. Say what each means with --emotion.")
    return named
