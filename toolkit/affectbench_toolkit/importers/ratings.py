"""One rater's samples over time, taken out of a table and brought to the track's scale."""

from typing import NamedTuple

import numpy as np

from affectbench.kinds.frames import MAX_TIME
from affectbench.reading.columns import plain
from affectbench.reading.table import Table, to_number
from affectbench_toolkit.importers.log import ImportLog

NO_RATINGS = "A rater has no ratings"
_NO_RATERS = {
    *("", "unnamed0", "index", "frame", "starttime", "endtime"),
    *("mean", "average", "avg", "median", "sd", "std", "stdev", "ewe", "gold", "goldstandard"),
}

Scale = tuple[float, float]


class Ratings(NamedTuple):
    """One rater's samples of one attribute in one recording."""

    file: str
    rater: str
    """Empty if the file is the rater's own."""
    times: np.ndarray
    values: np.ndarray


def is_rater_column(name: str) -> bool:
    """Whether a column beside the time may be a rater's, and not a counter or a summary."""
    return plain(name) not in _NO_RATERS


def numbers(table: Table, column: str, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
    """A column as floats, with NaN for a cell that is no number."""
    cells = table.cells[column]
    if cells.dtype.kind in "iuf":
        return cells.astype(float)
    plain_texts = table.with_decimal_points(column, low, high)
    return np.array([to_number(text or "") for text in plain_texts])


def ratings_of(
    table: Table, time: str, column: str, scale: Scale, wanted: Scale, log: ImportLog
) -> Ratings | None:
    """A column, stretched from `scale` to `wanted` if that is finite. None if none is usable."""
    times, values, (low, high) = numbers(table, time), numbers(table, column, *scale), scale
    sound = (times >= 0) & (times <= MAX_TIME) & (values >= low) & (values <= high)
    for line in table.lines[~sound].tolist():
        log.dropped("The time or the rating is missing or out of range", table.file, line)
    if not sound.any():
        log.dropped(NO_RATINGS, table.file)
        return None
    if scale != wanted and np.isfinite(wanted).all():
        reason = f"The file has another scale, now stretched to {wanted[0]:g}..{wanted[1]:g}"
        log.doubted(reason, table.file)
        values = (values - low) / (high - low) * (wanted[1] - wanted[0]) + wanted[0]
    return Ratings(table.file, "", times[sound], values[sound])
