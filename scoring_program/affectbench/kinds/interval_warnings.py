"""Warn of intervals in the wrong unit or past a recording's end, and of recordings left out."""

import numpy as np
import pandas as pd

from affectbench.kinds.ids import names_of, own_ids
from affectbench.reading.table import Table, to_number
from affectbench.track import OFFSET, ONSET, TOTAL_FRAMES, Track

_FEW = 5
"""Fewer intervals do not tell their unit, and fewer recordings may well have no event."""
_LOWEST_RATE = 10
"""At fewer frames a second, frames and seconds are too much alike."""


def warn_of_recordings_left_out(
    track: Track, recordings: pd.DataFrame, found: np.ndarray, table: Table
) -> None:
    """`found` has each row's position in `recordings`, or -1."""
    absent = recordings[np.bincount(found + 1, minlength=len(recordings) + 1)[1:] == 0]
    if len(absent) >= _FEW and 2 * len(absent) > len(recordings) and (found >= 0).all():
        noun = track.item_name
        table.findings.add(
            f"Most {noun}s have no row, so their events count as missed",
            f"{len(absent):,} of {len(recordings):,} have none. Run your system on every {noun}. "
            "If it finds nothing in one, write a row that names it and is otherwise empty.",
            file=table.file,
            value=names_of(absent[:1], own_ids(track))[0],
            warning=True,
        )


def warn_of_units(
    track: Track, items: pd.DataFrame, spotted: pd.DataFrame, rate: float | None, table: Table
) -> None:
    """`spotted` has a row for each of the table's, indexed by its position in the manifest."""
    onset, offset = spotted[ONSET.name].to_numpy(), spotted[OFFSET.name].to_numpy()
    total = np.full(len(spotted), np.nan)
    if TOTAL_FRAMES.name in items:
        stated = items[TOTAL_FRAMES.name].array
        totals = np.array([to_number(text) for text in stated.categories])[stated.codes]
        total = totals[spotted.index]
    own = track.counts_in
    if track.in_seconds:
        is_whole = len(onset) >= _FEW and not (np.append(onset, offset) % 1).any()
        unit = "frames" if is_whole and np.median(offset - onset) >= _LOWEST_RATE else None
        total = np.ceil(total / (rate or np.nan))
    else:
        unit = _unit(onset, offset, total, rate)
    if unit:
        at_rate = f" The frame rate is {rate:g} a second." if rate else ""
        fix = f'Count in {own}, or give write_entry unit="{unit}".{at_rate}'
        table.findings.add(f"The intervals look like {unit}", fix, file=table.file, warning=True)
        return
    table.flag(
        offset > total,
        f"An interval ends after its {track.item_name}, and is scored as given",
        lambda row: f"It has {total[row]:.0f} {own}. Count in {own}, from its own start.",
        OFFSET.name,
        warning=True,
    )


def _unit(
    onset: np.ndarray, offset: np.ndarray, total: np.ndarray, rate: float | None
) -> str | None:
    """The unit that the numbers seem to have, unless that is frames."""
    if len(onset) < _FEW or (rate and rate < _LOWEST_RATE):
        return None
    length = np.median(offset - onset)
    known = total > 0
    if known.sum() >= _FEW:
        reach = offset[known] / total[known]
        if reach.max() <= 1.1 / (rate or _LOWEST_RATE):
            return "seconds"
        return "milliseconds" if np.mean(reach > 1) > 0.5 else None
    if not rate:
        return None
    if length <= 1:
        return "seconds"
    # The milliseconds of frames are multiples of one frame's, and too long to be frames.
    ends = np.append(onset, offset)
    steps = (step for step in (1000 / rate, round(1000 / rate)) if step > 2)
    fits = any((np.abs(ends - np.rint(ends / step) * step) < 1).all() for step in steps)
    return "milliseconds" if fits and length > rate else None
