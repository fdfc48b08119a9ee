"""Make one conversation part's frames, from its fused traces or from its raters' files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.declarations.catalogue import built_in
from affectbench.kinds.frames import MAX_TIME, badly_spaced, timeline
from affectbench.reading.columns import Column, plain
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.text import read_text
from affectbench_toolkit.importers import carma
from affectbench_toolkit.importers.fusion import (
    Fusion,
    Samples,
    agreement,
    is_rater_column,
    numbers,
    samples_of,
)
from affectbench_toolkit.importers.log import ImportLog, rows_of

TRACK = built_in("msp-conversation")
assert TRACK.time
ATTRIBUTES, TIMING, TIME = tuple(TRACK.targets), TRACK.time, TRACK.time.column
_FUSION = Fusion(TIME, TIMING.step, window=0.12, lag=3.0, usual_raters=6)
"""As the corpus's authors fuse their raters."""
_FUSED = (Column(TIME, numeric=True), Column("Mean", numeric=True))
_SCALE = (-100.0, 100.0)

Named = tuple[str, Path]
"""A file with its name in messages."""


@dataclass(frozen=True)
class Part:
    """A conversation part's files by attribute: one fused trace each, or one file a rater."""

    name: str
    files: Mapping[str, Sequence[Named]]
    fused: bool
    duration: float | None


def read_part(part: Part) -> tuple[pd.DataFrame | None, ImportLog]:
    """The part's frames, with its raters' number and consistency on the first."""
    log = ImportLog()
    return (_from_traces if part.fused else _from_raters)(part, log), log


def _read_rater(name: str, path: Path, log: ImportLog) -> Samples | None:
    text = read_text(Source.at(path, name), log.findings)
    if text is None or (export := carma.read_export(text, name, log)) is None:
        return None
    if export.axes != (carma.RATING,):
        kind = "The file is a DARMA export, which rates two attributes at once"
        fix = "Give one CARMA export for each attribute, or use `affectbench import raters`."
        log.findings.add(kind, fix, file=name)
        return None
    return samples_of(export.table, carma.TIME, carma.RATING, export.scale, _SCALE, log)


def _from_raters(part: Part, log: ImportLog) -> pd.DataFrame | None:
    ratings = {
        attribute: [one for file in part.files[attribute] if (one := _read_rater(*file, log))]
        for attribute in ATTRIBUTES
    }
    return _FUSION.fuse(part.name, ratings, part.duration, log)


def _read_trace(source: Source, log: ImportLog) -> tuple[pd.DataFrame, np.ndarray] | None:
    """A fused trace's frames in order, and the traces of the raters in its other columns."""
    text = read_text(source, log.findings)
    header = find_header(text or "", _FUSED)
    others = header.names if header and header.known == len(_FUSED) else []
    others = [name for name in others if is_rater_column(name) and plain(name) != plain(TIME)]
    names = {plain(name): name for name in others}.values()
    columns = (*_FUSED, *(Column(name, numeric=True, optional=True) for name in names))
    if (table := parse_delimited(text, source.name, columns, log.findings)) is None:
        return None
    times, means = table.numbers(TIME, 0, MAX_TIME), table.numbers("Mean", *_SCALE)
    if np.isnan(times).any() or not len(table):
        log.dropped("The trace has no frames", source.name)
        return None
    rows = rows_of(table, time=times.round(3), mean=means).sort_values("time", kind="stable")
    rows = log.once_each(rows, ["time"])
    uneven = badly_spaced(timeline(np.zeros(len(rows)), rows["time"].to_numpy()), TIMING)
    fix = "A trace has a frame every 0.1 s; only its last may be off that grid."
    log.refuse(rows, uneven, "A frame does not follow the one before by 0.1 s", fix)
    raters = np.array([numbers(table, name)[rows.index] for name in names]).reshape(-1, len(rows))
    # Agreement is taken over the frames that all raters have.
    raters = raters[np.isfinite(raters).any(axis=1)]
    return rows, raters[:, np.isfinite(raters).all(axis=0)]


def _from_traces(part: Part, log: ImportLog) -> pd.DataFrame | None:
    traces = {
        attribute: trace
        for attribute in ATTRIBUTES
        for name, path in part.files[attribute]
        if (trace := _read_trace(Source.at(path, name), log))
    }
    if log.findings.problems:
        return None
    times = [rows["time"].to_numpy() for rows, _ in traces.values()]
    common = reduce(np.intersect1d, times) if len(traces) == len(ATTRIBUTES) else np.array([])
    means = {}
    for attribute, (rows, _) in traces.items():
        kept = log.drop(rows, ~rows["time"].isin(common), "Another attribute lacks this frame")
        means[attribute] = kept["mean"].to_numpy()
    if not len(common):
        return None
    # The lag is known only second hand, so the files must bear it out.
    if part.duration and abs(common[-1] + _FUSION.lag - part.duration) > 1:
        reason = "The trace does not end 3 s before the part does"
        log.doubted(reason, part.files[ATTRIBUTES[0]][0][0], item=part.name)
    raters = {attribute: of for attribute, (_, of) in traces.items()}
    return pd.DataFrame({TIME: common, **means}).join(agreement(raters))
