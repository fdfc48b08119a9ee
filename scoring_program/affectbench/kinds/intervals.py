"""Tracks with any number of rows a recording, each from an onset to an offset."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from affectbench.kinds.cells import read_targets
from affectbench.kinds.ids import Tables, locate, rows_for
from affectbench.kinds.interval_warnings import warn_of_recordings_left_out, warn_of_units
from affectbench.metrics.detection import match_in_turn
from affectbench.metrics.spotting import match_intervals
from affectbench.reading.table import Table
from affectbench.settings import PUBLISHED
from affectbench.targets.target import Arrays
from affectbench.track import OFFSET, ONSET, Score, Track
from affectbench.tracks import strs_2024

INTERVAL = [ONSET.name, OFFSET.name]
_FRAME_LIMIT, _SECONDS_LIMIT = 2**31, 10**6


def is_event(table: Table, columns: Sequence[str]) -> np.ndarray:
    """A row whose interval and further columns are all empty only names a recording."""

    def is_filled(name: str) -> np.ndarray:
        cells = table.cells[name]
        return ~np.isnan(cells) if cells.dtype.kind == "f" else table.text(name) != ""

    return np.any([*map(is_filled, (*INTERVAL, *columns))], axis=0)


def outcome_columns(track: Track) -> list[str]:
    """What an entry says of an interval, besides its ends."""
    return [*track.targets, *filter(None, [track.confidence])]


def read_intervals(events: Table, track: Track) -> Arrays:
    """The onsets and offsets, of an entry or of labels."""
    if track.in_seconds:
        onset, offset = (events.numbers(name, -_SECONDS_LIMIT, _SECONDS_LIMIT) for name in INTERVAL)
        fix = "Give the start and the end in seconds, and leave out intervals of no length."
        events.flag(offset <= onset, "The offset is not after the onset", fix, OFFSET.name)
    else:
        onset, offset = (
            events.whole_numbers(name, -_FRAME_LIMIT, _FRAME_LIMIT) for name in INTERVAL
        )
        fix = "Give the first frame as the onset and the last as the offset."
        events.flag(offset < onset, "The offset is before the onset", fix, OFFSET.name)
    return {ONSET.name: onset, OFFSET.name: offset}


def as_frames(track: Track, spans: np.ndarray) -> np.ndarray:
    """Rows of (first, last). Seconds become frames of a nanosecond, in which 0.1 + 0.2 is 0.3."""
    if track.in_seconds:
        spans = np.maximum.accumulate(np.rint(spans * 1e9) - (0, 1), axis=1)
    return np.nan_to_num(spans).astype(np.int64)


def classes_of(track: Track, rows: pd.DataFrame) -> tuple[np.ndarray, int]:
    """Each row's class as a number, and how many there are. Without a target, there is one."""
    for name, target in track.targets.items():
        return pd.Categorical(rows[name], target.classes).codes.astype(int), len(target.classes)
    return np.zeros(len(rows), int), 1


def _keyed(track: Track, rows: pd.DataFrame, by_class: bool) -> np.ndarray:
    """Each row's frames, and a number that it shares with those that it may pair with."""
    codes, count = classes_of(track, rows)
    key = rows.index.to_numpy() * count + codes * by_class
    return np.column_stack([as_frames(track, rows[INTERVAL].to_numpy(float)), key])


