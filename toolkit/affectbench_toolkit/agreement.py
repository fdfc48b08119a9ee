"""The raters' votes that labels keep, and how well raters or judges agree."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.lists import with_lists
from affectbench.reading.table import to_number
from affectbench.reference import LABELS, Reference, label_header
from affectbench.reference.files import label_table, reference_of, titles_of
from affectbench.reference.selection import covered
from affectbench.stats.statistics import SEED
from affectbench.stats.tally.counter import tally
from affectbench.targets import ClassTarget, DistributionTarget, Target
from affectbench.targets.target import Arrays
from affectbench.targets.words import spelling
from affectbench.track import SCORED, Track

Level = Literal["nominal", "interval"]
VOTES = "{}_votes"
"""The column of `labels.csv` that keeps the votes behind a class or a number."""
REFERENCE = (
    "One rater's vote on each item is scored against the label that the other raters give it. "
    "This is a reference, not a ceiling: systems can beat it."
)
_TIMES = re.compile(r"(.+?)(?:\*([1-9]\d{0,6}))?")
_MOST_RATERS = 1_000_000
_MOST_DRAWS, _ROWS_OF_ALL_DRAWS = 120, 1_000_000


@dataclass(frozen=True)
class Votes:
    """Each item's distinct values with their counts, in the order of the items."""

    item: np.ndarray
    value: np.ndarray
    count: np.ndarray

    @classmethod
    def of(cls, item: Any, value: Any, count: Any = 1) -> "Votes":
        """From votes in any order. A missing value is no vote."""
        rows = pd.DataFrame({"item": item, "value": value, "count": count})
        rows = rows[rows["count"] > 0].groupby(["item", "value"], as_index=False).sum()
        return cls(
            rows["item"].to_numpy(int), rows["value"].to_numpy(), rows["count"].to_numpy(float)
        )

    @classmethod
    def of_counts(cls, values: Sequence[Any], counts: np.ndarray) -> "Votes":
        """From a row for each item and a column for each value."""
        item, at = np.nonzero(counts > 0)
        return cls(item, np.array(values)[at], counts[item, at])

    @cached_property
    def starts(self) -> np.ndarray:
        """Where the votes of each item that has any begin."""
        return np.flatnonzero(np.diff(self.item, prepend=-1))

    @property
    def are_counts(self) -> bool:
        """Shares and weights do not tell how many voted."""
        return bool(((self.count % 1 == 0) & (self.count <= _MOST_RATERS)).all())

    def by_item(self, values: np.ndarray, how: np.ufunc = np.add) -> np.ndarray:
        """One value for each of those items."""
        return how.reduceat(values, self.starts)

    def spread(self, of_items: np.ndarray) -> np.ndarray:
        """Its item's value for each vote."""
        return np.repeat(of_items, np.diff(self.starts, append=len(self.item)))

    def tops(self, count: np.ndarray) -> np.ndarray:
        """Which values have the most of these counts in their item."""
        return count == self.spread(self.by_item(count, np.maximum))

    def shared(self) -> "Votes":
        """Those of the items with two or more."""
        kept = self.spread(self.by_item(self.count)) > 1
        return Votes(self.item[kept], self.value[kept], self.count[kept])

    def cells(self, items: int) -> np.ndarray:
        """As `labels.csv` keeps them: `happy*3 very_sad`."""
        words: list[list[str]] = [[] for _ in range(items)]
        for item, value, count in zip(self.item, self.value, self.count, strict=True):
            word = _word(value) if isinstance(value, str) else f"{value:.12g}"
            words[item].append(word + f"*{count:.0f}" * int(count > 1))
        return np.array(list(map(" ".join, words)), object)

    def alpha(self, level: Level) -> float | None:
        """See `krippendorff_alpha`."""

        def distances(votes: Votes) -> float:
            """The sum of each rating's mean distance to the others."""
            count, total = votes.count, votes.by_item(votes.count)
            if level == "nominal":
                return float(((total**2 - votes.by_item(count**2)) / (total - 1)).sum())
            gaps = votes.value - votes.spread(votes.by_item(count * votes.value) / total)
            return float((2 * total * votes.by_item(count * gaps**2) / (total - 1)).sum())

        shared = self.shared()
        pooled = Votes.of(0 * shared.item, shared.value, shared.count)
        return 1 - distances(shared) / distances(pooled) if len(pooled.item) > 1 else None


