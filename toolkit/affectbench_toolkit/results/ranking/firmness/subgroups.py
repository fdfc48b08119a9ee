"""Each team's score in the subgroups that a column of the labels names, and the gap between them.

A subgroup is scored as a value of a breakdown is, on a copy of the reference of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import click
import numpy as np
import pandas as pd

from affectbench.files.yaml_file import near
from affectbench.problems import Findings, printable
from affectbench.reading.columns import plain
from affectbench.reference import LABELS, Reference, load_reference
from affectbench.reference.files import label_header, titles_of
from affectbench.reference.scores import possible_scores
from affectbench.reference.selection import covered, fewest_items, values_of
from affectbench.stats.comparison import LEVEL, Tables
from affectbench.stats.estimates import Estimate, estimates
from affectbench.stats.guesses import is_defined
from affectbench.stats.statistics import FEW_GROUPS, RESAMPLES
from affectbench.stats.tally.counter import tally
from affectbench.stats.tally.texts import TextScores
from affectbench.track import Score
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.scoring import Outcome, check
from affectbench_toolkit.showing.sentences import counted, tidy

GAP = "(gap)"
_FEWEST_ITEMS = 20
"""A score on fewer items could tell a team their labels."""
_FEWEST_GROUPS, _MOST_VALUES = 5, 30
_COLUMN = "(subgroup)"


@dataclass(frozen=True)
class Subgroup:
    """The items that have one value of the column."""

    value: str
    key: str
    """That of its score."""
    items: int
    groups: int
    is_shown: bool
    reference: Reference = field(compare=False)
    """Its breakdown has this subgroup."""


@dataclass(frozen=True)
class Cell:
    """A score or a gap, with its 95% interval."""

    score: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Subgroups:
    """Those of one column in one track."""

    track: str
    column: str
    score: Score
    subgroups: list[Subgroup]
    withholding: str
    """Sentences on the subgroups that are not shown, or not by themselves, if any."""
    scores: dict[str, dict[str, Cell]] = field(default_factory=dict)
    """By team and value."""
    gaps: dict[str, Cell] = field(default_factory=dict)


def read_splits(
    references: Mapping[str, Reference], tables: Tables, columns: Sequence[str]
) -> list[Subgroups]:
    """The subgroups of each column, in each track that has it, as yet without scores."""
    found = []
    for column in sorted({plain(name): name for name in sorted(columns)}.values()):
        titles = {
            name: titles_of(r.track, r.labels.folder / LABELS, label_header(r.track))
            for name, r in references.items()
        }
        having = {n: t for n, own in titles.items() for t in own if t and plain(t) == plain(column)}
        if not having:
            hint = near(column, dict.fromkeys(tidy(t) for own in titles.values() for t in own))
            raise _refusal(f"{LABELS} has no column '{printable(column)}'.{hint}")
        found += [_split(references[name], tables[name][0], t) for name, t in having.items()]
    return found


def _refusal(message: str) -> click.BadParameter:
    return click.BadParameter(message, param_hint="--subgroup")


def _values(reference: Reference, title: str) -> pd.Series:
    """A column that scoring does not need is read apart, so that it changes no signature."""
    track, truth = reference.track, reference.truth
    labels = [*track.targets, *(c.name for t in track.answered for c in t.label_columns)]
    if plain(title) in map(plain, labels):
        raise _refusal(f"{title} holds labels of {track.name}. Name a column such as sex or age.")
    name = next((c.name for c in label_header(track) if plain(c.name) == plain(title)), title)
    if name not in truth:
        wider = replace(track, hidden={**track.hidden, name: "--subgroup"})
        truth = load_reference(wider, reference.labels.folder).truth
    if name not in truth:
        raise _refusal(f"{title} has no single value for each {track.item_name} of {track.name}.")
    return values_of(track, truth, name).astype(object).fillna("")


def _split(reference: Reference, score: Score, title: str) -> Subgroups:
    track, truth, values = reference.track, reference.truth, _values(reference, title)
    parts = [part for part in reference.behind([score.key]) if not part.formula]
    masks = [(part, mask) for part in parts for mask in covered(track, truth, part)]
    counts = np.any([mask for _, mask in masks], axis=0)
    names = sorted(
        set(values[counts]) - {""}, key=lambda name: (name.isdecimal() * len(name), name)
    )
    if not 1 < len(names) <= _MOST_VALUES:
        raise _refusal(
            f"{title} has {counted(len(names), 'value')} in {track.name}, and needs 2 to "
            f"{_MOST_VALUES}. For a number such as age, add a column of bands."
        )
    rows = {name: counts & (values == name).to_numpy() for name in names}

    def is_small(at: np.ndarray) -> bool:
        sizes = (fewest_items(track, truth, part, mask & at) for part, mask in masks)
        return any(0 < size < _FEWEST_ITEMS for size in sizes)

    found = _subgroups(reference, score, rows)
    large = sorted((n for n in found if not is_small(rows[n])), key=lambda n: -found[n].items)
    # The page does not say which cause it is: an AUC has no value where all labels are alike.
    said = (len(large) < len(rows)) * [
        f"Not shown: {counted(len(rows) - len(large), 'subgroup')} of {tidy(title)}, where the "
        f"score has no value, or rests on under {_FEWEST_ITEMS} items and could tell their labels."
    ]
    # The whole score less those shown gives the score of the rest, so a small rest joins one.
    rest, joined = counts & ~values.isin(large).to_numpy(), {}
    if is_small(rest):
        if host := next((name for name in large if not is_small(rows[name] | rest)), None):
            joined = _subgroups(reference, score, {f"{host} + rest": rows[host] | rest})
        large = [name for name in large if joined and name != host]
        said.append(
            f"The subgroup {tidy(host)} + rest includes {counted(int(rest.sum()), 'item')} with a "
            f"blank or rare {tidy(title)}, whose labels would otherwise follow from the scores."
            if host and joined
            else f"No subgroup of {tidy(title)} is shown, as that could give labels away."
        )
    subgroups = [replace(own, is_shown=name in large) for name, own in found.items()]
    return Subgroups(track.name, tidy(title), score, [*subgroups, *joined.values()], " ".join(said))


def _subgroups(
    reference: Reference, score: Score, rows: Mapping[str, np.ndarray]
) -> dict[str, Subgroup]:
    """Those of these disjoint sets of rows in which the score has a value."""
    track, codes = reference.track, [f"subgroup{at}" for at in range(len(rows))]
    bins = np.select([*rows.values()], range(1, len(rows) + 1))
    truth = reference.truth.assign(**{_COLUMN: pd.Categorical.from_codes(bins - 1, codes)})
    track = replace(track, breakdown=_COLUMN, settings={**track.settings, "headline": None})
    manifest = replace(reference.manifest, track=track)
    scores = possible_scores(track, truth, Findings())
    split = replace(reference, manifest=manifest, truth=truth, scores=scores)
    keys = (f"{score.parent if score.breakdown else score.key}_{code}" for code in codes)
    defined = is_defined(reference, score.key, bins)[1:]
    return {
        name: Subgroup(tidy(name), key, int(at.sum()), len({*reference.groups[at]}), True, split)
        for (name, at), key, has_value in zip(rows.items(), keys, defined, strict=True)
        # A formula has no value in a subgroup that lacks one of its parts.
        if has_value and split.behind([key])
    }


def scored(
    split: Subgroups,
    outcomes: Sequence[Outcome],
    references: Mapping[str, Reference],
    boards: Sequence[Board],
    resamples: int | None,
    seed: int,
) -> Subgroups:
    """With the scores of the table's entries, which are read again one at a time."""
    entries = {
        outcome.entry.team: outcome.entry for outcome in outcomes if split.track in outcome.tracks
    }
    scores, gaps, bounds = {}, {}, (split.score.low, split.score.high)
    for row in (row for b in boards if b.score == split.score for row in b.standings):
        predictions = check(entries[row.name], references).predictions[split.track]
        whole = references[split.track]
        found = dict(_estimates(split, whole, predictions, resamples or RESAMPLES, seed))
        firm = [s for s, of in found.items() if s.groups >= _FEWEST_GROUPS and of.is_resampled]
        scores[row.name] = {
            s.value: Cell(of.value, of.interval(*bounds) if s in firm else None)
            for s, of in found.items()
        }
        if len(compared := [found[s] for s in firm if s.is_shown]) > 1:
            gaps[row.name] = _gap(compared)
    return replace(split, scores=scores, gaps=gaps)


