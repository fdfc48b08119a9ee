"""`import table`: the labels of any track, from tables that have its columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click
import numpy as np
import pandas as pd

from affectbench.reading.columns import Column
from affectbench.reading.table import Table, to_number
from affectbench.reference import label_header
from affectbench.resolver import named_track
from affectbench.track import Track
from affectbench_toolkit.importers import any_corpus, cells, layout, partitions
from affectbench_toolkit.importers.declaration import PARTITION, Importer, Job, TrackRows
from affectbench_toolkit.importers.report import Report, rows_of


def _with_decimal_point(text: str) -> str:
    return text.replace(",", ".") if "," in text and np.isfinite(to_number(text)) else text


def _rows(
    table: Table, track: Track, written: Sequence[Column], first_number: int | None, report: Report
) -> pd.DataFrame:
    """The columns of `labels.csv`, as text. The scorer's own checks come when they are written."""
    table = any_corpus.with_dataset(table, track, report)
    for target in track.answered:
        table = cells.rewritten(table, target, first_number)
    missing = [c.name for c in written if not c.optional and c.name not in table]
    for target in track.answered:
        # Of a target with many columns, say once that it is missing.
        if len(own := [c.name for c in target.label_columns]) > 1 and set(own) <= set(missing):
            missing = [name for name in missing if name not in own] + [target.name]
    for name in missing:
        layout.report_missing(name, table.file, report)
    columns = {
        column.name: table.map(column.name, _with_decimal_point if column.numeric else str)
        for column in written
        if column.name in table
    }
    rows = rows_of(table, columns[track.id[-1]], **(any_corpus.subject_of(table) | columns))
    rows = rows[[*columns, *(name for name in rows if name not in columns)]]
    return rows.assign(**{PARTITION: table.cells[PARTITION]}) if PARTITION in table else rows


def _read(
    job: Job, track: str, keep: Sequence[str], class_numbers: int | None, **options: Any
) -> list[TrackRows]:
    declared, report = named_track(track, job.challenge), job.report
    written = [*label_header(declared), *(Column(name) for name in keep)]
    of_targets = {c.name: c for target in declared.answered for c in cells.source_columns(target)}
    columns = [
        # As text, numbers stay as they are written.
        replace(column, numeric=False, is_id=column.name in declared.id)
        for column in ({column.name: column for column in written} | of_targets).values()
    ]
    columns = any_corpus.with_usual_columns(declared, columns)
    reader, chosen = layout.Layout(**options), partitions.Partitions(job, written)
    reader.check(columns)
    pieces = [
        _rows(chosen.rows(table, file), declared, written, class_numbers, report)
        for file, path in chosen.files()
        for table in reader.read(file, path, columns, report)
    ]
    rows = any_corpus.joined(pieces, chosen, report)
    rows = rows.fillna({name: "" for name in rows if any(name not in piece for piece in pieces)})
    if declared.has_one_row_an_item:
        rows = report.once_each(rows, [*declared.key, *[PARTITION] * (PARTITION in rows)])
    return [any_corpus.track_rows(declared, track, rows)]


IMPORTER = Importer(
    name="table",
    about="""The labels of any track, from your own tables.

    SOURCE is a CSV, TSV, .xlsx, JSON or JSON Lines file with the track's id and label columns, or
    a folder of such files. A column named split, or the file's name, gives the partition.
    """,
    read=_read,
    options=[
        any_corpus.TRACK_OPTION,
        *layout.OPTIONS,
        click.Option(
            ["--class-numbers"],
            type=click.IntRange(0, 1),
            help="The labels are numbers that count the declared classes from 0, or from 1.",
        ),
        click.Option(
            ["--keep"],
            metavar="COLUMN",
            multiple=True,
            help="Also copy this column into labels.csv, where it stays hidden. Repeatable.",
        ),
    ],
    partitions=partitions.DEFAULT_PHASES,
    partition_name=partitions.partition_name,
)
