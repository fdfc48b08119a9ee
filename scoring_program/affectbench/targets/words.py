"""The words that name a class."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from affectbench.targets.target import spelling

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


@dataclass(frozen=True)
class Vocabulary:
    """Classes, and the other names that they go by."""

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
