"""Compare an entry's checked predictions with the labels, and sum the outcome by group."""

from collections.abc import Callable, Collection, Hashable
from functools import reduce

import numpy as np
import pandas as pd

from affectbench.metrics import sets
from affectbench.metrics.classes import class_statistic, value_statistic
from affectbench.metrics.concordance import error_statistic, moment_statistic
from affectbench.metrics.counting import Bins, Statistic, means
from affectbench.metrics.ranks import auc_statistic, spearman_statistic
from affectbench.metrics.ratios import ratio
from affectbench.problems import Findings
from affectbench.reference import Reference
from affectbench.reference.selection import mapped, selected, values_of
from affectbench.statistics import Groups, Recomputed, Statistics, Summed, Term
from affectbench.tally.functions import FUNCTION, function_statistic
from affectbench.tally.intervals import interval_counts, interval_statistic
from affectbench.tally.parts import Parts, Rows
from affectbench.tally.texts import TextScores
from affectbench.targets import ClassTarget, LabelsTarget, SetTarget, Target, TextTarget
from affectbench.track import Score

_MOST_SUMS = 10_000_000
"""A score whose table would be larger is recomputed for each resample instead."""
_OVER_LABELS = ("macro_f1", "micro_f1", "weighted_f1")
_OF_NUMBERS: dict[str, Callable[[np.ndarray, np.ndarray, Bins], Statistic]] = {
    "ccc": moment_statistic,
    "pearson": moment_statistic,
    "quadratic_kappa": lambda x, y, parts: moment_statistic(np.rint(x), np.rint(y), parts),
    "spearman": spearman_statistic,
    "auc": auc_statistic,
    **dict.fromkeys(("mae", "mse", "rmse"), lambda x, y, parts: error_statistic(x, y)),
}


def tally(
    predictions: pd.DataFrame,
    reference: Reference,
    findings: Findings,
    *,
    intervals: bool = True,
    keys: Collection[str] | None = None,
    text_scores: Callable[[Score, str], np.ndarray] | None = None,
) -> tuple[Statistics, dict[str, str]]:
    """The statistics of every score, or of `keys`, and the further facts for the signature.

    A caller that has each text's scores already gives them as `text_scores`, like `TextScores.of`.
    """
    if ("groups", intervals) not in reference.prepared:
        reference.prepared["groups", intervals] = Groups.of(reference, resampled=intervals)
    counter = _Counter(predictions, reference, reference.prepared["groups", intervals], findings)
    counter.text_scores = text_scores or counter.text_scores
    scores = _entered(reference, predictions, findings)
    needed = scores if keys is None else _needed(keys, scores)
    kept = tuple(score for key, score in scores.items() if key in needed)
    terms = {score.key: counter.terms(score) for score in kept if not score.formula}
    table = np.hstack([np.zeros((counter.groups.count, 0)), *counter.tables])
    statistics = Statistics(reference.manifest, counter.groups, table, kept, terms)
    return statistics, counter.texts.provenance


def _needed(keys: Collection[str], scores: dict[str, Score]) -> set[str]:
    return {*keys}.union(*(_needed(scores[key].parts, scores) for key in keys if key in scores))


def _entered(
    reference: Reference, predictions: pd.DataFrame, findings: Findings
) -> dict[str, Score]:
    """The scores for whose optional targets the entry has columns."""
    absent = set()
    for target in (target for target in reference.track.answered if target.optional):
        if (column := target.columns[0].name) not in predictions:
            absent.add(target.name)
        elif column not in reference.truth:
            kind = "A column is not scored, since this phase has no labels for it"
            findings.add(kind, "You may leave it out.", column=target.name, warning=True)
    scores = {score.key: score for score in reference.scores}
    return {
        key: score
        for key, score in scores.items()
        if not absent
        or not any(absent & {*scores[part].targets} for part in _needed([key], scores))
    }


