"""`import raters`: labels from single raters' votes on items, or from their ratings over time."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import click
import numpy as np
import pandas as pd

from affectbench.declarations.resolver import named_track
from affectbench.problems import printable
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, fold, to_number
from affectbench.reference import PRIVATE, label_header
from affectbench.targets import NumberTarget
from affectbench.track import Track
from affectbench_toolkit.agreement import Votes
from affectbench_toolkit.importers import any_corpus, layout, votes
from affectbench_toolkit.importers.fusion import Fusion, Samples, Scale, numbers, samples_of
from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import PARTITION, Job, TrackRows
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.importers.marks import HIDING, says
from affectbench_toolkit.importers.rater_files import RATER, RaterFiles, RaterTable
from affectbench_toolkit.importers.table import source_columns, text_rows
from affectbench_toolkit.showing.sentences import listed

_STEPS_A_WINDOW = 1.2
_MOST_OFF_SCALE = 0.2
"""If a larger share of a file's ratings is outside the scale, it is the wrong scale."""
_OVERSHOOT = 0.1
"""How far past its ends, as a share of the scale, a joystick may go."""


@dataclass
class _Recording:
    facts: dict[str, str]
    """Its ids, and what else `labels.csv` says of it as a whole."""
    ratings: dict[str, list[Samples]] = field(default_factory=lambda: defaultdict(list))


Recordings = dict[tuple[str, ...], _Recording]


def _facts(sheet: RaterTable, track: Track, log: ImportLog) -> dict[str, np.ndarray] | None:
    """For each row, what `labels.csv` says of its recording. None if a column is missing."""
    assert track.time
    table = any_corpus.with_dataset(sheet.table, track, log)
    columns = [c for c in label_header(track) if c.name not in (track.time.column, *track.targets)]
    facts = any_corpus.subject_of(table)
    for name in (name for name in (*(c.name for c in columns), PARTITION) if name in table):
        facts[name] = np.asarray(table.names(name)) if name in track.id else table.text(name)
    return facts if layout.has_columns(facts, columns, table.file, log) else None


def _values(table: Table, column: str, scale: Scale, clip: bool, log: ImportLog) -> np.ndarray:
    """One column of ratings. Many outside the scale are a problem."""
    values, (low, high) = numbers(table, column, *scale), scale
    outside = (values < low) | (values > high)
    margin = _OVERSHOOT * (high - low) * clip if outside.any() else 0
    if ((values < low - margin) | (values > high + margin)).mean() > _MOST_OFF_SCALE:
        fix = "For another scale, add --scale=LOW,HIGH. For ratings that overshoot, add --clip."
        log.findings.add("Many ratings are out of range", fix, file=table.file, column=column)
    elif outside.any():
        advice = "set to its ends" if clip else "dropped. To set them to its ends, add --clip"
        log.notes.append(f"Ratings outside the scale were {advice}.")
    return values.clip(low, high) if clip else values


def _collect(
    sheet: RaterTable, track: Track, clip: bool, recordings: Recordings, log: ImportLog
) -> None:
    """Add a sheet's ratings to `recordings`."""
    assert track.time
    if (facts := _facts(sheet, track, log)) is None:
        return
    table, time = sheet.table, track.time.column
    keys = pd.DataFrame({name: facts[name] for name in (*track.id, PARTITION) if name in facts})
    keys[RATER.name] = table.text(RATER.name) if RATER.name in table else ""
    groups = keys.groupby(list(keys), sort=False).indices
    private = says(pd.DataFrame(facts), PRIVATE.name, HIDING)
    for column, attribute in sheet.attributes.items():
        target = track.targets[attribute]
        assert isinstance(target, NumberTarget)
        wanted = (target.low, target.high) if target.bounded else (-np.inf, np.inf)
        scale = sheet.scale or wanted
        values = _values(table, column, scale, clip, log)
        samples = replace(table, cells={time: table.cells[time], column: values})
        # An empty cell is a moment that this rater did not rate, and no fault.
        cells = table.cells[column]
        rated = table.text(column) != "" if cells.dtype == object else ~np.isnan(cells)
        for (*key, rater), rows in groups.items():
            recording = _Recording({name: fact[rows[0]] for name, fact in facts.items()})
            recording = recordings.setdefault(tuple(key), recording)
            if (private[rows] != (fold(recording.facts.get(PRIVATE.name, "")) in HIDING)).any():
                kind, fix = "Rows of one recording differ in private", "Give them one value."
                log.findings.add(kind, fix, file=table.file, line=int(table.lines[rows[0]]))
            own = samples.take(rows[rated[rows]])
            if len(own) and (ratings := samples_of(own, time, column, scale, wanted, log)):
                name = rater or (column if column in sheet.raters else "")
                recording.ratings[attribute].append(ratings._replace(rater=name))


