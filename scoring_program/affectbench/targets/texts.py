"""A target that is free text."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.expressions import Condition
from affectbench.files.yaml_file import Field
from affectbench.metrics import rouge_l
from affectbench.metrics.tokens import is_empty
from affectbench.reading.columns import Column
from affectbench.reading.table import Table
from affectbench.targets.model_output import ModelOutput, flat
from affectbench.targets.moods import Moods
from affectbench.targets.reasoning import final_text, without_reasoning
from affectbench.targets.target import OF_A_COLUMN, Arrays, Needs, Target, spread
from affectbench.targets.words import ClassesOf

BETWEEN_REFERENCES = "\x1e"
"""Joins the texts of a JSON list until each has its row. No text holds this control character."""


@dataclass(frozen=True, kw_only=True)
class TextTarget(Target):
    """Its column holds strings in an entry, and each item's tuple of references in the truth."""

    type = "text"
    signed = (*Target.signed, "max_length", "rows")
    keys = ("max_length", "rows", *OF_A_COLUMN)
    is_text = True
    max_length: int = limits.TEXT_LENGTH
    rows: tuple[Condition, ...] = ()
    """The rows of `labels.csv` that hold its references, where several targets share a column."""
    takes_numbers: bool = False
    """Some question asks for a number, so JSON may give one."""

    @classmethod
    def declared(cls, field: Field, classes_of: ClassesOf, **common: Any) -> Self:
        length = field.at("max_length").number(limits.TEXT_LENGTH)
        if length % 1 or not 1 <= length <= limits.TEXT_LENGTH:
            field.at("max_length").fail(f"write a whole number from 1 to {limits.TEXT_LENGTH}.")
        return cls(max_length=int(length), **common)

    @property
    def columns(self) -> tuple[Column, ...]:
        about, examples = self.about or "Free text.", self.examples or ("They seem calm.",)
        json_types = (str, int, float) if self.takes_numbers else (str,)
        return (Column(self.name, about, examples, optional=self.optional, json_types=json_types),)

    @property
    def source_columns(self) -> list[Column]:
        return [replace(super().source_columns[0], separator=BETWEEN_REFERENCES)]

    @property
    def fault(self) -> str:
        most = f"{self.max_length:,} characters"
        return f"a text in {{names}} is longer than {most}, or all of them are empty"

    @property
    def stand_in(self) -> str:
        return f"[{self.columns[0].examples[0]!r}] * count,"

    def read(self, table: Table) -> Arrays:
        """A text without tokens comes back as the empty string."""
        codes, given = table.distinct(self.name)
        texts = list(map(without_reasoning, given))
        changed = np.array([a != b for a, b in zip(given, texts, strict=True)], bool)
        kind = "A model's reasoning markup was removed from a text"
        fix = "Nothing, if the rest is the answer that you meant."
        table.flag(changed[codes], kind, fix, self.name, warning=True)
        unfinished = changed & np.array([not text for text in texts], bool)
        fix = "Let the model finish its answer: allow it more new tokens."
        kind = "A text holds reasoning and no answer"
        table.flag(unfinished[codes], kind, fix, self.name, warning=True)
        long = np.array([_is_longer(text, self.max_length) for text in texts], bool)
        kind = limits.exceeded("characters a text", self.max_length)
        table.flag(long[codes], kind, "Shorten it.", self.name)
        kept = ["" if is_empty(text[: self.max_length]) else text for text in texts]
        return {self.name: np.array(kept, object)[codes]}

    def read_truth(self, table: Table) -> Arrays:
        """One reference a row."""
        scored, cells = self._scored_cells(table, self.truth)
        empty = cells.map(self.truth, is_empty, bool)
        cells.flag(empty, "A reference text is empty", "Fill it in or remove the row.", self.truth)
        return {self.name: spread(cells.text(self.truth), scored, None)}

    def from_model(self, output: ModelOutput) -> Arrays:
        values = flat(self.name, output.values)
        # Decoding a batch of one gives a list of one text.
        texts = [v[0] if isinstance(v, list) and list(map(type, v)) == [str] else v for v in values]
        if any(isinstance(text, list | Mapping) for text in texts):
            raise ValueError(f"{self.name}: expected one text a row. Decode token ids first")
        given = ["" if pd.isna(value) else str(value).strip() for value in texts]
        # The scorer needs the boxes of a text that it reads a final answer from.
        texts = list(map(final_text if output.is_read else without_reasoning, given))
        if count := sum(a != b for a, b in zip(given, texts, strict=True)):
            output.say(f"removed reasoning markup from {count:,} of {len(texts):,} texts")
        return {self.name: np.array(texts, object)}

    def errors(self, truth: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
        pairs = zip(truth[self.name], given[self.name], strict=True)
        return np.array([0 if text in true else 1 - rouge_l(true, text) for true, text in pairs])

    def shown(self, rows: pd.DataFrame) -> list[Any]:
        return [" | ".join(cell) if isinstance(cell, tuple) else cell for cell in rows[self.name]]

    def usual(self, truth: pd.Series) -> Any:
        counts = Counter(chain.from_iterable(map(set, truth.dropna())))
        return min(counts, key=lambda text: (-counts[text], text))[: self.max_length]

    def made_up(self, moods: Moods, needs: Needs) -> Arrays:
        return {self.truth: np.array([s[: self.max_length] for s in moods.sentences()], object)}


def _is_longer(text: str, length: int) -> bool:
    # Normalizing can lengthen a text many times over, so the limit applies afterwards too.
    return len(text) > length or len(unicodedata.normalize("NFKC", text)) > length
