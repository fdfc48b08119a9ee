"""Entries and references that a program holds as DataFrames."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from affectbench.entries.checking import CheckedEntry, entered
from affectbench.errors import Rejected
from affectbench.kinds import CHECKS, Checks
from affectbench.kinds.ids import locate, own_ids
from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain
from affectbench.reading.dataframe import read_dataframe
from affectbench.reading.table import Table, fold
from affectbench.reference import Manifest
from affectbench.track import DATASET, EntryFile, Track

OfTrack: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]
"""A track's rows, or those of each of its datasets."""
DataFrames: TypeAlias = pd.DataFrame | Mapping[str, OfTrack]
"""The same, or such rows by track."""


def stacked(track: Track, frames: OfTrack) -> pd.DataFrame:
    """A reference's rows as one DataFrame."""
    if isinstance(frames, pd.DataFrame):
        return frames
    parts = frames.values() if isinstance(frames, Mapping) and track.datasets else ()
    if not parts or not all(isinstance(part, pd.DataFrame) for part in parts):
        raise ValueError(f"give one DataFrame with the labels of {track.name}")
    return pd.concat([frame.assign(**{DATASET: name}) for name, frame in frames.items()])


def by_track(frames: DataFrames, manifests: Mapping[str, Manifest]) -> Mapping[str, OfTrack]:
    """An entry's part for each track. If it names no track, its columns tell."""
    if isinstance(frames, Mapping) and frames and frames.keys() <= manifests.keys():
        return frames
    if len(manifests) == 1:
        return dict.fromkeys(manifests, frames)
    sample = next(iter(frames.values()), None) if isinstance(frames, Mapping) else frames
    titles = [*sample.columns, *sample.index.names] if isinstance(sample, pd.DataFrame) else []
    present = {plain(str(title)) for title in titles}
    fitting = [
        name
        for name, manifest in manifests.items()
        if {plain(c.name) for c in manifest.track.entry_columns if not c.optional} <= present
    ]
    if not fitting:
        raise ValueError(f"say which track the entry is for: track= one of {', '.join(manifests)}")
    return dict.fromkeys(fitting, frames)


def check_dataframes(
    frames: DataFrames,
    manifests: Mapping[str, Manifest],
    called: str = "the DataFrame",
    checks: Checks = CHECKS,
) -> CheckedEntry:
    """Like `check_entry`, for an entry in memory. `called` is its name in messages."""
    findings, predictions, given = Findings(), {}, by_track(frames, manifests)
    for name, manifest in ((name, m) for name, m in manifests.items() if name in given):
        label = called + f" of {name}" * (len(given) > 1)
        if tables := _tables(given[name], label, manifest, findings):
            predictions[name] = checks[manifest.track.kind](manifest.track, manifest.items, tables)
    if findings.problems:
        raise Rejected(findings.problems, findings.warnings)
    return CheckedEntry(predictions, findings.warnings)


def _tables(
    frames: OfTrack, label: str, manifest: Manifest, findings: Findings
) -> list[tuple[EntryFile, Table]]:
    track, files = manifest.track, manifest.track.files_for(manifest.items)
    due = track.datasets_in(manifest.items)
    if isinstance(frames, Mapping):
        given = {fold(str(name)): frame for name, frame in frames.items()}
        are_frames = all(isinstance(frame, pd.DataFrame) for frame in given.values())
        fits = given.keys() <= set(due) if track.partial else given.keys() == set(due)
        if not (given and fits and are_frames):
            datasets = f", or one for each of {', '.join(due)}" * bool(track.datasets)
            raise ValueError(f"give one DataFrame for {track.name}{datasets}")
        tables = []
        for file in entered(track, files, [f for f in files if f.dataset in given], findings):
            frame, name = given[str(file.dataset)], f"{label} for {file.dataset}"
            if (table := read_dataframe(frame, name, file.columns, findings)) is not None:
                tables.append((file, table))
        return tables
    if not isinstance(frames, pd.DataFrame):
        raise TypeError(
            f"expected a path or a DataFrame, not {type(frames).__name__}. "
            "score and write_entry take arrays"
        )
    known = manifest.items.drop_duplicates(list(track.id)) if len(files) > 1 else None
    ids_tell = known is None or not known.duplicated(own_ids(track)).any()
    dataset = [Column(DATASET, optional=ids_tell)] if track.datasets else []
    columns = [
        replace(c, optional=c.optional or c.name in track.lacked) for c in track.entry_columns
    ]
    if (table := read_dataframe(frames, label, [*dataset, *columns], findings)) is None:
        return []
    if track.datasets and DATASET in table:
        names = table.map(DATASET, fold)
        fix = f"Use one of: {', '.join(due)}."
        table.flag(~np.isin(names, due), "A dataset is not in the manifest", fix, DATASET)
    elif known is None:
        return [(files[0], table)]
    else:
        names = np.append(known[DATASET], "")[locate(table, track, known, track.item_name)]
    files = list(entered(track, files, [f for f in files if f.dataset in names], findings))
    return [(file, table.take(names == file.dataset)) for file in files]
