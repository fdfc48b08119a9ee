"""Rewrite labels that corpora store as numbers or lists into the form that `labels.csv` has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.table import Table, to_number
from affectbench.targets import (
    ClassTarget,
    LabelsTarget,
    NumberTarget,
    SetTarget,
    Target,
    TextTarget,
)
from affectbench.targets.sets import listed

_BETWEEN_REFERENCES = "\x1e"
"""Joins the texts of a JSON list until each has its row. No text holds this control character."""
NUMBERS_FIX = "If numbers stand for these, in this order, add --class-numbers 0 or 1."


def source_columns(target: Target) -> list[Column]:
    """The columns in which a source may hold the target."""
    columns = [replace(c, optional=c.optional or "" in target.ignore) for c in target.label_columns]
    if isinstance(target, TextTarget):
        return [replace(columns[0], separator=_BETWEEN_REFERENCES)]
    if isinstance(target, LabelsTarget) and plain(target.name) not in spellings(columns):
        # One column that lists an item's labels can stand for them all.
        listing = Column(target.name, optional=True, separator=";")
        return [*(replace(column, optional=True) for column in columns), listing]
    return columns


def rewritten(table: Table, target: Target, first_number: int | None) -> Table:
    """The table with the target's cells as the scorer reads them.

    With `first_number`, a number stands for the class in that place of the declaration.
    """
    if isinstance(target, LabelsTarget):
        is_listed = target.name in table and not any(name in table for name in target.names)
        return _with(table, _one_column_each(table, target, first_number) if is_listed else {})
    if target.truth not in table:
        return table
    if isinstance(target, TextTarget):
        return _one_reference_a_row(table, target.truth)
    if isinstance(target, SetTarget):
        separator, names = target.separator, _numbered(target.classes, first_number)

        def joined(text: str) -> str:
            words = listed(text) if names else target.words_in(text)
            return separator.join(names.get(to_number(word), word) for word in words)

        return _with(table, {target.truth: table.map(target.truth, joined)})
    if isinstance(target, NumberTarget):
        return _with(table, {target.truth: target.plain_truth(table)})
    if isinstance(target, ClassTarget):
        return _with(table, {target.truth: _classes(table, target, first_number)})
    return table


def _with(table: Table, cells: dict[str, np.ndarray]) -> Table:
    return replace(table, cells=table.cells | cells)


def _numbered(classes: Sequence[str], first: int | None) -> dict[float, str]:
    """The classes by their numbers. Classes that are numbers already keep theirs."""
    if first is None or not all(np.isnan(to_number(name)) for name in classes):
        return {}
    return dict(enumerate(classes, first))


def _classes(table: Table, target: ClassTarget, first_number: int | None) -> np.ndarray:
    names, texts = _numbered(target.classes, first_number), table.distinct(target.truth)[1]
    are_numbers = bool(texts) and all(to_number(text).is_integer() for text in texts)
    if are_numbers and not (
        names or target.by_sign or max(map(target.vocabulary.code, texts)) >= 0
    ):
        kind = "The labels are numbers, and none is a class of the track"
        fix = f"Use {', '.join(target.classes)}. {NUMBERS_FIX} Or declare them as `aliases`."
        table.findings.add(kind, fix, file=table.file, column=target.truth)
    return table.map(target.truth, lambda text: names.get(to_number(text), text))


def _one_column_each(
    table: Table, target: LabelsTarget, first_number: int | None
) -> dict[str, np.ndarray]:
    numbered = _numbered(target.names, first_number)
    spelled = {word: column.name for word, column in spellings(target.label_columns).items()}

    def names_in(text: str) -> set[str | None]:
        words = listed(text)
        if len(words) == len(target.names) > 2 and set(words) <= {"0", "1"}:
            return {name for name, word in zip(target.names, words, strict=True) if word == "1"}
        return {numbered.get(to_number(word)) or spelled.get(plain(word)) for word in words}

    codes, texts = table.distinct(target.name)
    lists = list(map(names_in, texts))
    unknown = np.array([None in names for names in lists], bool)[codes]
    fix = f"List some of: {', '.join(target.names)}. {NUMBERS_FIX}"
    table.flag(unknown, "A label is not in the track's list", fix, target.name)
    return {
        name: np.array(["1" if name in names else "0" for names in lists], dtype=object)[codes]
        for name in target.names
    }


def _one_reference_a_row(table: Table, column: str) -> Table:
    lists = [text.split(_BETWEEN_REFERENCES) for text in table.text(column)]
    table = table.take(np.repeat(np.arange(len(table)), list(map(len, lists))))
    return _with(table, {column: np.array([text for of in lists for text in of], dtype=object)})