def krippendorff_alpha(items: Iterable[Sequence[Any]], level: Level) -> float | None:
    """Alpha from each item's ratings, which are classes or numbers.

    It is 1 less the ratio of two mean distances: between ratings of the same item, and between any
    two ratings. Only items with two or more ratings count. None if no two of those ratings differ.
    """
    pairs = [(at, rating) for at, ratings in enumerate(items) for rating in ratings]
    return Votes.of(*zip(*pairs, strict=True)).alpha(level) if pairs else None


def _word(name: str) -> str:
    return "_".join(name.split())


def _of_cells(target: Target, cells: pd.Series) -> Votes:
    """A word that names no class is a vote for something else. One that is no number is none."""
    words = pd.Series(cells.to_numpy(object)).str.split().explode().dropna()
    codes, distinct = pd.factorize(words)
    parts = [match.groups("1") for word in distinct if (match := _TIMES.fullmatch(word))]
    values: list[Any] = [to_number(word) for word, _ in parts]
    if isinstance(target, ClassTarget):
        names = {spelling(_word(name)): meant for name, meant in target.vocabulary.names.items()}
        values = [names.get(spelling(word), spelling(word)) for word, _ in parts]
    counts = np.array([int(times) for _, times in parts], int)
    return Votes.of(words.index, np.array(values)[codes], counts[codes])


def _vote_columns(track: Track, titles: Iterable[str]) -> dict[str, str]:
    """By target. The first class may have its votes in a column that is named just so."""
    free = {*map(plain, titles)} - {*spellings(with_lists(label_header(track)))}
    singles = [target for target in track.answered if target.is_single]
    first = next((target.truth for target in singles if target.classes), None)
    return {
        target.name: name
        for target in singles
        for name in [*["votes"] * (target.truth == first), VOTES.format(target.truth)]
        if plain(name) in free
    }


def _with_votes(reference: Reference, columns: dict[str, str]) -> Reference:
    """Read again with these columns, and with the ties: rows that have votes and no class."""
    track, folder = reference.track, reference.labels.folder
    further = (Column(name, is_id=True) for name in dict.fromkeys(columns.values()))
    table = label_table(track, folder / LABELS, [*label_header(track), *further])
    cells = dict(table.cells)
    for target in (track.targets[name] for name in columns):
        if isinstance(target, ClassTarget) and target.truth in table:
            tie = (table.text(target.truth) == "") & (table.text(columns[target.name]) != "")
            cells[target.truth] = np.where(tie, target.scored_classes[0], cells[target.truth])
            cells[SCORED.name] = np.where(tie, "", cells.get(SCORED.name, "")).astype(object)
    with suppress(OrganizerError):
        # Such a row may lack another label.
        filled = replace(table, cells=cells, findings=Findings(secret=True))
        return reference_of(track, filled, folder)
    return reference_of(track, table, folder)


