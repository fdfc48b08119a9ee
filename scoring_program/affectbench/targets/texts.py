"""A target that is free text."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from affectbench import limits
from affectbench.expressions import Condition
from affectbench.metrics.tokens import is_empty
from affectbench.reading.columns import Column
from affectbench.reading.table import Table
from affectbench.targets.reasoning import without_reasoning
from affectbench.targets.target import Arrays, Target, spread


@dataclass(frozen=True, kw_only=True)
class TextTarget(Target):
    """Its column holds strings in an entry, and each item's tuple of references in the truth."""

    type = "text"
    max_length: int = limits.TEXT_LENGTH
    rows: tuple[Condition, ...] = ()
    """The rows of `labels.csv` that hold its references, where several targets share a column."""
    takes_numbers: bool = False
    """Some question asks for a number, so JSON may give one."""

    @property
    def columns(self) -> tuple[Column, ...]:
        about, examples = self.about or "Free text.", self.examples or ("They seem calm.",)
        json_types = (str, int, float) if self.takes_numbers else (str,)
        return (Column(self.name, about, examples, optional=self.optional, json_types=json_types),)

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


def _is_longer(text: str, length: int) -> bool:
    # Normalizing can lengthen a text many times over, so the limit applies afterwards too.
    return len(text) > length or len(unicodedata.normalize("NFKC", text)) > length
