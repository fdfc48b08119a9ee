"""A target that is a set of words."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from affectbench import limits
from affectbench.metrics.tokens import tokenize
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, fold
from affectbench.targets.target import Arrays, Target, spread
from affectbench.targets.words import Vocabulary

_OPENING = re.compile(r"^.*(:|\b(are|is|includes?)\b)", re.DOTALL)
_LIKE_A_LIST = re.compile(r"[,;|]|^[\[{(].*[\]})]$")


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
        scored, cells = self._scored_cells(table, self.truth)
        return {self.name: spread(self._read(cells, self.truth), scored, None)}

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        if self.vocabulary:
            return frozenset(self.vocabulary.named_in(answer)), True
        listed = _OPENING.sub("", fold(answer))
        pieces = re.split(rf"[,;、\n]|\band\b|{re.escape(self.separator)}", listed)
        return frozenset(" ".join(tokenize(piece)) for piece in pieces) - {"", "none"}, True

    @property
    def unclear(self) -> tuple[str, str]:
        return "is not a list", "List the names with commas between them."

    def _words(self, text: str) -> frozenset[str]:
        words = (" ".join(word.split()) for word in fold(text).split(fold(self.separator)))
        return frozenset(words) - {""}

    def _read(self, table: Table, column: str) -> np.ndarray:
        codes, texts = table.distinct(column)
        sets = [self._words(text) for text in texts]
        fix = f"Put {self.separator!r} between the words, and no brackets around them."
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
