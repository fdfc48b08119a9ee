"""The words that name a class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from affectbench.files.yaml_file import Field, near
from affectbench.problems import printable
from affectbench.reading.table import fold, to_number

_FAMILIES = """
    admiration admiring, affection affectionate, amusement amused, anger angry, annoyance annoyed,
    anticipation anticipatory, anxiety anxious, approval approving, awe awed, boredom bored,
    calmness calm, confusion confused, contempt contemptuous, contentment contented,
    curiosity curious, depression depressed, despair despairing, disappointment disappointed,
    disapproval disapproving, disgust disgusted, distress distressed, doubt doubtful,
    elation elated, embarrassment embarrassed, engagement engaged, enthusiasm enthusiastic,
    envy envious, excitement excited, fear fearful, frustration frustrated, gratitude grateful,
    grief grieving, guilt guilty, happiness happy, helplessness helpless, hope hopeful,
    interest interested, irritation irritated, jealousy jealous, joy joyful, loneliness lonely,
    love loving, negativity negative, nervousness nervous, neutrality neutral,
    optimism optimistic, pessimism pessimistic, positivity positive, pride proud,
    relaxation relaxed, relief relieved, remorse remorseful, repression repressed, sadness sad,
    sarcasm sarcastic, satisfaction satisfied, shame ashamed, shock shocked, sleepiness sleepy,
    sorrow sorrowful, stress stressed, surprise surprised, sympathy sympathetic, tension tense,
    tiredness tired, trust trusting, worry worried
"""
_PAIRS = [pair.split() for pair in _FAMILIES.split(",")]
OTHER_FORM = {word: other for pair in _PAIRS for word, other in (pair, pair[::-1])}
"""An emotion's adjective by its noun, and its noun by its adjective."""
NUMBERS_FIX = "If numbers stand for these, in this order, add --class-numbers 0 or 1."
ClassesOf = Callable[[Field], list[str]]
"""Reads a list of classes in a declaration, where a setting may stand for some."""


def spelling(text: str) -> str:
    """One form for a value however it is typed: `Joy` is `joy`, and `1.0` is `1`."""
    number = to_number(text)
    return repr(number + 0.0) if np.isfinite(number) else " ".join(fold(text).split())


@dataclass(frozen=True)
class Vocabulary:
    """Classes, and the other names that they go by."""

    signed = ("classes", "aliases")
    classes: tuple[str, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> dict[str, str]:
        """The class of each name. A stated name outranks the other form of an emotion's name."""
        stated = {**self.aliases, **{name: name for name in self.classes}}
        forms = {OTHER_FORM.get(spelling(name)): meant for name, meant in stated.items()}
        taken = set(map(spelling, stated))
        return {form: meant for form, meant in forms.items() if form and form not in taken} | stated

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {spelling(name): self.classes.index(meant) for name, meant in self.names.items()}

    def code(self, text: str) -> int:
        """The position of the class that a cell names, or -1."""
        return self._codes.get(spelling(text), -1)


def declared_vocabulary(field: Field, classes_of: ClassesOf) -> Vocabulary:
    """The `classes` and `aliases` of a target."""
    place, aliases = field.at("classes"), field.at("aliases").entries()
    typed = [item.text() for item in place.items()]
    for at, item in enumerate(place.items()):
        if spelling(typed[at]) in map(spelling, typed[:at]):
            item.fail(f"'{printable(typed[at])}' is in the list twice.")
    # A setting may name a class by an alias, or one that the list has already.
    names = (n if n in typed or n not in aliases else aliases[n].text() for n in classes_of(place))
    classes = tuple(dict.fromkeys(names))
    if not classes or (len(typed) == 1 and "," in typed[0]):
        place.fail("list the classes in square brackets, such as [happy, sad].")
    meanings = {}
    for alias, meant in aliases.items():
        if (code := Vocabulary(classes).code(meant.text())) < 0:
            meant.fail(f"an alias must stand for one of the classes.{near(meant.text(), classes)}")
        if spelling(alias) in map(spelling, classes[:code] + classes[code + 1 :]):
            meant.fail(f"'{printable(alias)}' is a class itself, so it cannot stand for another.")
        meanings[alias] = classes[code]
    return Vocabulary(classes, meanings)


def by_number(classes: Sequence[str], first: int | None) -> dict[float, str]:
    """The classes by their numbers. Classes that are numbers already keep theirs."""
    if first is None or not all(np.isnan(to_number(name)) for name in classes):
        return {}
    return dict(enumerate(classes, first))
