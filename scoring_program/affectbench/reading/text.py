"""Turn a file's bytes into text."""

import math

from charset_normalizer import from_bytes

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.sources import READ_ERRORS, Source

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb2312", "gb18030", "cp950", "cp1252"]
# Bytes are hardly ever valid in these by chance, however odd the text looks.
_SURE = ["utf_8", "gb2312"]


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
    return decode(read_bytes(source, findings, limit), source.name, findings)


def decode(content: bytes | None, file: str, findings: Findings) -> str | None:
    """Like `read_text`, for what `read_bytes` returned."""
    if content is None:
        return None
    readings = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = max(readings, key=lambda r: [e in r.could_be_from_charset for e in _SURE], default=None)
    if best is None or "\0" in (text := str(best)):
        fix = "Save it as CSV or JSON Lines in UTF-8, not as a workbook or UTF-16 without a mark."
        findings.add("The file is not text in a known encoding", fix, file=file)
        return None
    if not best.encoding.startswith("utf"):
        fix = f"It was read as {best.encoding}. If that is wrong, save it as UTF-8."
        findings.add("The file is not UTF-8", fix, file=file, warning=True)
    del content, readings, best
    if "\r" in text:
        # Python's csv module on Windows writes \r\r\n unless told otherwise.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Joined files carry marks in their middle; DOS tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")
