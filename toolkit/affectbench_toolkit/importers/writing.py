"""Write an import whole or not at all: draft it, load it as the scorer will, move it into place."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import click
import numpy as np
import pandas as pd
import yaml

from affectbench.declarations.resolver import SETTINGS, TRACK, find_challenge, resolve
from affectbench.errors import OrganizerError
from affectbench.files import atomic, git, ownership
from affectbench.files.walking import unfolded
from affectbench.problems import Findings
from affectbench.reading.table import Table
from affectbench.reference import LABELS, Reference, label_header, load_reference, reference_of
from affectbench.track import Track
from affectbench_toolkit.folders import DATA, settings_in
from affectbench_toolkit.importers.job import TrackRows
from affectbench_toolkit.showing.sentences import counted

Content: TypeAlias = pd.DataFrame | bytes
Placed = Sequence[tuple[str, TrackRows, pd.DataFrame]]
"""Each phase with a track and its rows there."""


@dataclass(frozen=True)
class _Folder:
    """What an import puts into one track's folder of one phase."""

    path: Path
    """Relative to the output."""
    track: Track
    """As the scorer will find it there."""
    rows: pd.DataFrame
    files: dict[str, Content]
    removed: list[str]


def write(
    placed: Placed, beside: Mapping[str, Content], output: Path, *, overwrite: bool
) -> list[str]:
    """Write each track's files, and the tables `beside` the phases. Returns lines to print.

    Other files in those folders, such as recordings, stay as they are.
    """
    folders = [_plan(phase, labels, rows, output) for phase, labels, rows in placed]
    git.check_untracked(
        (output / f.path / name for f in folders for name in f.files),
        "Import into an untracked folder (`--output data`, then `affectbench bundle --data data`)",
    )
    ownership.check((output / name for name in beside), _is_report, "affectbench import")
    named = (output / f.path / name for f in folders for name in (*f.files, *f.removed))
    if not overwrite and (existing := [str(path) for path in named if path.exists()]):
        listed = "\n  ".join(existing)
        raise click.UsageError(f"Add --overwrite to replace these files:\n  {listed}")

    lines = []
    removed = [(folder.path / name).as_posix() for folder in folders for name in folder.removed]
    with atomic.replacing_files(output, "affectbench import", removed) as draft:
        for name, table in beside.items():
            _save(table, draft / name)
        for folder in folders:
            for name, content in folder.files.items():
                _save(content, draft / folder.path / name)
            reference = _load(folder, draft)
            groups = counted(reference.whole.group_count, "group")
            size = f"{counted(len(folder.rows), 'row')}, {groups}"
            warnings = reference.warnings
            if reference.public:
                rows = counted(len(reference.labels.rows), "row")
                size += f"; private: {rows}, {counted(reference.group_count, 'group')}"
                warnings += reference.public.warnings
            lines += [
                *dict.fromkeys(map(str, warnings)),
                f"Wrote {output / folder.path / LABELS}: {size}",
            ]
    # Raw files lie there too, and the challenge may be older than its .gitignore's line for them.
    if (challenge := find_challenge(output)) and _is_in(output, challenge.folder / DATA):
        git.add_patterns(challenge.folder / DATA, ["*"])
    return lines


def _is_report(path: Path) -> bool:
    return ownership.starts_with(path, r"action\W+reason\W+file\W|percent,seed\s")


def _plan(phase: str, labels: TrackRows, rows: pd.DataFrame, output: Path) -> _Folder:
    track, path = labels.track, Path(phase, labels.track.name)
    folder, challenge = output / path, find_challenge(output / phase)
    files: dict[str, Content] = {LABELS: _written(rows, track)}
    files |= {f"media/{name}": table for name, table in labels.media(rows).items()}
    removed = []
    if not labels.declaration:
        # The organizer may have declared their own edition of a built-in track here.
        resolve(track.name, folder, challenge)
        declaration = folder / TRACK if (folder / TRACK).exists() else None
    elif challenge and track.name in challenge.declarations and _is_in(folder, challenge.folder):
        # A copy would go stale with the next change to the challenge's own.
        declaration, removed = labels.declaration, [TRACK]
    else:
        declaration = labels.declaration
        files |= declaration_files(track)

    before = settings_in(folder)
    after = {name: value for name, value in before.items() if name != "demo"} | {**labels.settings}
    if after != before:
        files[SETTINGS] = yaml.safe_dump(after or {"format": 1}, sort_keys=False).encode()
    track = resolve(track.name, None, challenge, declaration=declaration, settings=after)
    return _Folder(path, track, rows, files, removed)


def _is_in(path: Path, folder: Path) -> bool:
    # As the resolver sees it: data/ may be a link that leads out of the challenge.
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))  # noqa: PTH100


def _written(rows: pd.DataFrame, track: Track) -> pd.DataFrame:
    declared = {column.name for column in label_header(track)}
    return rows[[name for name in rows if name in declared or not name.startswith("_")]]


def declaration_files(track: Track) -> dict[str, bytes]:
    """What travels with the labels of a declared track, by name in their folder."""
    own = unfolded({name: track.folder / name for name in track.own_files})
    if missing := [path for path in own.values() if not path.is_file()]:
        raise OrganizerError(f"{missing[0]} is missing, and the track's declaration names it.")
    return {TRACK: track.declaration} | {name: path.read_bytes() for name, path in own.items()}


def _save(content: Content, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        content.to_csv(path, index=False, lineterminator="\n")


def _load(folder: _Folder, draft: Path) -> Reference:
    """The drafted labels. A problem names the source's line, since the draft is thrown away."""
    try:
        return load_reference(folder.track, draft / folder.path, complete=False)
    except OrganizerError:
        if "_line" not in folder.rows:
            raise
        written = _written(folder.rows, folder.track)
        cells = {name: column.to_numpy(object) for name, column in written.items()}
        findings = _AtSource(folder.rows)
        table = Table(folder.rows["_file"].iloc[0], cells, np.arange(len(folder.rows)), findings)
        reference_of(folder.track, table, draft / folder.path, complete=False)
        raise


class _AtSource(Findings):
    """Takes a row's position as its line, and reports the place that the row came from."""

    def __init__(self, rows: pd.DataFrame) -> None:
        super().__init__(secret=True)
        self.places = rows[["_file", "_line"]]

    def add(self, kind: str, fix: str, **details: Any) -> None:
        if details.get("line") is not None:
            file, line = self.places.iloc[details["line"]]
            details |= {"file": file, "line": None if pd.isna(line) else int(line)}
        super().add(kind, fix, **details)
