"""`import raters`: the traces of any track, fused from single raters' ratings over time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from affectbench.reading import JSON_SUFFIXES
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, to_number
from affectbench.reference import label_header
from affectbench.resolver import named_track
from affectbench.targets import NumberTarget
from affectbench.track import SCORED, Track
from affectbench_toolkit.importers import any_corpus, carma, layout, partitions
from affectbench_toolkit.importers.declaration import PARTITION, Importer, Job, TrackRows
from affectbench_toolkit.importers.fusion import Fusion, Ratings, is_rater_column
from affectbench_toolkit.importers.report import Report
from affectbench_toolkit.importers.sheets import sheet_texts

_RATER = Column("rater", optional=True, is_id=True)
_UNBOUNDED = (-np.inf, np.inf)
_STEPS_A_WINDOW = 1.2
_MOST_OFF_SCALE = 0.2


@dataclass
class _Recording:
    facts: dict[str, str]
    """Its ids, and what else `labels.csv` says of it as a whole."""
    ratings: dict[str, list[Ratings]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class _Sheet:
    """A table of ratings, in any of the layouts."""

    table: Table
    attributes: dict[str, str]
    """The attribute that each column of ratings holds."""
    scale: carma.Scale | None
    recording: str
    """The recording of rows that name none."""


class _Reader:
    """Brings each layout of ratings into a `_Sheet`."""

    def __init__(self, track: Track, options: layout.Layout, report: Report) -> None:
        assert track.time
        self.track, self.time, self.layout, self.report = track, track.time.column, options, report
        # The file's name may tell the recording, and its folder the attribute.
        optional = {*track.targets, track.id[-1]}
        columns = [
            replace(column, optional=column.optional or column.name in optional)
            for column in (*label_header(track), _RATER)
            if column.name != SCORED.name
        ]
        self.columns = any_corpus.with_usual_columns(track, columns)
        options.check(self.columns)

    def read(self, file: str, path: Path, scale: carma.Scale | None) -> Iterator[_Sheet]:
        """A file's sheets. `scale` counts for those that state none."""
        texts = {}
        if not file.lower().endswith(JSON_SUFFIXES):
            texts = sheet_texts(Source.at(path, file), Report().findings)
        if len(texts) == 1 and carma.is_export(text := next(iter(texts.values()))):
            yield from self._export(text, file, path)
            return
        raters = self._rater_columns(next(iter(texts.values()), ""))
        columns = [*self.columns, *(Column(name, numeric=True) for name in raters)]
        for table in self.layout.read(file, path, columns, self.report):
            attributes = {name: name for name in self.track.targets if name in table}
            attributes = attributes or dict.fromkeys(raters, self._attribute_of(path))
            is_one_raters = _RATER.name not in table and len(raters) < 2
            recording = _without_rater(path.stem) if is_one_raters else path.stem
            yield from self._sheet(_Sheet(table, attributes, scale, recording))

    def _export(self, text: str, file: str, path: Path) -> Iterator[_Sheet]:
        if (export := carma.read_export(text, file, self.report)) is None:
            return
        cells = export.table.cells | {self.time: export.table.cells[carma.TIME]}
        table = replace(export.table, cells=cells)
        table.cells.update(self.layout.made_from_name(table, path, self.columns, self.report))
        if export.axes == (carma.RATING,):
            attributes = {carma.RATING: self._attribute_of(path)}
        else:
            attributes = {axis: name for axis in export.axes if (name := self._attribute(axis))}
        is_named = export.recording and re.match(
            rf"{re.escape(export.recording)}(\W|_|$)", path.stem
        )
        recording = export.recording if is_named else _without_rater(path.stem)
        yield from self._sheet(_Sheet(table, attributes, export.scale, recording))

    def _sheet(self, sheet: _Sheet) -> Iterator[_Sheet]:
        if sheet.attributes and all(sheet.attributes.values()):
            yield sheet
            return
        fix = (
            f"Name its column, folder or file after one of {', '.join(self.track.targets)}, or "
            "add --rename OLD=NEW."
        )
        self.report.findings.add("The rated attribute is not known", fix, file=sheet.table.file)

    def _attribute(self, name: str) -> str:
        """The attribute that a column, an axis or a folder is named after, or nothing."""
        renamed = {plain(old): plain(new) for old, new in self.layout.renames}
        attributes = {plain(attribute): attribute for attribute in self.track.targets}
        return attributes.get(renamed.get(plain(name), plain(name)), "")

    def _attribute_of(self, path: Path) -> str:
        if len(self.track.targets) == 1:
            return next(iter(self.track.targets))
        in_name = set(map(self._attribute, re.split(r"[\W_]+", path.stem))) - {""}
        in_folders = (self._attribute(folder.name) for folder in path.parents[:2])
        return in_name.pop() if len(in_name) == 1 else next(filter(None, in_folders), "")

    def _rater_columns(self, text: str) -> list[str]:
        """In a table without a column for an attribute, each unknown column holds ratings."""
        olds = [Column(old) for old, _ in self.layout.renames]
        header = find_header(text, [*self.columns, *olds])
        names = self.layout.names or (header.names if header and header.known else [])
        if any(map(self._attribute, names)):
            return []
        known = {*spellings([*self.columns, *olds]), *map(plain, self.layout.fields)}
        return [name for name in names if plain(name) not in known and is_rater_column(name)]


def _without_rater(stem: str) -> str:
    return stem.rpartition("_")[0] or stem


def _range_of(target: NumberTarget) -> carma.Scale:
    return (target.low, target.high) if target.bounded else _UNBOUNDED