class _Counter:
    """Builds one entry's table. Scores that need the same sums share their columns."""

    def __init__(
        self, predictions: pd.DataFrame, reference: Reference, groups: Groups, findings: Findings
    ) -> None:
        self.reference, self.groups, self.track = reference, groups, reference.track
        is_whole = self.track.kind == "intervals" or len(predictions) == len(reference.truth)
        self.predictions = predictions if is_whole else predictions.take(reference.truth.index)
        self.texts = TextScores(reference, self.predictions, findings)
        self.text_scores: Callable[[Score, str], np.ndarray] = self.texts.of
        self.tables: list[np.ndarray] = []
        self._totals: list[np.ndarray] = []
        self._statistics: dict[Hashable, list[Statistic]] = {}
        self._columns: dict[Hashable, np.ndarray] = {}
        self._intervals: dict[float, np.ndarray] = {}

    def terms(self, score: Score) -> list[Term]:
        """What the score is the mean of. With `per`, its targets are averaged within each part."""
        is_joint = score.function or self.track.kind == "intervals"
        targets: list[tuple[Rows, Statistic]] = []
        for target in [None] if is_joint else map(self.track.targets.get, score.targets):
            rows = self._rows(score, target)
            targets.append((rows, self._statistic(score, target, rows)))
        together = [targets] if score.per else [[one] for one in targets]
        return [self._term(score, Parts(score.metric or FUNCTION, each)) for each in together]

    def _rows(self, score: Score, target: Target | None) -> Rows:
        targets = (target.name,) if target else score.targets if score.function else ()
        # These counts pass over the cells that are not scored, which saves copying the others.
        if isinstance(target, LabelsTarget) and score.metric in _OVER_LABELS and not score.per:
            targets = ()
        truth, prepared = self.reference.truth, self.reference.prepared
        if (key := ("rows", targets, score.where, score.per, score.breakdown)) not in prepared:
            covered = map(self.track.targets.get, targets or [""])
            mask = reduce(np.logical_and, (selected(self.track, truth, score, t) for t in covered))
            prepared[key] = slice(None) if mask.all() else mask
        at = prepared[key]
        shared = (
            "bins",
            key if isinstance(at, np.ndarray) else None,
            score.per,
            self.groups.count,
        )
        if shared not in prepared:
            groups = Bins(self.groups.of_row[at], self.groups.count)
            parts = groups if groups.count == 1 else Bins.single(len(groups.of_row))
            used = None
            if score.per and len(groups.of_row):
                codes, used = pd.factorize(values_of(self.track, truth, score.per).array.codes[at])
                parts = Bins(codes, len(used))
            prepared[shared] = Rows(at, parts, used, groups)
        return prepared[shared]

    def _term(self, score: Score, parts: Parts) -> Term:
        groups = self.groups.count
        if (score.per or groups == 1) and (group_of_part := parts.group_of_part()) is not None:
            by_group = Bins(group_of_part, groups)
            sums = np.stack([*map(by_group.sum, parts.scores(parts.sums()))], axis=-1)
            mean = _mean(score, sums[:, 1])
            return Summed(self._add(sums), lambda sums: mean(sums[:, 0], sums[:, 1]))

        def of_parts(sums: list[np.ndarray]) -> np.ndarray:
            values, counts = parts.scores(sums)
            return mean(values.sum(-1), counts.sum(-1))

        if any(
            statistic.width is None or groups * rows.parts.count * statistic.width > _MOST_SUMS
            for rows, statistic in parts.targets
        ):
            whole = parts.sums()
            mean = _mean(score, parts.scores(whole)[1])
            return Recomputed(
                float(of_parts(whole)), lambda weights: float(of_parts(parts.sums(weights)))
            )
        columns = [self._columns_of(rows, statistic) for rows, statistic in parts.targets]

        def unpacked(flat: np.ndarray) -> list[np.ndarray]:
            pieces = np.split(flat, np.cumsum(list(map(len, columns)))[:-1], axis=1)
            return [
                piece.reshape(len(flat), rows.parts.count, -1)
                for piece, (rows, _) in zip(pieces, parts.targets, strict=True)
            ]

        every = np.concatenate(columns)
        totals = np.concatenate(self._totals)[None, every]
        mean = _mean(score, parts.scores(unpacked(totals))[1])
        return Summed(every, lambda flat: of_parts(unpacked(flat)))

    def _columns_of(self, rows: Rows, statistic: Statistic) -> np.ndarray:
        """Where the table has each part's sums and size."""
        if id(statistic) not in self._columns:
            bins, parts, groups = rows.groups, rows.parts, rows.groups
            if parts.count > 1:
                bins = Bins(groups.of_row * parts.count + parts.of_row, groups.count * parts.count)
            sums = np.column_stack([statistic.sums(bins), bins.sizes])
            self._columns[id(statistic)] = self._add(sums.reshape(groups.count, -1))
        return self._columns[id(statistic)]

    def _add(self, sums: np.ndarray) -> np.ndarray:
        start = sum(map(len, self._totals))
        self.tables.append(sums)
        self._totals.append(sums.sum(axis=0))
        return start + np.arange(sums.shape[1])

    def _statistic(self, score: Score, target: Target | None, rows: Rows) -> Statistic:
        is_rounded = score.metric == "quadratic_kappa"
        key = (
            id(rows),
            target and target.name,
            score.map,
            score.function,
            score.iou,
            score.classes,
            is_rounded,
        )
        known = self._statistics.setdefault(key, [])
        if not (fitting := [s for s in known if (score.metric or FUNCTION) in s.metrics]):
            known.append(self._count(score, target, rows))
        return fitting[0] if fitting else known[-1]

    def _count(self, score: Score, target: Target | None, rows: Rows) -> Statistic:
        reference, metric = self.reference, str(score.metric)
        if score.function:
            items = reference.truth.index[rows.at]
            return function_statistic(reference, score, self.predictions, items)
        if target is None:
            if score.iou not in self._intervals:
                self._intervals[score.iou] = interval_counts(reference, self.predictions, score.iou)
            return interval_statistic(reference, score, self._intervals[score.iou], rows.at)
        if isinstance(target, TextTarget):
            return means({metric: self.text_scores(score, target.name)[rows.at]})
        sides = reference.truth, self.predictions
        is_f1 = metric in _OVER_LABELS
        if isinstance(target, LabelsTarget):
            true, given = ([side[n].to_numpy()[rows.at] for n in target.names] for side in sides)
            return (sets.label_statistic if is_f1 else sets.label_item_statistic)(true, given)
        if isinstance(target, SetTarget):
            true, given = (side[target.name].to_numpy()[rows.at].tolist() for side in sides)
            return (sets.set_statistic if is_f1 else sets.set_item_statistic)(true, given)
        if isinstance(target, ClassTarget) and not score.map:
            x, y = (side[target.name].array.codes[rows.at] for side in sides)
            return class_statistic(x, y, len(target.classes))
        x, y = (mapped(score, target, side[target.name])[rows.at] for side in sides)
        if metric not in _OF_NUMBERS:
            return value_statistic(x, y)
        # An answer that names no class counts as 0.
        y = np.nan_to_num(y) if isinstance(target, ClassTarget) else y
        return _OF_NUMBERS[metric](x, y, rows.parts)


def _mean(score: Score, counts: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Divides the sum of parts by their number. `counts` says which the whole test set has."""
    if not (score.per and counts.any()):
        return ratio
    # A resample that drew none of them has no score, so that intervals and tests pass over it.
    return lambda total, count: np.where(count > 0, ratio(total, count), np.nan)
