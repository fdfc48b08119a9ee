"""Whether some values tell the labels beside them, beyond what chance or a good system would.

Evidence is counted in bits: 20 bits is a coincidence of one in a million.
"""

from collections import Counter

import numpy as np
import pandas as pd

FEWEST_ROWS = 3
_SHARE = 0.95
"""A system's predictions are right too, but not for nearly every item."""
_BITS_WITHOUT_NAMES, _GLANCE = 40, 100
_DIFFERENCES, _MANY_ROWS, _HALF = 200, 30, 0.501


def _nearly_all(right: np.ndarray, truth: np.ndarray) -> bool:
    """Also where one class is so common that a constant would be right nearly always."""
    constant_errors = len(truth) - int(np.bincount(pd.factorize(truth)[0]).max())
    errors = int(np.count_nonzero(~right))
    return constant_errors > 0 and errors <= min((1 - _SHARE) * len(truth), constant_errors / 5)


def _excuse_bits(right: np.ndarray) -> float:
    """The evidence that is lost by being free to pick which rows are wrong."""
    errors = int(np.count_nonzero(~right))
    return float(errors * np.log2(np.e * len(right) / max(errors, 1)))


def equal_bits(values: np.ndarray, truth: np.ndarray, shares: np.ndarray) -> float:
    """The evidence that the values are the labels. `shares` says how common each label is."""
    right = values == truth
    if len(right) < FEWEST_ROWS or right.mean() < _SHARE or not _nearly_all(right, truth):
        return 0.0
    # Neighbouring frames share their label, so in a longer table a run counts once.
    counted = right & ((np.roll(truth, 1) != truth) | (len(truth) < _MANY_ROWS))
    return float(-np.log2(shares[counted]).sum() - _excuse_bits(right))


def shares_by_row(rows: np.ndarray, truth: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The chance of guessing each label, where one row of a table fits several items.

    If those items differ, as the answers to one question do, their usual label is an easy guess.
    If they agree, as the frames of one clip may, the row does tell their label.
    """
    pairs = rows * len(truth) + pd.factorize(truth)[0]
    among_its_items = counts(pairs) / counts(rows)
    return np.where(among_its_items < _SHARE, np.maximum(among_its_items, shares), shares)


def counts(values: np.ndarray) -> np.ndarray:
    """How often each value occurs, at its position."""
    codes = pd.factorize(values)[0]
    return np.bincount(codes)[codes]


def determines(given: np.ndarray, told: np.ndarray, groups: np.ndarray) -> bool:
    """Whether each given value stands for one told value, as a code or a translation does.

    A run of equal rows in one group counts once: what is constant in a video fits any other
    constant of that video.
    """
    if _mostly_varies(given, told):
        return False
    given, told = pd.factorize(given)[0], pd.factorize(told)[0]
    if 2 * given.max() >= len(given):
        return False
    changes = np.diff([given, told, groups], prepend=-1).any(axis=0)
    given, told = given[changes], told[changes]
    size = len(groups)
    pairs, of_row, sizes = np.unique(given * size + told, return_inverse=True, return_counts=True)
    by_count = np.argsort(-sizes, kind="stable")
    usual = by_count[np.unique(pairs[by_count] // size, return_index=True)[1]]
    right = np.isin(of_row, usual)
    # The first row of each value only sets the code, and proves nothing.
    proofs = sizes[usual] - 1
    bits = proofs @ -np.log2(np.bincount(told)[pairs[usual] % size] / len(told))
    bits -= _excuse_bits(right)
    is_mostly_proved = np.count_nonzero(proofs == 0) <= 0.1 * len(given)
    return bool(_nearly_all(right, told) and is_mostly_proved and bits >= _BITS_WITHOUT_NAMES)


def _mostly_varies(given: np.ndarray, told: np.ndarray) -> bool:
    """A glance at a sample, which settles nearly all columns."""
    step = max(1, len(given) // _GLANCE)
    pairs = Counter(zip(given[::step].tolist(), told[::step].tolist(), strict=True))
    usual = {value: count for (value, _), count in reversed(pairs.most_common())}
    return sum(usual.values()) < 0.8 * pairs.total()


def rounded_bits(values: np.ndarray, truth: np.ndarray, everything: np.ndarray) -> float:
    """Like `equal_bits`, for numbers that may be rounded. `everything` is all labels, sorted."""
    errors = np.abs(values - truth)
    if np.mean(errors <= _HALF) < _SHARE:
        return 0.0
    digits = next((n for n in range(6) if np.allclose(values, values.round(n), 1e-6, 1e-9)), 5)
    reach = _HALF * 10.0**-digits
    near = np.searchsorted(everything, values + reach) - np.searchsorted(everything, values - reach)
    told = np.where(errors <= reach, values, truth.round(digits))
    return equal_bits(values, told, np.maximum(near, 1) / len(everything))


def correlates(values: np.ndarray, truth: np.ndarray, least: float) -> bool:
    """Whether numbers follow the labels on any scale.

    Two smooth curves often run alike by chance, so their ups and downs must agree too.
    """
    if abs(_correlation(values, truth)) < least:
        return False
    stride = max(1, len(values) // _DIFFERENCES)
    moves, true_moves = np.diff(values[::stride]), np.diff(truth[::stride])
    moving = moves != 0
    unexplained = max(1 - _correlation(moves[moving], true_moves[moving]) ** 2, 1e-4)
    return bool(-(moving.sum() - 2) / 2 * np.log2(unexplained) >= _BITS_WITHOUT_NAMES)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    if len(first) < FEWEST_ROWS or any(
        np.ptp(x) <= 1e-9 * np.abs(x).max() for x in (first, second)
    ):
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])
