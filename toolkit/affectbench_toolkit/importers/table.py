"""`import table`: the labels of any track, from tables that have its columns."""

from collections.abc import Iterator, Mapping, Sequence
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
from affectbench_toolkit.agreement import Votes
from affectbench_toolkit.importers import any_corpus, layout, votes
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


def _rows(
    table: Table, track: Track, written: Sequence[Column], counted: Sequence[Target], log: ImportLog
) -> pd.DataFrame:
    """The columns of `labels.csv`, as text. The scorer's own checks come when they are written."""
    counts = {t.name: [column.name for column in votes.count_columns(t)] for t in counted}
    counts = {name: own for name, own in counts.items() if any(n in table for n in own)}
    made = {track.targets[name].truth for name in counts}
    needed = [c.name for c in written if not c.optional and c.name not in made]
    needed += [name for own in counts.values() for name in own if name not in needed]
    missing = [name for name in dict.fromkeys(needed) if name not in table]
    for target in track.answered:
        # Of a target with many columns, say once that it is missing.
        if len(own := [c.name for c in target.label_columns]) > 1 and set(own) <= set(missing):
            missing = [name for name in missing if name not in own] + [target.name]
    for name in missing:
        layout.report_missing(name, table.file, log)
    rows, voted = text_rows(table, track, written), {}
    for name, own in counts.items() if not missing else ():
        values = track.targets[name].classes or list(map(float, own))
        voted[name] = Votes.of_counts(values, votes.counts_in(table, own))
    return votes.settled(rows, track, voted, log)


def source_columns(track: Track, columns: Mapping[str, Column]) -> list[Column]:
    """What to read of a source. As text, numbers stay as they are written."""
    own = [replace(c, numeric=False, is_id=c.name in track.id) for c in columns.values()]
    own = [replace(c, optional=True) if c.name in track.lacked else c for c in own]
    return any_corpus.with_usual_columns(track, own)


def text_rows(table: Table, track: Track, written: Sequence[Column]) -> pd.DataFrame:
    """Those of these columns that the table has, with the subject and the partition."""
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
    a folder of such files. A column named split, or the file's name, gives the partition. In
    place of a label, a table may have a column of vote counts for each class.
    """
    declared, log = named_track(track, job.challenge), job.log
    written = [*label_header(declared), *(Column(name) for name in keep)]
    # A column that is also written keeps its spelling there.
    spoken = spellings(written).get(plain(text), Column(text)) if text else None
    asked = [*written, spoken] if spoken else written
    reader = layout.Reader(**options)
    countable = {
        t.truth: t for t in votes.voted_targets(declared) if t.is_single and not t.optional
    }

    def read(counted: Sequence[Target]) -> tuple[list[Table], any_corpus.Partitions, ImportLog]:
        """Columns of counts stand for the labels of `counted`. Each attempt has its own log."""
        of_targets = {c.name: c for target in declared.answered for c in target.source_columns}
        of_targets |= {t.truth: Column(t.truth, optional=True) for t in counted}
        of_targets = {c.name: c for t in counted for c in votes.count_columns(t)} | of_targets
        if text and plain(text) in reader.origins_of(list(of_targets.values())):
            raise click.UsageError(
                f"--text would show {text} to participants, and it holds a label."
            )
        columns = source_columns(declared, {column.name: column for column in asked} | of_targets)
        reader.check([*(c for t in countable.values() for c in votes.count_columns(t)), *columns])
        own = ImportLog()
        chosen, tables = any_corpus.Partitions(replace(job, log=own), written), []
        for file, path in chosen.files():
            of_file = reader.within(columns, any_corpus.lacked_in(file, declared))
            for whole in of_file.read(file, path, columns, declared, own):
                table = reader.without_drops(whole, columns, own)
                table = _united(table, reader, columns, declared, own)
                texts = {_TEXT: table.text(spoken.name)} if spoken and spoken.name in table else {}
                table = chosen.rows(replace(table, cells=table.cells | texts), file)
                tables.append(_as_labels(table, declared, class_numbers, own))
        return tables, chosen, own

    tables, chosen, own = read([])
    # Counts are looked for only now: a row of numbers could pass for their header.
    faulty = {problem.column for found in own.findings.problems for problem in found.examples}
    counted = [
        target
        for name, target in countable.items()
        if not any(name in table for table in tables) and (name in faulty or not faulty)
    ]
    names = [column.name for target in counted for column in votes.count_columns(target)]
    # One set of counts cannot be that of two classes, or of two numbers.
    is_clear = declared.kind != "intervals" and len({t.type for t in counted}) == len(counted)
    again = read(counted) if names and is_clear else None
    if again and any(name in table for table in again[0] for name in names):
        tables, chosen, own = again
    else:
        counted = []
    vars(log).update(vars(own))
    counted += [target for target in votes.voted_targets(declared) if not target.is_single]
    pieces = [
        _rows(t, declared, written, counted, log) for t in _with_blanks(tables, declared, log)
    ]
    rows = any_corpus.joined(pieces, chosen, log)
    rows = rows.fillna({name: "" for name in rows if any(name not in piece for piece in pieces)})
    if declared.has_one_row_an_item:
        rows = log.once_each(rows, [*declared.key, *[PARTITION] * (PARTITION in rows)])
    if _TEXT not in rows:
        return [any_corpus.track_rows(declared, track, rows)]
    labels = any_corpus.track_rows(declared, track, _with_recordings(declared, rows, log))
    return [replace(labels, media=_transcripts)]
