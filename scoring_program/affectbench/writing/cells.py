"""Turn a model's values for each target into an entry's cells."""

from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from affectbench.problems import suggestion
from affectbench.targets import ClassTarget, LabelsTarget, NumberTarget, SetTarget, Target
from affectbench.targets.reasoning import final_text, without_reasoning
from affectbench.targets.target import Arrays
from affectbench.targets.words import Vocabulary
from affectbench.track import Track
from affectbench.writing import answers
from affectbench.writing.layouts import Named, Values
from affectbench.writing.options import Notes, Options, in_order, is_by_target

_THRESHOLD = 0.5
_SKIPPED = -1
_OVERSHOOT = 0.1
"""The share of its values that a model on the right scale may put outside the range."""


def cells_of(given: Named, track: Track, options: Options, notes: Notes) -> Arrays:
    """The entry's columns of the targets that are given."""
    cells: Arrays = {}
    for target in (target for target in track.answered if target.name in given):
        values = given[target.name]
        if isinstance(target, LabelsTarget):
            cells |= _labels(target, values, options, notes)
        elif isinstance(target, SetTarget):
            cells[target.name] = _sets(target, values, options, notes)
        elif isinstance(target, ClassTarget):
            cells[target.name] = _classes(target, values, options, notes)
        elif isinstance(target, NumberTarget):
            cells[target.name] = _numbers(target, flat(target.name, values), options, notes)
        else:
            is_read = any(
                t.reading and t.reading.source == target.name for t in track.targets.values()
            )
            cells[target.name] = _texts(target, flat(target.name, values), is_read, notes)
    return cells


def flat(name: str, values: Values) -> np.ndarray:
    """One value a row. A single column counts as that."""
    if values.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name}: expected one value a row, but got shape {values.shape}")
    return np.asarray(values).reshape(-1)


def _numbers(
    target: NumberTarget, values: np.ndarray, options: Options, notes: Notes
) -> np.ndarray:
    name, scale = target.name, f"{target.low:g}..{target.high:g}"
    source = options.rescale.get(name) if isinstance(options.rescale, Mapping) else options.rescale
    if values.dtype == object:
        if not all(isinstance(value, Number | str | None) for value in values):
            raise ValueError(f"{target.name}: expected one number a row")
        ends = (target.low, target.high) if source is None else sorted(source)
        values = answers.numbers(name, values, ends[0], ends[-1], notes)
    values = values.astype(float)
    if source is not None:
        if not target.bounded:
            raise ValueError(f"{name} has no range to rescale to")
        low, high = map(float, source)
        if not np.isfinite([low, high]).all() or low == high:
            raise ValueError("rescale= takes the two ends of your model's scale, such as (0, 1)")
        values = target.low + (values - low) / (high - low) * (target.high - target.low)
        notes.say(f"{name}: rescaled from {low:g}..{high:g} to {scale}.")
    finite = np.isfinite(values)
    clipped = np.where(finite, values.clip(target.low, target.high), values)
    if len(beyond := np.abs(values[finite] - clipped[finite])) and beyond.any():
        # Clipping mends a model that overshoots, but it would hide one on another scale.
        count = np.count_nonzero(beyond)
        if 2 * count > len(beyond) or beyond.max() > (target.high - target.low) / 2:
            raise ValueError(
                f"{name}: the values lie from {values[finite].min():.3g} to "
                f"{values[finite].max():.3g}, far outside {scale}. Give the ends of your model's "
                "scale, such as rescale=(0, 1), or clip the values yourself"
            )
        notes.say(f"{name}: clipped {count:,} of {len(values):,} values to {scale}.")
        if count > _OVERSHOOT * len(beyond):
            fix = (
                f"{count:,} of {len(values):,} lay outside {scale}. If your model has another "
                "scale, give its two ends as rescale=."
            )
            notes.findings.add("Many values were clipped", fix, column=name, warning=True)
    return clipped


def _texts(target: Target, values: np.ndarray, is_read: bool, notes: Notes) -> np.ndarray:
    # Decoding a batch of one gives a list of one text.
    texts = [v[0] if isinstance(v, list) and list(map(type, v)) == [str] else v for v in values]
    if any(isinstance(text, list | Mapping) for text in texts):
        raise ValueError(f"{target.name}: expected one text a row. Decode token ids first")
    given = ["" if pd.isna(value) else str(value).strip() for value in texts]
    # The scorer needs the boxes of a text that it reads a final answer from.
    texts = list(map(final_text if is_read else without_reasoning, given))
    if count := sum(a != b for a, b in zip(given, texts, strict=True)):
        notes.say(
            f"{target.name}: removed reasoning markup from {count:,} of {len(texts):,} texts."
        )
    return np.array(texts, object)


