"""Texts with `{fields}`: `set` fills them in, and `extract` reads them back out of cells."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from affectbench.reading.columns import plain
from affectbench.reading.table import Table

_FIELD = re.compile(r"\{([^{}:]+)(?::0(\d))?\}")


def is_template(text: str) -> bool:
    """Whether every brace belongs to a field."""
    return not re.search("[{}]", _FIELD.sub("", text))


def fields_in(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The fields in the templates of some `(column, template)` pairs."""
    return [match[1] for _, text in pairs for match in _FIELD.finditer(text)]


def filled_in(template: str, fields: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
    """The template's text for each row. It is empty where one of its `plain` fields is."""
    filled, empty, end = np.full(rows, "", dtype=object), np.zeros(rows, bool), 0
    for field in _FIELD.finditer(template):
        values = fields[plain(field[1])]
        empty |= values == ""
        if field[2]:
            values = np.array([value.zfill(int(field[2])) for value in values], dtype=object)
        filled, end = filled + template[end : field.start()] + values, field.end()
    return np.where(empty, "", filled + template[end:])


def extracted(pattern: str, table: Table, column: str) -> dict[str, np.ndarray]:
    """The pattern's fields in each cell, by their `plain` names. An empty cell has empty ones."""
    codes, texts = table.distinct(column)
    # An ending that is not read may be missing: `2` fits `{level}:*`.
    short = re.sub(r"\}[^{}*]+\*$", "}", pattern)
    matches = [matched(pattern, text) if text else {} for text in texts]
    matches = [matched(short, t) if m is None else m for t, m in zip(texts, matches, strict=True)]
    unfit = np.array([match is None for match in matches], bool)[codes]
    table.flag(unfit, "A cell does not fit the pattern", f"Write it as {pattern}", column)
    return {
        name: np.array([match[name] if match else "" for match in matches], object)[codes]
        for name in map(plain, fields_in([(column, pattern)]))
    }


def matched(pattern: str, text: str) -> dict[str, str] | None:
    """The fields in a text. Where several readings fit, the first field is longest.

    It goes from the right in one pass. A regular expression would let an entry take hours.
    """
    gaps, last = _gaps(pattern)
    if not text.endswith(last):
        return None
    found, end = {}, len(text) - len(last)
    for at, (before, name) in reversed(list(enumerate(gaps))):
        stop = end - bool(name)
        start = text.rfind(before, 0, stop if at else min(stop, len(before)))
        if min(start, stop) < 0:
            return None
        found[name], end = text[start + len(before) : end].strip(), start
    return None if end else found


@cache
def _gaps(pattern: str) -> tuple[list[tuple[str, str]], str]:
    """Each field, or `*` without a name, with the text before it; and the text after the last."""
    pieces = re.split(rf"\*|{_FIELD.pattern}", pattern)
    names = (plain(name or "") for name in pieces[1::3])
    return list(zip(pieces[::3], names, strict=False)), pieces[-1]
