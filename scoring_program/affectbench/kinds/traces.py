"""Tracks with one row a time step."""

import numpy as np
import pandas as pd

from affectbench.kinds import frames
from affectbench.kinds.cells import read_targets
from affectbench.kinds.ids import Tables, codes_of, locate, one, report_missing, rows_for
from affectbench.kinds.scale_warnings import warn_of_scale
from affectbench.problems import Findings
from affectbench.reading.table import Table
from affectbench.track import Timing, Track


def read_times(table: Table, timing: Timing) -> np.ndarray:
    """The time column, of an entry or of labels."""
    return table.numbers(timing.column, -frames.MAX_TIME, frames.MAX_TIME)


def recording_of(track: Track, items: pd.DataFrame) -> np.ndarray:
    """For each frame of a manifest, the number of its recording."""
    codes = codes_of(items, track.id)
    return np.cumsum(np.diff(codes, prepend=codes[0]) != 0)


def check_grid(track: Track, items: pd.DataFrame, table: Table) -> None:
    """Report the rows of the labels that are not a step after the one before."""
    assert track.time
    line = frames.timeline(recording_of(track, items), items[track.time.column].to_numpy())
    fix = (
        f"Give each {track.item_name} a frame every {track.time.step:.4g} s; only its last may be "
        "off that grid. Mark frames without labels with `scored` = no."
    )
    off_grid = frames.badly_spaced(line, track.time)
    table.flag(off_grid, "A frame is off the grid", fix, track.time.column)


def check(track: Track, items: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """One row for each frame, in the manifest's order."""
    pieces = [
        _check_file(
            track,
            rows_for(file, items),
            [table for of, table in tables if of == file],
            file.dataset,
        )
        for file in dict.fromkeys(file for file, _ in tables)
    ]
    if tables[0][1].findings.problems:
        return pd.DataFrame()
    return pieces[0] if len(pieces) == 1 else pd.concat(pieces, join="inner").sort_index()


def _check_file(
    track: Track, items: pd.DataFrame, tables: list[Table], dataset: str | None
) -> pd.DataFrame:
    """The rows may be spread over several tables."""
    timing, findings, files = track.time, tables[0].findings, ", ".join(t.file for t in tables)
    assert timing
    due_recording, due_time = recording_of(track, items), items[timing.column].to_numpy()
    recordings = items.iloc[np.flatnonzero(np.diff(due_recording, prepend=-1))]
    recording = np.concatenate([locate(table, track, recordings) for table in tables])
    time = np.concatenate([read_times(table, timing) for table in tables])
    cells = [pd.DataFrame(read_targets(table, track, dataset), copy=False) for table in tables]

    present = np.bincount(recording + 1, minlength=len(recordings) + 1)[1:] > 0
    absent = recordings.loc[~present, list(track.id)]
    report_missing(absent, track, f"{one(track.item_name)} is missing", files, findings)
    placed = (recording >= 0) & ~np.isnan(time)
    if not placed.all():
        ends = np.cumsum([len(table) for table in tables])[:-1]
        tables = [t.take(rows) for t, rows in zip(tables, np.split(placed, ends), strict=True)]
        recording, time = recording[placed], time[placed]
    alignment = frames.align(
        frames.timeline(due_recording, due_time), frames.timeline(recording, time), timing
    )
    missing = np.flatnonzero(alignment.row < 0)
    missing = missing[present[due_recording[missing]]]
    if len(missing) or alignment.stray.any():
        starts = recordings[timing.column].to_numpy()
        _explain_times(track, recording, time, starts, files, findings)
    report_missing(items.iloc[missing], track, "A frame has no row", files, findings)
    _report_spare_rows(track, tables, alignment)
    if findings.problems:
        return pd.DataFrame()
    rows = cells[0] if len(cells) == 1 else pd.concat(cells, join="inner")
    predictions = rows.take(alignment.row).set_axis(items.index)
    warn_of_scale(track.within(dataset), predictions, files, findings)
    return predictions


def _explain_times(
    track: Track,
    recording: np.ndarray,
    time: np.ndarray,
    starts: np.ndarray,
    files: str,
    findings: Findings,
) -> None:
    """Name a wrong rate or origin, which would otherwise show only as thousands of bad rows."""
    assert track.time
    step, column, noun = track.time.step, track.time.column, track.item_name
    order = np.lexsort((time, recording))
    recording, time = recording[order], time[order]
    gaps = np.diff(time)[np.diff(recording) == 0]
    if (gaps > 0).any() and abs((found := np.median(gaps[gaps > 0])) - step) > step / 50:
        fix = (
            f"The rows are {found:.4g} apart. Write one every {step:.4g}, with the time in seconds."
        )
        findings.add("The frame rate is wrong", fix, file=files, column=column)
    firsts = np.flatnonzero(np.diff(recording, prepend=-1))
    due = starts[recording[firsts]]
    shifted = np.flatnonzero(np.abs(time[firsts] - due) > track.time.tolerance + 1e-6)
    if 2 * len(shifted) >= len(firsts) > 0:
        fix = (
            f"{one(noun)} starts at {time[firsts[shifted[0]]]:g}, not {due[shifted[0]]:g}. "
            f"Count as the manifest does, for each {noun} by itself."
        )
        findings.add("The time origin is wrong", fix, file=files, column=column)


def _report_spare_rows(track: Track, tables: list[Table], alignment: frames.Alignment) -> None:
    timing, noun = track.time, track.item_name
    assert timing
    ends = np.cumsum([len(table) for table in tables])[:-1]
    for mask, kind, fix in (
        (alignment.repeated, "A frame has two rows", f"Keep one, and each {noun} in one file."),
        (
            alignment.stray,
            "A row is at no frame",
            f"Use the manifest's times, within {timing.tolerance:.4g} s.",
        ),
        (
            alignment.tail,
            f"Rows in the {timing.tail:g} s after the last frame are ignored",
            "Leave them out: that stretch has no labels.",
        ),
    ):
        for table, where in zip(tables, np.split(mask, ends), strict=True):
            table.flag(where, kind, fix, timing.column, warning=mask is alignment.tail)
