"""How a file's columns are declared, and how they are recognized."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Column:
    """A column of a table, or a field of a JSON record."""

    name: str
    about: str = ""
    """What it holds, for the pages."""
    examples: tuple[Any, ...] = ()
    """Valid values, from which example entries are filled."""
    numeric: bool = False
    """Parsed as floats straight away, which is what makes long traces quick."""
    optional: bool = False
    is_id: bool = False
    """Text, but JSON may hold one that is all digits as a number."""
    aliases: tuple[str, ...] = ()


def plain(name: str) -> str:
    """A column name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def spellings(columns: Iterable[Column]) -> dict[str, Column]:
    """Columns by each plain name that stands for them."""
    return {plain(name): column for column in columns for name in (column.name, *column.aliases)}
