"""MEGC spot-then-recognize: events from annotation sheets, placed in a list of videos."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from affectbench.kinds.ids import numbered_name
from affectbench.kinds.intervals import overlapping
from affectbench.reading.columns import Column, media_stem
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, to_number
from affectbench.track import TOTAL_FRAMES, Track
from affectbench_toolkit.importers.corpora.megc import sheets as megc
from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import Job, TrackRows, find_files
from affectbench_toolkit.importers.log import ImportLog, rows_of
from affectbench_toolkit.importers.sheets import SUFFIXES, read_sheets
from affectbench_toolkit.showing.sentences import counted

_TRACK = "megc-str"
_LONGEST_SECONDS = 1
"""Twice the half second that defines a micro-expression."""
_VIDEO_KEY = ["dataset", "subject", "video"]
_FRAME_LIMIT = 2**31
_VIDEO = (megc.DATASET, megc.SUBJECT, megc.VIDEO)
_FRAMES = Column("frames", optional=True, aliases=("frame count", "total frames", "num frames"))
# A sheet may have the frames or the emotions alone.
_EVENT = (
    Column("onset", optional=True, aliases=("onset frame", "start", "start frame")),
    Column("offset", optional=True, aliases=("offset frame", "end", "end frame")),
    replace(megc.EMOTION, optional=True),
    megc.TYPE,
)


def _frames(table: Table, column: str) -> np.ndarray:
    """Whole numbers; NaN where a sheet marks an unknown frame with nothing, a slash or a dash."""
    numbers = np.full(len(table), np.nan)
    if column in table:
        stated = table.map(column, lambda text: bool(re.search(r"\d", text)), bool)
        if stated.any():
            numbers[stated] = table.take(stated).whole_numbers(column, -_FRAME_LIMIT, _FRAME_LIMIT)
    return numbers


def _read(files: Mapping[str, Path], columns: Sequence[Column], log: ImportLog) -> Iterator[Table]:
    for name, path in files.items():
        yield from read_sheets(Source.at(path, name), (*_VIDEO, *columns), log)


def _videos(table: Table, dataset: str | None) -> pd.DataFrame:
    subject = np.asarray(table.names("subject", numbered_name), dtype=object)
    names = table.names("video", lambda name: re.sub(r"(?i)\.(mp4|avi|mov|mkv)$", "", name))
    video = np.asarray(names, dtype=object)
    item = subject + "/" + video
    return rows_of(table, item, dataset=megc.datasets(table, dataset), subject=subject, video=video)


def _listed(table: Table, dataset: str | None) -> pd.DataFrame:
    return _videos(table, dataset).assign(frames=_frames(table, _FRAMES.name))


def _events(table: Table, dataset: str | None, log: ImportLog) -> pd.DataFrame:
    missing = [name for name in ("onset", "offset") if name not in table]
    for name in missing if len(missing) == 1 or "emotion" not in table else ():
        fix = "Give the sheet an onset and an offset column."
        log.findings.add("A column is missing", fix, file=table.file, column=name)
    rows = _videos(table, dataset).assign(
        onset=_frames(table, "onset"),
        offset=_frames(table, "offset"),
        emotion=table.text("emotion") if "emotion" in table else "",
        _frames_only="emotion" not in table,
    )
    if megc.TYPE.name not in table:
        log.notes.append(f"{table.file} has no type column: its events count as micro.")
    rows = log.drop(rows, megc.is_macro(table), "A macro-expression")
    # Any other row only names a video, as in labels.csv itself.
    return rows[rows[["onset", "offset"]].notna().any(axis=1) | (rows["emotion"] != "")]


def _placed(events: pd.DataFrame, videos: pd.DataFrame, log: ImportLog) -> pd.DataFrame:
    """The events of listed videos, under the list's names and with its columns."""
    places: dict[tuple[str, str, str], list[int]] = {}
    for at, (dataset, subject, video) in enumerate(videos[_VIDEO_KEY].to_numpy()):
        for stated in (dataset, ""):
            places.setdefault((stated, subject, media_stem(video)), []).append(at)
    keys = [(d, s, media_stem(v)) for d, s, v in events[_VIDEO_KEY].to_numpy()]
    exact = np.array([key in places for key in keys], dtype=bool)
    # SAMM and CAS(ME)² name an event after its video, with a number added.
    found = [
        places.get(key) or places.get((*key[:2], re.sub(r"_\d+$", "", key[2])), []) for key in keys
    ]
    count = np.array(list(map(len, found)))
    fix = "State the row's dataset."
    log.refuse(events, count > 1, "Several listed videos have this name", fix)
    events = events.assign(_name=[name for _, _, name in keys], _numbered=~exact)
    events = log.drop(events, count == 0, "The video is not in the list")
    listed = videos.iloc[[at[0] for at in found if at]]
    return events.assign(**{name: listed[name].to_numpy() for name in (*_VIDEO_KEY, "frames")})


