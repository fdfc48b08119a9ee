"""What a model gives for one target, and the checks that several types make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from affectbench.problems import Findings, suggestion
from affectbench.targets.words import Vocabulary

PREDICTIONS = "the predictions"
"""What messages call them."""
SKIPPED = -1
"""The code of a model's class that is named None."""
Values: TypeAlias = np.ndarray | pd.DataFrame
"""One target's values, an item a row. A DataFrame has a column for each class."""


@dataclass
class Changes:
    """What was changed so far, and the warnings about it."""

    made: list[str] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)

    def say(self, change: str) -> None:
        """Record a change once, however many datasets it was made in."""
        if change not in self.made:
            self.made.append(change)


def flat(name: str, values: Values) -> np.ndarray:
    """One value a row. A single column counts as that."""
    if values.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name}: expected one value a row, but got shape {values.shape}")
    return np.asarray(values).reshape(-1)


@dataclass(frozen=True)
class ModelOutput:
    """A target's values, with what the caller of `write_entry` says about them."""

    name: str
    values: Values
    order: Sequence[Any] | None
    """The model's classes, in the order of their indices."""
    scale: Sequence[float] | None
    """The two ends of the model's numbers."""
    logits: bool
    is_read: bool
    """Other targets are read out of these answers."""
    changes: Changes

    def say(self, change: str) -> None:
        """Record a change to the values."""
        self.changes.say(f"{self.name}: {change}.")

    def say_read(self, count: int) -> None:
        """Record that so many values were texts, as a language model gives them."""
        if count:
            self.say(f"read the answer out of {count:,} text{'s' * (count > 1)}")

    def warn_of_lacking(self, classes: Sequence[str]) -> None:
        """Warn of the track's classes that the model has no column for."""
        if classes:
            kind = "A class has no column, so it is never predicted"
            fix = f"Add {', '.join(classes)}, if your model has them."
            self.changes.findings.add(kind, fix, column=self.name, warning=True)

    @property
    def classes(self) -> Sequence[Any] | None:
        """The model's classes. A DataFrame names its own."""
        return list(self.values) if isinstance(self.values, pd.DataFrame) else self.order

    def codes(self, vocabulary: Vocabulary, names: Sequence[Any] | None = None) -> np.ndarray:
        """For each of `names`, or else of the model's classes, its position among the track's."""
        if (names := self.classes if names is None else names) is None:
            raise ValueError(
                f"{self.name}: say which class each index or column stands for. If your model has "
                f"the track's order, that is classes={list(vocabulary.classes)}"
            )
        for name in names:
            if name is not None and vocabulary.code(str(name)) < 0:
                raise ValueError(
                    f"{self.name} has no class {name!r}.{suggestion(str(name), vocabulary.names)} "
                    f"It has {', '.join(vocabulary.classes)}. Write None for a class to skip, and "
                    "classes={target: [...]} if the targets' classes differ"
                )
        return np.array([SKIPPED if n is None else vocabulary.code(str(n)) for n in names], int)

    def at_indices(self, vocabulary: Vocabulary, indices: np.ndarray) -> np.ndarray:
        """The track's class for each of the model's indices."""
        codes = self.codes(vocabulary)
        if (unfit := ~np.isin(indices, np.flatnonzero(codes != SKIPPED))).any():
            raise ValueError(
                f"{self.name}: {indices[unfit][0]:g} is not the index of one of classes=. Indices "
                "count from 0, and probabilities need a column for each class"
            )
        return codes[indices.astype(int)]

    def scores(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        """The columns that are not skipped, and the track's class for each."""
        codes, scores = self.codes(vocabulary), np.asarray(self.values)
        scores = scores if scores.dtype == np.float32 else scores.astype(float, copy=False)
        if scores.shape[1:] != codes.shape:
            raise ValueError(
                f"{self.name}: expected a column for each of {len(codes)} classes, "
                f"but got shape {scores.shape}"
            )
        if np.isnan(scores).any():
            raise ValueError(f"{self.name}: row {np.argwhere(np.isnan(scores))[0, 0]} holds NaN")
        kept = codes != SKIPPED
        return scores if kept.all() else scores[:, kept], codes[kept]
