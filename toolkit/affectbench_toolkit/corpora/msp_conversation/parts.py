"""Make one conversation part's frames, from its fused traces or from its raters' files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column, plain
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import to_number
from affectbench.reading.text import read_text
from affectbench.tracks.frames import MAX_TIME, badly_spaced, timeline
from affectbench.tracks.msp_conversation import ATTRIBUTES, TIME
from affectbench_toolkit.importers.carma import read_rater
from affectbench_toolkit.importers.files import Named
from affectbench_toolkit.importers.fusion import LAG, cronbach_alpha, frame_times, on_frames
from affectbench_toolkit.importers.report import Report, rows_of

_FUSED = (Column(TIME, numeric=True), Column("Mean", numeric=True))
_NO_RATERS = {"", "unnamed0", "index", *map(plain, (TIME, "Start_Time", "End_Time", "Mean"))}
_SLACK = 5.0
"""Seconds by which a rater may miss a part's start or end without a remark."""
_USUAL_RATERS = 6


@dataclass(frozen=True)
class Part:
    """A conversation part's files by attribute: one fused trace each, or one file a rater."""

    name: str
    files: Mapping[str, Sequence[Named]]
    fused: bool
    duration: float | None


def read_part(part: Part) -> tuple[pd.DataFrame | None, Report]:
    """The part's frames, with its raters' number and consistency on the first."""
    report = Report()
    return (_from_traces if part.fused else _from_raters)(part, report), report


def _agreement(raters: Mapping[str, np.ndarray]) -> pd.DataFrame:
    first_row: dict[str, float] = {}
    for attribute, traces in raters.items():
        if len(traces) and traces.size:
            first_row[f"{attribute}_raters"] = len(traces)
            first_row[f"{attribute}_alpha"] = round(cronbach_alpha(traces), 4)
    return pd.DataFrame([first_row])


def _raters(files: Sequence[Named], report: Report) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each rater's times and values. A copied file would give one rater two votes."""
    raters, seen = {}, set()
    # A copy's name is the longer one.
    for name, path in sorted(files, key=lambda named: len(named[0])):
        if rater := read_rater(Source.at(path, name), report):
            content = b"".join(column.tobytes() for column in rater)
            # Only raters who never move can agree on every sample.
            if content in seen and np.ptp(rater[1]) > 0:
                report.dropped("The file repeats another rater's, sample for sample", name)
                continue
            seen.add(content)
            raters[name] = rater
    return raters


def _from_raters(part: Part, report: Report) -> pd.DataFrame | None:
    samples = {attribute: _raters(part.files[attribute], report) for attribute in ATTRIBUTES}
    everyone = {name: times for of in samples.values() for name, (times, _) in of.items()}
    duration = part.duration or max((times.max() for times in everyone.values()), default=0)
    if not all(samples.values()) or duration < LAG:
        for name in everyone:
            report.dropped("The part is under 3 s, or an attribute has no usable rater", name)
        return None
    for name, times in everyone.items():
        if times.max() < duration - _SLACK:
            report.doubted("The rater stops early; their last value is held", name)
        if times.max() > duration + _SLACK:
            report.doubted("The rater goes on past the part's end; the rest is ignored", name)
        if times.min() > LAG + _SLACK:
            report.doubted("The rater starts late; their first value fills the start", name)
        if (np.diff(times) < 0).any():
            report.doubted("The rater's times run backwards; they were sorted", name)
    for attribute, of in samples.items():
        for name in (name for name, (_, values) in of.items() if np.ptp(values) == 0):
            report.doubted("The rater never moves", name)
        if len(of) < _USUAL_RATERS:
            reason = f"The part has fewer than {_USUAL_RATERS} raters"
            report.doubted(reason, next(iter(of)), item=f"{part.name} {attribute}")
    frames = frame_times(duration)
    raters = {
        attribute: np.array([on_frames(*rater, frames) for rater in of.values()])
        for attribute, of in samples.items()
    }
    means = {attribute: traces.mean(axis=0).round(4) + 0.0 for attribute, traces in raters.items()}
    return pd.DataFrame({TIME: frames, **means}).join(_agreement(raters))


def _read_trace(source: Source, report: Report) -> tuple[pd.DataFrame, np.ndarray] | None:
    """A fused trace's frames in order, and the traces of the raters in its other columns."""
    text = read_text(source, report.findings)
    header = find_header(text or "", _FUSED)
    others = header.names if header and header.known == len(_FUSED) else []
    names = {plain(name): name for name in others if plain(name) not in _NO_RATERS}.values()
    columns = (*_FUSED, *(Column(name, numeric=True, optional=True) for name in names))
    if (table := parse_delimited(text, source.name, columns, report.findings)) is None:
        return None
    times, means = table.numbers(TIME, 0, MAX_TIME), table.numbers("Mean", -100, 100)
    if np.isnan(times).any() or not len(table):
        report.dropped("The trace has no frames", source.name)
        return None
    rows = rows_of(table, time=times.round(3), mean=means).sort_values("time", kind="stable")
    rows = report.once_each(rows, ["time"])
    uneven = badly_spaced(timeline(np.zeros(len(rows)), rows["time"].to_numpy()))
    fix = "A trace has a frame every 0.1 s; only its last may be off that grid."
    report.refuse(rows, uneven, "A frame does not follow the one before by 0.1 s", fix)
    numbers = (
        cells if (cells := table.cells[name]).dtype != object else table.map(name, to_number, float)
        for name in names
    )
    raters = np.array([values[rows.index] for values in numbers], float).reshape(-1, len(rows))
    # Agreement is taken over the frames that all raters have.
    raters = raters[np.isfinite(raters).any(axis=1)]
    return rows, raters[:, np.isfinite(raters).all(axis=0)]


def _from_traces(part: Part, report: Report) -> pd.DataFrame | None:
    files = {attribute: part.files[attribute][0] for attribute in ATTRIBUTES}
    traces = {
        attribute: trace
        for attribute, (name, path) in files.items()
        if (trace := _read_trace(Source.at(path, name), report))
    }
    if report.findings.problems:
        return None
    times = [rows["time"].to_numpy() for rows, _ in traces.values()]
    common = np.array([])
    if len(traces) == len(ATTRIBUTES):
        common = np.intersect1d(times[0], np.intersect1d(*times[1:]))
    means = {}
    for attribute, (rows, _) in traces.items():
        kept = report.drop(rows, ~rows["time"].isin(common), "Another attribute lacks this frame")
        means[attribute] = kept["mean"].to_numpy()
    if not len(common):
        return None
    if part.duration and abs(common[-1] + LAG - part.duration) > 1:
        reason = "The trace does not end 3 s before the part does"
        report.doubted(reason, files[ATTRIBUTES[0]][0], item=part.name)
    agreement = _agreement({attribute: raters for attribute, (_, raters) in traces.items()})
    return pd.DataFrame({TIME: common, **means}).join(agreement)
