"""MSP-Conversation: find each part's files, partition and length, and join the parts' frames."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import click
import numpy as np
import pandas as pd

from affectbench.kinds.frames import MAX_TIME
from affectbench.reading.columns import Column, media_stem
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench_toolkit.importers.any_corpus import partition_name
from affectbench_toolkit.importers.corpora.msp_conversation.parts import (
    ATTRIBUTES,
    TRACK,
    Named,
    Part,
    read_part,
)
from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import PARTITION, Job, TrackRows, find_files
from affectbench_toolkit.importers.log import ImportLog, rows_of
from affectbench_toolkit.importers.sheets import read_list
from affectbench_toolkit.terminal import with_progress

_PARTITIONS = {"train": None, "development": None, "test1": "development", "test2": "final"}
_TRACES, _RATERS = "traces", "annotations"
_NAMES = {_TRACES: re.compile(r"(.+_\d+)"), _RATERS: re.compile(r"(.+_\d+)_.+")}
_PARTITION_LIST, _PART_LIST = _LISTS = ("partitions", "conversation_parts")
_FILES_FOR_WORKERS = 500
_MOST_WORKERS = 4

Files = dict[str, dict[str, dict[str, list[Named]]]]
"""By part, then kind of folder, then attribute."""


def conversation_of(part: str) -> str:
    """A part's name without its number."""
    return re.sub(r"_\d+$", "", part)


def _key(name: str) -> str:
    """`MSP-Conversation_0021_1.wav` and `21_1` are one part."""
    return re.sub(r"^msp.conversation_|(?<!\d)0+(?=\d)", "", media_stem(name))


def _sort_files(job: Job) -> tuple[Files, dict[str, list[Named]]]:
    files: Files = {}
    lists: dict[str, list[Named]] = {name: [] for name in _LISTS}
    attributes = {name.lower(): name for name in ATTRIBUTES}
    seen = set()
    for name, path in find_files(job.sources, ".csv", ".txt").items():
        kind, attribute = path.parent.parent.name.lower(), attributes.get(path.parent.name.lower())
        if path.stem.lower() == _PARTITION_LIST:
            lists[_PARTITION_LIST].append((name, path))
        # Test2's parts have a list of their own.
        elif _PART_LIST in path.stem.lower():
            lists[_PART_LIST].append((name, path))
        elif kind in _NAMES and attribute and (match := _NAMES[kind].fullmatch(path.stem)):
            if (kind, attribute, path.stem) in seen:
                job.log.findings.add("A file is given twice", "Keep one copy.", file=name)
            seen.add((kind, attribute, path.stem))
            of_kind = files.setdefault(match[1], {}).setdefault(kind, {})
            of_kind.setdefault(attribute, []).append((name, path))
        elif path.suffix.lower() == ".csv":
            job.log.dropped("The file's name or folder does not fit the corpus's layout", name)
    if not files:
        raise job.log.failure(
            "Give the folder that holds Traces/<attribute>/<conversation>_<part>.csv "
            "or Annotations/<attribute>/<conversation>_<part>_<rater>.csv."
        )
    return files, lists


def _listed(
    lists: Sequence[Named],
    columns: Sequence[str],
    read: Callable[[Table], np.ndarray],
    log: ImportLog,
) -> dict[str, Any]:
    """What the lists say of each conversation or part, which their first column names."""
    found = [
        rows_of(table, key=table.map(columns[0], _key), value=read(table))
        for name, path in lists
        if (table := read_list(Source.at(path, name), list(map(Column, columns)), log))
    ]
    rows = log.once_each(pd.concat(found), ["key"]) if found else {"key": [], "value": []}
    return dict(zip(rows["key"], rows["value"], strict=True))


def _partitions(table: Table) -> np.ndarray:
    names = table.map("partition", partition_name)
    fix = "Use Train, Development, Test1 or Test2."
    table.flag(~np.isin(names, list(_PARTITIONS)), "A partition is unknown", fix)
    return names


def _lengths(table: Table) -> np.ndarray:
    length = table.numbers("end", 0, MAX_TIME) - table.numbers("start", 0, MAX_TIME)
    table.flag(length <= 0, "A part does not end after it starts", "Write part;start;end.")
    return length.round(6)


