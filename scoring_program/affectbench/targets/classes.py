"""A target that is one class out of a list."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column
from affectbench.reading.table import Table, to_number
from affectbench.targets.grammar import Grammar
from affectbench.targets.target import Arrays, Target, spelling
from affectbench.targets.words import Vocabulary

_NO_CLASS, _UNKNOWN = -1, -2
_SIGN_FIX = "Write {} or {}, or a number whose sign says which."


@dataclass(frozen=True, kw_only=True)
class ClassTarget(Target):
    """Its column in a DataFrame is a Categorical of the classes."""

    type = "class"
    vocabulary: Vocabulary
    by_sign: bool = False
    """A number below 0 means the first of two classes, one above 0 the second, and 0 neither."""

    @property
    def classes(self) -> tuple[str, ...]:
        """Every class that an entry may name."""
        return self.vocabulary.classes

    @property
    def scored_classes(self) -> tuple[str, ...]:
        """The classes that are not ignored."""
        ignored = set(map(self.vocabulary.code, self.ignore))
        return tuple(name for at, name in enumerate(self.classes) if at not in ignored)

    @property
    def is_numbered(self) -> bool:
        """Whether every class is a number, so that arithmetic makes sense."""
        return all(np.isfinite(to_number(name)) for name in self.classes)

    @property
    def numbers(self) -> np.ndarray:
        """What each class counts as in a `map`: the number that it is, or else its position."""
        positions = range(len(self.classes))
        return np.fromiter(map(to_number, self.classes) if self.is_numbered else positions, float)

    @property
    def columns(self) -> tuple[Column, ...]:
        about = f"One of {', '.join(self.scored_classes)}."
        about = _SIGN_FIX.format(*self.classes) if self.by_sign else about
        examples = self.examples or self.scored_classes
        return (
            Column(self.name, self.about or about, examples, optional=self.optional, is_id=True),
        )

    def read(self, table: Table) -> Arrays:
        codes = self._codes(table, self.name, self._code, self.scored_classes)
        if self.by_sign:
            self._warn_of_signs(table, codes)
        if self.scored_classes != self.classes:
            ignored = np.isin(codes, list(map(self.vocabulary.code, self.ignore))) & (codes >= 0)
            kind = "A class that this column does not score is always wrong"
            fix = f"Use one of: {', '.join(self.scored_classes)}."
            table.flag(ignored, kind, fix, self.name, warning=True)
        return {self.name: self._categorical(codes)}

    def read_truth(self, table: Table) -> Arrays:
        texts, classes = (
            set(map(spelling, self.ignore)),
            set(map(self.vocabulary.code, self.ignore)),
        )

        def code(text: str) -> int:
            # An ignored class may stand under another of its names.
            found = _NO_CLASS if spelling(text) in texts else self._code(text)
            return _NO_CLASS if found in classes else found

        return {self.name: self._categorical(self._codes(table, self.truth, code, self.classes))}

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        # An answer that is nothing but a class is read as its cell would be.
        code = self.vocabulary.code(answer.strip())
        named = self.classes[code] if code >= 0 else self._grammar.one_class(answer)
        return named, named is not None

    @cached_property
    def _grammar(self) -> Grammar:
        return Grammar(self.vocabulary.names, self.reading.after if self.reading else None)

    def of_answers(self, values: np.ndarray) -> Any:
        return pd.Categorical(values, self.classes)

    @property
    def unclear(self) -> tuple[str, str]:
        fix = f"Name exactly one of: {', '.join(self.classes)}."
        return "names no class or several, and is wrong", fix

    def _code(self, text: str) -> int:
        if (code := self.vocabulary.code(text)) >= 0:
            return code
        if self.by_sign and np.isfinite(number := to_number(text)):
            return int(number > 0) if number else _NO_CLASS
        return _UNKNOWN

    def _codes(
        self, table: Table, column: str, code: Callable[[str], int], choices: tuple[str, ...]
    ) -> np.ndarray:
        codes = table.map(column, code, np.int32)
        fix = _SIGN_FIX.format(*self.classes) if self.by_sign else ""
        fix = fix or f"Use one of: {', '.join(choices)}."
        table.flag(codes == _UNKNOWN, "A label is not in the track's list", fix, column)
        return codes

    def _categorical(self, codes: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(np.maximum(codes, _NO_CLASS), self.classes)

    def _warn_of_signs(self, table: Table, codes: np.ndarray) -> None:
        fix = _SIGN_FIX.format(*self.classes)
        table.flag(codes == _NO_CLASS, "A value of 0 is always wrong", fix, self.name, warning=True)
        numbers = {n for n in map(to_number, table.distinct(self.name)[1]) if np.isfinite(n)}
        if len(numbers) > 1 and not (codes == 0).any():
            kind = "No value is below 0, as if they were probabilities or another scale"
            table.findings.add(kind, fix, file=table.file, column=self.name, warning=True)
