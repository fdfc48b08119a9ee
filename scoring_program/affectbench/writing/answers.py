"""Read the texts that a language model gives in place of a class, a number or a list.

A text that stays unclear is passed on as it is, so that the entry's check names its row.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from affectbench.errors import Rejected
from affectbench.problems import Findings
from affectbench.reading.table import Table, to_number
from affectbench.targets import ClassTarget, SetTarget
from affectbench.targets.grammar import numbers_in
from affectbench.targets.words import Vocabulary
from affectbench.writing.options import PREDICTIONS, Notes


def classes(target: ClassTarget, cells: np.ndarray, notes: Notes) -> np.ndarray:
    """Each text as the class that it gives."""

    @cache
    def read(text: str) -> str:
        is_cell = target.vocabulary.code(text.strip()) >= 0 or np.isfinite(to_number(text.strip()))
        return text if is_cell else target.read_answer(text)[0] or text

    found = [read(cell) if isinstance(cell, str) else cell for cell in cells]
    _say(
        target.name,
        sum(isinstance(a, str) and a != b for a, b in zip(cells, found, strict=True)),
        notes,
    )
    return np.fromiter(found, object, len(found))


def numbers(name: str, cells: np.ndarray, low: float, high: float, notes: Notes) -> np.ndarray:
    """Floats, where the model's scale is from `low` to `high`."""
    texts = [
        "" if cell is None else str(cell if isinstance(cell, str) else float(cell))
        for cell in cells
    ]
    worded = [at for at, text in enumerate(texts) if np.isnan(to_number(text.strip()))]
    for at in worded:
        if len(given := set(numbers_in(texts[at], low, high))) == 1:
            texts[at] = repr(given.pop())
    findings = Findings()
    findings.dataframes.add(PREDICTIONS)
    table = Table(PREDICTIONS, {name: np.array(texts, object)}, np.arange(len(texts)), findings)
    # Values out of range are clipped or refused later.
    table.cells[name] = table.with_decimal_points(name, low, high)
    values = np.zeros(0) if findings.problems else table.numbers(name)
    if findings.problems:
        raise Rejected(findings.problems)
    _say(name, len(worded), notes)
    return values


def lists(
    name: str, vocabulary: Vocabulary, cells: Iterable[Any], notes: Notes, separator: str = ";"
) -> np.ndarray:
    """Each text as the list of the classes that it gives."""
    target = SetTarget(name=name, truth=name, vocabulary=vocabulary, separator=separator)
    found, count = list(cells), 0
    for at, text in enumerate(found):
        if isinstance(text, str):
            found[at] = words = target.words_in(text.strip())
            unknown = [word for word in words if vocabulary.code(word) < 0]
            # A single word that names nothing is a misspelt class, not a part of a sentence.
            is_typo = any(
                w.isascii() and w.isalpha() and not target.read_answer(w)[0] for w in unknown
            )
            if unknown and not is_typo and (named := target.read_answer(text)[0]):
                found[at], count = sorted(named), count + 1
    _say(name, count, notes)
    return np.fromiter(found, object, len(found))


def _say(name: str, count: int, notes: Notes) -> None:
    if count:
        notes.say(f"{name}: read the answer out of {count:,} text{'s' * (count > 1)}.")
