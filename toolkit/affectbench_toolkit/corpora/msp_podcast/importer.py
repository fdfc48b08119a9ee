"""MSP-Podcast: the table of consensus labels, for both Interspeech 2025 tasks."""

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column
from affectbench.reading.columns import media_stem
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.tracks import msp_podcast_attributes as attributes
from affectbench.tracks import msp_podcast_categorical as categorical
from affectbench.tracks.declaration import Track
from affectbench_toolkit.importers.declaration import PARTITION, Importer, Job, TrackRows
from affectbench_toolkit.importers.files import find_files
from affectbench_toolkit.importers.report import Report, rows_of
from affectbench_toolkit.importers.sheets import SUFFIXES, read_sheets

_LABELS = {
    categorical.TRACK.name: [categorical.CLASS.name],
    attributes.TRACK.name: list(attributes.ATTRIBUTES),
}
_COLUMNS = (
    categorical.FILE_NAME,
    *(Column(name, optional=True) for names in _LABELS.values() for name in names),
    Column("SpkrID", optional=True, is_id=True),
    Column("Split_Set", optional=True),
    Column("rater", optional=True, aliases=("WorkerID", "worker", "annotator", "EmoDetail")),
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
_UNSCORED = {"o": "O", "x": "X"}


def _rows(table: Table, **labels: np.ndarray) -> pd.DataFrame:
    names = np.asarray(table.names("FileName"), object)
    rows = rows_of(table, names, FileName=names, **labels, _stem=list(map(media_stem, names)))
    speakers = table.text("SpkrID") if "SpkrID" in table else ""
    rows["subject"] = speakers
    rows["subject"] = rows["subject"].mask(rows["subject"].str.casefold() == "unknown", "")
    if "Split_Set" in table:
        rows[PARTITION] = table.choices("Split_Set", _SPLITS)
    return rows


def _is_consensus(table: Table, report: Report) -> bool:
    """The corpus keeps other tables, such as `labels_detailed.csv`, beside the consensus."""
    if "rater" in table:
        report.dropped("The table holds single raters' labels, not the consensus", table.file)
        return False
    if not any(name in table for names in _LABELS.values() for name in names):
        report.dropped("The table has no column of labels", table.file)
        return False
    return True


def _chosen(table: Table, job: Job) -> Table:
    """Less the partitions that become no phase."""
    if "Split_Set" not in table:
        return table
    return table.take(np.isin(table.choices("Split_Set", _SPLITS), list(job.partitions)))


def _labelled(table: Table, track: Track, report: Report) -> pd.DataFrame | None:
    """The rows that have the track's labels; None if the table has no column for them."""
    columns = _LABELS[track.name]
    missing = [name for name in columns if name not in table]
    if len(missing) < len(columns):
        for name in missing:
            fix = f"Give all of {', '.join(columns)}."
            report.findings.add("A column is missing", fix, file=table.file, column=name)
    if missing:
        return None
    blank = np.all([table.text(name) == "" for name in columns], axis=0)
    for line in table.lines[blank].tolist():
        report.dropped(f"The row has no label for {track.name}", table.file, line)
    table = table.take(~blank)
    if track is attributes.TRACK:
        return _rows(table, **attributes.read_values(table))
    classes = table.choices(columns[0], categorical.MEANINGS | _UNSCORED)
    reason = f"The class is not one of the eight, so the row is left out of {track.name}"
    return report.drop(_rows(table, EmoClass=classes), np.isin(classes, ["O", "X"]), reason)


def _grouped(rows: pd.DataFrame, track: Track, report: Report) -> pd.DataFrame:
    """Speakers are the groups. A recording without one is a group of its own."""
    unknown = rows["subject"] == ""
    if unknown.all():
        return rows.drop(columns="subject")
    report.doubt(rows, unknown, f"The speaker is unknown, so in {track.name} the row is a group")
    speakers = rows["subject"].mask(unknown, rows["FileName"])
    return rows.assign(subject=speakers, group=speakers)


def _read(job: Job) -> list[TrackRows]:
    report, found = job.report, []
    files = find_files(job.sources, *SUFFIXES).items()
    tables = [
        _chosen(t, job)
        for name, path in files
        for t in read_sheets(Source.at(path, name), _COLUMNS, report)
        if _is_consensus(t, report)
    ]
    if len({"Split_Set" in table for table in tables}) > 1:
        raise report.failure("Only some of the tables have Split_Set. Import them apart.")
    for track in (categorical.TRACK, attributes.TRACK):
        parts = [
            rows for t in tables if (rows := _labelled(t, track, report)) is not None and len(rows)
        ]
        report.stop_on_problems()
        if parts:
            rows = report.once_each(pd.concat(parts, ignore_index=True), ["_stem"])
            found.append(TrackRows(track, _grouped(rows, track, report)))
    if not found:
        columns = "FileName, and EmoClass or EmoAct, EmoVal, EmoDom"
        raise report.failure(f"Give a table with {columns}; see --phase for its partitions.")
    return found


IMPORTER = Importer(
    name="msp-podcast",
    about="""Emotion classes and attributes of MSP-Podcast's speaking turns.

    SOURCE is labels_consensus.csv, its folder, or any table with FileName and either task's
    columns.
    """,
    read=_read,
    partitions=_PARTITIONS,
)
