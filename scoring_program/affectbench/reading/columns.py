"""How a file's columns are declared, and how they are recognized."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

SEPARATORS = (",", ";", "\t", "|", " ")
_NEGATIVE = re.compile(r"""[\s"']*[-\u2212]\d[\d.]*[\s"']*""")
_MEDIA_PATH = re.compile(
    r"^.*[/\\]|\.(wav|mp3|flac|m4a|ogg|mp4|avi|mov|mkv|jpe?g|png|json|txt)$", re.S
)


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
    """It names something, such as an item or a class."""
    aliases: tuple[str, ...] = ()
    json_types: tuple[type, ...] = (str, int, float, bool)
    """What JSON may hold it as, besides null."""
    separator: str | None = None
    """JSON may hold it as a list, whose words are joined by this."""
    list_field: str | None = None
    """All columns that name this one may stand in it: see `reading/lists.py`."""
    is_flag: bool = False
    """It is 0 or 1, so such a list may also name the columns that are 1."""
    holds_list: bool = False
    """It is such a column."""

    @property
    def may_be_empty(self) -> bool:
        """Whether it holds a set or a free text."""
        return self.separator is not None or bool not in self.json_types


def plain(name: str) -> str:
    """A column name without case, spaces or punctuation. A negative number keeps its sign."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return "-" * bool(_NEGATIVE.fullmatch(name)) + re.sub(r"[\W_]", "", name)


def words_of(name: str) -> set[str]:
    """The words and numbers in a name, in lower case."""
    return set(re.findall(r"[^\W_]+", name.casefold()))


def spellings(columns: Iterable[Column]) -> dict[str, Column]:
    """Columns by each plain name that stands for them."""
    return {plain(name): column for column in columns for name in (column.name, *column.aliases)}


def header_faults(columns: Iterable[Column], found: Sequence[str]) -> list[tuple[str, str]]:
    """Each kind of problem with its column, given the declared names that a header has."""
    missing = [
        c.name for c in columns if not c.optional and {c.name, c.list_field}.isdisjoint(found)
    ]
    twice = [name for name, count in Counter(found).items() if count > 1]
    faults = {"A column is missing": missing, "A column appears twice": twice}
    return [(kind, name) for kind, names in faults.items() for name in names]


def media_stem(name: str) -> str:
    """The id in a media file's name or path, in lower case."""
    return _MEDIA_PATH.sub("", name.casefold())
