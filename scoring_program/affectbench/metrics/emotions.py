"""The emotion that a text names, as shares of families of words."""

import csv
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from affectbench.metrics.mentions import WORD, Lexicon

LISTS = Path(__file__).with_name("emotion_words")
NO_FAMILY = "ignore"
"""Marks a word that only hides a listed one, as 先生 hides 生气 in 先生气色很好."""

Shares = dict[str, float]


class EmotionWords:
    """Words, each with its family.

    >>> EmotionWords({"sad": "low", "calm": "calm"}).shares("Sad, so sad, but not calm.")
    {'low': 1.0}
    """

    def __init__(self, listed: Mapping[str, str]) -> None:
        plain = ",".join(word for word, family in listed.items() if family == NO_FAMILY)
        named = {word: family for word, family in listed.items() if family != NO_FAMILY}
        self._lexicon = Lexicon(named, {WORD: plain} if plain else {})
        self.fingerprint = hashlib.sha256(repr(sorted(listed.items())).encode()).hexdigest()[:8]

    def shares(self, text: str) -> Shares:
        """Each family's share of the words that the text does not deny."""
        found = self._lexicon.affirmed(text)
        return {family: found.count(family) / len(found) for family in dict.fromkeys(found)}


@cache
def built_in_words() -> EmotionWords:
    """The lists of all languages together."""
    return EmotionWords(
        {
            word: family
            for path in sorted(LISTS.glob("*.csv"))
            for family, words in csv.reader(path.read_text("utf-8").splitlines()[2:])
            for word in words.split(", ")
        }
    )


class Emotions:
    """Compares texts with references, each of which is read only once."""

    def __init__(self, words: EmotionWords) -> None:
        self.words, self._known = words, dict[str, Shares]()

    def of_reference(self, text: str) -> Shares:
        """Empty if it names no emotion."""
        if text not in self._known:
            self._known[text] = self.words.shares(text)
        return self._known[text]

    def covers(self, references: Iterable[str]) -> bool:
        """Whether an item with these references counts."""
        return any(map(self.of_reference, references))

    def overlap(self, references: Iterable[str], candidate: str) -> float:
        """The sum of the smaller shares, with the reference that makes it largest."""
        given, best = self.words.shares(candidate), 0.0
        for true in map(self.of_reference, references) if given else ():
            if true == given:
                return 1.0
            best = max(best, sum(min(given[f], true.get(f, 0.0)) for f in given))
        return best


def emotion_overlap(references: str | Sequence[str], candidate: str) -> float:
    """From 0 to 1, by the built-in lists. NaN if no reference names an emotion.

    >>> emotion_overlap("她又惊讶又高兴", "满是喜悦，并不害怕")
    0.5
    """
    emotions = Emotions(built_in_words())
    texts = [references] if isinstance(references, str) else references
    return float(emotions.overlap(texts, candidate) if emotions.covers(texts) else "nan")
