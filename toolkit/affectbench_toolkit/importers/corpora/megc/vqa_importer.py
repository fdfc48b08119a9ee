"""MEGC visual question answering: answered JSON Lines, or questions made from annotations."""

from collections.abc import Mapping
from functools import partial

import click
import numpy as np
import pandas as pd

from affectbench.declarations.catalogue import built_in
from affectbench.kinds.ids import numbered_name
from affectbench.metrics.tokens import is_empty
from affectbench.reading import JSON_SUFFIXES
from affectbench.reading.code_pages import Known
from affectbench.reading.columns import Column, plain
from affectbench.reading.jsonl import read_jsonl
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.track import Track
from affectbench_toolkit.importers.corpora.megc import sheets as megc
from affectbench_toolkit.importers.corpora.megc.questions import action_units, questions, renumbered
from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import Job, TrackRows, find_files
from affectbench_toolkit.importers.log import ImportLog, rows_of
from affectbench_toolkit.importers.sheets import SUFFIXES, doubt_placeholders, read_sheets
from affectbench_toolkit.showing.sentences import counted

_SHORT, _LONG = "megc2026-vqa", "megc2026-lvqa"
_WRITTEN = ["dataset", "video_id", "video", "question", "answer", "subject"]
# Each alias is the training layout's name.
_ANSWERED = (
    Column("video_id", aliases=("id",), is_id=True),
    Column("video", aliases=("image_id",), is_id=True),
    Column("question"),
    # Counts are JSON numbers.
    Column("answer", is_id=True, separator=", "),
    megc.DATASET,
    Column("subject", optional=True, is_id=True),
)
_UNITS = Column("action units", optional=True, aliases=("action unit", "au", "aus"))
_ANNOTATED = (megc.DATASET, megc.SUBJECT, megc.VIDEO, megc.EMOTION, megc.TYPE, _UNITS)


def _asks_for(track: Track, questions: pd.Series) -> bool:
    return any(t.reading.asks(questions).any() for t in track.targets.values() if t.reading)


def _answered(table: Table, track: Track, dataset: str | None, log: ImportLog) -> pd.DataFrame:
    doubt_placeholders(table, _ANSWERED, log)
    names = {name: np.asarray(table.names(name), object) for name in _WRITTEN[1:4]}
    rows = rows_of(
        table,
        names["video_id"],
        dataset=megc.datasets(table, dataset),
        **names,
        answer=table.text("answer"),
        subject=table.map("subject", numbered_name) if "subject" in table else "",
    )
    unanswered = rows["answer"].map(is_empty)
    if unanswered.all():
        fix = "Give the file with the true answers, not the one handed out to participants."
        log.findings.add("No question is answered", fix, file=table.file)
    rows = log.drop(rows, unanswered, "The answer is empty")
    other = built_in(_SHORT if track.name == _LONG else _LONG)
    if len(rows) and _asks_for(other, rows["question"]) and not _asks_for(track, rows["question"]):
        fix = f"Use `affectbench import {other.name}`."
        log.findings.add(f"The questions are those of {other.title}", fix, file=table.file)
    for target in (target for target in track.targets.values() if target.reading and len(rows)):
        _, unclear = target.read_answers(rows["question"], list(rows["answer"]))
        fault = target.unclear[0].removesuffix(", and is wrong")
        rows = log.drop(rows, unclear, f"The answer to the {target.name} question {fault}")
    return rows


def _clips(table: Table, dataset: str | None, log: ImportLog) -> pd.DataFrame:
    subject = np.asarray(table.names("subject", numbered_name), object)
    # CAS names repeat across subjects; SAMM's already start with theirs.
    video = [
        name if numbered_name(name.split("_")[0]) == of else f"{of}_{name}"
        for of, name in zip(subject, table.names("video"), strict=True)
    ]
    rows = rows_of(
        table,
        video,
        dataset=megc.datasets(table, dataset),
        subject=subject,
        video=video,
        emotion=table.text("emotion"),
        units=table.text(_UNITS.name) if _UNITS.name in table else "",
    )
    return log.drop(rows, megc.is_macro(table), "A macro-expression")


