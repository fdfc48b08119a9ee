"""METEOR with synonyms of any length.

nltk matches synonyms token by token, and a Chinese word is several tokens. So a candidate's words
are first replaced by the synonyms that the reference uses for them.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from affectbench.metrics.overlap import meteor, stem
from affectbench.metrics.tokens import Text, references_of, tokenize, tokens_of

Word = tuple[str, ...]
"""The stems of a word's tokens."""


class Thesaurus:
    """Groups of words with one meaning. A word may be in several.

    >>> thesaurus = Thesaurus([["高兴", "兴高采烈"]])
    >>> thesaurus.meteor("她很高兴", "她很兴高采烈") == meteor("她很高兴", "她很高兴")
    True
    """

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        stemmed = ({self._stems(tokenize(word)) for word in group} - {()} for group in groups)
        self.groups = sorted({tuple(sorted(group)) for group in stemmed if len(group) > 1})
        self._meanings: dict[Word, set[int]] = defaultdict(set)
        for meaning, group in enumerate(self.groups):
            for word in group:
                self._meanings[word].add(meaning)
        self._lengths = sorted(set(map(len, self._meanings)), reverse=True)

    @property
    def fingerprint(self) -> str:
        """A short hash of the groups, whatever their order."""
        return hashlib.sha256(repr(self.groups).encode()).hexdigest()[:12]

    def meteor(self, references: str | Sequence[Text], candidate: Text) -> float:
        """The best METEOR of the candidate, as it is or reworded, against any reference."""
        truths, tokens = references_of(references), tokens_of(candidate)
        scores = [meteor(truths, tokens)]
        words = self._words(tokens)
        for truth in truths:
            if (reworded := self._reword(words, self._words(truth))) != list(tokens):
                scores.append(meteor([truth], reworded))
        return max(scores)

    def _stems(self, tokens: Sequence[str]) -> Word:
        return tuple(map(stem, tokens))

    def _words(self, tokens: Sequence[str]) -> list[tuple[Word, Sequence[str]]]:
        """Stems and tokens of each word: the longest that the groups have, else one token."""
        stems, words, at = self._stems(tokens), [], 0
        while at < len(stems):
            end = at + next((n for n in self._lengths if stems[at : at + n] in self._meanings), 1)
            words.append((stems[at:end], tokens[at:end]))
            at = end
        return words

    def _reword(
        self, given: list[tuple[Word, Sequence[str]]], true: list[tuple[Word, Sequence[str]]]
    ) -> list[str]:
        """Each word that the reference lacks takes the first of its free synonyms there."""
        ours, theirs = (Counter(word for word, _ in side) for side in (given, true))
        spare, free, spelling = ours - theirs, theirs - ours, dict(true)
        reworded: list[str] = []
        for word, tokens in given:
            if spare[word] and (meanings := self._meanings.get(word)):
                fitting = (w for w in +free if not meanings.isdisjoint(self._meanings.get(w, ())))
                if synonym := next(fitting, None):
                    spare[word] -= 1
                    free[synonym] -= 1
                    tokens = spelling[synonym]
            reworded += tokens
        return reworded
