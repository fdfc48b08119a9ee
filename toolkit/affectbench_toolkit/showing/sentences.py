"""Pieces of the sentences in reports."""

from collections.abc import Iterable

_NAMED = 8


def listed(names: Iterable[object]) -> str:
    """The first few names, as in a sentence: `a, b and 3 more`."""
    every = list(names)
    shown = [str(name) for name in every[:_NAMED]]
    shown += [f"{len(every) - _NAMED:,} more"] * (len(every) > _NAMED)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def counted(number: int, noun: str) -> str:
    """Such as `1 row` or `2,000 rows`."""
    return f"{number:,} {noun}{'s' * int(number != 1)}"
