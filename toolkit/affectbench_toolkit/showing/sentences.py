"""Pieces of the sentences in reports."""

import unicodedata
from collections.abc import Iterable

_NAMED = 8
_JOINERS = "\u200c\u200d"


def listed(names: Iterable[object]) -> str:
    """The first few names, as in a sentence: `a, b and 3 more`."""
    every = list(names)
    shown = [str(name) for name in every[:_NAMED]]
    shown += [f"{len(every) - _NAMED:,} more"] * (len(every) > _NAMED)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def counted(number: int, noun: str) -> str:
    """Such as `1 row` or `2,000 rows`."""
    return f"{number:,} {noun}{'s' * int(number != 1)}"


def tidy(name: str) -> str:
    """A name on one line, in one Unicode form, with control characters spelled out."""
    words = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in words)
