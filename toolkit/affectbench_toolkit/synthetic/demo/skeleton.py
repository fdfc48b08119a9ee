"""The rows of synthetic labels: their ids, times, questions and groups."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from affectbench.expressions import Condition
from affectbench.kinds.ids import own_ids
from affectbench.reading.table import to_number
from affectbench.targets.target import QUESTION
from affectbench.track import DATASET, GROUP, Track

OPEN_QUESTION = "Describe what you observe."
_STEPS, _UNITS_A_GROUP, _FRAMES_A_GROUP, _ROWS_A_UNIT = 80, 8, 16, 4


@dataclass(frozen=True)
class Skeleton:
    """Rows that have no labels yet, and the number of each one's unit and group."""

    rows: pd.DataFrame
    unit: np.ndarray
    group: np.ndarray


def usual_size(track: Track) -> int:
    """Enough units for 30 groups, so that intervals mean something."""
    if track.kind == "items" and set(track.unit) == set(track.id):
        return max(240, 30 * _units_a_group(track), 30 * len(track.datasets))
    return 36 * _units_a_group(track)


def questions(track: Track) -> dict[str, str]:
    """The wording of each question that the declaration names."""
    asked = (target.reading.question for target in track.targets.values() if target.reading)
    return {question: question.replace("*", "first") for question in asked}


def _wordings(track: Track) -> list[str]:
    return [*questions(track).values(), OPEN_QUESTION]


def _unit_columns(track: Track) -> list[str]:
    return [name for name in track.unit if not (track.datasets and name == DATASET)]


def _units_a_group(track: Track) -> int:
    columns = _unit_columns(track)
    if QUESTION in columns:
        return len(_wordings(track))
    if len(columns) == 1 and track.group in (None, *columns):
        return 1
    if track.kind != "items" or set(track.unit) != set(track.id):
        return 2
    return _FRAMES_A_GROUP if _is_number(track, columns[-1]) else _UNITS_A_GROUP


def conditions_on(track: Track, column: str) -> list[Condition]:
    """What the scores' `where` rules ask of a column."""
    return [c for score in track.scores for c in score.where if c.column == column]


def _is_number(track: Track, column: str) -> bool:
    is_compared = any(np.isfinite(to_number(c.constant)) for c in conditions_on(track, column))
    return column in track.numbered or is_compared or bool(re.search("(?i)frame", column))


def _names(track: Track, column: str, numbers: np.ndarray) -> list[str]:
    if _is_number(track, column):
        return [str(number + 1) for number in numbers]
    noun = track.item_name if column.lower() in ("id", "name") else column
    stem = re.sub(r"\W+", "-", noun.lower())
    return [f"DEMO-{stem}-{number + 1:04d}" for number in numbers]


def _rows_a_unit(track: Track) -> int:
    if set(track.unit) == set(track.id):
        return 1
    return len(_wordings(track)) if questions(track) else _ROWS_A_UNIT


def skeleton_of(track: Track, size: int, first: int) -> Skeleton:
    """So many units, numbered from `first`. A unit is an item, unless the declaration says more."""
    per_unit, per_group = _rows_a_unit(track), _units_a_group(track)
    row = np.arange(size * per_unit)
    unit = row // per_unit
    group = unit // per_group
    *outer, inner = _unit_columns(track)
    columns = {name: _names(track, name, first * per_unit + row) for name in own_ids(track)}
    columns |= {name: _names(track, name, first + group) for name in outer}
    # Within an outer column, such as a video, the frames or turns count from 1.
    columns[inner] = _names(track, inner, unit % per_group if outer else first + unit)
    if QUESTION in (*track.id, *track.public):
        columns[QUESTION] = list(np.resize(_wordings(track), len(row)))
    if track.datasets:
        columns = {DATASET: list(np.resize(list(track.datasets), size)[group]), **columns}
    taken = {*columns, *track.targets, *(target.truth for target in track.answered)}
    if (name := track.group or (GROUP.name if per_group > 1 else None)) and name not in taken:
        columns[name] = _names(track, name, first + group)
    rows = pd.DataFrame(columns)
    if not track.time:
        return Skeleton(rows, unit, group)
    named = (to_number(c.constant) for c in conditions_on(track, track.time.column))
    times = np.nan_to_num([0, *named])
    steps = _STEPS + int(times.max() / track.time.step)
    at = np.repeat(row, steps)
    time = np.tile(np.arange(steps) * track.time.step, len(row)).round(6)
    rows = rows.iloc[at].assign(**{track.time.column: time}).reset_index(drop=True)
    return Skeleton(rows, unit[at], group[at])
