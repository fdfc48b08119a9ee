"""Compare an entry's checked predictions with the labels, and sum the outcome by group."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from affectbench.metrics.arrays import ratio
from affectbench.metrics.counting import Bins, Counting
from affectbench.metrics.metric import OWN_RULE, Sides
from affectbench.problems import Findings
from affectbench.reference import Reference, once_per_reference
from affectbench.reference.selection import covered, mapped, values_between, values_of
from affectbench.stats.statistics import Groups, Statistics, Term
from affectbench.stats.sums import Block
from affectbench.stats.tally.functions import function_counting
from affectbench.stats.tally.intervals import interval_counts, matches_of, ranking_of
from affectbench.stats.tally.parts import Parts, Rows, Sums, of_means
from affectbench.stats.tally.texts import TextScores
from affectbench.targets import Target
from affectbench.targets.target import WideTarget
from affectbench.track import DATASET, Score

_MOST_SUMS = 10_000_000
"""A score whose table would be larger is recomputed for each resample instead."""
_BYTES_A_ROW = 64


def tally(
    predictions: pd.DataFrame,
    reference: Reference,
    findings: Findings,
    *,
    intervals: bool = True,
    keys: Collection[str] | None = None,
    left_out: Sequence[str] = (),
    text_scores: Callable[[Score, str], np.ndarray] | None = None,
) -> tuple[Statistics, dict[str, str]]:
    """The statistics of every score, or of `keys`, and the further facts for the signature.

    A caller that has each text's scores already gives them as `text_scores`, like `TextScores.of`.
    `left_out` has the datasets that a partial entry lacks.
    """
    counter = _Counter(predictions, reference, findings, intervals, left_out)
    counter.text_scores = text_scores or counter.text_scores
    scores = _entered(reference, predictions, left_out, findings)
    needed = scores if keys is None else {part.key for part in reference.behind(keys)}
    kept = tuple(score for key, score in scores.items() if key in needed)
    terms = {score.key: counter.terms(score) for score in kept if not score.formula}
    blocks, name = dict(enumerate(counter.blocks)), reference.track.name
    statistics = Statistics(name, counter.groups, blocks, kept, terms, counter.recomputes)
    return statistics, counter.texts.provenance


def _entered(
    reference: Reference, predictions: pd.DataFrame, left_out: Sequence[str], findings: Findings
) -> dict[str, Score]:
    """The scores for which the entry has the optional targets and the datasets."""
    absent = set()
    for target in (target for target in reference.track.answered if target.optional):
        if (column := target.columns[0].name) not in predictions:
            absent.add(target.name)
        elif column not in reference.truth:
            kind = "A column is not scored, since this phase has no labels for it"
            findings.add(kind, "You may leave it out.", column=target.name, warning=True)
    return {
        score.key: score
        for score in reference.scores
        if not (absent or left_out)
        or not any(
            absent & {*part.targets} or part.needs(left_out)
            for part in reference.behind([score.key])
        )
    }


@once_per_reference
def _column_names(reference: Reference, target: str) -> list[str]:
    return [column.name for column in reference.track.targets[target].columns]


@once_per_reference
def _rows_of(reference: Reference, /, resampled: bool, **fields: Any) -> Rows:
    """The rows in which all targets count, for every score that has these fields."""
    scope = Score("", "", "", **fields)
    mask = reduce(np.logical_and, covered(reference.track, reference.truth, scope))
    if mask.all():
        return _all_rows(reference, scope.per, resampled)
    return _rows_at(reference, scope.per, resampled, mask)


def _values(reference: Reference, column: str) -> tuple[np.ndarray, pd.Index]:
    """Numbered in the manifest's order, so that the order of the file changes no sum."""
    codes, values = pd.factorize(values_of(reference.track, reference.truth, column))
    return codes, values


def _rows_at(
    reference: Reference, per: str | None, resampled: bool, at: np.ndarray | slice = slice(None)
) -> Rows:
    every = _groups(reference, resampled)
    groups = Bins(every.of_row, every.count).take(at)
    if not (per and len(groups.of_row)):
        parts = groups if groups.count == 1 else Bins.single(len(groups.of_row))
        return Rows(at, parts, None, groups)
    codes, used = pd.factorize(_values(reference, per)[0][at])
    return Rows(at, Bins(codes, len(used)), used, groups)


