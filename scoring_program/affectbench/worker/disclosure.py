"""What the site may show of a result. A score of a few items would tell their labels."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from affectbench.api.scoring import Result
from affectbench.expressions import Condition
from affectbench.reference import Reference, once_per_reference
from affectbench.reference.selection import covered, fewest_items, values_of
from affectbench.track import Score

FEWEST_ITEMS = 5


class _Term(NamedTuple):
    """One metric of one target, on some items. A score is made of one or more."""

    rule: Score
    """Only what says how to count. Terms with one rule can be subtracted from each other."""
    where: tuple[Condition, ...]
    part: str | None
    """A value of the breakdown, or None for all items."""


def hidden_keys(reference: Reference) -> set[str]:
    """The keys that the site must not show. They are the same for every entry.

    A board ranks an entry without its headline first, so that is never among them, and neither is
    any key of a test set that is too small as a whole. `post --live` shows neither.
    """
    if len(reference.truth) < FEWEST_ITEMS:
        return set()
    return telling_keys(reference) - {reference.track.headline.key}


def shown(result: Result) -> Result:
    """A result without its hidden keys and private warnings."""
    hidden = set().union(*(hidden_keys(scored.reference) for scored in result.tracks.values()))
    tracks = {}
    for name, scored in result.tracks.items():
        declared = tuple(score for score in scored.statistics.declared if score.key not in hidden)
        tracks[name] = replace(
            scored,
            statistics=replace(scored.statistics, declared=declared),
            scores={score.key: scored.scores[score.key] for score in declared},
        )
    return replace(
        result.public(),
        scores={key: value for key, value in result.scores.items() if key not in hidden},
        intervals={key: ends for key, ends in result.intervals.items() if key not in hidden},
        tracks=tracks,
    )


@once_per_reference
def telling_keys(reference: Reference) -> set[str]:
    """The keys that rest on too few items, or that would give such a score by subtraction."""
    terms = {
        score.key: [term for part in reference.behind([score.key]) for term in _terms(part)]
        for score in reference.scores
    }
    by_rule = defaultdict(list)
    for term in dict.fromkeys(term for own in terms.values() for term in own):
        by_rule[term.rule].append(term)
    needed, telling = terms[reference.track.headline.key], set()
    for alike in by_rule.values():
        telling |= _telling(*_cells(reference, alike), needed)
    # The lowest of several scores is one of them, which may be that of a few items.
    track, truth = reference.track, reference.truth
    for term in (term for alike in by_rule.values() for term in alike if term.rule.over):
        score = replace(term.rule, where=term.where, breakdown=term.part)
        rows = np.all(covered(track, truth, score), axis=0)
        telling |= {term} if 0 < fewest_items(track, truth, score, rows) < FEWEST_ITEMS else set()
    return {key for key, own in terms.items() if telling & {*own}}


def _terms(score: Score) -> Iterator[_Term]:
    if score.formula:
        return
    plain = replace(score, key="", title="", about="", parent=None, partial=False, optional=False)
    # A function takes its targets together, and a metric takes each alone.
    together = score.function or not score.targets
    for targets in [score.targets] if together else [(name,) for name in score.targets]:
        rule = replace(plain, targets=targets, where=(), breakdown=None)
        yield _Term(rule, score.where, score.breakdown)


def _cells(reference: Reference, terms: list[_Term]) -> tuple[dict[_Term, set[int]], np.ndarray]:
    """Split the items into cells that no term divides. Gives each term's cells, and their sizes."""
    track, truth, rule = reference.track, reference.truth, terms[0].rule
    masks = {
        where: np.all(covered(track, truth, replace(rule, where=where)), axis=0)
        for where in dict.fromkeys(term.where for term in terms)
    }
    parts = values_of(track, truth, track.breakdown).array if track.breakdown else None
    cell_of = np.zeros(len(truth), np.int64) if parts is None else parts.codes.astype(np.int64)
    for mask in masks.values():
        cell_of = pd.factorize(2 * cell_of + mask)[0]
    sizes = np.bincount(cell_of)
    row_of = np.empty(len(sizes), np.intp)
    row_of[cell_of] = np.arange(len(cell_of))
    values = np.asarray([] if parts is None else parts[row_of], object)
    cells = {}
    for term in terms:
        inside = masks[term.where][row_of] & (term.part is None or values == term.part)
        cells[term] = set(np.flatnonzero(inside).tolist())
    return cells, sizes


def _telling(
    cells: dict[_Term, set[int]], sizes: np.ndarray, needed: Collection[_Term]
) -> set[_Term]:
    """Hide the small terms, then the next smallest until no difference is small either."""

    def size(some: set[int]) -> int:
        return int(sizes[list(some)].sum())

    def giveaways() -> Iterator[_Term]:
        for whole in kept:
            inner = [term for term in kept if cells[term] < cells[whole]]
            for taken in (
                [term for term in inner if term.where == whole.where],
                [term for term in inner if term.part == whole.part],
                *([term] for term in inner),
            ):
                rest = cells[whole].difference(*(cells[term] for term in taken))
                if size(rest) < FEWEST_ITEMS and rest:
                    yield from (term for term in (*taken, whole) if term not in needed)

    by_size = sorted((term for term in cells if cells[term]), key=lambda term: size(cells[term]))
    kept = [term for term in by_size if size(cells[term]) >= FEWEST_ITEMS]
    while term := next(giveaways(), None):
        kept.remove(term)
    return {*by_size} - {*kept}
