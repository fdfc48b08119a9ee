"""Draw every label from one made-up mood, so that an item's labels fit together."""

import zlib
from collections.abc import Sequence
from itertools import compress

import numpy as np

# Where words point in the plane of valence and arousal, by how they begin.
_DIRECTIONS = {
    ("neutral", "other", "calm"): (0.0, -0.3),
    ("pos", "val", "emoval", "sent", "love", "grat", "admir", "approv", "relie"): (1.0, 0.0),
    ("hap", "joy", "amus", "excit", "cheer"): (0.9, 0.4),
    ("neg", "disg", "contempt", "disapp", "annoy"): (-1.0, 0.0),
    ("ang", "fear", "worr", "nerv", "anx", "tense"): (-0.8, 0.6),
    ("sad", "grief", "remorse", "bor", "tired"): (-0.8, -0.6),
    ("surpr", "arous", "emoact", "intens", "curio"): (0.1, 1.0),
}
FEELINGS = ("calm", "happy", "sad", "angry", "surprised", "worried", "bored", "curious")
_IN_CHINESE = ("平静", "高兴", "难过", "生气", "惊讶", "担心", "厌倦", "好奇")
_SENTENCES = {
    "en": (
        ("In this made-up example,", "In this invented scene,", "In this synthetic clip,"),
        (" the speaker seems ", " the person appears ", " somebody sounds "),
        ("slightly ", "rather ", "very "),
        (" throughout.", " at first.", " towards the end."),
    ),
    "zh": (
        ("在这个虚构的例子里，", "在这段合成的片段里，", "在这个编造的场景里，"),
        ("说话的人显得", "这个人听起来", "对方看上去"),
        ("有点", "相当", "非常"),
        ("，一直如此。", "，开头尤其明显。", "，结尾更加明显。"),
    ),
}
_MEMORY = 12
"""Within a group, a mood changes over about this many rows."""


def wander(rng: np.random.Generator, group: np.ndarray) -> np.ndarray:
    """Standard normal values, of which neighbours in one group are alike."""
    # Gaps between the groups keep them independent.
    at = np.arange(len(group)) + 2 * _MEMORY * group
    kernel = np.hanning(2 * _MEMORY)
    noise = rng.normal(size=at[-1] + len(kernel))
    return np.convolve(noise, kernel / np.linalg.norm(kernel), "valid")[at]


class Moods:
    """A valence and an arousal for each row."""

    def __init__(
        self, rng: np.random.Generator, group: np.ndarray, language: str | None, *, smooth: bool
    ) -> None:
        self.rng, self.group, self.language, self.smooth = rng, group, language, smooth
        self.moods = np.column_stack([self.noise(), self.noise()])

    def noise(self) -> np.ndarray:
        """Standard normal values. Frames change slowly, and other items are only a little alike."""
        slow = wander(self.rng, self.group)
        return slow if self.smooth else 0.5 * slow + 0.87 * self.rng.normal(size=len(slow))

    def strength(self, word: str) -> np.ndarray:
        """How well the word fits each row: about standard normal."""
        angle = zlib.crc32(word.encode())
        known = (way for stems, way in _DIRECTIONS.items() if word.lower().startswith(stems))
        direction = np.array(next(known, (np.cos(angle), np.sin(angle))))
        return np.asarray(0.9 * self.moods @ direction + 0.4 * self.noise())

    def classes(self, names: Sequence[str]) -> np.ndarray:
        """One name a row. Neutral is common, as it is in most corpora."""
        fits = [self.strength(name) + 0.6 * (name.lower() == "neutral") for name in names]
        return np.array(names, object)[np.argmax(fits, axis=0)]

    def flags(self, names: Sequence[str]) -> np.ndarray:
        """Which names apply to each row: about two, or a third of a short list."""
        fits = np.column_stack([self.strength(name) for name in names])
        return np.asarray(fits > np.quantile(fits, 1 - min(1 / 3, 2 / len(names)), axis=0))

    def lists(self, names: Sequence[str], separator: str) -> np.ndarray:
        """The same as text, with at least one name a row."""
        chosen = [separator.join(compress(names, row)) for row in self.flags(names)]
        return np.array([a or b for a, b in zip(chosen, self.classes(names), strict=True)], object)

    def sentences(self) -> np.ndarray:
        """A sentence about each row's mood: in Chinese, or else in English."""
        feelings = self.classes(FEELINGS)
        if self.language == "zh":
            feelings = np.array([_IN_CHINESE[FEELINGS.index(word)] for word in feelings], object)
        scene, who, degree, end = (
            self.rng.choice(np.array(options, object), len(feelings))
            for options in _SENTENCES.get(self.language or "", _SENTENCES["en"])
        )
        return np.asarray(scene + who + degree + feelings + end)
