"""Find the partitions of a corpus that has no importer: in a column, or in the files' names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.table import Table
from affectbench_toolkit.importers.files import find_files
from affectbench_toolkit.importers.importer import PARTITION, Job
from affectbench_toolkit.importers.layout import SUFFIXES
from affectbench_toolkit.importers.progress import with_progress

DEFAULT_PHASES = {"train": None, "development": "development", "test": "final"}
PARTITION_COLUMNS = (Column("partition", optional=True), Column("split", optional=True))
_SYNONYMS = {
    **dict.fromkeys(("dev", "devel", "val", "valid", "validation"), "development"),
    "training": "train",
    "testing": "test",
}
_USUAL = re.compile(rf"({'|'.join([*DEFAULT_PHASES, *_SYNONYMS])})\d*")
_NOTES = re.compile(r"(readme|licen[cs]e)", re.IGNORECASE)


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
        for name in (path.stem, *reversed(path.parent.parts)):
            if partition_name(name) in self.job.partitions:
                return partition_name(name)
            words = map(partition_name, re.split(r"[\W_]+", name))
            if found := {w for w in words if w in self.job.partitions or _USUAL.fullmatch(w)}:
                # `train_and_test.csv` says nothing sure.
                return found.pop() if len(found) == 1 else ""
        return ""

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
