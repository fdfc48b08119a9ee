"""Read one rater's export from CARMA (Girard, 2014) or its two-axis sibling DARMA."""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column, plain
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.header import find_header
from affectbench.reading.table import Table, to_number
from affectbench_toolkit.importers.fusion import NO_RATINGS, Scale, numbers
from affectbench_toolkit.importers.log import ImportLog

TIME, RATING = "Second", "Rating"
_DEFAULT_SCALE = (-100.0, 100.0)
_ENDS = ("Minimum Value", "Maximum Value")
_SAMPLES = (Column(TIME, numeric=True), Column(RATING, numeric=True))
_OLD = (
    *_SAMPLES,
    *(Column(name, numeric=True, optional=True) for name in _ENDS),
    Column("Filename", optional=True),
)
_MARKER = re.compile(r"^(.*?)%{3,}([^%\n]+)%{3,}(.*)$", re.MULTILINE)
_HEAD_LENGTH = 5_000


@dataclass(frozen=True)
class Export:
    """A rater's samples: the column `TIME`, and one for each axis."""

    table: Table
    axes: tuple[str, ...]
    """`RATING` in a CARMA file, and the two labels that the rater saw in a DARMA file."""
    scale: Scale
    recording: str = ""
    """The name of the file that was rated, without folder and suffix."""


def is_export(text: str) -> bool:
    """Whether a file has one of the layouts that `read_export` reads."""
    if _MARKER.search(text, 0, _HEAD_LENGTH):
        return True
    header = find_header(text, _OLD)
    return header is not None and header.known == len(_OLD)


def read_export(text: str, file: str, log: ImportLog) -> Export | None:
    """None if the file is empty, or after a problem."""
    if not text.strip():
        log.dropped(NO_RATINGS, file)
        return None
    marker = _MARKER.search(text, 0, _HEAD_LENGTH)
    export = _present_layout(text, marker, file, log) if marker else _old_layout(text, file, log)
    if export and not export.scale[0] < export.scale[1]:
        fix = f"State {' and '.join(_ENDS)} as two numbers, the lower first."
        log.findings.add("The rating scale is not understood", fix, file=file)
        return None
    return export


def _stated(head: str, separator: str, setting: str) -> float | None:
    """The number after a setting's name, which may have a decimal comma."""
    name, cell = setting.replace(" ", r"\s*"), rf'"([^"\n]*)"|([^\s{re.escape(separator)}]+)'
    found = re.search(rf'{name}"?[,;\t| ]++(?:{cell})', head, re.IGNORECASE)
    return to_number((found[1] or found[2] or "").strip()) if found else None


def _present_layout(text: str, marker: re.Match[str], file: str, log: ImportLog) -> Export | None:
    """`name,value` rows, the columns' names, a row of percent signs, then the samples."""
    head = text[: marker.start()]
    before, separator = marker[1].replace('"', ""), marker[2].replace('"', "")
    titles = head.rstrip().rpartition("\n")[2].replace('"', "").split(separator)
    titles = [title.strip() for title in titles[before.count(separator) :]]
    axes: tuple[str, ...] = (RATING,)
    low, high = (_stated(head, separator, end) for end in _ENDS)
    if marker[3].count("%%%") > 2 and len(titles) > 3:
        # DARMA: the time, two axes and the joystick's button.
        axes, high = (titles[1], titles[2]), _stated(head, separator, "Magnitude") or high
        low = None if high is None else -high
    if low is None or high is None:
        log.doubted("An end of the scale is not stated, so it is taken as ±100", file)
    scale = (_DEFAULT_SCALE[0] if low is None else low, _DEFAULT_SCALE[1] if high is None else high)
    names = [TIME, *axes, "Extra"]
    if [plain(title) for title in titles[:2]] == ["rating", "second"]:
        names[:2] = names[1::-1]
    # The marker stands over the columns, whatever else the file has, so it becomes the header.
    header = "\n" * head.count("\n") + before + separator.join(names)
    columns = [Column(name, numeric=True) for name in names]
    table = parse_delimited(header + text[marker.end() :], file, columns, log.findings)
    if table is None:
        return None
    if len(axes) == 1 and pd.notna(table.cells["Extra"]).any():
        log.doubted("The file has a third column, which is ignored", file)
    rated = re.search(r'media File"?[,;\t|]"?([^",;\t|\n]+)', head, re.IGNORECASE)
    return Export(table, axes, scale, PureWindowsPath(rated[1]).stem if rated else "")


def _old_layout(text: str, file: str, log: ImportLog) -> Export | None:
    """Nine columns, which repeat the settings on every row."""
    if (table := parse_delimited(text, file, _OLD, log.findings)) is None:
        return None
    # A row without the first row's settings was added later, such as a total.
    added = np.zeros(len(table), bool)
    for name in table.cells.keys() - {TIME, RATING}:
        cells = (
            np.nan_to_num(numbers(table, name), nan=np.inf) if name in _ENDS else table.text(name)
        )
        added |= cells != cells[:1]
    table = log.drop(table, added, "The row is no sample: it has other settings than the first")
    low, high = _DEFAULT_SCALE
    if len(table) and all(name in table for name in _ENDS):
        low, high = (float(numbers(table, name)[0]) for name in _ENDS)
    rated = table.text("Filename")[0] if len(table) and "Filename" in table else ""
    return Export(table, (RATING,), (low, high), PureWindowsPath(rated).stem)