def _stated_order(target: Target, options: Options) -> Sequence[Any] | None:
    """The model's classes for this target, in the order of their indices."""
    order: Any = options.classes
    if is_by_target(order):
        order = order.get(target.name)
    return None if order is None else in_order(order)


def _codes(target: Target, vocabulary: Vocabulary, values: Values, options: Options) -> np.ndarray:
    """For each of the model's classes, its position among the track's."""
    order = list(values) if isinstance(values, pd.DataFrame) else _stated_order(target, options)
    if order is None:
        raise ValueError(
            f"{target.name}: say which class each index or column stands for. If your model has "
            f"the track's order, that is classes={list(vocabulary.classes)}"
        )
    codes = [_SKIPPED if name is None else vocabulary.code(str(name)) for name in order]
    for name, code in zip(order, codes, strict=True):
        if name is not None and code < 0:
            raise ValueError(
                f"{target.name} has no class {name!r}.{suggestion(str(name), vocabulary.names)} "
                f"It has {', '.join(vocabulary.classes)}. Write None for a class to skip, and "
                "classes={target: [...]} if the targets' classes differ"
            )
    return np.array(codes, int)


def _at_indices(target: Target, codes: np.ndarray, indices: np.ndarray) -> np.ndarray:
    unfit = ~np.isin(indices, np.flatnonzero(codes != _SKIPPED))
    if unfit.any():
        raise ValueError(
            f"{target.name}: {indices[unfit][0]:g} is not the index of one of classes=. Indices "
            "count from 0, and probabilities need a column for each class"
        )
    return codes[indices.astype(int)]


def _scores(target: Target, codes: np.ndarray, values: Values) -> np.ndarray:
    scores = np.asarray(values, float)
    if scores.shape[1:] != codes.shape:
        raise ValueError(
            f"{target.name}: expected a column for each of {len(codes)} classes, "
            f"but got shape {scores.shape}"
        )
    if len(rows := np.flatnonzero(np.isnan(scores).any(axis=1))):
        raise ValueError(f"{target.name}: row {rows[0]} holds NaN")
    return scores


def _classes(target: ClassTarget, values: Values, options: Options, notes: Notes) -> np.ndarray:
    names = np.array(target.classes, object)
    if isinstance(values, pd.DataFrame) or values.shape[1:] not in ((), (1,)):
        codes = _codes(target, target.vocabulary, values, options)
        scores = _scores(target, codes, values)
        scored = np.isin(codes, list(map(target.vocabulary.code, target.scored_classes)))
        if scored.sum() < min(2, len(target.scored_classes)):
            raise ValueError(f"{target.name}: give a column for each class")
        among = list(names[codes[scored]])
        _warn_of_lacking(target, [n for n in target.scored_classes if n not in among], notes)
        notes.say(f"{target.name}: took the highest-scoring class of {', '.join(among)}.")
        return names[codes[scored][scores[:, scored].argmax(axis=1)]]
    cells = flat(target.name, values)
    if cells.dtype == object:
        return answers.classes(target, cells, notes)
    if not _are_indices(target, cells, options):
        how = "by their sign" if target.by_sign else "as the track's own class numbers"
        notes.say(f"{target.name}: read the numbers {how}, not as your model's indices.")
        return cells
    found = _at_indices(target, _codes(target, target.vocabulary, cells, options), cells)
    notes.say(f"{target.name}: turned class indices into names.")
    return names[found]


def _are_indices(target: ClassTarget, numbers: np.ndarray, options: Options) -> bool:
    """Numbers may also be the classes' own names, or count by their sign."""
    order = _stated_order(target, options)
    if target.by_sign:
        is_own = order and any(target.vocabulary.code(str(name)) >= 0 for name in order)
        return bool(is_own) or set(np.unique(numbers)) == {0, 1}
    return order is not None or any(target.vocabulary.code(str(n)) < 0 for n in np.unique(numbers))