_groups = once_per_reference(Groups.of)
_all_rows = once_per_reference(_rows_at)


class _Counter:
    """Builds one entry's blocks of sums. Scores that need the same sums share them."""

    def __init__(
        self,
        predictions: pd.DataFrame,
        reference: Reference,
        findings: Findings,
        resampled: bool,
        left_out: Sequence[str],
    ) -> None:
        self.reference, self.track, self.resampled = reference, reference.track, resampled
        self.groups = _groups(reference, resampled)
        self.predictions = reference.beside_truth(predictions, left_out)
        self.left_out = left_out
        self.texts = TextScores(reference, self.predictions, findings)
        self.text_scores: Callable[[Score, str], np.ndarray] = self.texts.of
        self.blocks: list[Block] = []
        self.recomputes = False
        self._countings: dict[Hashable, Counting] = {}
        self._places: dict[Hashable, range] = {}
        self._intervals: dict[Hashable, np.ndarray] = {}

    def terms(self, score: Score) -> list[Term]:
        """What the score is the mean of. With `per`, its targets are averaged within each part."""
        is_joint = score.function or self.track.kind == "intervals"
        targets: list[tuple[Rows, Counting]] = []
        for target in [None] if is_joint else map(self.track.targets.get, score.targets):
            rows = self._rows(score, target)
            counting = self._counting(score, target, rows)
            if score.per and not score.definition.lack(
                [target.type] if target else [], score.classes
            ):
                counting = replace(counting, is_defined=None)
            targets.append((rows, counting))
        together = [targets] if score.per else [[one] for one in targets]
        metric = OWN_RULE if score.between else score.definition
        zeros = np.zeros(0, int)
        if self.left_out and score.per == DATASET:
            zeros = np.flatnonzero(_values(self.reference, DATASET)[1].isin(self.left_out))
        return [self._term(score, Parts(metric, each, zeros)) for each in together]

    def _rows(self, score: Score, target: Target | None) -> Rows:
        targets = (target.name,) if target else score.targets if score.function else ()
        if target and target.type in score.definition.skips_unscored_of and not score.per:
            targets = ()
        scope = {"where": score.where, "per": score.per, "breakdown": score.breakdown}
        return _rows_of(
            self.reference,
            self.resampled,
            targets=targets,
            words=score.words,
            between=score.between,
            classes=score.classes,
            # Only these metrics choose their rows. All others share them, and so their sums.
            metric=score.metric if target and target.also_scored_as else None,
            **scope,
        )

    def _term(self, score: Score, parts: Parts) -> Term:
        groups = self.groups.count
        is_mean = (score.per or groups == 1) and not score.over
        if is_mean and (group_of_part := parts.group_of_part()) is not None:
            by_group = Bins(group_of_part, groups)
            sums = np.stack([*map(by_group.sum, parts.scores(parts.sums()))], axis=-1)
            mean, at = _mean(score, sums[:, 1]), self._add([Block.of(np.arange(groups), sums)])
            return Term(at, lambda totals, _: mean(*totals[0].T))

        def of_parts(sums: Sums) -> np.ndarray:
            values, counts = parts.scores(sums)
            if not score.over:
                return mean(values.sum(-1), counts.sum(-1))
            sign = 1 if score.over == "max" else -1
            extreme = sign * np.where(counts, sign * values, -np.inf).max(-1)
            return mean(extreme, counts.max(-1))

        if any(
            counting.width is None or groups * rows.parts.count * counting.width > _MOST_SUMS
            for rows, counting in parts.targets
        ):
            self.recomputes, whole = True, parts.sums()
            mean = _mean(score, parts.scores(whole)[1])
            value = float(of_parts(whole))
            return Term(
                (),
                lambda _, weights: np.array(
                    value if weights is None else [of_parts(parts.sums(each)) for each in weights]
                ),
                _BYTES_A_ROW * sum(len(rows.parts.of_row) for rows, _ in parts.targets),
            )
        every = [at for rows, of in parts.targets for at in self._places_of(rows, of)]
        parts.forget_rows()

        def unpacked(totals: list[np.ndarray]) -> Sums:
            each = iter(totals)
            return [
                [_by_part(next(each), count) for _, count in rows.cells[1]]
                for rows, _ in parts.targets
            ]

        mean = _mean(score, parts.scores(unpacked([self.blocks[at].total for at in every]))[1])
        return Term(every, lambda totals, _: of_parts(unpacked(totals)))

    def _places_of(self, rows: Rows, counting: Counting) -> range:
        if counting.sums not in self._places:
            self._places[counting.sums] = self._add(rows.blocks(counting))
        return self._places[counting.sums]

    def _add(self, blocks: list[Block]) -> range:
        self.blocks += blocks
        return range(len(self.blocks))[-len(blocks) :]

    def _counting(self, score: Score, target: Target | None, rows: Rows) -> Counting:
        metric = score.definition
        types = (target.type, *target.also_scored_as) if target else ("intervals",)
        type_ = metric.type_for(*types, is_mapped=bool(score.map))
        count = metric.countings[type_] if type_ else None
        pairing = score.iou, score.ious, score.same_class
        # What texts and means give differs by metric.
        by_metric = (type_ == "text" or score.between) and (metric, score.between)
        own = score.function, score.map, pairing, score.classes, by_metric
        if (key := (id(rows), target and target.name, count, *own)) not in self._countings:
            if score.between:
                values = values_between(self.track, self.reference.truth, score, rows.at)
                sides = self._counted(score, target, type_, rows)
                self._countings[key] = of_means(metric, sides, values, rows.groups)
            elif count:
                self._countings[key] = count(self._counted(score, target, type_, rows))
            else:
                items = self.reference.truth.index[rows.at]
                found = function_counting(
                    self.reference, score, self.predictions, items, self.left_out
                )
                self._countings[key] = found
        return self._countings[key]

    def _counted(self, score: Score, target: Target | None, type_: str | None, rows: Rows) -> Any:
        """What the metric's counting takes."""
        reference = self.reference
        if score.definition.ranks:
            return ranking_of(reference, self.predictions, score, rows.at, rows.parts)
        if target is None:
            if (key := (score.iou, score.same_class)) not in self._intervals:
                self._intervals[key] = interval_counts(reference, self.predictions, score)
            return matches_of(reference, score, self._intervals[key], rows.at)
        if type_ == "text":
            return {score.metric: self.text_scores(score, target.name)[..., rows.at]}
        sides = reference.truth, self.predictions
        if not score.map:
            names = _column_names(reference, target.name)
            x, y = ([side[name].values[rows.at] for name in names] for side in sides)
            if type_ in target.also_scored_as:
                x, y = target.scored_as(type_, x, y)
            if score.classes:
                x, y = (_only(score.classes, target, columns) for columns in (x, y))
            return Sides(x, y, rows.parts)
        true, given = (mapped(score, target, side[target.name])[rows.at] for side in sides)
        if type_ == "number":
            # An answer that names no class counts as 0.
            given = np.where(self.predictions[target.name].isna().to_numpy()[rows.at], 0, given)
        return Sides([true], [given], rows.parts)


def _by_part(sums: np.ndarray, parts: int) -> np.ndarray:
    """Replicates stay side by side in memory, so that numpy's inner loops are long."""
    return sums.T.reshape(parts, -1, len(sums)).transpose(2, 0, 1)


def _only(classes: Sequence[str], target: Target, columns: list[Any]) -> list[Any]:
    """A target's columns, as if it had no other classes."""
    if isinstance(columns[0], pd.Categorical):
        return [columns[0].set_categories(classes)]
    if isinstance(target, WideTarget):
        return [columns[target.names.index(name)] for name in classes]
    return [np.fromiter(map(frozenset(classes).intersection, columns[0]), object)]


def _mean(score: Score, counts: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Divides the sum of parts by their number. `counts` says which the whole test set has."""
    if not (score.per and counts.any()):
        return ratio
    # A resample that drew none of them has no score, so that intervals and tests pass over it.
    return lambda total, count: np.where(count > 0, ratio(total, count), np.nan)
