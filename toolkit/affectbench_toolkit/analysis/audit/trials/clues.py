"""Predict labels from what a participant sees of each item, cross-validated by group."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from affectbench.kinds.ids import codes_of
from affectbench.metrics.tokens import tokenize
from affectbench.reference import Reference
from affectbench.stats import guesses
from affectbench.stats.statistics import SEED
from affectbench.targets import NumberTarget, Target, WideTarget
from affectbench.targets.target import QUESTION, Arrays
from affectbench_toolkit.analysis.audit import entries

_PIECE = re.compile(r"\d+|[^\W\d_]+")
_FEWEST_GROUPS, _MOST_FEATURES = 3, 300
_SLICES = (4, 16, 64)
"""Order and time are cut into so many slices, coarse to fine."""
_WORDS_OF_PROSE = 3
FOLDS = 5
_PENALTY = 3.0
_ROWS_OF_OWN_MODEL = 100
"""A question that is asked this often gets a model of its own. The others share one."""
_MOST_CANDIDATES = 500

Features = Sequence[Sequence[Hashable]]
"""For each row, those that it has. Each becomes a column of 0 and 1."""


def indicators(features: Features, groups: np.ndarray, fewest: int = _FEWEST_GROUPS) -> np.ndarray:
    """A column for each of the features that most groups have, if `fewest` groups have it."""
    numbers: dict[Hashable, int] = {}
    codes = np.array([numbers.setdefault(f, len(numbers)) for of in features for f in of], np.intp)
    rows = np.repeat(np.arange(len(features)), [len(of) for of in features])
    once_a_group = np.unique(groups[rows] * len(numbers) + codes) % max(len(numbers), 1)
    spread = np.bincount(once_a_group, minlength=len(numbers))
    kept = np.argsort(-spread, kind="stable")[: min(_MOST_FEATURES, (spread >= fewest).sum())]
    column = np.full(len(numbers), len(kept))
    column[kept] = np.arange(len(kept))
    matrix = np.zeros((len(features), len(kept) + 1), np.float32)
    matrix[rows, column[codes]] = 1
    return matrix[:, :-1]


def model_inputs(reference: Reference) -> list[str]:
    """The public columns that hold the text which systems are meant to read."""
    track, truth = reference.track, reference.truth
    return [
        name
        for name in track.public
        if "text" in track.modalities
        and name != QUESTION
        and np.mean([len(tokenize(text)) for text in truth[name].iloc[:200]]) >= _WORDS_OF_PROSE
    ]


def clues(reference: Reference) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The features of each clue by its description, and those of all clues together."""
    track, truth, groups = reference.track, reference.truth, reference.groups
    found: dict[str, Features] = {}
    for name in (*track.id, *track.public):
        if name != QUESTION and name not in model_inputs(reference):
            found[f"the column {name}"] = _of_names(truth[name])
    if track.time:
        time = truth[track.time.column]
        found[f"the column {track.time.column}"] = _slices(time.rank(method="min").to_numpy() - 1)
    units = pd.factorize(codes_of(truth, track.unit))[0]
    places = pd.Series(units).groupby(units).cumcount().tolist()
    order = _slices(np.arange(len(truth)))
    if track.kind == "items":
        order = [[*slices, place] for slices, place in zip(order, places, strict=True)]
    found["the order of the rows"] = order
    together = []
    if QUESTION in truth:
        questions = truth[QUESTION].tolist()
        found[f"the column {QUESTION}"] = [
            [*tokenize(own), ("own", own), *others]
            for own, others in zip(questions, _of_unit(units, questions), strict=True)
        ]
        # What is asked may mean something else at each place.
        together.append(
            indicators(_of_unit(units, list(zip(places, questions, strict=True))), groups)
        )
    matrices = {name: indicators(features, groups) for name, features in found.items()}
    return matrices, np.hstack([*matrices.values(), *together])


def _of_names(column: pd.Series) -> Features:
    """A name's runs of letters and of digits, alone and by their place from either end."""

    def of_name(name: str) -> list[Hashable]:
        pieces = _PIECE.findall(name.casefold())
        words = [piece for piece in pieces if not piece.isdigit()]
        placed = [*enumerate(pieces[:6]), *enumerate(pieces[-3:], -min(len(pieces), 3))]
        return [(name,), *words, *placed]

    known = {name: of_name(name) for name in column.unique()}
    return [known[name] for name in column]


def _slices(ranks: np.ndarray) -> list[list[Hashable]]:
    """Negative numbers, so that none is taken for a place within a unit."""
    numbers = [-(count + ranks * count // len(ranks)) for count in _SLICES]
    return list(np.column_stack(numbers).astype(int).tolist())


def _of_unit(units: np.ndarray, values: Sequence[Hashable]) -> list[list[Hashable]]:
    """For each row, the values of all rows of its unit."""
    found: dict[int, list[Hashable]] = {}
    for unit, value in zip(units.tolist(), values, strict=True):
        found.setdefault(unit, []).append(("any", value))
    return [found[unit][:_MOST_FEATURES] for unit in units.tolist()]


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
