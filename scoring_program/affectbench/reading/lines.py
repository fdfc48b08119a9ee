"""Measure and tidy the lines of a delimited file, before they are parsed."""

import io
import re
from typing import IO

import numpy as np

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.header import FULL_WIDTH, Header
from affectbench.reading.text import with_plain_line_ends

_BLOCK = 2**20
_OPENING_FENCE = re.compile(rb"\s*+```+ *+\w*+ *+(?=\n)")
_CLOSING_FENCE = re.compile(rb"(?<=\n) *+```++\s*+\Z")


def measure(
    stream: IO[bytes], file: str, max_rows: int, findings: Findings
) -> tuple[int, int] | None:
    """The number of lines, and the length of the longest. None if either is past its limit.

    It stops at a null character, since the bytes of UTF-16 do not show where lines end.
    """
    lines, longest, last_end, start = 0, 0, -1, 0
    while (raw := stream.read(_BLOCK) + stream.readline(_BLOCK)) and b"\0" not in raw:
        block = np.frombuffer(with_plain_line_ends(raw), np.uint8)
        ends = start + np.flatnonzero(block == ord("\n"))
        lengths = np.diff(ends, prepend=last_end, append=start + len(block)) - 1
        longest = max(longest, int(lengths.max()))
        if longest > limits.LINE_LENGTH:
            kind = limits.exceeded("bytes a line", limits.LINE_LENGTH)
            line = lines + int(np.argmax(lengths > limits.LINE_LENGTH)) + 1
            findings.add(kind, "Write one row a line.", file=file, line=line)
            return None
        lines, last_end = lines + len(ends), ends[-1] if len(ends) else last_end
        start += len(block)
        if lines > max_rows + 1:
            findings.add(limits.exceeded("rows", max_rows), "Remove surplus rows.", file=file)
            return None
    return lines + int(last_end + 1 < start or not start), longest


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
