"""What `import table` and `import raters` share: the track is an option, and no layout is known."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import click
import numpy as np
import pandas as pd

from affectbench.declarations.resolver import TRACK, is_declaration
from affectbench.reading.columns import Column, plain, spellings, words_of
from affectbench.reading.table import Table
from affectbench.track import DATASET, GROUP, PEOPLE, Track
from affectbench_toolkit.importers.job import PARTITION, Job, TrackRows, find_files
from affectbench_toolkit.importers.layout import SUFFIXES, report_missing
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.terminal import with_progress

DEFAULT_PHASES = {"train": None, "development": "development", "test": "final"}
PARTITION_COLUMNS = (Column("partition", optional=True), Column("split", optional=True))
_SYNONYMS = {
    **dict.fromkeys(("dev", "devel", "val", "valid", "validation"), "development"),
    **dict.fromkeys(("training", "trn"), "train"),
    **dict.fromkeys(("testing", "tst"), "test"),
}
_USUAL = re.compile(rf"({'|'.join([*DEFAULT_PHASES, *_SYNONYMS])})\d*")
_NOTES = re.compile(r"(readme|licen[cs]e)", re.IGNORECASE)
SUBJECT = "subject"
track_option = click.option(
    "--track",
    metavar="NAME",
    required=True,
    help="A built-in track, one in the challenge's tracks/ folder, or a declaration's file.",
)


def partition_name(text: str) -> str:
    """One spelling for `Val`, `dev` and `validation`, and so on."""
    return _SYNONYMS.get(plain(text), plain(text))


class Partitions:
    """Picks the files and rows of the partitions that become a phase."""

    def __init__(self, job: Job, own: Sequence[Column]) -> None:
        """A column among the track's `own` states no partition, whatever its name."""
        self.job = job
        self.columns = [c.name for c in PARTITION_COLUMNS if c.name not in spellings(own)]
        self.left_out: set[str] = set()

    def files(self) -> Iterator[tuple[str, Path]]:
        """The files to read, each with its name for messages."""
        files = find_files(self.job.sources, *SUFFIXES)
        files = {name: path for name, path in files.items() if not _NOTES.match(path.stem)}
        if len(files) > 1 and any(map(self._in_name, files)):
            files = self._chosen(files)
        yield from with_progress(files.items(), len(files), "Reading")

    def _chosen(self, files: Mapping[str, Path]) -> dict[str, Path]:
        named = {name: self._in_name(name) for name in files}
        for name in (name for name, partition in named.items() if not partition):
            self.job.log.dropped("The file's name states no partition, as the others' do", name)
        self.left_out |= set(named.values()) - {"", *self.job.partitions}
        return {name: path for name, path in files.items() if named[name] in self.job.partitions}

    def _in_name(self, file: str) -> str:
        """The partition that the file's name states or, failing that, the nearest folder's."""
        if not self.job.by_partition:
            return ""
        path = PurePosixPath(file)
        stated = map(self._stated, (path.stem, *reversed(path.parent.parts)))
        found = next(filter(None, stated), set())
        # `train_and_test.csv` says nothing sure.
        partition = found.pop() if len(found) == 1 else ""
        folder = partition_name(path.parent.name)
        if partition and self._stated(folder) == {folder} and not partition.startswith(folder):
            raise self.job.log.failure(
                f"{file} is {partition} by its name and {folder} by its folder. "
                "Move or rename it, or give only the files that you mean."
            )
        return partition

    def _stated(self, name: str) -> set[str]:
        if partition_name(name) in self.job.partitions:
            return {partition_name(name)}
        words = map(partition_name, re.split(r"[\W_]+", name))
        return {word for word in words if word in self.job.partitions or _USUAL.fullmatch(word)}

    def rows(self, table: Table, file: str) -> Table:
        """The table's chosen rows, with the column `PARTITION` if the source has any."""
        if column := next((name for name in self.columns if name in table), None):
            partitions = np.asarray(table.names(column, partition_name), dtype=object)
        elif name := self._in_name(file):
            partitions = np.full(len(table), name, dtype=object)
        else:
            return table
        marked = replace(table, cells=table.cells | {PARTITION: partitions})
        if not self.job.by_partition:
            return marked if len(set(partitions)) > 1 else table
        self.left_out |= set(partitions) - {"", *self.job.partitions}
        return marked.take(np.array([name in self.job.partitions for name in partitions], bool))

    def note(self) -> str:
        """A sentence on the partitions that become no phase, or nothing."""
        names = ", ".join(sorted(self.left_out)[:20])
        return names and f"Partitions left out: {names}. See --phase PARTITION=PHASE."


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
    if not (name := dataset_of(table.file, track)):
        report_missing(DATASET, table.file, log)
    return replace(table, cells={DATASET: np.full(len(table), name, object), **table.cells})


def dataset_of(file: str, track: Track) -> str:
    """The one dataset that a file's name states, or nothing."""
    words = {name: words_of(f"{name} {found.file}") for name, found in track.datasets.items()}
    common = set.intersection(*words.values()) if len(words) > 1 else set()
    named = [name for name, own in words.items() if (own - common) & words_of(file)]
    return named[0] if len(named) == 1 else ""


def lacked_in(file: str, track: Track) -> set[str]:
    """The source's columns that the dataset lacks which a file's name states."""
    whole, own = (
        {column.name for target in of.answered for column in target.source_columns}
        for of in (track, track.within(dataset_of(file, track)))
    )
    return whole - own


def subject_of(table: Table) -> dict[str, np.ndarray]:
    """The column `subject`, if the table says who was recorded."""
    return next(({SUBJECT: table.text(name)} for name in PEOPLE if name in table), {})


def joined(pieces: Sequence[pd.DataFrame], partitions: Partitions, log: ImportLog) -> pd.DataFrame:
    """The rows of all files. Stops if there are none."""
    rows = log.joined(pieces, f"No row is left to import. {partitions.note()}")
    if PARTITION in rows and rows[PARTITION].isna().any():
        raise log.failure("Only some of the tables state a partition. Import them apart.")
    log.notes.append(partitions.note())
    return rows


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
