"""Predict labels from features by ridge regression, cross-validated by group."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.reference import Reference
from affectbench.stats import guesses
from affectbench.stats.statistics import SEED
from affectbench.targets import NumberTarget, Target, WideTarget
from affectbench.targets.target import Arrays
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.clues import indicators

FOLDS = 5
_PENALTY = 3.0
_ROWS_OF_OWN_MODEL = 100
"""A question that is asked this often gets a model of its own. The others share one."""
_MOST_CANDIDATES = 500


def cross_validated(
    reference: Reference, features: np.ndarray, best: pd.DataFrame, constant: pd.DataFrame
) -> pd.DataFrame:
    """An entry in which no row's prediction has seen a label of the row's group."""
    folds = np.random.default_rng(SEED).permutation(reference.group_count)[reference.groups] % FOLDS
    if reference.track.kind == "intervals":
        return _events_of_nearest(reference, features, best, folds)
    fewest = min(_ROWS_OF_OWN_MODEL, max(reference.group_count // 2, guesses.FEW_TIMES))
    columns: Arrays = {}
    questions = guesses.rows_by_bin(guesses.questions_of(reference, fewest))
    for target in entries.labelled_targets(reference):
        names = [column.name for column in target.columns]
        columns |= {name: constant[name].values.copy() for name in names}
        is_scored = target.is_scored(reference.truth)
        for rows in (rows[is_scored[rows]] for rows in questions):
            if len(set(folds[rows])) > 1:
                found = _predict(target, features[rows], best[names].iloc[rows], folds[rows])
                for name, values in zip(names, found, strict=True):
                    columns[name][rows] = values
    return entries.as_entry(reference, columns)


def _predict(
    target: Target, features: np.ndarray, true: pd.DataFrame, folds: np.ndarray
) -> Sequence[np.ndarray]:
    """Each of the target's columns."""
    if isinstance(target, NumberTarget):
        return list(ridge(features, true.to_numpy(float), folds).clip(target.low, target.high).T)
    if isinstance(target, WideTarget):
        return list(target.nearest(ridge(features, true.to_numpy(float), folds)).T)
    # A class, a set or a text is a bag of words. The answer is the nearest in the other folds.
    codes, answers = pd.factorize(true[target.name].astype(object))
    bags = indicators([_words(target, answer) for answer in answers], np.arange(len(answers)), 1)
    expected, chosen = ridge(features, bags[codes], folds), np.zeros(len(codes), np.intp)
    for fold in np.unique(folds):
        counts = np.bincount(codes[folds != fold])
        known = np.argsort(-counts, kind="stable")[
            : min(np.count_nonzero(counts), _MOST_CANDIDATES)
        ]
        closeness = 2 * expected[folds == fold] @ bags[known].T - bags[known].sum(axis=1)
        chosen[folds == fold] = known[closeness.argmax(axis=1)]
    return [answers.to_numpy()[chosen]]


def _words(target: Target, answer: str) -> Sequence[Hashable]:
    if target.is_single:
        return [answer]
    return tokenize(answer) if target.is_text else sorted(answer)


def ridge(features: np.ndarray, values: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each fold's values as the other folds predict them. The intercept has no penalty."""
    varying = features[:, features.min(axis=0) < features.max(axis=0)]
    x = np.column_stack([varying, np.ones(len(features), np.float32)])
    penalty = np.diag([_PENALTY] * varying.shape[1] + [0.0])
    gram, moments, found = x.T @ x + penalty, x.T @ values, np.zeros(values.shape)
    for rows in (folds == fold for fold in np.unique(folds)):
        own = x[rows]
        found[rows] = own @ np.linalg.solve(gram - own.T @ own, moments - own.T @ values[rows])
    return found


def _events_of_nearest(
    reference: Reference, features: np.ndarray, events: pd.DataFrame, folds: np.ndarray
) -> pd.DataFrame:
    """Each recording gets the events of the one in another fold that looks most like it."""
    weighted = features / np.sqrt(features.sum(axis=0))
    nearest = np.where(folds[:, None] == folds, -1, weighted @ weighted.T).argmax(axis=1)
    items = reference.truth.index
    return pd.DataFrame({"like": items[nearest]}, items).join(events, "like", "inner")[list(events)]
