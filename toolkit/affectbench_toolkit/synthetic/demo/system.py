"""A simulated system for any track. It errs by mixing in the labels of other items."""

import numpy as np
import pandas as pd

from affectbench.reference import load_reference
from affectbench.stats.guesses import perfect
from affectbench.targets import NumberTarget
from affectbench.targets.target import QUESTION
from affectbench.track import OFFSET, ONSET, Track

_STRETCH = 10
"""In a trace, so many steps in a row are right or wrong together."""


def predict(
    track: Track, labels: pd.DataFrame, rng: np.random.Generator, skill: float
) -> pd.DataFrame:
    """An entry's rows, from guesswork (skill 0) to the truth (skill 1)."""
    rows = perfect(load_reference(track, labels)).reset_index(drop=True)
    if track.kind == "intervals":
        rows = _shifted(track, rows, rng, skill)
    for target in track.answered:
        names = [column.name for column in target.columns if column.name in rows]
        other, stretch = _other_rows(track, rows, rng), _STRETCH if track.time else 1
        if names and isinstance(target, NumberTarget):
            true = rows[target.name].to_numpy()
            error = np.sqrt(1 - skill**2) * (true[other] - true.mean())
            blend = skill * true + (1 - skill) * true.mean() + error
            rows[target.name] = blend.round(6).clip(target.low, target.high)
            continue
        right = np.repeat(rng.random(len(rows)) < skill, stretch)[: len(rows)]
        taken = rows[names].iloc[np.where(right, np.arange(len(rows)), other)]
        taken = taken.apply(pd.to_numeric, downcast="integer") if target.is_wide else taken
        rows = rows.assign(**taken.set_axis(rows.index))
    return rows.drop(columns=list(track.public))


def _other_rows(track: Track, rows: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """For each row, another with the same question. A trace stays in its order."""
    positions = pd.Series(np.arange(len(rows)))
    if track.time:
        return np.roll(positions, int(len(rows) * rng.uniform(0.3, 0.7)))
    kinds = pd.factorize(rows[QUESTION])[0] if QUESTION in rows else np.zeros(len(rows))
    return np.asarray(positions.groupby(kinds).transform(lambda p: rng.permutation(p.to_numpy())))


def _shifted(
    track: Track, events: pd.DataFrame, rng: np.random.Generator, skill: float
) -> pd.DataFrame:
    """Each event a little off if it is found, and far off if it is not."""
    length, count = events[OFFSET.name] - events[ONSET.name] + track.last_frame, len(events)
    near, far = (1 - skill) * rng.normal(0, 0.3, count), rng.uniform(0.4, 2, count)
    off = np.where(rng.random(count) < skill, near, far)
    shift = length * off if track.in_seconds else np.rint(length * off).astype(int)
    columns = {name: (events[name] + shift).round(6) for name in (ONSET.name, OFFSET.name)}
    if track.confidence:
        columns[track.confidence] = (rng.uniform(0.5, 1, count) / (1 + np.abs(off))).round(4)
    return events.assign(**columns)
