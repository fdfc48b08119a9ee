"""Find hidden texts and hidden files that are quoted, with or without an id."""

import html
import re
import unicodedata
from collections import Counter

import ahocorasick

from affectbench.reading.sources import Source
from affectbench.reference import Reference
from affectbench_toolkit.bundle.leaks.cells import WORD
from affectbench_toolkit.bundle.leaks.opening import documents

# Shorter texts, such as "brow lowerer", turn up anywhere by chance.
_LONG, _LONG_IF_UNIQUE, _LETTERS_A_HAN = 80, 30, 10
_HAN = re.compile("[\u3400-\u9fff]")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")


def _letters(text: str) -> str:
    return "".join(WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def _unescaped(text: str) -> str:
    return html.unescape(_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else "\n", text))


class HiddenTexts:
    """A reference's texts that are long enough to be a secret by themselves."""

    def __init__(self, reference: Reference) -> None:
        counts: Counter[str] = Counter()
        examples, truth = set(), reference.truth
        for target in reference.track.answered:
            if target.is_text and target.name in truth:
                counts.update(text for texts in truth[target.name].dropna() for text in texts)
                examples |= {_letters(str(text)) for text in target.columns[0].examples}
        self._search = ahocorasick.Automaton()
        for text, count in counts.items():
            letters = _letters(text)
            size = len(letters) + (_LETTERS_A_HAN - 1) * len(_HAN.findall(letters))
            least = _LONG_IF_UNIQUE if count == 1 and letters.isascii() else _LONG
            if size >= least and letters not in examples:
                self._search.add_word(letters, letters)
        self._search.make_automaton()

    def are_quoted_in(self, text: str, *, is_data: bool) -> bool:
        """Training data shares stock sentences with the test set, so data must have most texts."""
        if not len(self._search):
            return False
        letters = _letters(_unescaped(text))
        found = {quote for _, quote in self._search.iter(letters)}
        is_copy = len(found) > 0.9 * len(self._search) or sum(map(len, found)) > len(letters) / 2
        return bool(found) and (is_copy or not is_data)


class HiddenFile:
    """A file that a track's function reads."""

    def __init__(self, source: Source) -> None:
        self.name, self._content = source.name, source.read()
        self._text = "\n".join(document.text for document in documents(source))
        self._lines = _lines(self._text)

    def is_same(self, source: Source) -> bool:
        """Whether a file has the same bytes."""
        return source.size == len(self._content) > 0 and source.read() == self._content

    def is_copied_by(self, text: str) -> bool:
        """Whether a text is the same, or has nearly all of the lines in any punctuation."""
        lines = self._lines
        has_most = len(lines) >= 3 and len(lines & _lines(text)) >= 0.8 * len(lines)
        return has_most or (bool(lines) and text == self._text)


def _lines(text: str) -> set[tuple[str, ...]]:
    lines = _unescaped(text).casefold().split("\n")
    return {tuple(sorted(WORD.findall(line))) for line in lines} - {()}
