"""Synthetic labels that follow from a track's declaration."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from affectbench.expressions import Condition
from affectbench.reading.table import to_number
from affectbench.targets import (
    ClassTarget,
    Target,
    TextTarget,
)
from affectbench.targets.moods import Moods
from affectbench.targets.target import QUESTION, Arrays, Needs
from affectbench.targets.words import spelling
from affectbench.track import OFFSET, ONSET, Track
from affectbench_toolkit.recordings import USUAL_FRAME_RATE
from affectbench_toolkit.synthetic.demo.skeleton import (
    Skeleton,
    conditions_on,
    questions,
    skeleton_of,
)

_PROSE = re.compile("(?i)text|transcript|utterance$|sentence|comment|tweet|context")
_PLACEHOLDERS = ("demo_a", "demo_b", "demo_c")
_IGNORED_SHARE, _FEWEST_UNITS = 0.04, 12
_EVENTS_A_RECORDING, _EVENT_SECONDS = 4, 0.5


def make(track: Track, rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """The rows of `labels.csv` for so many units, numbered from `first`."""
    skeleton = skeleton_of(track, size, first)
    is_smooth = track.kind == "traces" or (len(track.id) > 1 and track.id[-1] in track.numbered)
    is_smooth = is_smooth or "frame" in track.id[-1].lower()
    moods = Moods(rng, skeleton.group, track.language, smooth=is_smooth)
    rows = skeleton.rows.assign(**_plain_columns(track, skeleton, moods))
    if track.kind != "intervals":
        for sharing in _by_column(track):
            rows = rows.assign(**_truth(track, sharing, moods))
    _give_every_score_rows(track, rows, skeleton.unit)
    _give_the_headline_rows(track, rows)
    rows = _events(track, rows, rng) if track.kind == "intervals" else _texts(track, rows, moods)
    for own, at in track.by_columns(rows):
        for name in track.lacked.intersection(rows) - {c.name for c in own.label_columns}:
            rows[name] = np.where(at, "", rows[name].astype(object))
    public = [column.name for column in track.manifest_columns]
    return rows[[*public, *(name for name in rows if name not in public)]].reset_index(drop=True)


def _holds(condition: Condition, value: object) -> bool:
    if condition.comparison in ("==", "!="):
        return bool(condition.holds(spelling(str(value)), spelling(condition.constant)))
    return bool(condition.holds(to_number(str(value)), to_number(condition.constant)))


def _around(conditions: Iterable[Condition]) -> list[str]:
    """The conditions' constants, and for those that are numbers, values on either side."""
    values = []
    for condition in conditions:
        number = to_number(condition.constant)
        steps = ((1, -1) if number % 1 == 0 else (0.05, -0.05)) if np.isfinite(number) else ()
        values += [condition.constant, *(f"{number + step:.10g}" for step in steps)]
    return list(dict.fromkeys(values))


def _plain_columns(track: Track, skeleton: Skeleton, moods: Moods) -> Arrays:
    """The public and hidden columns that are no target. Each has one value a unit."""
    columns: Arrays = {}
    opening = np.searchsorted(skeleton.unit, skeleton.unit)
    shared = {c.column for t in track.answered if isinstance(t, TextTarget) for c in t.rows}
    for name in (*track.public, *track.hidden):
        if name in skeleton.rows or name in shared:
            continue
        values = _around(conditions_on(track, name))
        is_split_by = name in (track.breakdown, *(s.per or s.between for s in track.scores))
        if not values and not is_split_by and _PROSE.search(name):
            columns[name] = moods.sentences()[opening]
        elif not values and f"{{{name}}}" in (track.recording or ""):
            columns[name] = skeleton.rows[list(track.id)].agg("-".join, axis=1)
        else:
            if not any(np.isfinite(to_number(value)) for value in values):
                values += _PLACEHOLDERS[: max(1, 3 - len(values))]
            drawn = moods.rng.permutation(np.resize(values, skeleton.unit[-1] + 1))
            columns[name] = drawn[skeleton.unit].astype(object)
    return columns


def _by_column(track: Track) -> list[list[Target]]:
    """The targets but texts, grouped by their column. Those that ignore least are first."""
    groups: dict[str, list[Target]] = {}
    for target in track.answered:
        if not target.is_text:
            groups.setdefault(target.truth, []).append(target)
    return [sorted(group, key=lambda target: len(target.ignore)) for group in groups.values()]


def _truth(track: Track, sharing: Sequence[Target], moods: Moods) -> Arrays:
    """The columns of targets that share them, with a few values that are not scored."""
    target = sharing[0]
    columns = target.made_up(moods, _needs(track, sharing))
    ignored = [value for value in target.ignore if all(value in t.ignore for t in sharing)]
    if not ignored or track.group in (target.name, target.truth):
        return columns
    hit = moods.rng.random(len(moods.group)) < _IGNORED_SHARE
    return {name: np.where(hit, ignored[0], v.astype(object)) for name, v in columns.items()}


