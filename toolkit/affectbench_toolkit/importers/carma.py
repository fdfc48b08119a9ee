"""Read one rater's export from CARMA (Girard, 2014), in its present or its old layout."""

import re

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, to_number
from affectbench.reading.text import read_text
from affectbench.tracks.frames import MAX_TIME
from affectbench_toolkit.importers.report import Report

_SCALE = (-100.0, 100.0)
_ENDS = ("Minimum Value", "Maximum Value")
_SAMPLES = (Column("Second", numeric=True), Column("Rating", numeric=True))
_OLD = (*_SAMPLES, *(Column(name, numeric=True, optional=True) for name in _ENDS))
_PRESENT = (*_SAMPLES, Column("Extra", numeric=True, optional=True))
_MARKER = re.compile(r"^(.*?)%{3,}([^%\n]+)%{3,}(.*)$", re.MULTILINE)
_HEAD_LENGTH = 5_000


def read_rater(source: Source, report: Report) -> tuple[np.ndarray, np.ndarray] | None:
    """The times and the ratings, from -100 to 100. None if the file gives none."""
    if (text := read_text(source, report.findings)) is None:
        return None
    if marker := _MARKER.search(text, 0, _HEAD_LENGTH):
        table, scale = _present_layout(text, marker, source.name, report)
    elif text.strip():
        table, scale = _old_layout(text, source.name, report)
    else:
        report.dropped("The rater's file has no ratings", source.name)
        return None
    if table is None:
        return None
    low, high = scale
    if not low < high:
        fix = f"State {' and '.join(_ENDS)} as two numbers, the lower first."
        report.findings.add("The rating scale is not understood", fix, file=source.name)
        return None
    times, values = (_numbers(table, column.name) for column in _SAMPLES)
    sound = (times >= 0) & (times <= MAX_TIME) & (values >= low) & (values <= high)
    for line in table.lines[~sound].tolist():
        report.dropped("The time or the rating is missing or out of range", source.name, line)
    if not sound.any():
        report.dropped("The rater's file has no ratings", source.name)
        return None
    if scale != _SCALE:
        report.doubted("The file states another scale, now stretched to -100..100", source.name)
        values = (values - low) / (high - low) * 200 - 100
    return times[sound], values[sound]


def _numbers(table: Table, column: str) -> np.ndarray:
    cells = table.cells[column]
    return cells.astype(float) if cells.dtype.kind in "iuf" else table.map(column, to_number, float)


def _present_layout(
    text: str, marker: re.Match[str], file: str, report: Report
) -> tuple[Table | None, tuple[float, float]]:
    """`name,value` rows, a row of percent signs, then `time,rating` rows."""
    head = text[: marker.start()]
    stated = (re.search(rf"{end}\"?[,;\t| ]+\"?([-+]?[\d.]+)", head, re.I) for end in _ENDS)
    low, high = (to_number(m[1]) if m else end for m, end in zip(stated, _SCALE, strict=True))
    # The marker stands over the two columns, whatever else the file has, so it becomes the header.
    before, separator = marker[1].replace('"', ""), marker[2].replace('"', "")
    names = [column.name for column in _PRESENT]
    if re.search(r"rating\W+second\W*$", head, re.I):
        names[:2] = names[1::-1]
    header = "\n" * head.count("\n") + before + separator.join(names)
    table = parse_delimited(header + text[marker.end() :], file, _PRESENT, report.findings)
    if table is not None and pd.notna(table.cells["Extra"]).any():
        report.doubted("The file has a third column, which is ignored", file)
    return table, (low, high)


def _old_layout(text: str, file: str, report: Report) -> tuple[Table | None, tuple[float, float]]:
    """Nine columns, which repeat the settings on every row."""
    table = parse_delimited(text, file, _OLD, report.findings)
    if not table or not all(name in table for name in _ENDS):
        return table, _SCALE
    low, high = (float(_numbers(table, name)[0]) for name in _ENDS)
    return table, (low, high)
