"""Open a file by its content: archives, compression, workbooks, arrays, databases and text."""

import bz2
import gzip
import io
import json
import lzma
import mimetypes
import sqlite3
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.lib import format as npy

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading import is_junk
from affectbench.reading.sources import Source
from affectbench.reading.text import read_text
from affectbench.reading.workbook import sheet_texts
from affectbench_toolkit import pickles

_DEPTH = 5
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
UNKNOWN_LAYOUT = "damaged, encrypted or of an unknown layout"


@dataclass(frozen=True)
class Document:
    """A file, or a member of an archive, with its text or its data."""

    name: str
    content: bytes = b""
    text: str | None = None
    data: Any = None
    """Dictionaries, lists and arrays."""
    unread: str | None = None
    """If it could not be opened, why."""


def in_memory(name: str, content: bytes) -> Source:
    """A source for bytes."""
    return Source(name, len(content), partial(io.BytesIO, content))


def documents(source: Source, depth: int = _DEPTH) -> Iterator[Document]:
    """All that can be read in a file."""
    kind = mimetypes.guess_type(source.name)[0] or ""
    if kind.startswith(("audio/", "video/", "image/")) and "svg" not in kind:
        yield Document(source.name, unread="audio, video or pictures")
    elif not depth:
        yield Document(source.name, unread="archives nested too deeply")
    else:
        try:
            yield from _opened(source, depth - 1)
        except Exception:  # Each library fails in its own ways on a damaged file.
            yield Document(source.name, unread=UNKNOWN_LAYOUT)


def _opened(source: Source, depth: int) -> Iterator[Document]:
    head = source.read(4096)
    if head.startswith(b"PK\x03\x04"):
        yield from _in_zip(source, depth)
    elif decompress := next((d for m, d in _COMPRESSIONS.items() if head.startswith(m)), None):
        with source.open() as stream, decompress(stream) as inner:
            if _is_tar(inner.peek(512)):
                yield from _in_tar(source, depth)
            else:
                content = inner.read(limits.UNZIPPED_BYTES + 1)
                yield from documents(in_memory(source.name, content), depth)
    elif _is_tar(head):
        yield from _in_tar(source, depth)
    elif source.size > limits.UNZIPPED_BYTES:
        yield Document(source.name, unread=f"larger than {limits.UNZIPPED_BYTES // 10**6} MB")
    else:
        yield _document(source.name, source.read())


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar"


def _in_zip(source: Source, depth: int) -> Iterator[Document]:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        members = [m for m in archive.infolist() if not m.is_dir()]
        names = [member.filename for member in members]
        if "xl/workbook.xml" in names:
            if not (sheets := sheet_texts(source, Findings())):
                raise ValueError
            yield from (Document(name, text=text) for name, text in sheets.items())
            return
        arrays = {}
        for member in members:
            name = f"{source.name}/{member.filename}"
            inner = Source(name, member.file_size, partial(archive.open, member))
            for document in documents(inner, depth):
                if name.endswith(".npy") and not document.unread and "/" not in member.filename:
                    arrays[member.filename.removesuffix(".npy")] = document.data
                elif not (document.unread and is_junk(member.filename)):
                    yield document
        # An .npz has the ids in one array and the labels in another.
        if arrays:
            yield Document(source.name, data=arrays)


def _in_tar(source: Source, depth: int) -> Iterator[Document]:
    with source.open() as stream, tarfile.open(fileobj=stream) as archive:
        for member in archive:
            if member.isfile() and (inner := archive.extractfile(member)):
                content = inner.read(limits.UNZIPPED_BYTES + 1)
                yield from documents(in_memory(f"{source.name}/{member.name}", content), depth)


def _document(name: str, content: bytes) -> Document:
    if content.startswith(npy.MAGIC_PREFIX):
        return Document(name, content, data=pickles.load_npy(content))
    if content.startswith(_PICKLE_STARTS) or name.lower().endswith((".pkl", ".pickle")):
        return Document(name, content, data=pickles.load(content))
    if content.startswith(b"SQLite format 3"):
        return Document(name, content, data=_database(content))
    if content.startswith(b"MATLAB 5"):
        from scipy.io import loadmat

        return Document(name, content, data=loadmat(io.BytesIO(content), simplify_cells=True))
    is_binary = content.startswith(b"%PDF") or b"\0" in content[:4096]
    if is_binary and not content.startswith(_WIDE_MARKS):
        return Document(name, content, unread="in a format that is not read")
    text = read_text(in_memory(name, content), Findings()) or content.decode(errors="replace")
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return Document(name, content, text, json.loads(text))
        with suppress(ValueError):
            lines = filter(str.strip, text.split("\n"))
            return Document(name, content, text, list(map(json.loads, lines)))
    return Document(name, content, text)


def _database(content: bytes) -> dict[str, list[Any]]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        found = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        names = [name.replace('"', '""') for (name,) in found]
        return {name: database.execute(f'SELECT * FROM "{name}"').fetchall() for name in names}