def _of_items(job: Job, track: Track, reader: layout.Reader) -> pd.DataFrame:
    """The labels, from tables with a row for each rater of an item."""
    log, targets = job.log, votes.voted_targets(track)
    labels = {column.name for target in track.answered for column in target.label_columns}
    facts = [column for column in label_header(track) if column.name not in labels]
    given = [
        Column(t.truth, optional=t.optional or t.columns[0].name in track.lacked) for t in targets
    ]
    columns = source_columns(track, {column.name: column for column in (RATER, *facts, *given)})
    reader.check(columns)
    chosen, pieces = any_corpus.Partitions(job, facts), []
    for file, path in chosen.files():
        for whole in reader.read(file, path, columns, track, log):
            table = chosen.rows(reader.without_drops(whole, columns, log), file)
            table = any_corpus.with_dataset(table, track, log)
            cast = {t.name: votes.single_votes(t, table) for t in targets if t.truth in table}
            pieces.append(text_rows(table, track, [*facts, RATER]).assign(**cast))
    rows = any_corpus.joined(pieces, chosen, log)
    names = [target.name for target in targets if target.name in rows]
    rows = rows.fillna({name: "" for name in rows if name not in names})
    key = [*track.id, *[PARTITION] * (PARTITION in rows)]
    if RATER.name in rows and RATER.name not in track.id:
        is_named = rows[RATER.name] != ""
        named = log.once_each(rows[is_named], [*key, RATER.name], "A rater's rows for one item")
        rows = pd.concat([named, rows[~is_named]]).sort_index().drop(columns=RATER.name)
    item, items = rows.groupby(key, sort=False).ngroup().to_numpy(), rows.drop(columns=names)
    items = log.once_each(items.drop_duplicates([n for n in items if n[0] != "_"] + key), key)
    log.stop_on_problems()
    sizes = np.bincount(item)
    log.notes.append(f"Items: {len(sizes):,}. Raters of each: {sizes.min()} to {sizes.max()}.")
    voted = {name: Votes.of(item, rows[name].to_numpy()) for name in names}
    return votes.settled(items.reset_index(drop=True), track, voted, log)


def _scale(text: str) -> Scale:
    low, _, high = text.partition(",")
    if not -np.inf < to_number(low.strip()) < to_number(high.strip()) < np.inf:
        raise click.BadParameter("write LOW,HIGH, such as --scale=-100,100.")
    return to_number(low.strip()), to_number(high.strip())


def _seconds(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    # NaN passes click's check of the range.
    if value is not None and np.isnan(value):
        raise click.BadParameter("write a number of seconds.")
    return value


@click.command(
    "raters",
    Importer,
    partitions=any_corpus.DEFAULT_PHASES,
    partition_name=any_corpus.partition_name,
)
@any_corpus.track_option
@click.option(
    "--lag",
    metavar="SECONDS",
    type=click.FloatRange(0, 60),
    callback=_seconds,
    default=0,
    show_default=True,
    help="Move the ratings this much earlier, for the raters' reaction time.",
)
@click.option(
    "--window",
    metavar="SECONDS",
    type=click.FloatRange(0, 60, min_open=True),
    callback=_seconds,
    help="A rater's value at a frame is their median over this long. Default: 1.2 steps.",
)
@click.option(
    "--scale",
    metavar="LOW,HIGH",
    type=_scale,
    help="The scale of ratings in tables, which is stretched to the track's range.",
)
@click.option(
    "--clip",
    is_flag=True,
    help="Set a rating outside the scale to the nearest end. Default: drop it.",
)
@layout.options
def command(
    job: Job,
    track: str,
    lag: float,
    window: float | None,
    scale: Scale | None,
    clip: bool,
    **options: Any,
) -> list[TrackRows]:
    """Labels from single raters: their votes on items, or their ratings over time.

    For items, SOURCE is tables with a row for each rater of an item. For traces, it is CARMA or
    DARMA exports, tables with a rater column, or tables with a column for each rater. It may be a
    folder of such files. The track's declaration gives the targets, and the rate of traces.
    """
    declared, log = named_track(track, job.challenge), job.log
    voted = {target.truth for target in votes.voted_targets(declared)}
    if declared.kind == "items" and all(t.truth in voted or t.optional for t in declared.answered):
        if lag or window or scale or clip:
            raise click.UsageError("--lag, --window, --scale and --clip are only for traces.")
        rows = _of_items(job, declared, layout.Reader(**options))
        return [any_corpus.track_rows(declared, track, rows)]
    if not declared.time or any(target.type != "number" for target in declared.targets.values()):
        raise click.UsageError(
            "Raters can give classes, numbers and distributions of items, and traces of numbers, "
            f"and {declared.name} has something else. Use `affectbench import table`."
        )
    reader = RaterFiles(declared, layout.Reader(**options), log)
    chosen = any_corpus.Partitions(job, label_header(declared))
    recordings: Recordings = {}
    raters: set[str] = set()
    for file, path in chosen.files():
        for sheet in reader.read(file, path, scale):
            if len(table := chosen.rows(sheet.table, file)):
                _collect(replace(sheet, table=table), declared, clip, recordings, log)
                raters.update(sheet.raters)
    log.stop_on_problems()
    if raters:
        log.notes.append(f"Columns read as ratings: {listed(map(printable, sorted(raters)))}.")

    step = declared.time.step
    fusion = Fusion(declared.time.column, step, window or _STEPS_A_WINDOW * step, lag)
    pieces = []
    for recording in recordings.values():
        name = "/".join(recording.facts[column] for column in declared.id)
        ratings = {attribute: recording.ratings[attribute] for attribute in declared.targets}
        if (frames := fusion.fuse(name, ratings, None, log)) is not None:
            pieces.append(pd.DataFrame(recording.facts, frames.index).join(frames))
    # A row is reported once, not for each of its attributes and raters.
    log.records = list(dict.fromkeys(log.records))
    rows = any_corpus.joined(pieces, chosen, log)
    counts = rows[[f"{attribute}_raters" for attribute in declared.targets]].astype("Int64")
    log.notes.append(
        f"Recordings: {len(pieces):,}, of up to {rows[fusion.time_column].max() + lag:g} s. Raters "
        f"of each: {counts.min(axis=None)} to {counts.max(axis=None)}. Lag removed: {lag:g} s."
    )
    return [any_corpus.track_rows(declared, track, rows.assign(**counts))]
