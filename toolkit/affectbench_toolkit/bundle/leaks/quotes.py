"""Find hidden texts and hidden files that are quoted, with or without an id."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import ahocorasick

from affectbench.reading.sources import Source
from affectbench_toolkit.bundle.leaks.cells import WORD
from affectbench_toolkit.bundle.leaks.hidden import HiddenLabels
from affectbench_toolkit.bundle.leaks.opening import documents

# Shorter texts, such as "brow lowerer", turn up anywhere by chance.
_LONG, _LONG_IF_UNIQUE, _LETTERS_A_HAN = 80, 30, 10
_HAN = re.compile("[\u3400-\u9fff]")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")


def _letters(text: str) -> str:
    return "".join(WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


class HiddenTexts:
    """The reference texts that are long enough to be a secret by themselves."""

    def __init__(self, hidden: Iterable[HiddenLabels]) -> None:
        owners = defaultdict(list)
        self._counts: Counter[HiddenLabels] = Counter()
        for labels in hidden:
            for text in _long_texts(labels):
                owners[text].append(labels)
                self._counts[labels] += 1
        self._search = ahocorasick.Automaton()
        for text, names in owners.items():
            self._search.add_word(text, (text, names))
        self._search.make_automaton()

    def __bool__(self) -> bool:
        return bool(self._counts)

    def quoted_in(self, text: str, *, is_data: bool) -> Iterator[HiddenLabels]:
        """The labels that a text quotes.

        Training data shares some stock sentences with the test set, so data must have most of them.
        """
        text = html.unescape(_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " ", text))
        letters = _letters(text)
        found = dict(value for _, value in self._search.iter(letters))
        for labels, count in self._counts.items():
            own = [text for text, owners in found.items() if labels in owners]
            is_copy = len(own) > 0.9 * count or sum(map(len, own)) > len(letters) / 2
            if own and (is_copy or not is_data):
                yield labels


def _long_texts(labels: HiddenLabels) -> set[str]:
    counts: Counter[str] = Counter()
    examples = set()
    for target in labels.track.answered:
        if target.is_text and target.name in labels.truth:
            counts.update(text for texts in labels.truth[target.name].dropna() for text in texts)
            examples |= {_letters(str(text)) for text in target.columns[0].examples}
    texts = set()
    for text, count in counts.items():
        letters = _letters(text)
        size = len(letters) + (_LETTERS_A_HAN - 1) * len(_HAN.findall(letters))
        if size >= _LONG or (count == 1 and size >= _LONG_IF_UNIQUE and letters.isascii()):
            texts.add(letters)
    return texts - examples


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
    return {tuple(sorted(WORD.findall(line))) for line in text.casefold().split("\n")} - {()}
