"""Which rows of the truth a score covers, and the values that its metric sees."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.expressions import Condition
from affectbench.kinds.ids import numbered_name
from affectbench.metrics.counting import Bins
from affectbench.reading.table import fold, to_number
from affectbench.targets import ClassTarget, Target
from affectbench.targets.words import spelling
from affectbench.track import Score, Track


def _column(track: Track, rows: pd.DataFrame, name: str) -> pd.Series:
    if name not in rows:
        raise OrganizerError(
            f"{track.name}: {name} has no single value for each {track.item_name}, so it cannot "
            "serve in `where`, `per`, `between`, `group` or `breakdown`."
        )
    return rows[name]


def group_name(text: str) -> str:
    """One form for `S40` and `s40`, and for `40`, `040` and `40.0`."""
    return numbered_name(" ".join(fold(text).split()))


def _in_one_spelling(column: pd.Series) -> pd.Series:
    """Of the ways to spell a value, the most frequent stands for all."""
    texts, codes = column.array.categories.tolist(), column.array.codes
    merged, names = pd.factorize(np.array(list(map(group_name, texts)), object))
    if len(names) == len(texts):
        return column
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    rarest_first = sorted(range(len(texts)), key=lambda at: (counts[at], texts[at]))
    usual = {merged[at]: texts[at] for at in rarest_first}
    spelled = [usual[code] for code in range(len(names))]
    return pd.Series(pd.Categorical.from_codes(np.append(merged, -1)[codes], spelled), column.index)


def values_of(track: Track, rows: pd.DataFrame, name: str) -> pd.Series:
    """A column as text that can name a part of the rows. Ids that differ at all stay apart."""
    column = _column(track, rows, name)
    if column.dtype.kind != "f":
        is_free = name not in (*track.id, *track.targets) and column.dtype == "category"
        return _in_one_spelling(column) if is_free else column
    codes, numbers = pd.factorize(column + 0.0)
    names = [repr(number).removesuffix(".0") for number in numbers.tolist()]
    return pd.Series(pd.Categorical.from_codes(codes, names), column.index)


def meets(track: Track, rows: pd.DataFrame, conditions: Iterable[Condition]) -> np.ndarray:
    """Which rows meet all conditions. A label that is not scored meets none."""
    met = np.ones(len(rows), bool)
    for condition in conditions:
        column, number = _column(track, rows, condition.column), to_number(condition.constant)
        if column.dtype.kind == "f":
            met &= condition.holds(column.to_numpy(), number) & column.notna().to_numpy()
            continue
        texts = column.array.categories.tolist()
        if condition.comparison in ("==", "!="):
            constant = spelling(condition.constant)
            holds = [condition.holds(spelling(text), constant) for text in texts]
        elif any(text and np.isnan(to_number(text)) for text in texts):
            raise OrganizerError(
                f"{track.name}: `{condition}` needs numbers, and the column has words."
            )
        else:
            holds = [condition.holds(to_number(text), number) for text in texts]
        met &= np.array([*holds, False])[column.array.codes]
    return met


def covered(track: Track, truth: pd.DataFrame, score: Score) -> list[np.ndarray]:
    """The rows that a score covers, of each of its targets. Of intervals, the recordings."""
    rows = meets(track, truth, score.where)
    if score.breakdown is not None and track.breakdown:
        rows &= (values_of(track, truth, track.breakdown) == score.breakdown).to_numpy()
    if column := score.per or score.between:
        parts = values_of(track, truth, column)
        rows &= parts.notna().to_numpy()
    names = score.targets if track.kind != "intervals" else ()
    masks = [
        rows & track.targets[name].counts_for(truth, score.definition, score.classes)
        for name in names
    ] or [rows]
    if score.words is not None:
        covers = track.emotions[score.words].covers
        for name, mask in zip(names, masks, strict=True):
            mask[mask] = list(map(covers, truth[name].to_numpy()[mask]))
    if column and any((parts == "").to_numpy()[mask].any() for mask in masks):
        raise OrganizerError(f"{track.name}, {score.key}: a scored row has no {column}.")
    return masks


def fewest_items(track: Track, truth: pd.DataFrame, score: Score, rows: np.ndarray) -> int:
    """On how few of these rows a score may rest. With `over`, it is that of one value of `per`."""
    if not (score.per and score.over and rows.any()):
        return int(rows.sum())
    codes = values_of(track, truth, score.per).array.codes[rows]
    return int(np.unique(codes, return_counts=True)[1].min())


def values_between(
    track: Track, truth: pd.DataFrame, score: Score, rows: np.ndarray | slice
) -> Bins:
    """Puts these rows of the truth into a bin for each value of the score's `between`."""
    assert score.between
    codes, used = pd.factorize(values_of(track, truth, score.between).array.codes[rows])
    return Bins(codes, len(used))


def mapped(score: Score, target: Target, column: pd.Series) -> np.ndarray:
    """A class or a number after the score's `map`. An answer without a class stays NaN."""
    if not isinstance(target, ClassTarget):
        values: np.ndarray = column.to_numpy()
        return score.map({"x": values}) if score.map else values
    assert score.map
    return np.append(score.map({"x": target.numbers}), np.nan)[column.array.codes]
