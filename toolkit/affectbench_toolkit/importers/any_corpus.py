"""What `import table` and `import raters` share: the track is an option, and no layout is known."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.table import Table
from affectbench.resolver import TRACK, is_declaration
from affectbench.track import DATASET, GROUP, PEOPLE, Track
from affectbench_toolkit.importers.importer import PARTITION, TrackRows
from affectbench_toolkit.importers.layout import report_missing
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.importers.partitions import PARTITION_COLUMNS, Partitions

SUBJECT = "subject"
TRACK_OPTION = click.Option(
    ["--track"],
    metavar="NAME",
    required=True,
    help="A built-in track, one in the challenge's tracks/ folder, or a declaration's file.",
)


def with_usual_columns(track: Track, columns: Sequence[Column]) -> list[Column]:
    """`columns`, and those that any source may have: who was recorded, and the partition."""
    usual = (*(Column(name, optional=True, is_id=True) for name in PEOPLE), *PARTITION_COLUMNS)
    found: dict[str, Column] = {}
    for column in (*columns, *usual):
        # The file's name may tell the dataset.
        optional = column.optional or (column.name == DATASET and bool(track.datasets))
        found.setdefault(plain(column.name), replace(column, optional=optional))
    return [column for name, column in found.items() if spellings(found.values())[name] is column]


def with_dataset(table: Table, track: Track, log: ImportLog) -> Table:
    """In a track with datasets, a table without that column is of the one that its name states."""
    if not track.datasets or DATASET in table:
        return table
    words = {name: _words(f"{name} {found.file}") for name, found in track.datasets.items()}
    common = set.intersection(*words.values()) if len(words) > 1 else set()
    named = [name for name, own in words.items() if (own - common) & _words(table.file)]
    if len(named) != 1:
        report_missing(DATASET, table.file, log)
    dataset = np.full(len(table), "".join(named[:1]), dtype=object)
    return replace(table, cells={DATASET: dataset, **table.cells})


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def subject_of(table: Table) -> dict[str, np.ndarray]:
    """The column `subject`, if the table says who was recorded."""
    return next(({SUBJECT: table.text(name)} for name in PEOPLE if name in table), {})


def joined(pieces: Sequence[pd.DataFrame], partitions: Partitions, log: ImportLog) -> pd.DataFrame:
    """The rows of all files. Stops if there are none."""
    log.stop_on_problems()
    if not (pieces := [rows for rows in pieces if len(rows)]):
        raise log.failure(f"No row is left to import. {partitions.note()}")
    if len({PARTITION in rows for rows in pieces}) > 1:
        raise log.failure("Only some of the tables state a partition. Import them apart.")
    log.notes.append(partitions.note())
    return pd.concat(pieces, ignore_index=True)


def track_rows(track: Track, option: str, rows: pd.DataFrame) -> TrackRows:
    """The result, for the track that `--track` named as `option`."""
    # A split keeps groups whole if there are any, else subjects, else recordings or items.
    named = (name for name in (track.group, GROUP.name, SUBJECT) if name and name in rows)
    filled = [name for name in named if (rows[name].fillna("") != "").any()]
    declaration = Path(option) if is_declaration(option) else None
    # Those of a settings.yaml beside the declaration, which the labels were read by.
    settings = track.stated_settings if declaration and declaration.name == TRACK else {}
    settings = {name: value for name, value in settings.items() if name not in ("format", "demo")}
    return TrackRows(
        track, rows, settings, split_by=filled[:1] or track.unit, declaration=declaration
    )