def _probabilities(
    target: Target, vocabulary: Vocabulary, values: Values, options: Options, notes: Notes
) -> np.ndarray:
    """A column for each of the track's classes, from scores or from each row's list of classes."""
    found = np.zeros((len(values), len(vocabulary.classes)))
    order = _stated_order(target, options) or vocabulary.classes
    is_list = isinstance(values, np.ndarray) and (
        values.dtype == object
        or not values.size
        # Lists of indices that happen to be of one length. Zeros and ones could be either.
        or (values.dtype.kind in "iu" and 0 < values[0].size < len(order) and values.max() > 1)
    )
    if is_list:
        rows, listed = _listed(target, answers.lists(target.name, vocabulary, values, notes))
        if all(isinstance(name, str) for name in listed):
            named = pd.DataFrame(columns=(names := sorted(set(listed))))
            codes = _codes(target, vocabulary, named, options)[np.searchsorted(names, listed)]
        else:
            stated = _codes(target, vocabulary, values, options)
            codes = _at_indices(target, stated, np.array(listed, float))
            notes.say(f"{target.name}: read each row as a list of class indices.")
        found[rows, codes] = 1
        return found
    codes = _codes(target, vocabulary, values, options)
    scores = _scores(target, codes, values)[:, codes != _SKIPPED]
    if options.logits:
        if scores.size and scores.min() >= 0 and scores.max() <= 1:
            raise ValueError(
                f"{target.name}: all values lie from 0 to 1, so they are probabilities. The "
                "sigmoid would lift every one to 0.5 or more: leave out logits=True"
            )
        scores = (1 + np.tanh(scores / 2)) / 2
        notes.say(f"{target.name}: turned logits into probabilities with the sigmoid.")
    elif scores.size and (scores.min() < 0 or scores.max() > 1):
        raise ValueError(f"{target.name}: give values from 0 to 1, or pass logits=True")
    for column, code in zip(scores.T, codes[codes != _SKIPPED], strict=True):
        found[:, code] = np.maximum(found[:, code], column)
    _warn_of_lacking(
        target, [n for at, n in enumerate(vocabulary.classes) if at not in codes], notes
    )
    return found


def _warn_of_lacking(target: Target, classes: Sequence[str], notes: Notes) -> None:
    if classes:
        kind = "A class has no column, so it is never predicted"
        fix = f"Add {', '.join(classes)}, if your model has them."
        notes.findings.add(kind, fix, column=target.name, warning=True)


def _listed(target: Target, values: np.ndarray) -> tuple[list[int], list[Any]]:
    """Each class that a row lists, and that row."""
    lists = [[cell] if isinstance(cell, str) else cell for cell in values]
    if not all(isinstance(cell, list | set | frozenset | np.ndarray) for cell in lists):
        raise ValueError(f"{target.name}: give each row a list of classes, or a score for each")
    rows = [row for row, cell in enumerate(lists) for _ in cell]
    return rows, [name for cell in lists for name in cell]


def _chosen(target: Target, probabilities: np.ndarray, notes: Notes) -> np.ndarray:
    if (probabilities % 1).any():
        notes.say(f"{target.name}: chose the classes with a probability above {_THRESHOLD}.")
    return probabilities > _THRESHOLD


def _labels(target: LabelsTarget, values: Values, options: Options, notes: Notes) -> Arrays:
    found = _probabilities(target, Vocabulary(target.names), values, options, notes)
    # A track with a threshold of its own takes the probabilities as they are.
    found = _chosen(target, found, notes).astype(int) if target.threshold is None else found
    return dict(zip(target.names, found.T, strict=True))


def _sets(target: SetTarget, values: Values, options: Options, notes: Notes) -> np.ndarray:
    if isinstance(values, np.ndarray) and (values.dtype == object or not values.size):
        lists = ["" if np.ndim(cell) == 0 and pd.isna(cell) else cell for cell in values]
        if all(isinstance(word, str) for word in _listed(target, np.fromiter(lists, object))[1]):
            if target.vocabulary:
                lists = list(
                    answers.lists(target.name, target.vocabulary, lists, notes, target.separator)
                )
            texts = [
                without_reasoning(c) if isinstance(c, str) else target.separator.join(sorted(c))
                for c in lists
            ]
            return np.array(texts, object)
    order = values if isinstance(values, pd.DataFrame) else _stated_order(target, options)
    if not target.vocabulary and order is None:
        raise ValueError(f"{target.name}: give lists of words, or name the columns with classes=")
    words = (str(word) for word in (() if order is None else order) if word is not None)
    vocabulary = target.vocabulary or Vocabulary(tuple(dict.fromkeys(words)))
    chosen = _chosen(target, _probabilities(target, vocabulary, values, options, notes), notes)
    names = np.array(vocabulary.classes, object)
    return np.array([target.separator.join(names[row]) for row in chosen], object)
