"""Turn a file's bytes into UTF-8 with plain line ends.

Long files stay bytes, because one emoji makes a Python string take four bytes a character.
"""

import codecs
import io
import math
from collections.abc import Iterator

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.sources import READ_ERRORS, Source

_ENCODINGS = ["utf_16", "utf_32", "gb2312", "gb18030", "cp950", "cp1252"]
_BLOCK = 2**22
_NOT_TEXT = (
    "The file is not text in a known encoding",
    "Save it as UTF-8, not as UTF-16 without a mark. Name a workbook .xlsx.",
)


def read_bytes(source: Source, findings: Findings, limit: int) -> bytes | None:
    """The file's content, or None after a problem."""
    if source.size > limit:
        fix = "Leave out the columns or fields that are not asked for."
        findings.add(limits.exceeded("bytes a file", limit), fix, file=source.name)
        return None
    try:
        return source.read()
    except READ_ERRORS:
        findings.add("The file cannot be read", "Save or zip it again.", file=source.name)
        return None


def read_text(source: Source, findings: Findings, limit: int = limits.UNZIPPED_BYTES) -> str | None:
    """The file's text with `\\n` line ends, or None after a problem."""
    content = read_utf8(source, findings, limit)
    return None if content is None else content.decode()


def read_utf8(
    source: Source, findings: Findings, limit: int = limits.UNZIPPED_BYTES
) -> bytes | None:
    """Like `read_text`, encoded as UTF-8."""
    content = read_bytes(source, findings, limit)
    if content is not None and (bad := _first_bad_byte(content)) is not None:
        content = _recode(content, bad, source.name, findings, limit)
    if content is None:
        return None
    if (null := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, null) + 1
        # UTF-16 and binary files have them from the start.
        fault = _NOT_TEXT if line == 1 else ("A line holds a null character", "Remove it.")
        findings.add(*fault, file=source.name, line=line)
        return None
    if b"\r" in content:
        # Python's csv module on Windows writes \r\r\n unless told otherwise.
        for line_end in (b"\r\r\n", b"\r\n", b"\r"):
            content = content.replace(line_end, b"\n")
    # Joined files carry marks in their middle; DOS tools end a file with Ctrl-Z.
    if codecs.BOM_UTF8[:1] in content:
        content = content.replace(codecs.BOM_UTF8, b"")
    return content.removesuffix(b"\x1a")


def _blocks(content: bytes) -> Iterator[bytes]:
    return (content[at : at + _BLOCK] for at in range(0, len(content), _BLOCK))


def _first_bad_byte(content: bytes) -> int | None:
    """Where the content stops being UTF-8, if it does."""
    at = len(content) if content.isascii() else 0
    while at < len(content):
        try:
            is_last = at + _BLOCK >= len(content)
            at += codecs.utf_8_decode(content[at : at + _BLOCK], "strict", is_last)[1]
        except UnicodeDecodeError as error:
            return at + error.start
    return None


def _recode(content: bytes, bad: int, file: str, findings: Findings, limit: int) -> bytes | None:
    """Content in another encoding as UTF-8, judged by the lines around the byte at `bad`."""
    from charset_normalizer import from_bytes

    start = content.rfind(b"\n", 0, max(0, bad - _BLOCK)) + 1
    end = content.rfind(b"\n", bad + _BLOCK, bad + 2 * _BLOCK)
    sample = content[start:] if end < 0 else content[start : end - end % 4 * (b"\0" in content)]
    as_utf8 = sample.decode(errors="replace")
    broken = as_utf8.count("\ufffd")
    # In other encodings, few byte sequences are UTF-8 by chance.
    if len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) >= 4 * broken:
        kind = "A character is cut off, or is not UTF-8 like the rest"
        fix = "Retype it. A program should cut text by characters, not by bytes."
        findings.add(kind, fix, file=file, line=content.count(b"\n", 0, bad) + 1)
        return None
    readings = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Bytes are hardly ever valid GB2312 by chance, however odd the text looks.
    best = max(readings, key=lambda read: "gb2312" in read.could_be_from_charset, default=None)
    recoded = io.BytesIO()
    try:
        for text in codecs.iterdecode(_blocks(content), best.encoding if best else "utf_8"):
            if recoded.tell() + len(encoded := text.encode()) > limit:
                findings.add(limits.exceeded("bytes as UTF-8", limit), "Shorten it.", file=file)
                return None
            recoded.write(encoded)
    except UnicodeError:
        findings.add(*_NOT_TEXT, file=file)
        return None
    if best and not best.encoding.startswith("utf"):
        fix = f"It was read as {best.encoding}. If that is wrong, save it as UTF-8."
        findings.add("The file is not UTF-8", fix, file=file, warning=True)
    return recoded.getvalue()
