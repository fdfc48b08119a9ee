"""The job that an importer is given, with its files, and the rows that it returns."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from affectbench.declarations.resolver import Challenge, resolve
from affectbench.errors import OrganizerError
from affectbench.files.walking import walk
from affectbench.track import Track
from affectbench_toolkit.importers.log import ImportLog

PARTITION = "_partition"
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".rar", ".7z")


@dataclass(frozen=True)
class Job:
    """One run of an importer."""

    sources: Sequence[Path]
    partitions: Collection[str]
    """Those that become a phase. The others need not be read."""
    by_partition: bool
    """False if the organizer named one phase for all rows, or asked for a split."""
    phase_folders: Sequence[Path]
    challenge: Challenge | None
    log: ImportLog

    def track(self, name: str) -> Track:
        """A built-in track, as the challenge and any earlier labels of these phases have set it."""
        earlier = (phase / name for phase in self.phase_folders if (phase / name).is_dir())
        return resolve(name, next(earlier, None), self.challenge)


@dataclass(frozen=True)
class TrackRows:
    """One track's labels, for all phases together."""

    track: Track
    rows: pd.DataFrame
    """The columns of `labels.csv`, and `PARTITION` if the source has partitions.

    A column whose name starts with `_` is not written.
    """
    settings: Mapping[str, Any] = field(default_factory=dict)
    media: Callable[[pd.DataFrame], Mapping[str, pd.DataFrame]] = lambda rows: {}
    """The tables for `media/`, by file name, given one phase's rows. Entries see them."""
    split_by: Sequence[str] = ("subject",)
    """Rows that agree in these columns stay on one side of a split."""
    declaration: Path | None = None
    """The track's file, if the organizer named it."""


def find_files(sources: Sequence[Path], *suffixes: str) -> dict[str, Path]:
    """The files named, and those with `suffixes` in the folders named, each once.

    The keys are the names for messages, and the paths are absolute.
    """
    found: dict[Path, str] = {}
    for source in sources:
        if source.is_file() and source.suffix.lower() in _ARCHIVES:
            raise OrganizerError(f"{source} is an archive. Unpack it, and give the folder.")
        # Links stay unresolved: download caches link telling names to hashed ones.
        root = Path(os.path.normpath(source.absolute()))
        for path in _below(root, suffixes) if root.is_dir() else [root]:
            found.setdefault(path, path.relative_to(root.parent).as_posix())
    names: dict[str, Path] = {}
    for path, name in found.items():
        names[str(path) if name in names else name] = path
    return names


def _below(root: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for folder, names in walk(root):
        yield from (folder / name for name in names if name.lower().endswith(suffixes))
