"""MSP-Podcast: the table of consensus labels, for both Interspeech 2025 tasks."""

from collections.abc import Iterator
from typing import Any

import click
import numpy as np
import pandas as pd

from affectbench.reading.columns import Column, media_stem
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, fold, to_number
from affectbench.targets import ClassTarget
from affectbench.track import Track
from affectbench_toolkit.agreement import VOTES, Votes
from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import PARTITION, Job, TrackRows, find_files
from affectbench_toolkit.importers.log import ImportLog, rows_of
from affectbench_toolkit.importers.sheets import SUFFIXES, read_sheets

_LABELS = {
    "msp-podcast-categorical": ["EmoClass"],
    "msp-podcast-attributes": ["EmoAct", "EmoVal", "EmoDom"],
}
_COLUMNS = (
    Column("FileName", is_id=True),
    *(Column(name, optional=True) for names in _LABELS.values() for name in names),
    Column("SpkrID", optional=True, is_id=True),
    Column("Split_Set", optional=True),
    Column("rater", optional=True, aliases=("WorkerID", "worker", "annotator")),
    Column("EmoDetail", optional=True),
)
_PARTITIONS = {
    "train": None,
    "development": "development",
    "test1": None,
    "test2": None,
    "test3": "final",
}
_SPLITS = {name: name for name in _PARTITIONS} | {"validation": "development"}
# The corpus's marks for another emotion, and for raters who do not agree.
_UNSCORED = ("o", "x")
_DETAIL = (
    r"^[^;]*;\s*(?P<EmoClass>[^;]*);.*?\bA:(?P<EmoAct>[^;]*);\s*V:(?P<EmoVal>[^;]*);\s*"
    r"D:(?P<EmoDom>[^;]*)"
)
"""A rater, their main emotion, further emotions, and their three attributes."""


def _tables(job: Job, single: list[pd.DataFrame]) -> Iterator[Table]:
    """The tables of consensus labels, less the partitions that become no phase.

    Those with a row for each rater go into `single`.
    """
    for name, path in find_files(job.sources, *SUFFIXES).items():
        for table in read_sheets(Source.at(path, name), _COLUMNS, job.log):
            labels = [name for names in _LABELS.values() for name in names if name in table]
            if "EmoDetail" in table:
                found = pd.Series(table.text("EmoDetail")).str.extract(_DETAIL)
                job.log.drop(table, found["EmoClass"].isna(), "A rater's labels cannot be read")
                single.append(_rows(table, **found))
            elif "rater" in table and labels:
                single.append(_rows(table, **{name: table.text(name) for name in labels}))
            elif not labels:
                job.log.dropped("The table holds no consensus labels", table.file)
            elif "Split_Set" in table:
                table.cells[PARTITION] = table.choices("Split_Set", _SPLITS)
                yield table.take(np.isin(table.cells[PARTITION], list(job.partitions)))
            else:
                yield table


def _rows(table: Table, **labels: np.ndarray) -> pd.DataFrame:
    names = np.asarray(table.names("FileName"), object)
    rows = rows_of(table, names, FileName=names, **labels, _stem=list(map(media_stem, names)))
    rows["subject"] = table.text("SpkrID") if "SpkrID" in table else ""
    rows["subject"] = rows["subject"].mask(rows["subject"].str.casefold() == "unknown", "")
    return rows.assign(**{PARTITION: table.cells[PARTITION]}) if PARTITION in table else rows


def _labelled(table: Table, track: Track, log: ImportLog) -> pd.DataFrame | None:
    """The rows that have the track's labels; None if the table has no column for them."""
    columns = _LABELS[track.name]
    missing = [name for name in columns if name not in table]
    if len(missing) < len(columns):
        for name in missing:
            fix = f"Give all of {', '.join(columns)}."
            log.findings.add("A column is missing", fix, file=table.file, column=name)
    if missing:
        return None
    blank = np.all([table.text(name) == "" for name in columns], axis=0)
    table = log.drop(table, blank, f"The row has no label for {track.name}")
    if isinstance(target := track.targets[columns[0]], ClassTarget):
        # An organizer's own edition of the track may score these too.
        marks = [mark for mark in _UNSCORED if target.vocabulary.code(mark) < 0]
        unscored = np.isin(table.map(target.name, fold), marks)
        reason = f"The class is not one of the eight, so the row is left out of {track.name}"
        log.drop(_rows(table), unscored, reason)
        table = table.take(~unscored)
    labels = [target.read_truth(table) for target in track.targets.values()]
    return _rows(table, **{name: np.asarray(cells[name]) for cells in labels for name in cells})


def _with_votes(rows: pd.DataFrame, track: Track, single: pd.DataFrame) -> pd.DataFrame:
    """The consensus stays the label. A word that is no class is the corpus's `O`, for other."""
    item = pd.Index(rows["_stem"]).get_indexer(single["_stem"])
    for name in (name for name in _LABELS[track.name] if name in single):
        codes, texts = pd.factorize(single[name][item >= 0].fillna("").str.strip())
        values: list[Any] = list(map(to_number, texts))
        if isinstance(target := track.targets[name], ClassTarget):
            names = (*target.classes, "O")
            values = [names[target.vocabulary.code(text)] if text else None for text in texts]
        if len((votes := Votes.of(item[item >= 0], np.array(values)[codes])).item):
            rows = rows.assign(**{VOTES.format(name): votes.cells(len(rows))})
    return rows


def _grouped(rows: pd.DataFrame, track: Track, log: ImportLog) -> pd.DataFrame:
    """Speakers are the groups. A recording without one is a group of its own."""
    unknown = rows["subject"] == ""
    if unknown.all():
        return rows.drop(columns="subject")
    log.doubt(rows, unknown, f"The speaker is unknown, so in {track.name} the row is a group")
    speakers = rows["subject"].mask(unknown, rows["FileName"])
    return rows.assign(subject=speakers, group=speakers)


@click.command("msp-podcast", Importer, partitions=_PARTITIONS)
def command(job: Job) -> list[TrackRows]:
    """Emotion classes and attributes of MSP-Podcast's speaking turns.

    SOURCE is labels_consensus.csv, its folder, or any table with FileName and either task's
    columns. From labels_detailed.csv beside it, each rater's vote is kept.
    """
    single: list[pd.DataFrame] = []
    log, tables, found = job.log, list(_tables(job, single)), []
    if len({"Split_Set" in table for table in tables}) > 1:
        raise log.failure("Only some of the tables have Split_Set. Import them apart.")
    for track in map(job.track, _LABELS):
        parts = [
            rows for t in tables if (rows := _labelled(t, track, log)) is not None and len(rows)
        ]
        log.stop_on_problems()
        if parts:
            rows = log.once_each(pd.concat(parts, ignore_index=True), ["_stem"])
            rows = _with_votes(rows, track, pd.concat(single)) if single else rows
            found.append(TrackRows(track, _grouped(rows, track, log)))
    if not found:
        columns = "FileName, and EmoClass or EmoAct, EmoVal, EmoDom"
        raise log.failure(f"Give a table with {columns}; see --phase for its partitions.")
    return found
