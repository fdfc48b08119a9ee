"""List the files of a zip, a folder or a single file. Nothing is ever unpacked to disk.

Codabench's worker does unpack an entry, so a zip that it could not unpack is refused here too.
"""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading import path_parts
from affectbench.reading.code_pages import Known
from affectbench.reading.prediction_files import RUN, WORKER_FILE, is_ignored, misuses_run_folder

READ_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)
RESERVED = f"The entry holds {RUN}", "That name is ours: move your files out of it."
_ONLY_PREDICTIONS = "Zip only the prediction files."
_ZIP_AGAIN = "Zip the files again, with ordinary (Deflate) compression and no password."
# What a file system takes, for junk too.
_NAME_BYTES, _PATH_BYTES, _DEEPEST = 255, 3_000, 100


@dataclass(frozen=True)
class Source:
    """A file to read, under the name that messages give it."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    known: Known = field(default_factory=Known, compare=False)

    @classmethod
    def at(cls, path: Path, name: str | None = None, known: Known | None = None) -> "Source":
        """A file on disk."""
        return cls(
            name or path.name, path.stat().st_size, lambda: path.open("rb"), known or Known()
        )

    @property
    def base_name(self) -> str:
        """The name without folders, in lower case."""
        return PurePosixPath(self.name).name.strip().lower()

    def read(self, most: int | None = None) -> bytes:
        """The content, never more than its declared size."""
        with self.open() as stream:
            return stream.read(self.size if most is None else min(most, self.size))


def list_sources(paths: Iterable[Path], stack: ExitStack, findings: Findings) -> list[Source]:
    """The files in `paths`, without junk. They can be read until `stack` closes."""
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
    if misuses_run_folder(source.name for source in sources):
        findings.add(*RESERVED)
    return sources


def _refuse_link(name: str, findings: Findings) -> None:
    findings.add("A path or link leads outside the entry", "Include the file itself.", file=name)


def _refuse_depth(name: str, findings: Findings) -> None:
    kind = limits.exceeded("nested folders", limits.FOLDER_DEPTH)
    findings.add(kind, _ONLY_PREDICTIONS, file=name)


def _in_folder(root: Path, folder: Path, findings: Findings) -> Iterator[Source]:
    for path in sorted(folder.iterdir()):
        # The worker unpacks `a\b.csv` as one name, and the folder `a\` as a file.
        name = "/".join(path_parts(str(path.relative_to(root))))
        if is_ignored(name) or not name or (path.name.endswith("\\") and path.is_file()):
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
    # Folders and junk are members too, so this first count is generous.
    if _declared_members(path) > 10 * limits.FILES:
        findings.add(limits.exceeded("files", limits.FILES), _ONLY_PREDICTIONS)
        return
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except READ_ERRORS:
        findings.add("The file is not a zip, or is damaged", _ZIP_AGAIN, file=path.name)
        return
    if not _can_be_unpacked(archive, findings):
        return
    for member in archive.infolist():
        parts = path_parts(member.filename)
        name = "/".join(parts)
        if member.filename.endswith(("/", "\\")):
            continue
        is_link = stat.S_ISLNK(member.external_attr >> 16)
        if member.filename.startswith(("/", "\\")) or ".." in parts or is_link:
            _refuse_link(member.filename, findings)
        elif is_ignored(name):
            continue
        elif len(parts) - 1 > limits.FOLDER_DEPTH:
            _refuse_depth(name, findings)
        else:
            yield Source(name, member.file_size, partial(archive.open, member))


def _can_be_unpacked(archive: zipfile.ZipFile, findings: Findings) -> bool:
    """Whether every member, junk too, could be written to disk. If not, say why."""
    members = archive.infolist()
    if sum(member.file_size for member in members) > limits.UNZIPPED_BYTES:
        findings.add(limits.exceeded("unzipped bytes", limits.UNZIPPED_BYTES), _ONLY_PREDICTIONS)
        return False
    paths = [[p for p in m.filename.split("/") if p not in ("", ".", "..")] for m in members]
    folders = {
        tuple(parts[:length])
        for member, parts in zip(members, paths, strict=True)
        for length in range(min(len(parts), _DEEPEST) + member.filename.endswith("/"))
    }
    sound = True
    for member, parts in zip(members, paths, strict=True):
        is_folder = member.filename.endswith("/")
        lengths = [len(part.encode(errors="replace")) for part in parts]
        if not is_folder and (not parts or tuple(parts) in folders):
            fault = "A file has no name, or that of a folder", "Zip the files again."
        elif parts[:1] == [WORKER_FILE] and (is_folder or parts[1:]):
            fault = f"A folder is named {WORKER_FILE}", "Codabench needs that name: rename it."
        elif max(lengths, default=0) > _NAME_BYTES or sum(lengths) + len(parts) > _PATH_BYTES:
            fault = "A name is too long", f"Keep it within {_NAME_BYTES} bytes."
        elif len(parts) > _DEEPEST:
            fault = limits.exceeded("nested folders", limits.FOLDER_DEPTH), _ONLY_PREDICTIONS
        elif is_folder:
            continue
        # zipfile cannot bound how far the other methods expand.
        elif member.flag_bits & 1 or member.compress_type not in (0, zipfile.ZIP_DEFLATED):
            fault = "The file is encrypted or oddly compressed", _ZIP_AGAIN
        elif _is_damaged(archive, member):
            fault = "The file cannot be read", _ZIP_AGAIN
        else:
            continue
        findings.add(*fault, file=member.filename)
        sound = False
    return sound


def _is_damaged(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    try:
        with archive.open(member) as stream:
            while stream.read(2**20):
                pass
    except READ_ERRORS:
        return True
    return False
