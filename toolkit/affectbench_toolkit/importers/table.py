"""`import table`: the labels of any track, from tables that have its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import click
import numpy as np
import pandas as pd

from affectbench.declarations.resolver import named_track
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.layout import united
from affectbench.reading.table import Table
from affectbench.reference import label_header
from affectbench.targets import Target
from affectbench.targets.texts import BETWEEN_REFERENCES
from affectbench.track import Track
from affectbench_toolkit.importers import any_corpus, layout
from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import PARTITION, Job, TrackRows
from affectbench_toolkit.importers.log import ImportLog, rows_of
from affectbench_toolkit.recordings import recordings_of, transcript_names

_TEXT, _RECORDING = "_text", "_recording"


def _rewritten(table: Table, target: Target, first_number: int | None) -> Table:
    """The table with the target's cells as the scorer reads them, and one reference a row."""
    if not any(column.name in table for column in target.source_columns):
        return table
    cells = target.imported(table, first_number)
    if target.is_text:
        lists = [text.split(BETWEEN_REFERENCES) for text in table.text(target.truth)]
        table = table.take(np.repeat(np.arange(len(table)), list(map(len, lists))))
        cells = {target.truth: np.array([text for texts in lists for text in texts], object)}
    return replace(table, cells=table.cells | cells)


def _as_labels(table: Table, track: Track, first_number: int | None, log: ImportLog) -> Table:
    """The table with its dataset, and its targets as the scorer reads them."""
    table = any_corpus.with_dataset(table, track, log)
    for target in track.answered:
        table = _rewritten(table, target, first_number)
    return table


def _united(
    table: Table, reader: layout.Reader, columns: Sequence[Column], track: Track, log: ImportLog
) -> Table:
    """As in an entry, a layout may give a set in several rows."""
    unions = {track.targets[name].truth: union for name, union in track.unions.items()}
    if not (reader and unions):
        return table
    table = replace(table, cells={c.name: table.cells[c.name] for c in columns if c.name in table})
    items = united(table, unions, track.id)
    if len(items) < len(table):
        log.notes.append(f"{table.file}: the sets of {len(table):,} rows make {len(items):,}.")
    return items


def _with_blanks(tables: Sequence[Table], track: Track, log: ImportLog) -> Iterator[Table]:
    """Where blank labels are allowed, a file may lack a column that another file has.

    A column without any label is doubted: a test file is often published with its labels removed.
    """
    allowed = (c.name for t in track.answered if "" in t.ignore for c in t.label_columns)
    names = [name for name in dict.fromkeys(allowed) if any(name in table for table in tables)]
    for table in tables:
        blanks = {name: np.full(len(table), "", object) for name in names if name not in table}
        table = replace(table, cells=table.cells | blanks)
        empty = [name for name in names if len(table) and not any(table.text(name))]
        if empty:
            reason = "A file has no label in these columns, so its rows are not scored for them"
            log.doubted(reason, table.file, item=", ".join(empty))
        yield table


def _rows(table: Table, track: Track, written: Sequence[Column], log: ImportLog) -> pd.DataFrame:
    """The columns of `labels.csv`, as text. The scorer's own checks come when they are written."""
    missing = [c.name for c in written if not c.optional and c.name not in table]
    for target in track.answered:
        # Of a target with many columns, say once that it is missing.
        if len(own := [c.name for c in target.label_columns]) > 1 and set(own) <= set(missing):
            missing = [name for name in missing if name not in own] + [target.name]
    for name in missing:
        layout.report_missing(name, table.file, log)
    time = track.time and track.time.column
    columns = {
        column.name: (table.with_decimal_points if column.name == time else table.text)(column.name)
        for column in written
        if column.name in table
    }
    rows = rows_of(table, columns[track.id[-1]], **(any_corpus.subject_of(table) | columns))
    rows = rows[[*columns, *(name for name in rows if name not in columns)]]
    return rows.assign(**{name: table.cells[name] for name in (PARTITION, _TEXT) if name in table})


