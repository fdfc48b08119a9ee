"""MEGC visual question answering: answered JSON Lines, or questions made from annotations."""

from collections.abc import Mapping

import click
import numpy as np
import pandas as pd

from affectbench.metrics.tokens import is_empty
from affectbench.reading.columns import Column, plain
from affectbench.reading.jsonl import read_jsonl
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.tracks.megc_str import subject_name
from affectbench.tracks.megc_vqa import QUESTIONS, TRACK, classes_named
from affectbench_toolkit.corpora.megc import sheets as megc
from affectbench_toolkit.corpora.megc.questions import action_units, questions, renumbered
from affectbench_toolkit.importers.declaration import Importer, Job, TrackRows
from affectbench_toolkit.importers.files import find_files
from affectbench_toolkit.importers.leftovers import doubt_placeholders
from affectbench_toolkit.importers.report import Report, rows_of
from affectbench_toolkit.importers.sheets import SUFFIXES, read_sheets

_JSON = (".jsonl", ".json")
_WRITTEN = ["dataset", "video_id", "video", "question", "answer", "subject"]
# Each alias is the training layout's name. JSON may hold a numeric column as a number.
_ANSWERED = (
    Column("video_id", aliases=("id",), numeric=True),
    Column("video", aliases=("image_id",), is_id=True),
    Column("question"),
    Column("answer"),
    megc.DATASET,
    Column("subject", optional=True, numeric=True, is_id=True),
)
_UNITS = Column("action units", optional=True, aliases=("action unit", "au", "aus"))
_ANNOTATED = (megc.DATASET, megc.SUBJECT, megc.VIDEO, megc.EMOTION, megc.TYPE, _UNITS)


def _answered(table: Table, dataset: str | None, report: Report) -> pd.DataFrame:
    doubt_placeholders(table, _ANSWERED, report)
    names = {name: np.asarray(table.names(name), object) for name in _WRITTEN[1:4]}
    rows = rows_of(
        table,
        names["video_id"],
        dataset=megc.datasets(table, dataset),
        **names,
        answer=table.text("answer"),
        subject=table.map("subject", subject_name) if "subject" in table else "",
    )
    unanswered = rows["answer"].map(is_empty)
    if unanswered.all():
        fix = "Give the file with the true answers, not the one handed out to participants."
        report.findings.add("No question is answered", fix, file=table.file)
    rows = report.drop(rows, unanswered, "The answer is empty")
    for level in QUESTIONS:
        asks, named = classes_named(rows["question"], list(rows["answer"]), level, TRACK.defaults)
        reason = f"The answer to the {level} question does not name exactly one of its classes"
        rows = report.drop(rows, asks & (named == ""), reason)
    return rows


def _clips(table: Table, dataset: str | None, report: Report) -> pd.DataFrame:
    subject = np.asarray(table.names("subject", subject_name), object)
    # CAS names repeat across subjects; SAMM's already start with theirs.
    video = [
        name if subject_name(name.split("_")[0]) == of else f"{of}_{name}"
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
    return report.drop(rows, megc.is_macro(table), "A macro-expression")


def _asked(clips: pd.DataFrame, meanings: Mapping[str, str], report: Report) -> pd.DataFrame:
    megc.require_datasets(clips, report)
    by_name = clips.groupby(["dataset", "video"])["video"]
    several = by_name.transform("size") > 1
    report.doubt(clips, several, "The video has several events; clips are numbered in row order")
    numbered = clips["video"] + "_" + (by_name.cumcount() + 1).astype(str)
    units = [action_units(codes) for codes in clips["units"]]
    reason = "An action unit is unknown, so the clip gets no question on them"
    report.doubt(clips, [names is None for names in units], reason)
    clips = clips.assign(
        video=clips["video"].mask(several, numbered),
        emotion=megc.classes(clips["emotion"], meanings, report),
        units=[names or () for names in units],
    )
    classless = clips["emotion"].isin(["", megc.OTHERS])
    silent = classless & (clips["units"].map(len) == 0)
    reason = "The clip gets no question on its class, which is not a scored one; see --emotion"
    report.doubt(clips, classless & ~silent, reason)
    return questions(report.drop(clips, silent, "The clip has nothing to ask about"))


def _without_telling_order(rows: pd.DataFrame, keep_ids: bool, report: Report) -> pd.DataFrame:
    """Number the questions anew if a clip has several that take yes or no.

    In the challenge's training files, the first of them is always yes and the second always no.
    Its test files have one a clip, and so keep the ids that participants know.
    """
    closed = rows[rows["answer"].map(plain).isin(["yes", "no"])]
    if not closed.duplicated(["dataset", "video"]).any():
        return rows
    if keep_ids:
        report.notes.append("The ids' order may give away yes-or-no answers. Run `audit`.")
        return rows
    report.notes.append(
        "The questions have new ids, so that their order cannot give away yes-or-no answers. "
        "If participants already have the old ids, add --keep-ids."
    )
    return renumbered(rows)


def _read(
    job: Job, dataset: str | None, meanings: Mapping[str, str], keep_ids: bool
) -> list[TrackRows]:
    report, found, clips = job.report, [], []
    for name, path in find_files(job.sources, *_JSON, *SUFFIXES).items():
        source = Source.at(path, name)
        if not source.base_name.endswith(_JSON):
            tables = filter(len, read_sheets(source, _ANNOTATED, report))
            clips += [_clips(table, dataset, report) for table in tables]
        elif table := read_jsonl(source, _ANSWERED, report.findings):
            found.append(_answered(table, dataset, report))
    report.stop_on_problems()
    answered = bool(found)
    if sum(map(len, clips)):
        found.append(_asked(pd.concat(clips, ignore_index=True), meanings, report))
    if not sum(map(len, found)):
        raise report.failure("Give answered JSON Lines, or annotation sheets with events.")
    rows = pd.concat(found, ignore_index=True)[[*_WRITTEN, "_file", "_line", "_item"]]
    megc.require_datasets(rows, report)
    rows = report.once_each(rows, ["dataset", "video_id"])
    twice = rows.duplicated(["dataset", "video", "question"])
    report.doubt(rows, twice, "The clip gets this question twice")
    torn = rows.groupby(["dataset", "video"])["subject"].transform("nunique") > 1
    fix = "Give each clip one subject, and each subject's clips names of their own."
    report.refuse(rows, torn, "One clip has two subjects", fix)
    # Questions made from a sheet are already in an order that no answer decides.
    if answered:
        rows = _without_telling_order(rows, keep_ids, report)
    clip_count = len(rows.drop_duplicates(["dataset", "video"]))
    report.notes.append(f"{len(rows):,} questions about {clip_count:,} clips.")
    return [
        TrackRows(TRACK, rows if (rows["subject"] != "").any() else rows.drop(columns="subject"))
    ]


IMPORTER = Importer(
    name="megc-vqa",
    about="""Questions and answers about micro-expression clips.

    SOURCE is answered JSON Lines in the test or the training layout; or a CSV file or .xlsx
    workbook with the columns Subject, Filename, Emotion and optionally Action Units, which are
    turned into questions; or a folder of such files.
    """,
    read=_read,
    options=[
        *megc.OPTIONS,
        click.Option(
            ["--keep-ids"],
            is_flag=True,
            help="Keep the source's question ids, even if their order may give answers away.",
        ),
    ],
)
