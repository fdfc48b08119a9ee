"""A target that is a set of words."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.files.yaml_file import Field
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, fold, to_number
from affectbench.targets.model_output import ModelOutput
from affectbench.targets.moods import FEELINGS, Moods
from affectbench.targets.reasoning import without_reasoning
from affectbench.targets.target import OF_A_COLUMN, Arrays, Needs, Target, spread
from affectbench.targets.words import ClassesOf, Vocabulary, by_number, declared_vocabulary

if TYPE_CHECKING:
    # Its patterns take long to compile, and few tracks read answers.
    from affectbench.targets.grammar import Grammar

_LIKE_A_LIST = re.compile(r"[,;|]|^[\[{(].*[\]})]$")
_BRACKETED = re.compile(r"\[([^][]*)\]|\{([^{}:]*)\}|\((\s*(?:['\"].*)?)\)|set\(\)", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[‘“][^‘“’”]*+[’”]""")
_MARKS = "[,;|、]"
_THRESHOLD = 0.5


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
    signed = (*Target.signed, "separator", "vocabulary")
    keys = ("separator", "classes", "aliases", *OF_A_COLUMN)
    keys_if_read = ("separator", "classes", "aliases")
    has_classes = True
    separator: str = ";"
    vocabulary: Vocabulary | None = None

    @classmethod
    def declared(cls, field: Field, classes_of: ClassesOf, **common: Any) -> Self:
        separator, is_closed = field.at("separator"), field.at("classes") or field.at("aliases")
        return cls(
            # A space is a separator too, so this is not stripped.
            separator=separator.text("") or (separator and str(separator.value)) or ";",
            vocabulary=declared_vocabulary(field, classes_of) if is_closed else None,
            **common,
        )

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

    @property
    def fault(self) -> str:
        many = f"more than {limits.WORDS} words"
        return "{names} has " + ("a word that is not in its list" if self.classes else many)

    @property
    def stand_in(self) -> str:
        return super().stand_in if self.classes else '[["calm", "curious"]] * count,'

    def read(self, table: Table) -> Arrays:
        return {self.name: self._read(table, self.name)}

    def read_truth(self, table: Table) -> Arrays:
        if "" in self.ignore:
            # `[]` is as blank as it would be in JSON.
            texts = table.map(self.truth, lambda text: text if self.words_in(text) else "")
            table = replace(table, cells={self.truth: texts})
        scored, cells = self._scored_cells(table, self.truth)
        return {self.name: spread(self._read(cells, self.truth), scored, None)}

    def imported(self, table: Table, first_number: int | None) -> dict[str, np.ndarray]:
        names = by_number(self.classes, first_number)

        def joined(text: str) -> str:
            words = listed(text) if names else self.words_in(text)
            return self.separator.join(names.get(to_number(word), word) for word in words)

        return {self.truth: table.map(self.truth, joined)}

    def from_model(self, output: ModelOutput) -> Arrays:
        values, join = output.values, self.separator.join
        if isinstance(values, np.ndarray) and (values.dtype == object or not values.size):
            lists = ["" if np.ndim(cell) == 0 and pd.isna(cell) else cell for cell in values]
            if all(isinstance(word, str) for word in _flattened(self.name, lists)[1]):
                lists = self._lists(lists, output) if self.vocabulary else lists
                texts = [
                    without_reasoning(c) if isinstance(c, str) else join(sorted(c)) for c in lists
                ]
                return {self.name: np.array(texts, object)}
        if not self.vocabulary and output.classes is None:
            raise ValueError(f"{self.name}: give lists of words, or name the columns with classes=")
        words = (str(word) for word in output.classes or () if word is not None)
        vocabulary = self.vocabulary or Vocabulary(tuple(dict.fromkeys(words)))
        rows = chosen(probabilities(vocabulary, output), output)
        return {self.name: np.array([join(compress(vocabulary.classes, r)) for r in rows], object)}

    def _lists(self, cells: Iterable[Any], output: ModelOutput) -> list[Any]:
        """Each text as the list of the classes that it gives."""
        assert self.vocabulary
        found, count = list(cells), 0
        for at, text in enumerate(found):
            if isinstance(text, str):
                found[at] = words = self.words_in(text.strip())
                unknown = [word for word in words if self.vocabulary.code(word) < 0]
                # A single word that names nothing is a misspelt class, not a part of a sentence.
                is_typo = any(
                    w.isascii() and w.isalpha() and not self.read_answer(w)[0] for w in unknown
                )
                if unknown and not is_typo and (named := self.read_answer(text)[0]):
                    found[at], count = sorted(named), count + 1
        output.say_read(count)
        return found

    def errors(self, truth: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
        pairs = zip(truth[self.name], given[self.name], strict=True)
        return np.array([len(a ^ frozenset(b)) / max(len(a.union(b)), 1) for a, b in pairs])

    def shown(self, rows: pd.DataFrame) -> list[Any]:
        return [", ".join(sorted(words)) for words in rows[self.name]]

    def usual(self, truth: pd.Series) -> Any:
        counts = Counter(truth.dropna())
        return min(counts, key=lambda words: (-counts[words], sorted(words)))

    def made_up(self, moods: Moods, needs: Needs) -> Arrays:
        return {self.truth: moods.lists(self.classes or FEELINGS, self.separator)}

    def rows_by_class(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        found = defaultdict(list)
        for at, words in enumerate(rows[self.name]):
            for word in sorted(words) if isinstance(words, frozenset) else ():
                found[word].append(at)
        return {word: np.array(positions) for word, positions in found.items()}

    def made_up_answers(self, moods: Moods) -> np.ndarray:
        return moods.lists(self.classes or FEELINGS, ", ")

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        from affectbench.targets.grammar import words_listed

        if self._grammar:
            return self._grammar.classes(answer), True
        return words_listed(answer, self.separator), True

    @cached_property
    def _grammar(self) -> "Grammar | None":
        from affectbench.targets.grammar import Grammar

        return Grammar(self.vocabulary.names) if self.vocabulary else None

    def words_in(self, text: str) -> list[str]:
        """A cell's words, as they are spelt. Classes may have any usual mark between them."""
        if not (vocabulary := self.vocabulary):
            return listed(text, self.separator)
        words = [text] if vocabulary.code(text) >= 0 else listed(text, self.separator)
        return [
            w for word in words for w in (listed(word) if vocabulary.code(word) < 0 else [word])
        ]

    def union(self, cells: Iterable[str]) -> str:
        """One cell with the words of several."""
        return self.separator.join(word for cell in cells for word in self.words_in(cell))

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


def probabilities(vocabulary: Vocabulary, output: ModelOutput) -> np.ndarray:
    """A column for each class, from a model's scores or from each row's list of classes."""
    name, values, order = output.name, output.values, output.order or vocabulary.classes
    found = np.zeros((len(values), len(vocabulary.classes)))
    is_list = isinstance(values, np.ndarray) and (
        values.dtype == object
        or not values.size
        # Lists of indices that happen to be of one length. Zeros and ones could be either.
        or (values.dtype.kind in "iu" and 0 < values[0].size < len(order) and values.max() > 1)
    )
    if is_list:
        lists = SetTarget(name=name, truth=name, vocabulary=vocabulary)._lists(values, output)
        rows, words = _flattened(name, lists)
        if all(isinstance(word, str) for word in words):
            distinct = sorted(set(words))
            found[rows, output.codes(vocabulary, distinct)[np.searchsorted(distinct, words)]] = 1
        else:
            found[rows, output.at_indices(vocabulary, np.array(words, float))] = 1
            output.say("read each row as a list of class indices")
        return found
    scores, codes = output.scores(vocabulary)
    if output.logits:
        if scores.size and scores.min() >= 0 and scores.max() <= 1:
            raise ValueError(
                f"{name}: all values lie from 0 to 1, so they are probabilities. The "
                "sigmoid would lift every one to 0.5 or more: leave out logits=True"
            )
        scores = (1 + np.tanh(scores / 2, dtype=float)) / 2
        output.say("turned logits into probabilities with the sigmoid")
    elif scores.size and (scores.min() < 0 or scores.max() > 1):
        raise ValueError(f"{name}: give values from 0 to 1, or pass logits=True")
    for column, code in zip(scores.T, codes, strict=True):
        found[:, code] = np.maximum(found[:, code], column)
    output.warn_of_lacking([n for at, n in enumerate(vocabulary.classes) if at not in codes])
    return found


def chosen(found: np.ndarray, output: ModelOutput) -> np.ndarray:
    """Which of these probabilities count."""
    if (found % 1).any():
        output.say(f"chose the classes with a probability above {_THRESHOLD}")
    return found > _THRESHOLD


def _flattened(name: str, cells: Iterable[Any]) -> tuple[list[int], list[Any]]:
    """Each class that a row lists, and that row."""
    lists = [[cell] if isinstance(cell, str) else cell for cell in cells]
    if not all(isinstance(cell, list | set | frozenset | np.ndarray) for cell in lists):
        raise ValueError(f"{name}: give each row a list of classes, or a score for each")
    rows = [row for row, cell in enumerate(lists) for _ in cell]
    return rows, [word for cell in lists for word in cell]