def _joined(events: pd.DataFrame, log: ImportLog) -> pd.DataFrame:
    """Give the events of a sheet without emotions those that another sheet has for their names.

    The first sheet's frames count. That is how SAMM's long-video and clip sheets fit together.
    """
    key = ["dataset", "subject", "_name"]
    framed, others = events[events["_frames_only"]], events[~events["_frames_only"]]
    for dataset in sorted(set(framed["dataset"]) - set(others["dataset"])):
        fix = "Add an emotion column, or also give a sheet with each event's name and emotion."
        for file in framed["_file"][framed["dataset"] == dataset].unique():
            log.findings.add("A column is missing", fix, file=file, column="emotion")
    pairs = framed.reset_index().merge(others.reset_index(), on=key, suffixes=("", "_other"))
    pairs = pairs.drop_duplicates([*key, "onset", "offset", "emotion_other"])
    fix = "Give each event a name of its own in both sheets, or put the emotions into this one."
    log.refuse(pairs, pairs.duplicated(key), "The name fits several events", fix)
    log.stop_on_problems()
    longer = pairs["offset"] - pairs["onset"] - (pairs["offset_other"] - pairs["onset_other"])
    log.doubt(pairs, longer.abs() > 1, "The sheet with the emotion gives another length")
    emotions = framed[key].merge(pairs[[*key, "emotion_other"]], "left")["emotion_other"]
    framed = framed.assign(emotion=emotions.fillna("").to_numpy())

    others = others[~others.set_index(key).index.isin(framed.set_index(key).index)]
    surplus = others["_numbered"] & others["dataset"].isin(framed["dataset"])
    others = log.drop(others, surplus, "The sheet with the frames has no such micro-expression")
    clips = others["_numbered"] & (others["dataset"] == "samm")
    reason = (
        "The frames may be wrong: SAMM's clip sheet counts many from another origin than the "
        "long videos. Give the long-video sheet too"
    )
    log.doubt(others, clips, reason)
    reason = "The name is taken as a listed video's with an event number added"
    log.doubt(others, others["_numbered"] & ~clips, reason)
    return pd.concat([framed, others]).drop(columns=["_frames_only", "_name", "_numbered"])


def _frame_rates(
    ctx: click.Context, param: click.Parameter, values: Sequence[str]
) -> dict[str, float]:
    """By dataset. The empty name stands for all."""
    pairs = (value.rpartition("=") for value in values)
    rates = {megc.dataset_name(name): to_number(rate.strip()) for name, _, rate in pairs}
    if not all(0 < rate < 1e6 for rate in rates.values()):
        raise click.BadParameter("write frames a second, such as 200 or cas=200.")
    return {name: int(rate) if rate.is_integer() else rate for name, rate in rates.items()}


def _with_rates(track: Track, stated: Mapping[str, float], held: Iterable[str]) -> dict[str, float]:
    """Each dataset's frame rate, as far as it is known."""
    names = dict.fromkeys([*track.datasets, *held])
    rates = {name: stated.get(name) or stated.get("") or track.frame_rate(name) for name in names}
    return {name: rate for name, rate in rates.items() if rate}


def _sound(
    events: pd.DataFrame, first_frame: int | None, rates: Mapping[str, float], log: ImportLog
) -> pd.DataFrame:
    # Unless frames are known to count from 0, a video's last may carry the number `frames`.
    events = events.assign(_last=events["frames"] - (first_frame == 0))
    missing = events[["onset", "offset"]].isna().any(axis=1)
    events = log.drop(events, missing, "The onset or the offset is missing")
    backwards = events["offset"] < events["onset"]
    events = log.drop(events, backwards, "The offset is before the onset")
    late = events["onset"] > events["_last"]
    events = log.drop(events, late, "The onset is past the video's end")
    seconds = (events["offset"] - events["onset"] + 1) / events["dataset"].map(rates)
    for reason, where in {
        "The offset is past the video's end": events["offset"] > events["_last"],
        "The onset is before the first frame": events["onset"] < (first_frame or 0),
        f"The event lasts over {_LONGEST_SECONDS} s; see --frame-rate": seconds > _LONGEST_SECONDS,
    }.items():
        log.doubt(events, where, reason)
    return events