def _estimates(
    split: Subgroups, whole: Reference, predictions: pd.DataFrame, resamples: int, seed: int
) -> Iterator[tuple[Subgroup, Estimate]]:
    """They are paired, since each rests on the same draws from all groups."""
    left_out = whole.manifest.left_out(predictions)
    texts = TextScores(whole, whole.beside_truth(predictions, left_out), Findings()).of
    for subgroup in split.subgroups:
        reference, keys = subgroup.reference, [subgroup.key]
        statistics, _ = tally(
            predictions, reference, Findings(), keys=keys, left_out=left_out, text_scores=texts
        )
        found = estimates([statistics], resamples, seed, keys)[0][subgroup.key]
        rows = (reference.truth[_COLUMN] == reference.behind(keys)[-1].breakdown).to_numpy()
        own = np.bincount(statistics.groups.of_row[rows], minlength=statistics.groups.count) > 0
        replicates = found.replicates
        if subgroup.groups < FEW_GROUPS:
            # A resample that drew none of its groups has no score, rather than 0.
            drawn = np.concatenate([w @ own for w in statistics.draws(len(replicates), seed)])
            replicates = np.where(drawn > 0, replicates, np.nan)
        yield subgroup, Estimate(found.value, replicates, found.influences * own)


def _gap(found: Sequence[Estimate]) -> Cell:
    """The highest score less the lowest.

    Chance alone makes that positive, the more so with many subgroups. So its interval follows from
    intervals for all pairs that hold together, by Bonferroni's correction.
    """
    from scipy.special import stdtrit

    pairs, ends = list(combinations(found, 2)), []
    for a, b in pairs:
        gap = abs(a.value - b.value)
        error, freedom = (a - b).error()
        reach = error * float(stdtrit(freedom, 1 - LEVEL / 2 / len(pairs)))
        ends.append((gap, max(gap - reach, 0.0), gap + reach))
    gap, low, high = map(max, zip(*ends, strict=True))
    return Cell(gap, (low, high))
