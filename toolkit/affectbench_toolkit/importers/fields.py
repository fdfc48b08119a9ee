"""Texts with `{fields}`: `--set` fills them in, and `--extract` reads them back out of cells."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from affectbench.reading.table import Table

_FIELD = re.compile(r"\{([^{}:]+)(?::0(\d))?\}")
BUILT_IN_FIELDS = ("file", "folder", "row")


def is_template(text: str) -> bool:
    """Whether every brace belongs to a field."""
    return not re.search("[{}]", _FIELD.sub("", text))


def fields_in(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The fields in the templates of some `(column, template)` pairs."""
    return [match[1] for _, text in pairs for match in _FIELD.finditer(text)]


def field_values(name: str, table: Table, path: Path) -> np.ndarray:
    """A column's text or, if the table has none of this name, a built-in field's."""
    if name in table:
        return table.text(name)
    if name == "row":
        return np.arange(1, len(table) + 1).astype(str).astype(object)
    return np.full(len(table), path.stem if name == "file" else path.parent.name, dtype=object)


def filled_in(template: str, fields: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
    """The template's text for each row. It is empty where one of its fields is."""
    filled, empty, end = np.full(rows, "", dtype=object), np.zeros(rows, bool), 0
    for field in _FIELD.finditer(template):
        values = fields[field[1]]
        empty |= values == ""
        if field[2]:
            values = np.array([value.zfill(int(field[2])) for value in values], dtype=object)
        filled, end = filled + template[end : field.start()] + values, field.end()
    return np.where(empty, "", filled + template[end:])


def extracted(pattern: str, table: Table, column: str) -> dict[str, np.ndarray]:
    """The pattern's fields in each cell. Where several readings fit, the first field is longest."""
    pieces = _FIELD.split(pattern)
    literals = (re.escape(text).replace(r"\*", ".*") for text in pieces[::3])
    compiled, names = re.compile("(.+)".join(literals)), pieces[1::3]
    codes, texts = table.distinct(column)
    matches = [compiled.fullmatch(text) for text in texts]
    unfit = np.array([match is None for match in matches], bool)[codes]
    table.flag(unfit, "A cell does not fit the pattern of --extract", "Correct either.", column)
    return {
        name: np.array([match[at] if match else "" for match in matches], dtype=object)[codes]
        for at, name in enumerate(names, 1)
    }
