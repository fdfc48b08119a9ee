"""MEGC spot-then-recognize: find micro-expressions in long videos, then name their emotion."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from affectbench.metrics.classes import class_counts
from affectbench.metrics.ratios import ratio
from affectbench.metrics.spotting import f1_of_outcomes, match_greedily, match_intervals
from affectbench.problems import Findings, suggestion
from affectbench.reading.columns import Column
from affectbench.reading.items import finder
from affectbench.reading.table import Table, to_number
from affectbench.tracks.declaration import (
    Arrays,
    EntryFile,
    Labels,
    Score,
    Setting,
    Settings,
    Tally,
    Track,
    class_names,
    one_of,
)

DATASETS = {"cas": "CAS", "samm": "SAMM"}
DATASET = Column("dataset", "`cas` or `samm`.")
PUBLISHED = "strs-2024"
_FRAME_LIMIT = 2**31
_INTERVAL = ["onset", "offset"]

_VIDEO = (
    Column("subject", "The subject, as in the manifest; `001` and `1` are the same."),
    Column("video", "The video's name, as in the manifest."),
)
_EVENT = (
    Column("onset", "The first frame, a whole number.", (100, 400, 700)),
    Column("offset", "The last frame, inclusive; not before the onset.", (112, 460, 715)),
    Column("emotion", "One of the analysis classes, or `others`.", ("others",)),
)


def read_dataset(table: Table) -> np.ndarray:
    """The `dataset` column of both MEGC tracks."""
    return table.choices("dataset", {name: name for name in DATASETS})


def subject_name(text: str) -> str:
    """`001`, `1` and `1.0` are one subject; other names count in lower case."""
    number = to_number(text)
    return str(int(number)) if number.is_integer() and abs(number) < 2**53 else text.casefold()


def _analysis_classes(value: object) -> list[str]:
    return class_names(["others" if name == "other" else name for name in class_names(value)])


def _read_items(table: Table) -> Arrays:
    return {
        "dataset": read_dataset(table),
        "subject": table.names("subject", subject_name),
        "video": table.names("video"),
    }


def _read_events(table: Table, settings: Settings) -> tuple[np.ndarray, Arrays]:
    """Which rows are events, and their columns. A row with all three empty only names a video."""
    is_event = np.any([table.text(column.name) != "" for column in _EVENT], axis=0)
    events = table.take(is_event)
    onset, offset = (events.whole_numbers(c, -_FRAME_LIMIT, _FRAME_LIMIT) for c in _INTERVAL)
    fix = "Give the first frame as the onset and the last as the offset."
    events.flag(offset < onset, "The offset is before the onset", fix, "offset")
    classes = [*settings["analysis_classes"], "others"]
    emotion = events.choices("emotion", {name: name for name in classes} | {"other": "others"})
    return is_event, {"onset": onset, "offset": offset, "emotion": emotion}


def _read_labels(table: Table, items: pd.DataFrame, settings: Settings) -> Arrays:
    is_event, columns = _read_events(table, settings)
    rows = items.join(pd.DataFrame(columns, index=items.index[is_event]))
    twice = rows.duplicated([*items, *_INTERVAL]) & rows[_INTERVAL].notna().all(axis=1)
    table.flag(twice.to_numpy(), "Two events of one video have the same interval", "Remove one.")
    return {name: rows[name] for name in _INTERVAL} | {"emotion": rows["emotion"].fillna("")}


def _locate(table: Table, videos: pd.DataFrame) -> np.ndarray:
    """Each row's video, as a position in the manifest; -1 where it was reported."""
    known = [f"{s}/{v}" for s, v in zip(videos["subject"], videos["video"], strict=True)]
    names = table.map("subject", subject_name) + "/" + table.text("video")
    found = np.array(list(map(finder(known), names)), dtype=np.int64)
    table.flag(
        found < 0,
        "A video is not in the manifest",
        lambda row: f"Use the manifest's subject/video pairs.{suggestion(names[row], known)}",
        "video",
        value=lambda row: names[row],
    )
    return np.where(found < 0, -1, videos.index.to_numpy()[found])


def _check(
    tables: list[tuple[EntryFile, Table]], manifest: pd.DataFrame, settings: Settings
) -> Arrays:
    parts = []
    for file, table in tables:
        item = _locate(table, manifest[manifest["dataset"] == file.dataset])
        is_event, columns = _read_events(table, settings)
        spotted = pd.DataFrame({"item": item[is_event], **columns})
        _warn_of_oddities(table.take(is_event), spotted)
        parts.append(spotted)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def overlapping(intervals: pd.DataFrame, video_key: Sequence[str]) -> pd.Series:
    """Which intervals begin before an earlier one of their video has ended."""
    ordered = intervals.sort_values(_INTERVAL)
    video = ordered.groupby(list(video_key), observed=True).ngroup()
    reach = ordered["offset"].groupby(video).cummax().groupby(video).shift()
    return (ordered["onset"] <= reach).reindex(intervals.index)


