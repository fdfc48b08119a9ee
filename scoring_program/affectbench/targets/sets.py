"""A target that is a set of words."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from affectbench import limits
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, fold
from affectbench.targets.grammar import Grammar, words_listed
from affectbench.targets.target import Arrays, Target, spread
from affectbench.targets.words import Vocabulary

_LIKE_A_LIST = re.compile(r"[,;|]|^[\[{(].*[\]})]$")
_BRACKETED = re.compile(r"\[([^][]*)\]|\{([^{}:]*)\}|\((\s*(?:['\"].*)?)\)|set\(\)", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[‘“][^‘“’”]*+[’”]""")
_MARKS = "[,;|、]"


def listed(text: str, separator: str | None = None) -> list[str]:
    """The words of a cell: `joy;fear`, `['joy', 'fear']`, `[joy, fear]` or `[ 3 10]`.

    Outside brackets only `separator` parts them. Without one, any usual mark does.
    """
    between = f"(?i){re.escape(unicodedata.normalize('NFKC', separator))}" if separator else _MARKS
    text = unicodedata.normalize("NFKC", text)
    items = [text]
    if brackets := _BRACKETED.fullmatch(text):
        items = [text := "".join(brackets.groups(""))]
        # Quotes count only if all words have them: an apostrophe is none.
        rest = _QUOTED.sub("", re.sub(r"np\.str_\(|(?<=['\"])\)", "", text))
        if not re.sub(rf"\s|{_MARKS}", "", rest):
            items = list(map(_unquoted, _QUOTED.findall(text)))
        else:
            items = [item.strip().strip("'\"") for item in re.split(_MARKS, text)]
    if (brackets or not separator) and re.fullmatch(r"[\d,;|\s]*", text):
        items = re.findall(r"\d+", text)
    pieces = (piece for item in items for piece in re.split(between, item))
    return [word for piece in pieces if (word := " ".join(piece.split()))]


def _unquoted(item: str) -> str:
    """JSON escapes Chinese as `\\u5f00`, and Python a quote as `\\'`."""
    with suppress(ValueError):
        return str(json.loads(item)).encode(errors="replace").decode()
    return item[1:-1].replace("\\'", "'")


@dataclass(frozen=True, kw_only=True)
class SetTarget(Target):
    """Its column in a DataFrame holds frozensets. Words outside a list are in lower case."""

    type = "set"
    separator: str = ";"
    vocabulary: Vocabulary | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        """The words allowed; none if any word is."""
        return self.vocabulary.classes if self.vocabulary else ()

    @property
    def columns(self) -> tuple[Column, ...]:
        words = f"Any of {', '.join(self.classes)}" if self.classes else "Any words"
        about = f"{words}, with `{self.separator}` between them. It may be empty."
        some = self.classes or ("calm", "curious")
        examples = self.examples or (some[0], self.separator.join(some[:2]))
        forms: dict[str, Any] = {"is_id": True, "separator": self.separator}
        return (Column(self.name, self.about or about, examples, optional=self.optional, **forms),)

    def read(self, table: Table) -> Arrays:
        return {self.name: self._read(table, self.name)}

    def read_truth(self, table: Table) -> Arrays:
        if "" in self.ignore:
            # `[]` is as blank as it would be in JSON.
            texts = table.map(self.truth, lambda text: text if self.words_in(text) else "")
            table = replace(table, cells={self.truth: texts})
        scored, cells = self._scored_cells(table, self.truth)
        return {self.name: spread(self._read(cells, self.truth), scored, None)}

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        if self._grammar:
            return self._grammar.classes(answer), True
        return words_listed(answer, self.separator), True

    @cached_property
    def _grammar(self) -> Grammar | None:
        return Grammar(self.vocabulary.names) if self.vocabulary else None

    @property
    def unclear(self) -> tuple[str, str]:
        return "is not a list", "List the names with commas between them."

    def words_in(self, text: str) -> list[str]:
        """A cell's words, as they are spelt. Classes may have any usual mark between them."""
        if not (vocabulary := self.vocabulary):
            return listed(text, self.separator)
        words = [text] if vocabulary.code(text) >= 0 else listed(text, self.separator)
        return [
            w for word in words for w in (listed(word) if vocabulary.code(word) < 0 else [word])
        ]

    def _read(self, table: Table, column: str) -> np.ndarray:
        codes, texts = table.distinct(column)
        sets = [frozenset(map(fold, self.words_in(text))) for text in texts]
        fix = f"Put {self.separator!r} between the words."
        long = np.array([len(words) > limits.WORDS for words in sets], bool)
        table.flag(long[codes], limits.exceeded("words a set", limits.WORDS), fix, column)
        if self.vocabulary:
            found = [set(map(self.vocabulary.code, words)) for words in sets]
            unknown = np.array([-1 in each for each in found], bool)
            fix = f"Use only {', '.join(self.classes)}. {fix}"
            table.flag(unknown[codes], "A label is not in the track's list", fix, column)
            sets = [frozenset(self.classes[code] for code in each) for each in found]
        else:
            # Such a cell would pass as one long word, and score 0.
            odd = np.array([any(map(_LIKE_A_LIST.search, words)) for words in sets], bool)
            kind = "A word looks like a list with another separator"
            table.flag(odd[codes], kind, fix, column, warning=True)
        return np.fromiter(sets, object, len(sets))[codes]
