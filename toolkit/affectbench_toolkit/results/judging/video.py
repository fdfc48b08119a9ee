"""What a video file's header says about its picture."""

import re
import struct
from collections.abc import Iterator

_COMMON_CODECS = {b"avc1", b"avc3", b"vp09", b"av01"}
_WEBM_HEADER_BYTES = 8192
# Matroska's elements CodecID and DefaultDuration, the latter in nanoseconds.
_WEBM_VIDEO = re.compile(rb"\x86.V_", re.S)
_WEBM_FRAME = re.compile(rb"\x23\xe3\x83\x84(.{4})", re.S)


def picture(content: bytes) -> tuple[float | None, bool] | None:
    """The frames a second of an MP4, MOV or WebM file, and whether all usual browsers show it.

    None if the file holds only sound.
    """
    if content.startswith(b"\x1a\x45\xdf\xa3"):
        header = content[:_WEBM_HEADER_BYTES]
        if not _WEBM_VIDEO.search(header):
            return None if b"A_OPUS" in header or b"A_VORBIS" in header else (None, True)
        nanoseconds = int.from_bytes(found[1]) if (found := _WEBM_FRAME.search(header)) else 0
        return 1e9 / nanoseconds if nanoseconds else None, True
    tracks = list(_boxes(memoryview(content), b"moov", b"trak", b"mdia"))
    for track in tracks:
        if _box(track, b"hdlr")[8:12] == b"vide":
            codec = _box(track, b"minf", b"stbl", b"stsd")[12:16]
            return _rate(track), codec in _COMMON_CODECS
    # Without any track, it is damaged, or another format under this name.
    return None if tracks else (None, False)


def _rate(track: memoryview) -> float | None:
    """By the duration that most frames have."""
    header, runs = _box(track, b"mdhd"), _box(track, b"minf", b"stbl", b"stts")[8:]
    at = 20 if header.startswith(b"\x01") else 12
    ticks_a_second = int.from_bytes(header[at : at + 4])
    _, ticks = max(struct.iter_unpack(">II", runs[: len(runs) // 8 * 8]), default=(0, 0))
    return ticks_a_second / ticks if ticks_a_second and ticks else None


def _box(content: memoryview, *path: bytes) -> bytes:
    return bytes(next(_boxes(content, *path), b""))


def _boxes(content: memoryview, name: bytes, *inner: bytes) -> Iterator[memoryview]:
    """The contents of the MP4 boxes at a path."""
    while len(content) >= 8:
        start, size = 8, int.from_bytes(content[:4]) or len(content)
        if size == 1:
            start, size = 16, int.from_bytes(content[8:16])
        if size < start:
            return
        if content[4:8] == name:
            yield from _boxes(content[start:size], *inner) if inner else [content[start:size]]
        content = content[size:]