def _plan(job: Job, from_raters: bool) -> tuple[list[Part], dict[str, str]]:
    """The parts to read, and each one's partition if the source has any."""
    log = job.log
    files, lists = _sort_files(job)
    stated = _listed(lists[_PARTITION_LIST], ("conversation", "partition"), _partitions, log)
    lengths = _listed(lists[_PART_LIST], ("part", "start", "end"), _lengths, log)
    log.stop_on_problems()
    parts = []
    partitions: dict[str, str] = {}
    for name, of_part in sorted(files.items()):
        partition = stated.get(_key(conversation_of(name)))
        if partition and partition not in job.partitions:
            continue
        own = [file for of in of_part.values() for named in of.values() for file, _ in named]
        kinds = [_RATERS] if from_raters else [_TRACES, _RATERS]
        kind = next((k for k in kinds if len(of_part.get(k, ())) == len(ATTRIBUTES)), None)
        if kind is None or (stated and not partition):
            present = max((of_part.get(k, {}) for k in kinds), key=len)
            lacking = ", ".join(attribute for attribute in ATTRIBUTES if attribute not in present)
            lack = "has no partition" if kind else f"has no files for {lacking}"
            for file in own:
                log.dropped(f"The part {lack}", file, item=name)
            continue
        if lengths and _key(name) not in lengths:
            log.doubted("The part's length is not listed", own[0], item=name)
        parts.append(Part(name, of_part[kind], kind == _TRACES, lengths.get(_key(name))))
        partitions |= {name: partition} if partition else {}
    held = {_key(conversation_of(name)) for name in files}
    for key, partition in stated.items():
        if partition in job.partitions and key not in held:
            log.dropped("The conversation has no files", lists[_PARTITION_LIST][0][0], item=key)
    return parts, partitions


def _read_parts(parts: Sequence[Part]) -> Iterator[tuple[pd.DataFrame | None, ImportLog]]:
    count = sum(len(named) for part in parts for named in part.files.values())
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    if count < _FILES_FOR_WORKERS or workers == 1:
        yield from map(read_part, parts)
        return
    # Not forked: numpy may run threads.
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        yield from pool.map(read_part, parts)


@click.command("msp-conversation", Importer, partitions=_PARTITIONS)
@click.option("--from-raters", is_flag=True, help="Fuse Annotations/ even where Traces/ exist.")
def command(job: Job, from_raters: bool) -> list[TrackRows]:
    """MSP-Conversation's arousal, valence and dominance.

    SOURCE is the corpus's folder, with fused Traces/ or the raters' Annotations/, and with
    partitions.txt and Time_Labels/*conversation_parts.txt if you have them.
    """
    parts, partitions = _plan(job, from_raters)
    frames = {}
    read = with_progress(_read_parts(parts), len(parts), "Conversation parts")
    for (rows, log), part in zip(read, parts, strict=True):
        job.log.records += log.records
        job.log.findings.include(log.findings)
        if rows is not None:
            frames[part.name] = rows
    if not frames:
        chosen = f" in {', '.join(sorted(job.partitions))}. See --phase" * (not job.log.records)
        raise job.log.failure(f"There is no usable part{chosen}.")
    fused = sum(part.fused for part in parts if part.name in frames)
    job.log.notes.append(f"Parts: {fused:,} from traces, {len(frames) - fused:,} from raters.")
    rows = pd.concat(frames.values(), ignore_index=True)
    names = pd.Categorical.from_codes(
        np.repeat(np.arange(len(frames)), list(map(len, frames.values()))), list(frames)
    )
    rows.insert(0, TRACK.id[0], names)
    rows.insert(len((*TRACK.key, *ATTRIBUTES)), "group", names.map(conversation_of, na_action=None))
    rows = rows.astype({name: "Int64" for name in rows if name.endswith("_raters")})
    if partitions:
        rows[PARTITION] = names.map(partitions, na_action=None)
    else:
        job.log.notes.append(
            "No partitions.txt. Speakers are unknown, so a split keeps conversations whole."
        )
    return [TrackRows(job.track(TRACK.name), rows, split_by=["group"])]