def _needs(track: Track, sharing: Sequence[Target]) -> Needs:
    names = {target.name for target in sharing}
    metrics = [s.definition for s in track.scores if names & set(s.targets) and not s.map]
    compared = [to_number(c.constant) for c in conditions_on(track, sharing[0].name)]
    return Needs(sharing, metrics, compared)


def _give_every_score_rows(track: Track, rows: pd.DataFrame, unit: np.ndarray) -> None:
    """Where chance left a `where` few rows, change some units so that they meet it."""
    wheres = list(dict.fromkeys(score.where for score in track.scores if score.where))
    for turn, where in enumerate(wheres):
        by_column: dict[str, list[Condition]] = {}
        for condition in where:
            target = track.targets.get(condition.column)
            if (name := target.truth if target else condition.column) in rows:
                by_column.setdefault(name, []).append(condition)
        met = [
            rows[name].map(lambda v, c=c: _holds(c, v))
            for name, cs in by_column.items()
            for c in cs
        ]
        if not met or len(set(unit[np.all(met, axis=0)])) >= _FEWEST_UNITS:
            continue
        for name, conditions in by_column.items():
            sharing = [target for target in track.answered if target.truth == name]
            values = [
                value
                for value in (*map(str, rows[name].unique()), *_around(conditions))
                if all(_holds(c, value) for c in conditions)
                and all(value in t.ignore or t.takes(value) for t in sharing)
            ]
            if values and name not in (*track.key, *track.unit, track.group, QUESTION):
                chosen = unit % max(4, len(wheres)) == turn
                rows[name] = np.where(
                    chosen, np.resize(values, unit[-1] + 1)[unit], rows[name].astype(object)
                )
            elif values and not rows[name].isin(values).any() and name in track.id:
                rows[name] = rows[name].replace(rows[name].unique()[turn], values[0])


def _give_the_headline_rows(track: Track, rows: pd.DataFrame) -> None:
    """A headline such as `ccc_HU` needs its value of the breakdown. A made-up one gives way."""
    if (value := track.headline.breakdown) and track.breakdown in rows:
        column = rows[track.breakdown].astype(str)
        if not (column == value).any():
            spare = min(column.unique(), key=lambda found: found not in _PLACEHOLDERS)
            rows[track.breakdown] = column.replace(spare, value)


def _texts(track: Track, rows: pd.DataFrame, moods: Moods) -> pd.DataFrame:
    """With the reference texts. Targets that share a column take a row each."""
    texts = [target for target in track.answered if isinstance(target, TextTarget)]
    rows = rows.assign(**{t.truth: _references(track, t, rows, moods) for t in texts if not t.rows})
    pieces = []
    for target in (target for target in texts if target.rows):
        options = [*_around(target.rows), *_PLACEHOLDERS]
        marks = {
            name: next(
                (v for v in options if all(_holds(c, v) for c in target.rows if c.column == name)),
                "",
            )
            for name in dict.fromkeys(condition.column for condition in target.rows)
        }
        pieces.append(
            rows.assign(**marks, **{target.truth: _references(track, target, rows, moods)})
        )
    return pd.concat(pieces).sort_index(kind="stable") if pieces else rows


def _references(track: Track, text: TextTarget, rows: pd.DataFrame, moods: Moods) -> np.ndarray:
    """Sentences, or for a question that a target is read from, an answer that states a value."""
    references = text.made_up(moods, _needs(track, [text]))[text.truth]
    for question, wording in questions(track).items():
        stated = [
            target.made_up_answers(moods)
            for target in track.targets.values()
            if target.reading
            and (target.reading.source, target.reading.question) == (text.name, question)
        ]
        if stated:
            answers = np.array([", ".join(parts) for parts in zip(*stated, strict=True)], object)
            references = np.where(rows[QUESTION] == wording, answers, references)
    return references


def _events(track: Track, recordings: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A few events a recording, well apart. One without any keeps an empty row."""
    spans = []
    for at, row in enumerate(recordings.to_dict("records")):
        rate = track.frame_rate(row.get("dataset")) or USUAL_FRAME_RATE
        length = max(3, round(_EVENT_SECONDS * rate))
        count = rng.poisson(_EVENTS_A_RECORDING)
        onsets = np.cumsum(rng.integers(4 * length, 24 * length, count))
        offsets = onsets + rng.integers(length * 2 // 3, length * 4 // 3, count)
        ends = np.column_stack([onsets, offsets]) / (rate if track.in_seconds else 1)
        spans += [(at, *span) for span in ends.round(6)]
    events = pd.DataFrame(spans, columns=["at", ONSET.name, OFFSET.name])
    events = events if track.in_seconds else events.astype("Int64")
    for target in track.answered:
        assert isinstance(target, ClassTarget)
        moods = Moods(rng, np.arange(len(events)), track.language, smooth=False)
        events[target.name] = moods.classes(target.scored_classes)
    return recordings.join(events.set_index("at"))
