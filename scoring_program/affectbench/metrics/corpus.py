"""The text metrics for many items at once, on arrays of token numbers.

nltk and rouge-score define BLEU, METEOR and ROUGE, and the tests hold these values to theirs. They
take one text at a time and count its references again for every entry, which is most of a run.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from affectbench.metrics.arrays import ratio
from affectbench.metrics.overlap import stem

Tokens = Sequence[str]
_ORDERS = 4
BLEU_COUNTS = 2 * _ORDERS + 1
_CIDER_SIGMA = 6.0
_METEOR_ALPHA, _METEOR_BETA, _METEOR_GAMMA = 0.9, 3.0, 0.5
_TOKENS_AT_ONCE = 1_000_000
"""Bounds the memory: what is aligned in one step, and the references whose counts are kept."""


def _pair(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    return high.astype(np.int64) << 32 | low


def _find(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's position in a sorted array, or -1."""
    at = np.searchsorted(known, keys)
    return np.where(np.append(known, -1)[at] == keys, at, -1)


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys and each key's position among them, in less memory than `np.unique`."""
    order = np.argsort(keys)
    keys = keys[order]
    is_new = np.append(True, keys[1:] != keys[:-1])[: len(keys)]
    numbers = np.empty(len(keys), np.int32)
    numbers[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return keys[is_new], numbers


@dataclass(frozen=True)
class _Texts:
    """The token numbers of some texts, end to end."""

    tokens: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[Tokens], numbers: dict[str, int]) -> "_Texts":
        """New tokens are added to `numbers`."""
        for token in dict.fromkeys(chain.from_iterable(texts)):
            numbers.setdefault(token, len(numbers))
        tokens = np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), np.int32)
        return cls(tokens, np.fromiter(map(len, texts), np.intp))

    @property
    def text_of_token(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def take(self, texts: np.ndarray) -> "_Texts":
        lengths = self.lengths[texts]
        shifts = np.cumsum(self.lengths)[texts] - np.cumsum(lengths)
        return _Texts(self.tokens[np.arange(lengths.sum()) + np.repeat(shifts, lengths)], lengths)

    def grams(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each order: where an n-gram starts, and the text that it lies in."""
        text = self.text_of_token
        for extra in range(_ORDERS):
            is_within_text = text[: max(len(text) - extra, 0)] == text[extra:]
            starts = np.flatnonzero(is_within_text).astype(np.int32)
            yield starts, text[starts]


@dataclass(frozen=True)
class _Counts:
    """The references' n-grams of one order. A cell is an n-gram in the references of one item."""

    grams: np.ndarray
    """Sorted keys: the number of an n-gram's beginning, and its last token."""
    rarity: np.ndarray
    cells: np.ndarray
    """Sorted keys: the item and the n-gram's number."""
    most: np.ndarray
    """For each cell, its count in the reference that has it most often."""
    text: np.ndarray
    """This and the next two have a row for each n-gram of each reference."""
    cell: np.ndarray
    count: np.ndarray


class Corpus:
    """Each item's references. It can score any number of entries."""

    def __init__(self, references: Sequence[Sequence[Tokens]]) -> None:
        self.references = references
        self._numbers: dict[str, int] = {}
        self._texts = _Texts.of(list(chain.from_iterable(references)), self._numbers)
        sizes = [len(texts) for texts in references]
        self._item = np.repeat(np.arange(len(references)), sizes)
        self._firsts = np.cumsum(sizes) - sizes
        self._kept: list[_Counts] = []
        self._is_used = False

    def _best(self, of_references: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(of_references, self._firsts)

    def _counts(self) -> Iterable[_Counts]:
        """Kept from the second entry on, so that scoring a single one takes little memory."""
        is_first, self._is_used = not self._is_used, True
        if is_first or len(self._texts.tokens) > _TOKENS_AT_ONCE:
            return self._count()
        self._kept = self._kept or list(self._count())
        return self._kept

    def _count(self) -> Iterator[_Counts]:
        numbers = np.zeros(len(self._texts.tokens), np.int32)
        for extra, (starts, text) in enumerate(self._texts.grams()):
            yield self._count_order(numbers, starts, self._texts.tokens[starts + extra], text)

    def _count_order(
        self, numbers: np.ndarray, starts: np.ndarray, last: np.ndarray, text: np.ndarray
    ) -> _Counts:
        """`numbers` has those of the shorter n-grams by where they start, and gets the new ones."""
        grams, numbers[starts] = _numbered(_pair(numbers[starts], last))
        keys, count = np.unique(_pair(text, numbers[starts]), return_counts=True)
        text, count = (keys >> 32).astype(np.int32), count.astype(np.int32)
        keys = _pair(self._item[text], keys & 0xFFFFFFFF)
        cells, cell = _numbered(keys)
        most = np.zeros(len(cells), np.int32)
        np.maximum.at(most, cell, count)
        rarity = np.log(len(self._firsts) / np.bincount(cells & 0xFFFFFFFF, minlength=len(grams)))
        return _Counts(grams, rarity, cells, most, text, cell, count)

    def gram_scores(self, candidates: Sequence[Tokens]) -> dict[str, np.ndarray]:
        """Each item's `bleu`, `rouge_1` and `cider_d`, and its counts for `corpus_bleu`."""
        given = _Texts.of(candidates, dict(self._numbers))
        items, texts = len(candidates), len(self._item)
        numbers = np.zeros(len(given.tokens), np.int32)
        clipped, cosines, scores = [], np.zeros(texts), {}
        orders = iter(self._counts())
        for extra, (starts, item) in enumerate(given.grams()):
            known = next(orders)
            keys = _pair(numbers[starts], given.tokens[starts + extra])
            grams, inverse = _numbered(keys)
            found = _find(known.grams, grams)
            # An n-gram that no reference has gets a number of its own, and the highest rarity.
            found = np.where(found < 0, len(known.grams) + np.arange(len(grams)), found)
            numbers[starts] = found[inverse]
            keys, count = np.unique(_pair(item, numbers[starts]), return_counts=True)
            rarity = np.append(known.rarity, np.log(items)).take(keys & 0xFFFFFFFF, mode="clip")
            in_cell = np.zeros(len(known.cells) + 1, np.int32)
            in_cell[_find(known.cells, keys)] = count
            clipped.append(
                np.bincount(known.cells >> 32, np.minimum(in_cell[:-1], known.most), items)
            )

            shared = np.minimum(in_cell[known.cell], known.count)
            if not extra:
                lengths = self._texts.lengths + given.lengths[self._item]
                scores["rouge_1"] = self._best(
                    ratio(2 * np.bincount(known.text, shared, texts), lengths)
                )
            weights = known.rarity[known.cells & 0xFFFFFFFF][known.cell] ** 2 * known.count
            norms = np.bincount(keys >> 32, (count * rarity) ** 2, items)[self._item]
            norms = np.sqrt(norms * np.bincount(known.text, weights * known.count, texts))
            cosines += ratio(np.bincount(known.text, weights * shared, texts), norms)
            # Before the next order is counted, which is when the most memory is in use.
            del known, in_cell, shared, weights
        true = self._texts.lengths
        closest = -self._best(-_pair(np.abs(true - given.lengths[self._item]), true)) & 0xFFFFFFFF
        totals = np.maximum(given.lengths - np.arange(_ORDERS)[:, None], 0)
        scores["bleu"] = _bleu(np.array(clipped), totals, closest)
        scores["corpus_bleu"] = np.vstack([clipped, totals, closest])
        scores["cider_d"] = self._cider(cosines, given.lengths)
        return scores

    def _cider(self, cosines: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        # COCO measures a text's length in bigrams.
        gaps = np.maximum(lengths[self._item], 1) - np.maximum(self._texts.lengths, 1)
        similarity = cosines * np.exp(-(gaps**2) / (2 * _CIDER_SIGMA**2))
        return 10 / _ORDERS * np.bincount(self._item, similarity) / np.bincount(self._item)

    def meteor(self, candidates: Sequence[Tokens]) -> np.ndarray:
        """Each item's METEOR, by exact and stem matches."""
        numbers = dict(self._numbers)
        given, stems = _Texts.of(candidates, numbers), dict[str, int]()
        stem_of = np.array(
            [stems.setdefault(stem(token), len(stems)) for token in numbers], np.int32
        )
        sizes = np.cumsum(self._texts.lengths + given.lengths[self._item])
        cuts = np.unique(np.searchsorted(sizes, np.arange(0, sizes[-1] + 1, _TOKENS_AT_ONCE)))
        blocks = (np.arange(start, end) for start, end in pairwise([*cuts, len(sizes)]))
        found = [
            _meteor(given.take(self._item[at]), self._texts.take(at), stem_of) for at in blocks
        ]
        return self._best(np.concatenate(found))


def _bleu(clipped: np.ndarray, totals: np.ndarray, closest: np.ndarray) -> np.ndarray:
    """From the shared and all n-grams of each order, and the length of the closest reference."""
    # nltk uses the smallest float in place of a precision of 0.
    precisions = np.maximum(ratio(clipped, totals), sys.float_info.min)
    logs = ratio((np.log(precisions) * (totals > 0)).sum(axis=0), (totals > 0).sum(axis=0))
    brevity = np.exp(np.minimum(1 - ratio(closest, totals[0]), 0))
    return np.where(clipped[0] > 0, brevity * np.exp(logs), 0)


def corpus_bleu(sums: np.ndarray) -> np.ndarray:
    """From the sums of `gram_scores`' counts, on the last axis. Every order needs a match."""
    counts = np.moveaxis(sums, -1, 0)
    clipped, totals = counts[:_ORDERS], counts[_ORDERS:-1]
    return np.where(clipped[-1] > 0, _bleu(clipped, totals, counts[-1]), 0)


def _meteor(given: _Texts, true: _Texts, stem_of: np.ndarray) -> np.ndarray:
    """For pairs of a candidate and a reference."""
    pair, true_pair = given.text_of_token, true.text_of_token
    partner = _align(_pair(pair, given.tokens), _pair(true_pair, true.tokens))
    if len(stem_of) and stem_of.max() + 1 < len(stem_of):
        left, free = np.flatnonzero(partner < 0), np.ones(len(true.tokens), bool)
        free[partner[partner >= 0]] = False
        keys = _pair(pair[left], stem_of[given.tokens[left]])
        found = _align(keys, _pair(true_pair[free], stem_of[true.tokens[free]]))
        partner[left] = np.append(np.flatnonzero(free), -1)[found]
    matches = np.bincount(pair, partner >= 0, len(given.lengths))
    follows = (partner[1:] == partner[:-1] + 1) & (partner[:-1] >= 0) & (pair[1:] == pair[:-1])
    chunks = matches - np.bincount(pair[1:], follows, len(matches))
    mean = ratio(matches, _METEOR_ALPHA * true.lengths + (1 - _METEOR_ALPHA) * given.lengths)
    return mean * (1 - _METEOR_GAMMA * ratio(chunks, matches) ** _METEOR_BETA)


def _align(given: np.ndarray, true: np.ndarray) -> np.ndarray:
    """For each key, the position of its partner or -1. As in nltk, equals pair up from the end."""
    order, true_order = np.argsort(given, kind="stable"), np.argsort(true, kind="stable")
    given, true = given[order], true[true_order]
    from_end = np.searchsorted(given, given, "right") - np.arange(len(given))
    at = np.maximum(np.searchsorted(true, given, "right") - from_end, -1)
    partner = np.empty(len(given), np.intp)
    partner[order] = np.where(np.append(true, -1)[at] == given, np.append(true_order, -1)[at], -1)
    return partner