@dataclass(frozen=True)
class Raters:
    """The votes on the items that have two or more. An item is a row of the reference's truth."""

    reference: Reference
    votes: dict[str, Votes]
    """By target."""

    @classmethod
    def of(cls, reference: Reference) -> "Raters":
        """Those behind the labels in a reference's folder, for the rows that it covers."""
        track, file = reference.track, reference.labels.folder / LABELS
        if track.kind == "intervals":
            return cls(reference, {})
        if columns := _vote_columns(track, titles_of(track, file, label_header(track))):
            loaded = _with_votes(reference, columns)
            reference = loaded if reference.side else loaded.whole
        truth, votes = reference.truth, {}
        for target in (target for target in track.answered if target.columns[0].name in truth):
            if isinstance(target, DistributionTarget):
                counts = truth[target.stored].fillna(0).to_numpy()
                votes[target.name] = Votes.of_counts(target.names, counts)
            elif columns.get(target.name) in truth:
                votes[target.name] = _of_cells(target, truth[columns[target.name]])
        shared = {name: of.shared() for name, of in votes.items() if of.are_counts}
        return cls(reference, {name: of for name, of in shared.items() if len(of.item)})

    def one_against_the_rest(
        self, keys: Iterable[str]
    ) -> tuple[dict[str, float], dict[str, float]]:
        """The scores of one vote an item, with the label of its other votes as the truth.

        They are means over draws, for those keys that rest on votes alone. With them comes, for
        each target with classes, how often that vote is the plurality of the others.
        """
        reference, targets, size = (
            self.reference,
            self.reference.track.targets,
            len(self.reference.truth),
        )
        keys = [
            key
            for key in keys
            if (parts := [part for part in reference.behind([key]) if not part.formula])
            and all(part.metric and {*part.targets} <= {*self.votes} for part in parts)
        ]
        draws = int(np.clip(_ROWS_OF_ALL_DRAWS // size, 4, _MOST_DRAWS))
        # Even steps from a random start give each vote its share of the draws.
        start, found = np.random.default_rng(SEED).random(size), []
        matches = {name: 0.0 for name in self.votes if targets[name].classes}
        for draw in range(draws):
            rest: Arrays = {}
            one: Arrays = {}
            for name, votes in self.votes.items():
                own, top, others = _drawn(votes, (start + draw / draws) % 1)
                one |= _columns(targets[name], votes, own, own, size)
                rest |= _columns(targets[name], votes, others, top, size)
                if name in matches:
                    matches[name] += np.count_nonzero(own & top) / len(votes.starts) / draws
            drawn = replace(reference, truth=reference.truth.assign(**rest))
            keys = [key for key in keys if draw or _has_rows(drawn, key)]
            entry = pd.DataFrame(one, reference.truth.index)
            found.append(tally(entry, drawn, Findings(), intervals=False, keys=keys)[0].scores())
        means = {key: float(np.mean([scores[key] for scores in found])) for key in keys}
        return {key: mean for key, mean in means.items() if np.isfinite(mean)}, matches


def _has_rows(reference: Reference, key: str) -> bool:
    parts = (part for part in reference.behind([key]) if not part.formula)
    return all(rows.any() for of in parts for rows in covered(reference.track, reference.truth, of))


def _drawn(votes: Votes, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Masks of each item's drawn value and of the others' plurality, and the others' counts."""

    def pick(weights: np.ndarray, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ends, picked = np.cumsum(weights), np.zeros(len(weights), bool)
        place, left = np.divmod(chance * votes.by_item(weights), 1)
        picked[np.searchsorted(ends, (ends - weights)[votes.starts] + place, "right")] = True
        return picked, left

    own, left = pick(votes.count, chances[votes.item[votes.starts]])
    # What is left of the chance settles a tie among the others.
    return own, pick(votes.tops(votes.count - own) * 1.0, left)[0], votes.count - own


def _columns(
    target: Target, votes: Votes, counts: np.ndarray, top: np.ndarray, size: int
) -> Arrays:
    """The label that these counts give each item. `top` marks their plurality."""
    items, totals = votes.item[votes.starts], votes.by_item(counts * 1.0)
    if isinstance(target, ClassTarget):
        codes = np.full(size, -1)
        places = pd.Index(target.classes).get_indexer(votes.value[top])
        codes[items] = np.where(np.isin(votes.value[top], target.scored_classes), places, -1)
        return {target.name: pd.Categorical.from_codes(codes, target.classes)}
    values = np.full((len(target.columns), size), np.nan)
    if target.is_single:
        values[0, items] = votes.by_item(counts * votes.value) / totals
    else:
        values[:, items] = 0
        places = pd.Index(target.classes).get_indexer(votes.value)
        # A hair more for the plurality, so that the metrics of a class see no tie.
        values[places, votes.item] = counts / votes.spread(totals) + 1e-12 * top
    return {column.name: row for column, row in zip(target.columns, values, strict=True)}
