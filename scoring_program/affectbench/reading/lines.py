"""Measure and tidy the lines of a delimited file, before they are parsed."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.header import FULL_WIDTH, Header
from affectbench.reading.text import with_plain_line_ends

_BLOCK = 2**20
_OPENING_FENCE = re.compile(rb"\s*+```+ *+\w*+ *+(?=\n)")
_CLOSING_FENCE = re.compile(rb"(?<=\n) *+```++\s*+\Z")


def in_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Whole lines, up to a null character: the bytes of UTF-16 do not show where lines end."""
    while (raw := stream.read(_BLOCK) + stream.readline(_BLOCK)) and b"\0" not in raw:
        yield with_plain_line_ends(raw)


def line_ends(content: bytes | memoryview) -> int:
    """How many there are. `bytes.count` takes four times as long."""
    codes = np.frombuffer(content, np.uint8)
    blocks = (codes[at : at + _BLOCK] for at in range(0, len(codes), _BLOCK))
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def measure(blocks: Iterable[bytes], file: str, max_rows: int, findings: Findings) -> int | None:
    """The number of lines, at least 1. None if there are too many, or if one is too long."""
    lines, block = 0, b""
    for block in blocks:
        start = 0
        while (reach := start + limits.LINE_LENGTH + 1) <= len(block):
            if (end := block.rfind(b"\n", start, reach)) < 0:
                kind = limits.exceeded("bytes a line", limits.LINE_LENGTH)
                line = lines + line_ends(memoryview(block)[:start]) + 1
                findings.add(kind, "Write one row a line.", file=file, line=line)
                return None
            start = end + 1
        if (lines := lines + line_ends(block)) > max_rows + 1:
            findings.add(limits.exceeded("rows", max_rows), "Remove surplus rows.", file=file)
            return None
    return lines + (not block.endswith(b"\n"))


def with_narrow_separators(content: bytes, header: Header) -> bytes:
    """Replace the full-width separators that a Chinese keyboard types.

    They count in a line that needs exactly those, unless it has both plain ones and Chinese text.
    """
    mark, wide = header.separator.encode(), FULL_WIDTH[header.separator].encode()
    if wide not in content:
        return content
    needed, mended = len(header.names) - 1, io.BytesIO()
    for number, line in enumerate(io.BytesIO(content), 1):
        narrow = line.replace(wide, mark)
        is_clear = mark not in line or narrow.isascii() or number == header.line
        mended.write(narrow if is_clear and narrow.count(mark) == needed else line)
    return mended.getvalue()


def skipped(content: bytes, count: int) -> bytes:
    """Blank lines take the place of the first ones, so that line numbers hold."""
    return re.sub(rb"(?m)^.*$", b"", content, count=count) if count else content


def unfenced(content: bytes) -> tuple[bytes, int]:
    """The content without a Markdown code fence around it, and the fence's first line or 0."""
    if closing := _CLOSING_FENCE.search(content, max(len(content) - 100, 0)):
        content = content[: closing.start()]
    opening = _OPENING_FENCE.match(content)
    line = opening[0].count(b"\n") + 1 if opening else 0
    return skipped(content, line), line


def without_repeated_headers(content: bytes, header: Header) -> bytes:
    """Blank lines take their place, so that line numbers hold."""
    again = b"\n" + header.text.encode() + b"\n"
    is_repeated = content.find(again, max(below(content, header).tell() - 1, 0)) >= 0
    return content.replace(again, b"\n\n") if is_repeated else content


def below(content: bytes, header: Header) -> io.BytesIO:
    """A stream of the lines below the header, which copies nothing."""
    stream = io.BytesIO(content)
    for _ in range(header.line):
        stream.readline()
    return stream
