"""Open a file by its content: text, workbooks and archives. Of anything else, say why not."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.sources import Source
from affectbench.reading.text import read_text
from affectbench.reading.workbook import sheet_texts

DAMAGED = "damaged or encrypted"
_OTHER_FORMAT = "a format or an encoding that is not read"
_GUESSED = "text that is not saved as UTF-8"
_DEPTH, _HEAD = 5, 4096
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_MEDIA = re.compile(
    rb"""(RIFF|RIFX|RF64)....(WAVE|AVI|WEBP) | FORM....AIF | fLaC | OggS | caff | \.snd | NIST_1A
    | \#!AMR | ID3[\2-\4] | \xff[\xe2\xe3\xf0-\xf3\xf8-\xfb]  # MP3 and AAC
    | \0...(ftyp|moov|mdat|wide) | \x1aE\xdf\xa3 | FLV\1 | 0&\xb2u  # MP4, Matroska, Flash, WMV
    | \0\0\1[\xb3\xba] | (G.{187}){4} | (....G.{187}){4}  # MPEG streams
    | \x89PNG | \xff\xd8\xff | GIF8[79]a | BM....\0{4} | II\*\0 | MM\0\* | P[56]\s""",
    re.S | re.X,
)
# Logs hold escapes and backspaces, and those alone.
_CONTROL = re.compile(r"[\0-\6\x0e-\x19\x1c-\x1f]")
# These can pass for text, but do not hold their data as text.
_ENCODED = re.compile(r"%PDF|%!PS|\{\\rtf|(\([dl]p\d|c[\w.]+\n\w+\np\d)\n")
_OFFICE = re.compile(r"\[Content_Types]\.xml|mimetype")
_BESIDE_SHEETS = re.compile(r"xl/(pivotCache|externalLinks|embeddings|charts|comments)")
_LITTER = re.compile(r"(^|/)(\.DS_Store$|Thumbs\.db$|\._|__pycache__/)")


@dataclass(frozen=True)
class Document:
    """A file, or a member of an archive, with its text. Media has none."""

    name: str
    text: str = ""
    unread: str | None = None
    """If it could not be searched, why."""


def in_memory(name: str, content: bytes) -> Source:
    """A source for bytes."""
    return Source(name, len(content), partial(io.BytesIO, content))


def documents(source: Source, depth: int = _DEPTH) -> Iterator[Document]:
    """All that a file holds."""
    if not depth:
        yield Document(source.name, unread="archives nested too deeply")
        return
    try:
        for document in _opened(source, depth - 1):
            if not (document.unread and _LITTER.search(document.name)):
                yield document
    except MemoryError:
        raise
    except Exception:  # Each library fails in its own ways on a damaged file.
        yield Document(source.name, unread=DAMAGED)


def _opened(source: Source, depth: int) -> Iterator[Document]:
    head = source.read(_HEAD)
    if _is_tar(head):
        yield from _in_tar(source, depth)
    elif _MEDIA.match(head) and _CONTROL.search(head.decode("latin-1")):
        yield Document(source.name)
    elif head.startswith(b"PK\x03\x04"):
        yield from _in_zip(source, depth)
    elif decompress := next((d for m, d in _COMPRESSIONS.items() if head.startswith(m)), None):
        with source.open() as stream, decompress(stream) as inner:
            if _is_tar(inner.peek(512)):
                yield from _in_tar(source, depth)
            else:
                content = inner.read(limits.UNZIPPED_BYTES + 1)
                yield from documents(in_memory(source.name, content), depth)
    elif source.size > limits.UNZIPPED_BYTES:
        yield Document(source.name, unread=f"larger than {limits.UNZIPPED_BYTES // 10**6} MB")
    elif (text := read_text(source, findings := Findings())) is None or _is_binary(text):
        yield Document(source.name, unread=_OTHER_FORMAT)
    else:
        # Under a wrong guess at its code page, no label beyond ASCII would be found.
        yield Document(source.name, text, _GUESSED if findings.guessed else None)


def _is_binary(text: str) -> bool:
    """A stray control character in a long text does not make it so."""
    return bool(_ENCODED.match(text)) or len(_CONTROL.findall(text)) > len(text) / 1000


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:512]


def _in_zip(source: Source, depth: int) -> Iterator[Document]:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            sheets = sheet_texts(source, Findings())
            yield from (Document(source.name, text) for text in sheets.values())
            if not sheets or any(map(_BESIDE_SHEETS.match, names)):
                yield Document(source.name, unread="a workbook with more than plain sheets")
        elif any(map(_OFFICE.fullmatch, names)):
            yield Document(source.name, unread=_OTHER_FORMAT)
        else:
            for member in (member for member in archive.infolist() if not member.is_dir()):
                name, opened = f"{source.name}/{member.filename}", partial(archive.open, member)
                yield from documents(Source(name, member.file_size, opened), depth)


def _in_tar(source: Source, depth: int) -> Iterator[Document]:
    with source.open() as stream, tarfile.open(fileobj=stream, ignore_zeros=True) as archive:
        for member in (member for member in archive if not member.isdir()):
            inner = archive.extractfile(member) if member.isfile() else None
            content = inner.read(limits.UNZIPPED_BYTES + 1) if inner else b""
            name = f"{source.name}/{member.name.removeprefix('./')}"
            yield from documents(in_memory(name, content), depth)