def _with_recordings(track: Track, rows: pd.DataFrame, log: ImportLog) -> pd.DataFrame:
    """With the name under which the baselines look for each row's text."""
    names = np.empty(len(rows), object)
    recordings = recordings_of(track, rows)
    for recording, name in zip(recordings, transcript_names(recordings), strict=True):
        names[recording.rows] = name
    rows, key = rows.assign(**{_RECORDING: names}), [_RECORDING, *[PARTITION] * (PARTITION in rows)]
    texts = rows.drop_duplicates([*key, _TEXT])
    reason = "The recording has a second text. For a text of each row, declare the column public"
    log.doubt(texts, texts.duplicated(key), reason)
    return rows


def _transcripts(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    table = pd.DataFrame({"name": rows[_RECORDING], "text": rows[_TEXT]})
    return {"transcription.csv": table.drop_duplicates()}


@click.command(
    "table",
    Importer,
    partitions=any_corpus.DEFAULT_PHASES,
    partition_name=any_corpus.partition_name,
)
@any_corpus.track_option
@layout.options
@click.option(
    "--class-numbers",
    type=click.IntRange(0, 1),
    help="The labels are numbers that count the declared classes from 0, or from 1.",
)
@click.option(
    "--text",
    metavar="COLUMN",
    help="Write this column to media/transcription.csv, for baselines and code entries.",
)
@click.option(
    "--keep",
    metavar="COLUMN",
    multiple=True,
    help="Also copy this column into labels.csv, where it stays hidden. Repeatable.",
)
def command(
    job: Job,
    track: str,
    keep: Sequence[str],
    text: str | None,
    class_numbers: int | None,
    **options: Any,
) -> list[TrackRows]:
    """The labels of any track, from your own tables.

    SOURCE is a CSV, TSV, .xlsx, JSON or JSON Lines file with the track's id and label columns, or
    a folder of such files. A column named split, or the file's name, gives the partition.
    """
    declared, log = named_track(track, job.challenge), job.log
    written = [*label_header(declared), *(Column(name) for name in keep)]
    # A column that is also written keeps its spelling there.
    spoken = spellings(written).get(plain(text), Column(text)) if text else None
    asked = [*written, spoken] if spoken else written
    of_targets = {c.name: c for target in declared.answered for c in target.source_columns}
    columns = [
        # As text, numbers stay as they are written.
        replace(column, numeric=False, is_id=column.name in declared.id)
        for column in ({column.name: column for column in asked} | of_targets).values()
    ]
    columns = any_corpus.with_usual_columns(declared, columns)
    reader, chosen = layout.Reader(**options), any_corpus.Partitions(job, written)
    reader.check(columns)
    if text and plain(text) in reader.origins_of(list(of_targets.values())):
        raise click.UsageError(f"--text would show {text} to participants, and it holds a label.")
    tables = []
    for file, path in chosen.files():
        for whole in reader.read(file, path, columns, declared, log):
            table = _united(
                reader.without_drops(whole, columns, log), reader, columns, declared, log
            )
            texts = {_TEXT: table.text(spoken.name)} if spoken and spoken.name in table else {}
            table = chosen.rows(replace(table, cells=table.cells | texts), file)
            tables.append(_as_labels(table, declared, class_numbers, log))
    pieces = [_rows(t, declared, written, log) for t in _with_blanks(tables, declared, log)]
    rows = any_corpus.joined(pieces, chosen, log)
    rows = rows.fillna({name: "" for name in rows if any(name not in piece for piece in pieces)})
    if declared.has_one_row_an_item:
        rows = log.once_each(rows, [*declared.key, *[PARTITION] * (PARTITION in rows)])
    if _TEXT not in rows:
        return [any_corpus.track_rows(declared, track, rows)]
    labels = any_corpus.track_rows(declared, track, _with_recordings(declared, rows, log))
    return [replace(labels, media=_transcripts)]
