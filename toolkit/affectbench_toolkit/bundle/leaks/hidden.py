"""One track's hidden labels in one phase, and whether a table gives them away."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd

from affectbench.reference import LABELS, Reference
from affectbench.track import DATASET, OFFSET, ONSET
from affectbench_toolkit.bundle.leaks import evidence
from affectbench_toolkit.bundle.leaks.cells import Cells
from affectbench_toolkit.bundle.leaks.evidence import FEWEST_ROWS
from affectbench_toolkit.bundle.leaks.matching import Key, Pairs
from affectbench_toolkit.bundle.leaks.orders import (
    MOST_OTHER_LINES,
    alignments,
    is_scripted,
    orders,
)
from affectbench_toolkit.bundle.leaks.quotes import HiddenTexts
from affectbench_toolkit.bundle.leaks.tables import LONG

_SAMPLE, _ONSET_COLUMNS, _WITHOUT_VOTES = 2_000, 12, 0.02
_NUMBERS = ("number", "frame")
# Small numbers meet by chance far more often than names do.
_BITS_BY_WORDS, _BITS_BY_NUMBERS = 12, 24


class HiddenLabels:
    """What a reference must keep secret."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        reference = reference.whole
        self.track, self.truth = reference.track, reference.truth
        groups = pd.Series(reference.groups, self.truth.index)
        # Where each item is its own group, a run is a run of items.
        groups *= reference.group_count < len(groups)
        if self.track.kind == "intervals":
            events = reference.labels.rows.dropna(subset=ONSET.name)
            self.truth = events.sort_values(ONSET.name).sort_index(kind="stable")
        self.name = "/".join((reference.labels.folder / LABELS).parts[-3:])
        self._items = reference.manifest.items.iloc[self.truth.index]
        self._groups = groups.loc[self.truth.index].to_numpy()
        self.texts = HiddenTexts(reference)

    @cached_property
    def keys(self) -> list[Key]:
        """The ways to name an item: all of its id or the end of it, or a public column."""
        track, items = self.track, self._items
        if items.empty:
            return []
        ids = [name for name in track.id if name != DATASET] or [DATASET]
        times = items[track.time.column].to_numpy() if track.time else None
        names = [list(track.id), ids, ids[-1:]]
        if track.kind != "items":
            return [
                Key([items[n] for n in key], is_sequence=True, times=times) for key in _once(names)
            ]
        telling = [n for n in (ids[-1], *track.public) if items[n].nunique() > len(items) / 10]
        columns = [[items[n] for n in key] for key in _once([*names[:2], *([n] for n in telling)])]
        if track.recording and len(ids) > 1:
            columns.append([pd.Series(track.recordings(items))])
        elif len(ids) > 1 and not track.frame_column(items):
            columns.append([pd.Series(["_".join(map(str, row)) for row in items[ids].to_numpy()])])
        keys = [Key(key, is_sequence=False) for key in columns]
        if len(ids) > 1:
            # Numbered frames, in a file or an array for each video.
            keys.append(Key([items[name] for name in ids[:-1]], is_sequence=True))
        return keys

    @cached_property
    def _columns(self) -> dict[str, tuple[str, np.ndarray]]:
        """How each hidden column is compared, and its values: floats for numbers, else hashes."""
        columns = {}
        for target in self.track.targets.values():
            names = [name for name in target.secrets if name in self.truth]
            for name in names:
                values = self.truth[name]
                if target.is_text:
                    values = values.map(
                        lambda texts: texts[0] if isinstance(texts, tuple) else texts
                    )
                if target.is_continuous:
                    columns[name] = "number", Cells(values.to_numpy(float)).numbers
                else:
                    kind = "text" if target.is_text else "class" if target.is_single else "set"
                    columns[name] = kind, Cells(values.to_numpy()).labels
            if len(names) > 1:
                patterns = self.truth.groupby(names, dropna=False).ngroup().to_numpy()
                columns[target.name] = "set", Cells(patterns).labels
        for name in (ONSET.name, OFFSET.name) if self.track.kind == "intervals" else ():
            columns[name] = "frame", self.truth[name].to_numpy(float)
        return columns

    @cached_property
    def _spread(self) -> dict[str, np.ndarray]:
        """What chance is measured by: all numbers in order, or how common each item's label is."""
        return {
            name: np.sort(values[np.isfinite(values)])
            if kind in _NUMBERS
            else evidence.counts(values) / max(np.count_nonzero(values), 1)
            for name, (kind, values) in self._columns.items()
        }

    def told_by(self, table: Sequence[Cells]) -> str | None:
        """The name of a hidden column that the table gives away."""
        if self.truth.empty:
            return None
        if self.track.kind == "intervals" and self._has_events(table):
            return "onset and offset"
        tried, tops = set(), _most_voted(table)
        for columns, (rows, true_rows), bits in self._pairings(table):
            # By group, so that runs within a recording or a speaker show.
            order = np.lexsort((true_rows, self._groups[true_rows]))
            if len(order) > _SAMPLE:
                order = order[np.linspace(0, len(order) - 1, _SAMPLE).astype(int)]
            rows, true_rows = rows[order], true_rows[order]
            if len(rows) < FEWEST_ROWS or (key := (rows.tobytes(), true_rows.tobytes())) in tried:
                continue
            tried.add(key)
            for cells in (*columns, *tops):
                if name := self._told(cells.take(rows), (rows, true_rows), bits):
                    return name
        return None

    def _pairings(self, table: Sequence[Cells]) -> Iterator[tuple[Sequence[Cells], Pairs, int]]:
        """Each with the columns to try, and the evidence that they need."""
        for key in self.keys if len(table) > 1 else ():
            bits = _BITS_BY_NUMBERS if key.is_numeric else _BITS_BY_WORDS
            for rows, true_rows in key.pairings(table):
                yield table, (rows, true_rows), bits
                # A recording's events may be listed in any order, and any column may be the onset.
                for cells in table[:_ONSET_COLUMNS] if self.track.kind == "intervals" else ():
                    by_time = np.lexsort((cells.numbers[rows], self.truth.index[true_rows]))
                    yield table, (rows[by_time], np.sort(true_rows)), bits
        if len(table[0]) < LONG or self.track.kind == "intervals":
            return
        lists = [cells for cells in table if cells.may_be_labels]
        is_bare = not any(cells.may_be_names for cells in table) or len(table) == 1
        for order, has_script in self._orders:
            spare = len(table[0]) - len(order)
            # Other items, such as the training set's, may follow the same script.
            if has_script and not (is_bare and 0 <= spare <= MOST_OTHER_LINES):
                continue
            # Short texts look like prose, so a table of the right length is tried in full.
            columns = table if spare in (0, 1) else lists
            for pairs in alignments(len(table[0]), order) if columns else ():
                yield columns, pairs, _BITS_BY_NUMBERS

    @cached_property
    def _orders(self) -> list[tuple[np.ndarray, bool]]:
        """Each order of the truth's rows, and whether some labels follow a script in it."""
        labels = [values for _, values in self._columns.values()]
        return [
            (order, any(is_scripted(values[order[order >= 0]]) for values in labels))
            for order in orders(self._reference)
        ]

    def _told(self, cells: Cells, pairs: Pairs, bits: int) -> str | None:
        """`cells` has the table's value for each pair."""
        if not np.ptp(cells.labels):
            return None
        needed = _BITS_BY_NUMBERS if np.isfinite(cells.numbers).any() else bits
        for name, (kind, everything) in self._columns.items():
            is_number = kind in _NUMBERS
            values, truth = cells.numbers if is_number else cells.labels, everything[pairs[1]]
            filled = np.isfinite(values + truth) if is_number else (values != 0) & (truth != 0)
            rows, true_rows = pairs[0][filled], pairs[1][filled]
            # One row of the table is evidence once, however many items it fits.
            once = ~pd.Index(rows).duplicated()
            kept, at = np.flatnonzero(filled)[once], true_rows[once]
            if len(kept) < FEWEST_ROWS:
                continue
            values, truth, spread = values[kept], everything[at], self._spread[name]
            if is_number:
                tells = evidence.rounded_bits(values, truth, spread) >= _BITS_BY_NUMBERS
                # Anybody's first event in a video comes before their second.
                tells |= evidence.correlates(values, truth, 0.999 if kind == "frame" else 0.95)
            else:
                shares = spread[true_rows]
                if not once.all():
                    shares = evidence.shares_by_row(rows, everything[true_rows], shares)
                tells = evidence.equal_bits(values, truth, shares[once]) >= needed
                # The labels under other names or numbers.
                tells |= kind != "text" and evidence.determines(values, truth, self._groups[at])
                # A part of them: one class of a one-hot code, or the polarity.
                tells |= kind == "class" and evidence.determines(truth, values, self._groups[at])
            if tells and not self._is_public(cells.labels[kept], at):
                return name
        return None

    def _is_public(self, values: np.ndarray, at: np.ndarray) -> bool:
        """Whether the values repeat the manifest. What that gives away is for `audit` to find."""
        shown = (Cells(cells.iloc[at].to_numpy()).labels for _, cells in self._items.items())
        alone = np.arange(len(at))
        return any(
            (column == values).mean() > 0.9
            or (name in self.track.public and evidence.determines(column, values, alone))
            for name, column in zip(self._items, shown, strict=True)
        )

    def _has_events(self, table: Sequence[Cells]) -> bool:
        """An onset with its offset is so particular that it needs no id."""
        onsets, offsets = (self._columns[column.name][1] for column in (ONSET, OFFSET))
        events = onsets + 1j * offsets
        places = len(np.unique(onsets)) if self.track.in_seconds else np.ptp(onsets) + 1
        chance = len(events) / places / len(np.unique((offsets - onsets).round(9)))
        ends = np.concatenate([onsets, offsets])
        numbers = [c.numbers for c in table if np.isin(c.numbers, ends).sum() >= FEWEST_ROWS]
        for first, last in permutations(numbers, 2):
            pairs = np.unique((first + 1j * last)[first < last])
            found = np.isin(pairs, events).sum()
            if found >= max(
                FEWEST_ROWS, 0.3 * min(len(pairs), len(events)), 10 * chance * len(pairs)
            ):
                return True
        return False


def _most_voted(table: Sequence[Cells]) -> list[Cells]:
    """Which column is highest in each row, among those that may count or share out votes."""
    numbers = [cells.numbers for cells in table if cells.may_be_labels]
    # A class gets no vote on many items, which sets its column apart from ids and measurements.
    votes = [n for n in numbers if np.mean(n == 0) > _WITHOUT_VOTES]
    return [Cells(np.nan_to_num(votes).argmax(axis=0))] if len(votes) > 1 else []


def _once(keys: list[list[str]]) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(map(tuple, keys)))
