"""The built-in tracks."""

from functools import cache

from affectbench.declarations import BUILT_IN, Declaration, declare
from affectbench.track import Track

FIRST_SEVEN = (
    "megc-str",
    "megc-vqa",
    "msp-conversation",
    "emotiontalk-recognition",
    "emotiontalk-caption",
    "msp-podcast-categorical",
    "msp-podcast-attributes",
)
"""They come first in tables and pages, in this order. The checkout has demo labels for them."""


def position(name: str) -> tuple[int, str]:
    """A key that sorts tracks by name, after the first seven."""
    return (FIRST_SEVEN.index(name) if name in FIRST_SEVEN else len(FIRST_SEVEN)), name


@cache
def built_in(name: str) -> Track:
    """A track of the catalogue, with its default settings."""
    return declare(name, Declaration.built_in(name), {})


def catalogue() -> dict[str, Track]:
    """Every built-in track by its name."""
    return {name: built_in(name) for name in sorted(BUILT_IN, key=position)}