def check(track: Track, items: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """One row for each predicted interval, in the entry's order."""
    pieces = []
    for file, table in tables:
        recordings = rows_for(file, items)
        found = locate(table, track, recordings, track.item_name)
        index = np.where(found < 0, -1, recordings.index.to_numpy()[found])
        rows = is_event(table, outcome_columns(track))
        events = table.take(rows)
        sure = {track.confidence: events.numbers(track.confidence)} if track.confidence else {}
        cells = read_intervals(events, track) | read_targets(events, track) | sure
        spotted = pd.DataFrame(cells, index[rows])
        if spotted.empty:
            corpus = f" in {track.dataset(file.dataset).title}" if file.dataset else ""
            fix = f"Add a row for each interval that your system finds{corpus}."
            table.findings.add("The file has no predictions", fix, file=table.file, warning=True)
        else:
            _warn_of_oddities(track, events, spotted)
        if len(spotted) and not table.findings.problems:
            warn_of_recordings_left_out(track, recordings, found, table)
            warn_of_units(track, items, spotted, track.frame_rate(file.dataset), events)
        pieces.append(spotted)
    return pd.concat([piece for piece in pieces if len(piece)] or pieces[:1])


def overlapping(track: Track, rows: pd.DataFrame) -> np.ndarray:
    """Which intervals begin before an earlier one that they compete with has ended."""
    by_class = any(score.same_class for score in track.scores)
    ordered = pd.DataFrame(_keyed(track, rows, by_class), columns=[*INTERVAL, "key"])
    ordered = ordered[rows[INTERVAL].notna().all(axis=1).to_numpy()].sort_values(INTERVAL)
    reach = ordered[OFFSET.name].groupby(ordered["key"]).cummax().groupby(ordered["key"]).shift()
    return np.isin(np.arange(len(rows)), ordered.index[ordered[ONSET.name] <= reach])


def _warn_of_oddities(track: Track, table: Table, spotted: pd.DataFrame) -> None:
    negative = (spotted[ONSET.name] < 0).to_numpy()
    fix = f"Clip it to {'0' if track.in_seconds else 'the first frame'} if you did not mean it."
    table.flag(negative, "A negative onset is scored as given", fix, ONSET.name, warning=True)
    overlaps = overlapping(track, spotted) & (spotted.index >= 0)
    kind = "Overlapping or repeated predictions are scored as given"
    fix = "Merge them: an" if track.confidence is None else "An"
    fix += " event takes one prediction, and the others are false alarms."
    table.flag(overlaps, kind, fix, ONSET.name, warning=True)


def taken_events(
    track: Track, predictions: pd.DataFrame, labels: pd.DataFrame, ious: Sequence[float]
) -> np.ndarray:
    """For each IoU, the row of the labels that each prediction takes by its confidence, or -1."""
    rows = np.flatnonzero(labels[ONSET.name].notna())
    sides = (_keyed(track, side, True) for side in (labels.iloc[rows], predictions))
    confidence = predictions[track.confidence].to_numpy(float)
    return np.append(rows, -1)[match_in_turn(next(sides), next(sides), confidence, ious)]


def matches(
    track: Track, predictions: pd.DataFrame, labels: pd.DataFrame, score: Score
) -> Iterator[tuple[int, np.ndarray, np.ndarray, list[tuple[int, int]]]]:
    """For each recording: its item, the rows of its events and predictions, and pairs of those."""
    published = track.settings["protocol"] == PUBLISHED
    match = strs_2024.match_greedily if published else match_intervals
    true, found = (_keyed(track, side, bool(score.same_class)) for side in (labels, predictions))
    taken = taken_events(track, predictions, labels, [score.iou])[0] if score.ious else None
    is_true = labels[ONSET.name].notna().to_numpy()
    names = [[side[name].to_numpy(str) for name in track.targets] for side in (labels, predictions)]
    by_recording = predictions.groupby(level=0).indices
    for item, rows in labels.groupby(level=0).indices.items():
        events, spotted = rows[is_true[rows]], by_recording.get(item, rows[:0])
        if track.targets and not published:
            # Of equal intervals the first is matched, and that must not depend on row order.
            events, spotted = (
                at[np.argsort(classes[at], kind="stable")]
                for at, [classes] in zip((events, spotted), names, strict=True)
            )
        pairs: list[tuple[int, int]] = []
        if taken is not None:
            _, event, at = np.intersect1d(events, taken[spotted], return_indices=True)
            pairs += zip(event, at, strict=True)
        for key in np.unique(true[events, 2]) if taken is None else ():
            event, at = (
                np.flatnonzero(true[events, 2] == key),
                np.flatnonzero(found[spotted, 2] == key),
            )
            own = match(true[events[event], :2], found[spotted[at], :2], score.iou)
            pairs += [(event[one], at[other]) for one, other in own]
        yield item, events, spotted, pairs
