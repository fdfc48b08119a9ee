"""Pair the rows of a public table with the rows of hidden labels."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product

import ahocorasick
import numpy as np
import pandas as pd

from affectbench_toolkit.bundle.leaks.cells import Cells, id_form
from affectbench_toolkit.bundle.leaks.evidence import FEWEST_ROWS

Pairs = tuple[np.ndarray, np.ndarray]
"""Positions in the table, and positions in the labels."""

_SENTENCE = 6
_CANDIDATES, _COMBINATIONS, _REPEATS, _MOST_FOLDERS = 4, 16, 4, 3


class Names:
    """The values of a manifest's column, numbered, and the cells that hold them."""

    def __init__(self, column: pd.Series) -> None:
        codes, distinct = pd.factorize(column)
        # In `video/0001.jpg`, the folder is part of the id.
        for folders in range(_MOST_FOLDERS + 1):
            forms = np.array([id_form(name, folders) for name in distinct.tolist()], object)
            merged, forms = pd.factorize(forms)
            if not folders:
                self.last_parts = set(forms.tolist()) - {""}
            if len(forms) > 0.9 * len(distinct):
                break
        self.codes = merged[codes]
        self.numbers = {form: at for at, form in enumerate(forms.tolist()) if form}
        self._search = ahocorasick.Automaton()
        # Sentences only count as they are: they are not decorated, and would fill the memory.
        if np.median([len(str(name).split()) for name in distinct[:100]]) < _SENTENCE:
            for form, at in self.numbers.items():
                self._search.add_word(f" {form} ", (at, len(form)))
            self._search.make_automaton()

    def within(self, spaced: str) -> list[tuple[int, tuple[int, int]]]:
        """Where a name ends in a text of `id_form`s, with its number and its length."""
        return list(self._search.iter(spaced)) if len(self._search) else []

    def of(self, cells: Cells) -> np.ndarray | None:
        """The number of the name that each of the `cells.ids` holds, or -1. None if none does."""
        forms, (text, ends) = cells.ids[1], cells.longer_ids
        found = self.within(text)
        if not found and self.numbers.keys().isdisjoint(forms):
            return None
        numbers = np.array([self.numbers.get(form, -1) for form in forms])
        # Beside a name itself, what only holds it is another item's.
        plain = set(numbers.tolist())
        counts = Counter(name for _, (name, _) in found)
        # What surrounds an id may look like one too, but recurs.
        for end, (name, _) in sorted(found, key=lambda hit: (counts[hit[1][0]], -hit[1][1])):
            at = bisect_left(ends, end)
            if numbers[at] == -1:
                numbers[at] = -2 if name in plain else name
        return np.maximum(numbers, -1)


class Key:
    """Columns of the manifest by which a table could name items, or recordings of many rows."""

    def __init__(
        self, columns: Sequence[pd.Series], *, is_sequence: bool, times: np.ndarray | None = None
    ) -> None:
        self.is_sequence, self.times = is_sequence, times
        self.names = list(map(Names, columns))
        combined = pd.MultiIndex.from_arrays([names.codes for names in self.names])
        self._known = combined.unique()
        self.groups = self._known.get_indexer(combined)
        self._order, self._sizes = np.argsort(self.groups, kind="stable"), np.bincount(self.groups)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.is_numeric = all(name.isdigit() for names in self.names for name in names.numbers)

    def pairings(self, table: Sequence[Cells]) -> Iterator[Pairs]:
        """Each way in which the table's rows could stand for rows of the labels."""
        candidates = (self._naming(table, names) for names in self.names)
        choices = (c for c in product(*candidates) if len({at for at, _ in c}) == len(c))
        for choice in islice(choices, _COMBINATIONS):
            groups = self._known.get_indexer(pd.MultiIndex.from_arrays([c for _, c in choice]))
            rows = np.flatnonzero(groups >= 0)
            if len(rows) >= FEWEST_ROWS:
                pair = self._in_sequence if self.is_sequence else self._by_item
                yield from ((rows[a], b) for a, b in pair(groups[rows], rows, table))

    def _naming(self, table: Sequence[Cells], names: Names) -> list[tuple[int, np.ndarray]]:
        """The columns that hold most of these names, each with the name's number for each row."""
        found = {
            at: held for at, cells in enumerate(table) if (held := names.of(cells)) is not None
        }
        # Of columns with equally many, the one with the fewest other values fits best.
        order = sorted(found, key=lambda at: (-len({*found[at].tolist(), -1}), len(found[at])))
        best = order[: _CANDIDATES if self.is_numeric else 2]
        return [(at, found[at][table[at].ids[0]]) for at in best]

    def _by_item(self, groups: np.ndarray, *_: object) -> Iterator[Pairs]:
        """An item may have several rows, such as one for each attribute: try each in turn."""
        number, count = _numbered(groups)
        picks = [number == at for at in range(min(count.max(), _REPEATS))]
        for pick in [*picks, *([number == count - 1] if count.max() > 1 else ())]:
            row_of = np.full(len(self._known), -1)
            row_of[groups[pick]] = np.flatnonzero(pick)
            named = np.flatnonzero(row_of[self.groups] >= 0)
            yield row_of[self.groups[named]], named
        # Or several items share the name, such as a clip's questions, and each has its row.
        if count.max() > 1 and len(self._known) < len(self.groups):
            yield self._in_order(groups)

    def _in_order(self, groups: np.ndarray) -> Pairs:
        """Each name's first row with its first label, its second with the second, and so on."""
        number = _numbered(groups)[0]
        within = np.flatnonzero(number < self._sizes[groups])
        return within, self._order[(self._starts[groups] + number)[within]]

    def _in_sequence(
        self, groups: np.ndarray, rows: np.ndarray, table: Sequence[Cells]
    ) -> Iterator[Pairs]:
        """A recording's rows in their order, stretched to its length, or by a column of times."""
        order, start, size = self._order, self._starts[groups], self._sizes[groups]
        number, count = _numbered(groups)
        yield self._in_order(groups)
        if (count != size).any():
            yield np.arange(len(groups)), order[start + number * size // count]
        if self.times is None:
            return
        span = np.ptp(self.times) + 1
        timeline, places = self.groups[order] * span + self.times[order], np.arange(len(order))
        for cells in table:
            times = cells.numbers[rows]
            fits = np.flatnonzero((times >= self.times.min()) & (times <= self.times.max()))
            if len(fits) >= 0.8 * len(rows):
                frames = np.interp(groups[fits] * span + times[fits], timeline, places)
                yield fits, order[frames.round().astype(int)]


def _numbered(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number within its group, and the size of that group."""
    return pd.Series(groups).groupby(groups).cumcount().to_numpy(), np.bincount(groups)[groups]
