"""A target that is one class out of a list."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from affectbench.files.yaml_file import Field
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, to_number
from affectbench.targets.model_output import ModelOutput, flat
from affectbench.targets.moods import Moods
from affectbench.targets.target import OF_A_COLUMN, Arrays, Needs, Target
from affectbench.targets.words import (
    NUMBERS_FIX,
    ClassesOf,
    Vocabulary,
    by_number,
    declared_vocabulary,
    spelling,
)

if TYPE_CHECKING:
    # Its patterns take long to compile, and few tracks read answers.
    from affectbench.targets.grammar import Grammar

_NO_CLASS, _UNKNOWN = -1, -2
_SIGN_FIX = "Write {} or {}, or a number whose sign says which."


@dataclass(frozen=True, kw_only=True)
class ClassTarget(Target):
    """Its column in a DataFrame is a Categorical of the classes."""

    type = "class"
    signed = (*Target.signed, "vocabulary", "by_sign")
    keys = ("classes", "aliases", "by_sign", *OF_A_COLUMN)
    keys_if_read = ("classes", "aliases", "after")
    is_single = has_classes = True
    vocabulary: Vocabulary
    by_sign: bool = False
    """A number below 0 means the first of two classes, one above 0 the second, and 0 neither."""

    @classmethod
    def declared(cls, field: Field, classes_of: ClassesOf, **common: Any) -> Self:
        vocabulary, by_sign = declared_vocabulary(field, classes_of), field.at("by_sign")
        target = cls(vocabulary=vocabulary, by_sign=by_sign.flag(), **common)
        if target.by_sign and len(target.classes) != 2:
            by_sign.fail("this needs two classes: that of numbers below 0, then above.")
        if not target.scored_classes:
            field.at("ignore").fail("this leaves no class to score.")
        for item in field.at("examples").items():
            item.choice(vocabulary.names)
        return target

    @property
    def classes(self) -> tuple[str, ...]:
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

    @property
    def fault(self) -> str:
        return "{names} is not one of " + ("{classes}" if self.about else "the classes above")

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

    def imported(self, table: Table, first_number: int | None) -> dict[str, np.ndarray]:
        names, texts = by_number(self.classes, first_number), table.distinct(self.truth)[1]
        are_numbers = bool(texts) and all(to_number(text).is_integer() for text in texts)
        if are_numbers and not (names or self.by_sign or any(map(self.takes, texts))):
            kind = "The labels are numbers, and none is a class of the track"
            fix = f"Use {', '.join(self.classes)}. {NUMBERS_FIX} Or declare them as `aliases`."
            table.findings.add(kind, fix, file=table.file, column=self.truth)
        return {self.truth: table.map(self.truth, lambda text: names.get(to_number(text), text))}

    def from_model(self, output: ModelOutput) -> Arrays:
        if isinstance(output.values, pd.DataFrame) or output.values.shape[1:] not in ((), (1,)):
            return {self.name: self._highest(output)}
        cells = flat(self.name, output.values)
        if cells.dtype == object:
            return {self.name: self._named(cells, output)}
        if not self._are_indices(cells, output.order):
            how = "by their sign" if self.by_sign else "as the track's own class numbers"
            output.say(f"read the numbers {how}, not as your model's indices")
            return {self.name: cells}
        output.say("turned class indices into names")
        codes = output.at_indices(self.vocabulary, cells)
        return {self.name: np.array(self.classes, object)[codes]}

    def _highest(self, output: ModelOutput) -> pd.Categorical:
        scores, codes = output.scores(self.vocabulary)
        scored = np.isin(codes, list(map(self.vocabulary.code, self.scored_classes)))
        if scored.sum() < min(2, len(self.scored_classes)):
            raise ValueError(f"{self.name}: give a column for each class")
        among = np.array(self.classes, object)[codes[scored]]
        output.warn_of_lacking([name for name in self.scored_classes if name not in among])
        output.say(f"took the highest-scoring class of {', '.join(among)}")
        best = (scores if scored.all() else scores[:, scored]).argmax(axis=1)
        return self._categorical(codes[scored][best])

    def _named(self, cells: np.ndarray, output: ModelOutput) -> np.ndarray:
        """Each text as the class that it gives."""

        @cache
        def read(text: str) -> str:
            is_cell = self.takes(text.strip()) or np.isfinite(to_number(text.strip()))
            return text if is_cell else self.read_answer(text)[0] or text

        output.say_read(sum(isinstance(cell, str) and read(cell) != cell for cell in cells))
        return np.fromiter((read(c) if isinstance(c, str) else c for c in cells), object)

    def _are_indices(self, numbers: np.ndarray, order: Sequence[Any] | None) -> bool:
        """Numbers may also be the classes' own names, or count by their sign."""
        if self.by_sign:
            is_own = any(self.takes(str(name)) for name in order or ())
            return is_own or set(np.unique(numbers)) == {0, 1}
        return order is not None or not all(self.takes(str(n)) for n in np.unique(numbers))

    def errors(self, truth: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
        true, said = (side[self.name].array.codes for side in (truth, given))
        if not (self.is_numbered and (span := np.ptp(self.numbers))):
            return (true != said).astype(float)
        return np.where(said < 0, 1, np.abs(self.numbers[true] - self.numbers[said]) / span)

    def usual(self, truth: pd.Series) -> Any:
        return self.classes[int(np.bincount(truth.array.codes + 1)[1:].argmax())]

    def made_up(self, moods: Moods, needs: Needs) -> Arrays:
        fitting = [
            name
            for name in self.scored_classes
            if all(name in other.ignore or other.takes(name) for other in needs.sharing)
        ]
        return {self.truth: moods.classes(fitting or self.classes)}

    def takes(self, value: str) -> bool:
        return self.vocabulary.code(value) >= 0

    def rows_by_class(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        return dict(rows.groupby(self.name, observed=True).indices)

    def made_up_answers(self, moods: Moods) -> np.ndarray:
        return moods.classes(self.scored_classes)

    def read_answer(self, answer: str) -> tuple[Any, bool]:
        # An answer that is nothing but a class is read as its cell would be.
        code = self.vocabulary.code(answer.strip())
        named = self.classes[code] if code >= 0 else self._grammar.one_class(answer)
        return named, named is not None

    @cached_property
    def _grammar(self) -> "Grammar":
        from affectbench.targets.grammar import Grammar

        return Grammar(self.vocabulary.names, self.reading.after if self.reading else None)

    def as_column(self, values: Iterable[Any]) -> Any:
        return pd.Categorical(list(map(self.vocabulary.names.get, values)), self.classes)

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
