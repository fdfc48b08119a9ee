"""Turn a file's bytes into UTF-8 with plain line ends.

Long files stay bytes, because one emoji makes a Python string take four bytes a character.
"""

import codecs
import math

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading.sources import READ_ERRORS, Source
from affectbench.reading.table import Table

_BLOCK = 2**22
_SAVE = 'Save it as UTF-8: in Excel as "CSV UTF-8", in Python with encoding="utf-8".'
_CUT = "If it is saved so, a character is cut off: cut text by characters, not by bytes."
_NOT_TEXT = "The file is not text in a known encoding", f"{_SAVE} Name a workbook .xlsx. {_CUT}"
_UNSURE = "The file is not UTF-8, so a text in it could be misread", f"{_SAVE} {_CUT}"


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
    """The file's text with `\\n` line ends, or None after a problem.

    Its code page may be a guess, which a table's reader checks on the columns that it reads.
    """
    content = read_utf8(source, findings, limit)
    return None if content is None else content.decode()


def read_prose(source: Source, findings: Findings) -> str | None:
    """Like `read_text`, for a file of which every line counts."""
    text = read_text(source, findings)
    if text and (confirms := findings.guessed.get(source.name)):
        for number, line in enumerate(text.split("\n"), 1):
            if not confirms(line):
                findings.add(*_UNSURE, file=source.name, line=number)
                return None
    return text


def without_guesses(table: Table) -> Table | None:
    """The table; None if a guess at the file's code page alone decides one of its cells."""
    if not (confirms := table.findings.guessed.get(table.file)):
        return table
    texts = (name for name, cells in table.cells.items() if cells.dtype.kind == "O")
    unsure = {name: ~table.map(name, confirms, bool) for name in texts}
    for name, rows in unsure.items():
        table.flag(rows, *_UNSURE, name)
    return None if any(rows.any() for rows in unsure.values()) else table


def read_utf8(
    source: Source, findings: Findings, limit: int = limits.UNZIPPED_BYTES
) -> bytes | None:
    """Like `read_text`, encoded as UTF-8."""
    content = read_bytes(source, findings, limit)
    if content is not None and (bad := _first_bad_byte(content)) is not None:
        content = _recode(content, bad, source, findings, limit)
    if content is None:
        return None
    if (null := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, null) + 1
        # UTF-16 and binary files have them from the start.
        fault = _NOT_TEXT if line == 1 else ("A line holds a null character", "Remove it.")
        findings.add(*fault, file=source.name, line=line)
        return None
    content = with_plain_line_ends(content)
    # Joined files carry marks in their middle; DOS tools end a file with Ctrl-Z.
    if codecs.BOM_UTF8[:1] in content:
        content = content.replace(codecs.BOM_UTF8, b"")
    return content.removesuffix(b"\x1a")


def with_plain_line_ends(content: bytes) -> bytes:
    """Python's csv module on Windows writes `\\r\\r\\n` unless told otherwise."""
    for line_end in (b"\r\r\n", b"\r\n", b"\r") if b"\r" in content else ():
        content = content.replace(line_end, b"\n")
    return content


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


def _recode(
    content: bytes, bad: int, source: Source, findings: Findings, limit: int
) -> bytes | None:
    """Content that stops being UTF-8 at `bad`, as UTF-8."""
    from charset_normalizer import from_bytes

    pages, file = ["utf_16", "utf_32", *source.known.code_pages(content)], source.name
    # No threshold: the library finds a column of classes messy. What is known judges instead.
    best = from_bytes(
        content, cp_isolation=pages, threshold=math.inf, preemptive_behaviour=False
    ).best()
    line = content.count(b"\n", 0, bad) + 1
    if best is None:
        findings.add(*_NOT_TEXT, file=file, line=line)
        return None
    if not best.bom:
        findings.guessed[file] = source.known.confirms
        fix = f"It was read as {best.encoding}. {_SAVE}"
        findings.add("The file is not UTF-8", fix, file=file, line=line, warning=True)
    if len(recoded := str(best).encode()) > limit:
        findings.add(limits.exceeded("bytes as UTF-8", limit), "Shorten it.", file=file)
        return None
    return recoded
