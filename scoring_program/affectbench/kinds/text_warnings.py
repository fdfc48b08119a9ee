"""Warn of texts and sets that are valid, but that would match no reference."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from affectbench.metrics.tokens import tokenize
from affectbench.reading.table import Table
from affectbench.targets.target import Arrays, Target

_SAMPLE = 5_000
"""These faults come from a program, so in a longer entry a sample of the texts shows them."""
_OWN_SHARE = 0.25
"""A text is in another script if less than this share of its words is in the track's."""
_LANGUAGES = {
    "Latin": "af ca cs cy da de en es et eu fi fr ha hr hu id ig it lt lv ms nl no pl pt ro rw sk "
    "sl so sq sv sw tl tr vi xh yo zu",
    "Han": "zh yue cmn",
    "Han Hiragana Katakana": "ja",
    "Hangul": "ko",
    "Cyrillic": "be bg kk mk ru tt uk",
    "Arabic": "ar arq ary fa ps ur",
    "Devanagari": "hi mr ne",
    "Bengali": "bn",
    "Ethiopic": "am ti",
    "Greek": "el",
    "Hebrew": "he",
    "Tamil": "ta",
    "Telugu": "te",
    "Thai": "th",
}
_SCRIPTS = {code: scripts for scripts, codes in _LANGUAGES.items() for code in codes.split()}

_ESCAPED = re.compile(
    r'\\(?:u[0-9a-fA-F]{4}|x[0-9a-f]{2}|[n"])|&(?:#x?[0-9a-fA-F]+|quot|amp|lt|gt);'
    r"|(?:%[0-9A-F]{2}){3}"
)
# How UTF-8 looks when it is read as Windows-1252 or Latin-1.
_FOLLOWING = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_MISREAD = re.compile(f"\ufffd|锟斤拷|â€|[ÂÃÐÑØÙ]{_FOLLOWING}|(?:[à-ï]{_FOLLOWING}{{2}}){{2}}")
_HAN_IN_UTF8 = re.compile(rb"(?:[\xe4-\xe9][\x80-\xbf]{2}){4}")
_MISSING = {"nan", "NaN", "NAN", "<NA>", "null", "NULL", "undefined"}
"""How programs print a missing value. `None` is one too, unless it may answer a question."""


def warn_of_gaps(table: Table, target: Target, cells: Arrays, *, has_questions: bool) -> None:
    """Warn of what a failed run leaves: missing values spelt out, or no label on any row."""
    if not (target.classes or target.columns[0].numeric):
        printed = _MISSING if has_questions else {*_MISSING, "None"}
        rows = table.map(target.name, printed.__contains__, bool)
        fix = "It is scored as that word. Find out why your model gave nothing here."
        table.flag(rows, "A text is a missing value spelt out", fix, target.name, warning=True)
    is_chosen = (cells[column.name].astype(bool).any() for column in target.columns)
    if target.has_classes and not target.is_single and len(table) > 1 and not any(is_chosen):
        fix = "Check that your predictions reached the file, and the threshold that chose them."
        kind = "No row has any label"
        table.findings.add(kind, fix, file=table.file, column=target.name, warning=True)


def warn_of_texts(table: Table, column: str, texts: np.ndarray, language: str | None) -> None:
    """Each row gets at most one warning: a garbled text is often in another script too."""
    tests: list[tuple[Callable[[str], object], str, str]] = [
        (
            _ESCAPED.search,
            "A text looks escaped twice",
            "Write the characters themselves, and pass each text through json.dumps only once.",
        ),
        (_is_garbled, "A text looks garbled", "Read and write your files as UTF-8."),
    ]
    if language in _SCRIPTS:
        tests.append(
            (
                partial(_is_foreign, _SCRIPTS[language]),
                "A text is in another script than the track's",
                f"Answer in the track's language, '{language}'. Other words match no reference.",
            )
        )
    sample, warned = texts[:: len(texts) // _SAMPLE + 1], np.zeros(len(texts), bool)
    for test, kind, fix in tests:
        if any(map(test, sample)):
            rows = np.array([bool(test(text)) for text in texts]) & ~warned
            table.flag(rows, kind, fix, column, warning=True)
            warned |= rows


def _is_garbled(text: str) -> bool:
    if text.isascii():
        return False
    # UTF-8 that was read as GBK turns back into UTF-8 when it is written as GBK.
    return bool(_MISREAD.search(text) or _HAN_IN_UTF8.search(text.encode("gb18030", "ignore")))


@cache
def _letters(scripts: str) -> tuple[Any, Any]:
    """Patterns for a letter of these scripts, and for any other letter."""
    import regex

    own = "".join(rf"\p{{{script}}}" for script in scripts.split())
    return regex.compile(f"[{own}]"), regex.compile(rf"[^\P{{L}}\p{{Common}}{own}]")


def _is_foreign(scripts: str, text: str) -> bool:
    if scripts == "Latin" and text.isascii():
        return False
    own, other = _letters(scripts)
    if not other.search(text):
        return False
    words = [token for token in tokenize(text) if token[0].isalpha()]
    return sum(bool(own.match(word)) for word in words) < _OWN_SHARE * len(words)
