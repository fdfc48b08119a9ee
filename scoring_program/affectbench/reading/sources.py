"""List the files of a zip, a folder or a single file. Nothing is ever unpacked to disk."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from affectbench import limits
from affectbench.problems import Findings

# `metadata` is added by Codabench's worker.
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "metadata"}
READ_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)
_ONLY_PREDICTIONS = "Zip only the prediction files."
_ZIP_AGAIN = "Zip the files again, with ordinary (Deflate) compression and no password."


@dataclass(frozen=True)
class Source:
    """A file to read, under the name that messages give it."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "Source":
        """A file on disk."""
        return cls(name or path.name, path.stat().st_size, lambda: path.open("rb"))

    @property
    def base_name(self) -> str:
        """The name without folders, in lower case."""
        return PurePosixPath(self.name).name.strip().lower()

    def read(self, most: int | None = None) -> bytes:
        """The content, never more than its declared size."""
        with self.open() as stream:
            return stream.read(self.size if most is None else min(most, self.size))


def list_sources(paths: Iterable[Path], stack: ExitStack, findings: Findings) -> list[Source]:
    """The files in `paths`, without litter. They can be read until `stack` closes."""
    sources: list[Source] = []
    for path in paths:
        if path.is_dir():
            sources += islice(_in_folder(path, path, findings), limits.FILES + 1)
        elif path.suffix.lower() == ".zip":
            sources += _in_zip(path, stack, findings)
        else:
            sources.append(Source.at(path))
    if len(sources) > limits.FILES:
        findings.add(limits.exceeded("files", limits.FILES), _ONLY_PREDICTIONS)
    if sum(source.size for source in sources) > limits.UNZIPPED_BYTES:
        findings.add(limits.exceeded("unzipped bytes", limits.UNZIPPED_BYTES), _ONLY_PREDICTIONS)
    return sources


def _is_litter(part: str) -> bool:
    return part.lower() in _LITTER or part.startswith((".", "~$"))


def _refuse_link(name: str, findings: Findings) -> None:
    findings.add("A path or link leads outside the entry", "Include the file itself.", file=name)


def _refuse_depth(name: str, findings: Findings) -> None:
    kind = limits.exceeded("nested folders", limits.FOLDER_DEPTH)
    findings.add(kind, _ONLY_PREDICTIONS, file=name)


def _in_folder(root: Path, folder: Path, findings: Findings) -> Iterator[Source]:
    for path in sorted(folder.iterdir()):
        name = path.relative_to(root).as_posix()
        if _is_litter(path.name):
            continue
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
            _refuse_link(name, findings)
        elif name.count("/") > limits.FOLDER_DEPTH:
            _refuse_depth(name, findings)
        elif path.is_file():
            yield Source.at(path, name)
        elif path.is_dir() and not path.is_symlink():
            yield from _in_folder(root, path, findings)


def _declared_members(path: Path) -> int:
    """The count in the zip's end record: zipfile would first load the whole directory."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 2**17))
        _, found, record = stream.read().rpartition(b"PK\x05\x06")
    return int.from_bytes(record[6:8], "little") if found else 0


def _in_zip(path: Path, stack: ExitStack, findings: Findings) -> Iterator[Source]:
    # Folders and litter are members too, so this first count is generous.
    if _declared_members(path) > 10 * limits.FILES:
        findings.add(limits.exceeded("files", limits.FILES), _ONLY_PREDICTIONS)
        return
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except READ_ERRORS:
        findings.add("The file is not a zip, or is damaged", _ZIP_AGAIN, file=path.name)
        return
    for member in archive.infolist():
        name = PurePosixPath(member.filename.replace("\\", "/"))
        if member.filename.endswith(("/", "\\")):
            continue
        if name.is_absolute() or ".." in name.parts or stat.S_ISLNK(member.external_attr >> 16):
            _refuse_link(str(name), findings)
        elif any(map(_is_litter, name.parts)):
            continue
        elif len(name.parts) - 1 > limits.FOLDER_DEPTH:
            _refuse_depth(str(name), findings)
        # zipfile cannot bound how far the other methods expand.
        elif member.flag_bits & 1 or member.compress_type not in (0, zipfile.ZIP_DEFLATED):
            findings.add("The file is encrypted or oddly compressed", _ZIP_AGAIN, file=str(name))
        else:
            yield Source(str(name), member.file_size, partial(archive.open, member))