@click.command(_TRACK, Importer)
@click.option(
    "--videos",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    required=True,
    help="A table of every video, with or without events: subject, video, and optionally "
    "dataset and frames; repeatable.",
)
@click.option(
    "--first-frame",
    type=click.IntRange(0, 1),
    help="The number of a video's first frame in the sheets. The pages state it.",
)
@click.option(
    "--frame-rate",
    "frame_rates",
    metavar="[DATASET=]FPS",
    multiple=True,
    callback=_frame_rates,
    help="The videos' frames a second, such as 200 for CASME II; repeatable. It is stored "
    "as a setting. Default: the setting, which is 30 for cas and 200 for samm.",
)
@megc.dataset_option
@megc.emotion_option
def command(
    job: Job,
    videos: Sequence[Path],
    first_frame: int | None,
    frame_rates: Mapping[str, float],
    dataset: str | None,
    meanings: Mapping[str, str],
) -> list[TrackRows]:
    """Micro-expression events in long videos.

    SOURCE is a CSV file or an .xlsx workbook with the columns Subject, Filename, Onset, Offset,
    Emotion and, if it has macro-expressions too, Type; or a folder of such files. The
    emotions may be in a second sheet, as SAMM's are.
    """
    log, lists = job.log, find_files(videos, *SUFFIXES)
    sheets = {
        n: p for n, p in find_files(job.sources, *SUFFIXES).items() if p not in lists.values()
    }
    of_lists = [_listed(table, dataset) for table in _read(lists, [_FRAMES], log)]
    listed = log.joined(of_lists, "The list of videos is empty.")
    of_sheets = [_events(table, dataset, log) for table in _read(sheets, _EVENT, log)]
    events = log.joined(of_sheets, "No micro-expression is in any CSV file or .xlsx workbook.")
    if (listed["dataset"] == "").all() and events["dataset"].nunique() == 1:
        listed["dataset"] = events["dataset"].iloc[0]
    megc.require_datasets(listed, log)
    listed = log.once_each(listed, _VIDEO_KEY)
    track = job.track(_TRACK)
    rates = _with_rates(track, frame_rates, listed["dataset"])
    if unlisted := sorted(frame_rates.keys() - {"", *rates}):
        raise click.UsageError(f"--frame-rate names {unlisted[0]}, which no listed video is of.")
    events = _sound(_joined(_placed(events, listed, log), log), first_frame, rates, log)
    if events.empty:
        raise log.failure("No micro-expression is left in the listed videos.")
    named = megc.classes(events["emotion"], meanings, log)
    reason = "The emotion is missing or unknown, so the event is only spotted; see --emotion"
    log.doubt(events, named == "", reason)
    events = events.assign(emotion=named.map(megc.COARSE).fillna(megc.OTHERS))
    events = log.once_each(events, [*_VIDEO_KEY, "onset", "offset"])
    video = events.groupby(_VIDEO_KEY).ngroup().to_numpy()
    log.doubt(events, overlapping(track, events.set_index(video)), "The event overlaps another")
    for name in sorted(set(listed["dataset"]) - set(events["dataset"])):
        cause = f"The list has {name} videos, but no sheet has an event in them."
        raise log.failure(f"{cause} Add that sheet, or take them off the list.")
    rows = listed[_VIDEO_KEY].merge(events[[*_VIDEO_KEY, "onset", "offset", "emotion"]], "left")
    rows = rows.astype({"onset": "Int64", "offset": "Int64"})
    if listed["frames"].notna().any():
        lengths = listed.rename(columns={"frames": TOTAL_FRAMES.name})
        rows = rows.merge(lengths[[*_VIDEO_KEY, TOTAL_FRAMES.name]], "left")
        rows = rows.astype({TOTAL_FRAMES.name: "Int64"})
    quiet = rows["onset"].isna().sum()
    size = f"{counted(len(events), 'event')} in {counted(len(listed), 'video')}"
    log.notes.append(f"{size}. Videos without events: {quiet:,}.")
    settings: dict[str, object] = {"frame_rate": rates} if frame_rates else {}
    if first_frame is not None:
        settings["first_frame"] = first_frame
    elif track.settings["first_frame"] is None:
        log.notes.append("Participants need to know where frames count from: see --first-frame.")
    return [TrackRows(track, rows, settings)]