def _asked(clips: pd.DataFrame, meanings: Mapping[str, str], log: ImportLog) -> pd.DataFrame:
    megc.require_datasets(clips, log)
    by_name = clips.groupby(["dataset", "video"])["video"]
    several = by_name.transform("size") > 1
    log.doubt(clips, several, "The video has several events; clips are numbered in row order")
    numbered = clips["video"] + "_" + (by_name.cumcount() + 1).astype(str)
    units = [action_units(codes) for codes in clips["units"]]
    reason = "An action unit is unknown, so the clip gets no question on them"
    log.doubt(clips, [names is None for names in units], reason)
    clips = clips.assign(
        video=clips["video"].mask(several, numbered),
        emotion=megc.classes(clips["emotion"], meanings, log),
        units=[names or () for names in units],
    )
    classless = clips["emotion"].isin(["", megc.OTHERS])
    silent = classless & (clips["units"].map(len) == 0)
    reason = "The clip gets no question on its class, which is not a scored one; see --emotion"
    log.doubt(clips, classless & ~silent, reason)
    return questions(log.drop(clips, silent, "The clip has nothing to ask about"))


def _without_telling_order(rows: pd.DataFrame, keep_ids: bool, log: ImportLog) -> pd.DataFrame:
    """Number the questions anew if a clip has several that take yes or no.

    In the challenge's training files, the first of them is always yes and the second always no.
    Its test files have one a clip, and so keep the ids that participants know.
    """
    closed = rows[rows["answer"].map(plain).isin(["yes", "no"])]
    if not closed.duplicated(["dataset", "video"]).any():
        return rows
    if keep_ids:
        log.notes.append("The ids' order may give away yes-or-no answers. Run `audit`.")
        return rows
    log.notes.append(
        "The questions have new ids, so that their order cannot give away yes-or-no answers. "
        "If participants already have the old ids, add --keep-ids."
    )
    return renumbered(rows)


def _read(
    track_name: str,
    job: Job,
    dataset: str | None,
    keep_ids: bool,
    meanings: Mapping[str, str] | None = None,
) -> list[TrackRows]:
    """Without `meanings`, the track has no questions that a sheet could answer."""
    track, log, found, clips = job.track(track_name), job.log, [], []
    suffixes = (*JSON_SUFFIXES, *(SUFFIXES if meanings else ()))
    for name, path in find_files(job.sources, *suffixes).items():
        source = Source.at(path, name, Known("en"))
        if meanings and not source.base_name.endswith(JSON_SUFFIXES):
            tables = filter(len, read_sheets(source, _ANNOTATED, log))
            clips += [_clips(table, dataset, log) for table in tables]
        elif table := read_jsonl(source, _ANSWERED, log.findings):
            found.append(_answered(table, track, dataset, log))
    log.stop_on_problems()
    answered = bool(found)
    if meanings and sum(map(len, clips)):
        found.append(_asked(pd.concat(clips, ignore_index=True), meanings, log))
    rows = log.joined(found, "No answered question or annotated clip is in the files.")
    rows = rows[[*_WRITTEN, "_file", "_line", "_item"]]
    megc.require_datasets(rows, log)
    rows = log.once_each(rows, ["dataset", "video_id"])
    torn = rows.groupby(["dataset", "video"])["subject"].transform("nunique") > 1
    fix = "Give each clip one subject, and each subject's clips names of their own."
    log.refuse(rows, torn, "One clip has two subjects", fix)
    # Questions made from a sheet are already in an order that no answer decides.
    if answered:
        rows = _without_telling_order(rows, keep_ids, log)
    clip_count = len(rows.drop_duplicates(["dataset", "video"]))
    log.notes.append(f"{counted(len(rows), 'question')} about {counted(clip_count, 'clip')}.")
    has_subjects = (rows["subject"] != "").any()
    return [TrackRows(track, rows if has_subjects else rows.drop(columns="subject"))]


_keep_ids = click.option(
    "--keep-ids",
    is_flag=True,
    help="Keep the source's question ids, even if their order may give answers away.",
)


def of_clips(name: str, edition: str) -> Importer:
    """The importer of one edition's track."""
    about = f"""{edition}: questions about micro-expression clips.

    SOURCE is answered JSON Lines in the test or the training layout; or a CSV file or .xlsx
    workbook with the columns Subject, Filename, Emotion and optionally Action Units, which are
    turned into questions; or a folder of such files.
    """
    read = megc.dataset_option(megc.emotion_option(_keep_ids(partial(_read, name))))
    return click.command(name, Importer, help=about)(read)


@click.command(_LONG, Importer)
@megc.dataset_option
@_keep_ids
def of_long_videos(job: Job, dataset: str | None, keep_ids: bool) -> list[TrackRows]:
    """MEGC2026: questions about long videos.

    SOURCE is answered JSON Lines, or their folder.
    """
    return _read(_LONG, job, dataset, keep_ids)