def _collect(
    sheet: _Sheet, track: Track, recordings: dict[tuple[str, ...], _Recording], report: Report
) -> None:
    """Add a sheet's ratings to `recordings`."""
    assert track.time
    table = any_corpus.with_dataset(sheet.table, track, report)
    facts = {track.id[-1]: np.full(len(table), sheet.recording, dtype=object)}
    facts |= any_corpus.subject_of(table)
    for name in (*(column.name for column in label_header(track)), PARTITION):
        if name in table and name not in (track.time.column, *track.targets):
            facts[name] = np.asarray(table.names(name)) if name in track.id else table.text(name)
    for column in label_header(track):
        if not column.optional and column.name not in (*facts, track.time.column, *track.targets):
            layout.report_missing(column.name, table.file, report)
            return
    keys = pd.DataFrame({name: facts[name] for name in (*track.id, PARTITION) if name in facts})
    keys[_RATER.name] = table.text(_RATER.name) if _RATER.name in table else ""
    groups = keys.groupby(list(keys), sort=False).indices
    for column, attribute in sheet.attributes.items():
        target = track.targets[attribute]
        assert isinstance(target, NumberTarget)
        scale = sheet.scale or _range_of(target)
        values = carma.numbers(table, column)
        if ((values < scale[0]) | (values > scale[1])).mean() > _MOST_OFF_SCALE:
            fix = "If the raters used another scale, add --scale=LOW,HIGH."
            report.findings.add(
                "Many ratings are out of range", fix, file=table.file, column=column
            )
            continue
        # An empty cell is a moment that this rater did not rate, and no fault.
        rated = (
            ~np.isnan(values) if table.cells[column].dtype != object else table.text(column) != ""
        )
        cells = {carma.TIME: table.cells[track.time.column], carma.RATING: values}
        samples = replace(table, cells=cells)
        for (*key, rater), rows in groups.items():
            recording = _Recording({name: values[rows[0]] for name, values in facts.items()})
            recording = recordings.setdefault(tuple(key), recording)
            if not len(rows := rows[rated[rows]]):
                continue
            export = carma.Export(samples.take(rows), (carma.RATING,), scale)
            if ratings := carma.ratings_of(export, carma.RATING, _range_of(target), report):
                name = rater or (column if column not in (attribute, carma.RATING) else "")
                recording.ratings[attribute].append(ratings._replace(rater=name))


def _read(
    job: Job,
    track: str,
    lag: float,
    window: float | None,
    scale: carma.Scale | None,
    **options: Any,
) -> list[TrackRows]:
    declared, report = named_track(track, job.challenge), job.report
    if not declared.time or any(target.type != "number" for target in declared.targets.values()):
        raise click.UsageError(
            f"Only a track of kind `traces` whose targets are numbers takes raters' ratings, and "
            f"{declared.name} is none. Use `affectbench import table`."
        )
    reader = _Reader(declared, layout.Layout(**options), report)
    chosen = partitions.Partitions(job, label_header(declared))
    recordings: dict[tuple[str, ...], _Recording] = {}
    for file, path in chosen.files():
        for sheet in reader.read(file, path, scale):
            if len(table := chosen.rows(sheet.table, file)):
                _collect(replace(sheet, table=table), declared, recordings, report)
    report.stop_on_problems()

    step = declared.time.step
    fusion = Fusion(declared.time.column, step, window or _STEPS_A_WINDOW * step, lag)
    pieces = []
    for recording in recordings.values():
        name = "/".join(recording.facts[column] for column in declared.id)
        ratings = {attribute: recording.ratings[attribute] for attribute in declared.targets}
        if (frames := fusion.fuse(name, ratings, None, report)) is not None:
            pieces.append(pd.DataFrame(recording.facts, frames.index).join(frames))
    # A row is reported once, not for each of its attributes and raters.
    report.remarks = list(dict.fromkeys(report.remarks))
    rows = any_corpus.joined(pieces, chosen, report)
    counts = rows[[f"{attribute}_raters" for attribute in declared.targets]].astype("Int64")
    report.notes.append(
        f"Recordings: {len(pieces):,}, of up to {rows[fusion.time_column].max() + lag:g} s. Raters "
        f"of each: {counts.min(axis=None)} to {counts.max(axis=None)}. Lag removed: {lag:g} s."
    )
    return [any_corpus.track_rows(declared, track, rows.assign(**counts))]


def _scale(ctx: click.Context, param: click.Parameter, text: str | None) -> carma.Scale | None:
    if text is None:
        return None
    low, _, high = text.partition(",")
    if not -np.inf < to_number(low.strip()) < to_number(high.strip()) < np.inf:
        raise click.BadParameter("write LOW,HIGH, such as --scale=-100,100.")
    return to_number(low.strip()), to_number(high.strip())


IMPORTER = Importer(
    name="raters",
    about="""Traces for any track of that kind, fused from single raters' ratings over time.

    SOURCE is CARMA or DARMA exports, tables with a rater column, or tables with a column for each
    rater; or a folder of such files. The track's declaration gives the attributes and the rate.
    """,
    read=_read,
    options=[
        any_corpus.TRACK_OPTION,
        click.Option(
            ["--lag"],
            metavar="SECONDS",
            type=click.FloatRange(0, 60),
            default=0,
            show_default=True,
            help="Move the ratings this much earlier, for the raters' reaction time.",
        ),
        click.Option(
            ["--window"],
            metavar="SECONDS",
            type=click.FloatRange(0, 60, min_open=True),
            help="A rater's value at a frame is their median over this long. Default: 1.2 steps.",
        ),
        click.Option(
            ["--scale"],
            metavar="LOW,HIGH",
            callback=_scale,
            help="The scale of ratings in tables, which is stretched to the track's range.",
        ),
        *layout.OPTIONS,
    ],
    partitions=partitions.DEFAULT_PHASES,
    partition_name=partitions.partition_name,
)
