"""One cell that stands for several columns: a list in their order, or an object by their names."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.table import Table, to_number

_NUMPY_NUMBER = re.compile(r"np\.\w{1,9}\(([^()]*)\)")


class Record(list[tuple[str, Any]]):
    """A JSON object as its pairs, which keeps a repeated key visible."""


def with_lists(columns: Sequence[Column]) -> list[Column]:
    """The columns, and one for each `list_field` whose name is free."""
    taken = spellings(columns)
    own = [
        replace(c, list_field=None) if plain(c.list_field or "") in taken else c for c in columns
    ]
    names = dict.fromkeys(column.list_field for column in own if column.list_field)
    return [*own, *(Column(name, optional=True, holds_list=True) for name in names)]


def as_text(value: Any) -> str:
    """A list or an object as a delimited file would hold it."""
    if isinstance(value, Record | dict):
        pairs = value.items() if isinstance(value, dict) else value
        return "{" + ",".join(f"{json.dumps(str(k))}:{as_text(v)}" for k, v in pairs) + "}"
    return json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))


def unpacked(table: Table, columns: Sequence[Column]) -> Table:
    """With `columns` in place of the lists. A row that fills them itself keeps its values."""
    cells, asked = dict(table.cells), with_lists(columns)
    for name in (c.name for c in asked[len(columns) :] if c.name in table):
        own = [column for column in asked if column.list_field == name]
        del cells[name]
        codes, texts = table.distinct(name)
        used = np.array(list(map(bool, texts)), bool)[codes]
        for column in (column for column in own if column.name in table):
            used &= table.text(column.name) == ""
        places = {word: own.index(column) for word, column in spellings(own).items()}
        lists = [_values(_items(text), places, len(own), own[0].is_flag) for text in texts]
        names = ", ".join(column.name for column in own)
        fix = "List the labels that apply, or a value" if own[0].is_flag else "List a number"
        misfits = used & np.array([found is None for found in lists], bool)[codes]
        kind = "A list does not fit the labels"
        table.flag(misfits, kind, f"{fix} for each in this order: {names}.", name)
        # What stands in for a list that was reported draws no second problem.
        valid = np.eye(1, len(own))[0]
        values = np.reshape([found or valid for found in lists], (-1, len(own)))[codes]
        for column, found in zip(own, values.T, strict=True):
            if column.name not in table:
                cells[column.name] = np.where(used, found, np.nan)
            elif used.any():
                cells[column.name] = np.where(used, found, cells[column.name])
    return replace(table, cells=cells)


def _items(text: str) -> Any:
    """From JSON, or as Python, numpy and people print a list."""
    try:
        return json.loads(text, object_pairs_hook=Record)
    except (ValueError, RecursionError):
        inner = _NUMPY_NUMBER.sub(r"\1", text).strip("[](){} ")
    words = inner.split(next((mark for mark in ";," if mark in inner), None))
    if text.startswith("{"):
        return Record((key, value.strip()) for key, _, value in (w.rpartition(":") for w in words))
    return [word.strip() if np.isnan(n := to_number(word.strip())) else n for word in words]


def _values(items: Any, places: dict[str, int], count: int, are_flags: bool) -> list[float] | None:
    """A number for each column, or None. Those that an object leaves out are 0."""
    if not isinstance(items, list):
        return None
    if isinstance(items, Record):
        given = {places.get(plain(key)): value for key, value in items}
        if None in given or len(given) < len(items):
            return None
        items = [given.get(at, 0) for at in range(count)]
    elif are_flags and any(isinstance(item, str) for item in items or [""]):
        named = {places.get(plain(item)) if isinstance(item, str) else None for item in items}
        return None if None in named else [float(at in named) for at in range(count)]
    numbers = [float(v) if type(v) in (float, bool) else to_number(str(v)) for v in items]
    return numbers if len(numbers) == count and not np.isnan(numbers).any() else None