def _warn_of_oddities(table: Table, spotted: pd.DataFrame) -> None:
    if spotted.empty:
        fix = "Add a row for each interval that your system finds."
        table.findings.add("The file has no predictions", fix, file=table.file, warning=True)
        return
    negative = (spotted["onset"] < 0).to_numpy()
    fix = "Clip it to the first frame if you did not mean it."
    table.flag(negative, "A negative onset is scored as given", fix, "onset", warning=True)
    overlaps = (overlapping(spotted, ["item"]) & (spotted["item"] >= 0)).to_numpy()
    kind = "Overlapping or repeated predictions are scored as given"
    fix = "Merge them: an event takes one prediction, and the others are false alarms."
    table.flag(overlaps, kind, fix, "onset", warning=True)


def matches(
    predictions: pd.DataFrame, labels: Labels
) -> Iterator[tuple[int, np.ndarray, np.ndarray, list[tuple[int, int]]]]:
    """For each video: its item, the rows of its events and predictions, and pairs of those."""
    published = labels.settings["protocol"] == PUBLISHED
    match = match_greedily if published else match_intervals
    true, found = labels.rows[_INTERVAL].to_numpy(), predictions[_INTERVAL].to_numpy()
    emotions = predictions["emotion"].to_numpy()
    by_video = predictions.groupby("item").indices
    for item, rows in labels.rows.groupby("item").indices.items():
        events = rows[~np.isnan(true[rows, 0])]
        spotted = by_video.get(item, rows[:0])
        if not published:
            # Of equal intervals the first is matched, and that must not depend on row order.
            spotted = spotted[np.argsort(emotions[spotted], kind="stable")]
        yield item, events, spotted, match(true[events], found[spotted])


def _reduce(predictions: pd.DataFrame, labels: Labels, findings: Findings) -> Tally:
    classes = labels.settings["analysis_classes"]
    videos = labels.rows.drop_duplicates("item")
    subject = videos.groupby(["dataset", "subject"], observed=True).ngroup().to_numpy()
    entered = np.isin(subject, subject[predictions["item"].to_numpy()])
    true, found = labels.rows["emotion"].to_numpy(), predictions["emotion"].to_numpy()
    spotting, analysis = np.zeros((len(videos), 3)), np.zeros((len(videos), 3, len(classes)))
    for item, events, spotted, pairs in matches(predictions, labels):
        if labels.settings["protocol"] == PUBLISHED and not (entered[item] and len(events)):
            continue
        event, prediction = np.array(pairs, dtype=int).reshape(-1, 2).T
        spotting[item] = len(pairs), len(spotted) - len(set(prediction)), len(events) - len(pairs)
        analysis[item] = class_counts(true[events[event]], found[spotted[prediction]], classes).sum(
            0
        )
    return Tally(np.arange(len(videos)), {"spotting": spotting, "analysis": analysis})


def _finish(sums: Arrays, settings: Settings) -> Arrays:
    hits, members, guesses = np.moveaxis(sums["analysis"], -2, 0)
    if settings["protocol"] == PUBLISHED:
        # The script's confusion matrix has one cell then, and it falls back to zeros.
        hits = np.where(hits == members.sum(-1, keepdims=True), 0, hits)
    precision, recall = ratio(hits, guesses).mean(-1), ratio(hits, members).mean(-1)
    analysis = ratio(2 * precision * recall, precision + recall)
    spotting = f1_of_outcomes(sums["spotting"])
    return {
        "str_strs": spotting * analysis,
        "str_spotting_f1": spotting,
        "str_analysis_f1": analysis,
    }


TRACK = Track(
    name="megc-str",
    title="MEGC2025 spot-then-recognize",
    position=10,
    datasets=DATASETS,
    files=tuple(
        EntryFile(f"{name}_pred.csv", (*_VIDEO, *_EVENT), max_rows=200_000, dataset=name)
        for name in DATASETS
    ),
    manifest_columns=(DATASET, *_VIDEO),
    label_columns=_EVENT,
    key=("dataset", "subject", "video"),
    unit=("dataset", "subject", "video"),
    one_label_row=False,
    settings=(
        Setting(
            "protocol",
            "strict",
            "`strict` follows the challenge's rules; `strs-2024` reproduces the published script.",
            one_of("strict", PUBLISHED),
        ),
        Setting(
            "analysis_classes",
            ["negative", "positive", "surprise"],
            "The classes that the analysis step scores.",
            _analysis_classes,
        ),
        Setting(
            "first_frame",
            None,
            "Whether a video's first frame is 0 or 1 in the labels. The pages state it.",
            one_of(0, 1, None),
        ),
    ),
    read_items=_read_items,
    read_labels=_read_labels,
    check=_check,
    reduce=_reduce,
    finish=_finish,
    scores=lambda settings: (
        Score("str_strs", "STRS", "Spotting F1 times analysis F1."),
        Score(
            "str_spotting_f1", "Spotting F1", "F1 of intervals matched at an IoU of 0.5 or more."
        ),
        Score("str_analysis_f1", "Analysis F1", "F1 of the emotions of the matched intervals."),
    ),
)
