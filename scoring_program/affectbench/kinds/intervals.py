"""Tracks with any number of rows a recording, each from an onset to an offset."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from affectbench.kinds.cells import read_targets
from affectbench.kinds.ids import Tables, locate, rows_for
from affectbench.kinds.interval_warnings import warn_of_recordings_left_out, warn_of_units
from affectbench.metrics.spotting import match_intervals
from affectbench.reading.table import Table
from affectbench.settings import PUBLISHED
from affectbench.targets.target import Arrays
from affectbench.track import OFFSET, ONSET, Track
from affectbench.tracks import strs_2024

INTERVAL = [ONSET.name, OFFSET.name]
_FRAME_LIMIT = 2**31


def is_event(table: Table, columns: Sequence[str]) -> np.ndarray:
    """A row whose interval and class are all empty only names a recording."""
    return np.any([table.text(name) != "" for name in (*INTERVAL, *columns)], axis=0)


def read_intervals(events: Table) -> Arrays:
    """The onsets and offsets, of an entry or of labels."""
    onset, offset = (events.whole_numbers(name, -_FRAME_LIMIT, _FRAME_LIMIT) for name in INTERVAL)
    fix = "Give the first frame as the onset and the last as the offset."
    events.flag(offset < onset, "The offset is before the onset", fix, OFFSET.name)
    return {ONSET.name: onset, OFFSET.name: offset}


def check(track: Track, items: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """One row for each predicted interval, in the entry's order."""
    pieces = []
    for file, table in tables:
        recordings = rows_for(file, items)
        found = locate(table, track, recordings, track.item_name)
        index = np.where(found < 0, -1, recordings.index.to_numpy()[found])
        rows = is_event(table, list(track.targets))
        events = table.take(rows)
        spotted = pd.DataFrame(read_intervals(events) | read_targets(events, track), index[rows])
        if spotted.empty:
            corpus = f" in {track.dataset(file.dataset).title}" if file.dataset else ""
            fix = f"Add a row for each interval that your system finds{corpus}."
            table.findings.add("The file has no predictions", fix, file=table.file, warning=True)
        else:
            _warn_of_oddities(events, spotted)
        if len(spotted) and not table.findings.problems:
            warn_of_recordings_left_out(track, recordings, found, table)
            warn_of_units(track, items, spotted, track.frame_rate(file.dataset), events)
        pieces.append(spotted)
    return pd.concat([piece for piece in pieces if len(piece)] or pieces[:1])


def overlapping(intervals: pd.DataFrame, recording: np.ndarray) -> np.ndarray:
    """Which intervals begin before an earlier one of their recording has ended."""
    ordered = intervals[INTERVAL].reset_index(drop=True).sort_values(INTERVAL)
    of_row = recording[ordered.index]
    reach = ordered[OFFSET.name].groupby(of_row).cummax().groupby(of_row).shift()
    return (ordered[ONSET.name] <= reach).sort_index().to_numpy()


def _warn_of_oddities(table: Table, spotted: pd.DataFrame) -> None:
    negative = (spotted[ONSET.name] < 0).to_numpy()
    fix = "Clip it to the first frame if you did not mean it."
    table.flag(negative, "A negative onset is scored as given", fix, ONSET.name, warning=True)
    overlaps = overlapping(spotted, spotted.index.to_numpy()) & (spotted.index >= 0)
    kind = "Overlapping or repeated predictions are scored as given"
    fix = "Merge them: an event takes one prediction, and the others are false alarms."
    table.flag(overlaps, kind, fix, ONSET.name, warning=True)


def matches(
    track: Track, predictions: pd.DataFrame, labels: pd.DataFrame, iou: float = 0.5
) -> Iterator[tuple[int, np.ndarray, np.ndarray, list[tuple[int, int]]]]:
    """For each recording: its item, the rows of its events and predictions, and pairs of those."""
    published = track.settings["protocol"] == PUBLISHED
    match = strs_2024.match_greedily if published else match_intervals
    true, found = labels[INTERVAL].to_numpy(), predictions[INTERVAL].to_numpy()
    classes = [predictions[name].to_numpy(str) for name in track.targets]
    by_recording = predictions.groupby(level=0).indices
    for item, rows in labels.groupby(level=0).indices.items():
        events = rows[~np.isnan(true[rows, 0])]
        spotted = by_recording.get(item, rows[:0])
        if classes and not published:
            # Of equal intervals the first is matched, and that must not depend on row order.
            spotted = spotted[np.argsort(classes[0][spotted], kind="stable")]
        yield item, events, spotted, match(true[events], found[spotted], iou)
