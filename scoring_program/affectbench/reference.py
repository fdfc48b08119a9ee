"""A phase's reference folder: for each track, its settings, manifest and (if there) labels."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench import atomic
from affectbench.errors import OrganizerError
from affectbench.problems import Finding, Findings, describe, suggestion
from affectbench.reading.columns import Column
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.settings import parse_settings, stated_settings
from affectbench.tracks import all_tracks
from affectbench.tracks.declaration import Labels, Settings, Track

LABELS, MANIFEST = "labels.csv", "manifest.csv"
GROUP = Column("group", "Rows with one value are resampled together.", optional=True)


@dataclass(frozen=True)
class Manifest:
    """A track's public side: all that checking an entry may see."""

    track: Track
    settings: Settings
    items: pd.DataFrame
    """One row an item, in an order that owes nothing to the labels."""


@dataclass(frozen=True)
class Reference:
    """A track's manifest with its labels."""

    manifest: Manifest
    labels: Labels
    groups: np.ndarray
    """For each item of the manifest, the number of the group that it is resampled with."""
    fingerprint: str
    """A short hash of the labels that ignores how their file was saved."""
    warnings: tuple[Finding, ...]
    """Doubts about how the file was read. They quote nothing from it."""


def track_folders(folder: Path) -> dict[str, Path]:
    """The track folders in a phase's folder, by track name."""
    atomic.check_finished(folder)
    if not folder.is_dir():
        raise OrganizerError(f"{folder} is not a folder.")
    tracks = all_tracks()
    for child in folder.iterdir():
        holds_track = (child / LABELS).exists() or (child / MANIFEST).exists()
        if child.name not in tracks and holds_track:
            hint = suggestion(child.name, tracks) or f" Tracks: {', '.join(tracks)}."
            raise OrganizerError(f"{child} is not named after a track.{hint}")
    found = {name: folder / name for name in tracks if (folder / name).is_dir()}
    if not found:
        inner = sorted({str(path.parent) for name in tracks for path in folder.glob(f"*/{name}")})
        hint = f" Give one phase: {' or '.join(inner)}." if inner else ""
        raise OrganizerError(f"{folder} holds no <track>/{LABELS} or <track>/{MANIFEST}.{hint}")
    return found


def has_demo_labels(folder: Path) -> bool:
    """Whether any track of a phase is marked as synthetic."""
    found = track_folders(folder).items()
    return any(_settings(all_tracks()[name], path)["demo"] for name, path in found)


def load_references(folder: Path) -> dict[str, Reference]:
    """Every track of a phase, with its labels."""
    tracks = all_tracks()
    return {
        name: load_reference(tracks[name], path) for name, path in track_folders(folder).items()
    }


def load_manifests(folder: Path) -> dict[str, Manifest]:
    """Every track of a phase, from `labels.csv` or else `manifest.csv`; no label is read."""
    manifests = {}
    for name, path in track_folders(folder).items():
        track = all_tracks()[name]
        file = path / (LABELS if (path / LABELS).exists() else MANIFEST)
        settings = _settings(track, path)
        _, items, first = _read_items(track, file, track.manifest_columns)
        manifests[name] = Manifest(track, settings, items[first].reset_index(drop=True))
    return manifests


def load_reference(track: Track, folder: Path, settings: Settings | None = None) -> Reference:
    """One track's folder. Checked `settings`, if given, replace those in the folder."""
    settings = settings or _settings(track, folder)
    columns = (*track.manifest_columns, *track.label_columns, GROUP)
    table, items, first = _read_items(track, folder / LABELS, columns)
    for column in columns:
        if column.optional and column.name in table and (table.text(column.name) == "").all():
            del table.cells[column.name]
    rows = items.assign(**track.read_labels(table, items, settings))
    groups = _read_groups(track, table, items)
    _raise_problems(table.findings)
    if GROUP.name in table:
        rows[GROUP.name] = table.names(GROUP.name)
    if not track.one_label_row:
        rows = rows.iloc[_order(rows, list(rows))].reset_index(drop=True)
    fingerprint = _fingerprint(rows)
    rows["item"] = np.cumsum(first) - 1
    manifest = Manifest(
        track, settings, items if first.all() else items[first].reset_index(drop=True)
    )
    labels = Labels(rows, settings, folder)
    return Reference(manifest, labels, groups[first], fingerprint, table.findings.warnings)


def _settings(track: Track, folder: Path) -> Settings:
    return parse_settings(track, stated_settings(folder), str(folder / "settings.yaml"))


def _raise_problems(findings: Findings) -> None:
    if findings.problems:
        raise OrganizerError(f"the reference cannot be used.\n{describe(findings.problems)}")


def _read_items(
    track: Track, path: Path, columns: Sequence[Column]
) -> tuple[Table, pd.DataFrame, np.ndarray]:
    """The file's table and items in the manifest's order, and which rows open an item."""
    if not path.is_file():
        hint = (
            " A manifest is enough to validate, not to score." * path.with_name(MANIFEST).exists()
        )
        raise OrganizerError(f"{path} is missing.{hint}")
    findings = Findings(secret=True)
    table = read_delimited(Source.at(path, "/".join(path.parts[-3:])), columns, findings)
    if table is not None and not len(table):
        findings.add("The file has no rows", "Add the labels below the header.", file=table.file)
    items = pd.DataFrame(track.read_items(table)) if table else pd.DataFrame()
    _raise_problems(findings)
    assert table is not None
    order = _order(items, track.key)
    if (np.diff(order) != 1).any():
        table, items = table.take(order), items.iloc[order].reset_index(drop=True)
    first = _changes(items, track.key)
    if track.one_label_row:
        table.flag(
            ~first, "An item appears twice", f"Keep one row for each {', '.join(track.key)}."
        )
        _raise_problems(findings)
    return table, items, first


def _natural(name: str) -> tuple[list[object], str]:
    pieces = re.split(r"([0-9]{1,18})", name)
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], name


def _ranks(column: pd.Series) -> np.ndarray:
    """Numbers that sort as the column should: `clip2` before `clip10`."""
    if column.dtype.kind in "if":
        return np.asarray(column)
    codes, names = pd.factorize(column)
    keys = [_natural(name) for name in names]
    ranks: np.ndarray = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[codes]
    return ranks


def _order(rows: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    return np.lexsort([_ranks(rows[name]) for name in reversed(columns)])


def _changes(rows: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    changed = np.arange(len(rows)) == 0
    for name in columns:
        values = (
            rows[name].to_numpy() if rows[name].dtype.kind == "f" else rows[name].factorize()[0]
        )
        changed[1:] |= values[1:] != values[:-1]
    return changed


def _read_groups(track: Track, table: Table, items: pd.DataFrame) -> np.ndarray:
    """Each row's group number. Equal group names in two datasets are two groups."""
    units: np.ndarray = (
        items.groupby(list(track.unit), observed=True, sort=False).ngroup().to_numpy()
    )
    if GROUP.name not in table:
        return units
    named = items.filter(["dataset"]).assign(group=table.names(GROUP.name))
    groups = named.groupby(list(named), observed=True, sort=False).ngroup().to_numpy()
    opening = np.unique(units, return_index=True)[1]
    fix = f"Give all rows of one {', '.join(track.unit)} the same group."
    table.flag(groups != groups[opening][units], "Rows that belong together differ in group", fix)
    return groups


def _fingerprint(rows: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for name, column in rows.items():
        if column.dtype.kind == "f":
            # Parsers may differ in a float's last bit; adding 0 merges -0 into 0.
            values = np.nan_to_num(column.to_numpy().round(8), nan=np.inf, posinf=np.inf) + 0.0
            texts = []
        else:
            codes, distinct = pd.factorize(column)
            values, texts = codes.astype("<i4"), list(distinct)
        digest.update("\0".join([str(name), *texts]).encode())
        digest.update(values.tobytes())
    return digest.hexdigest()[:12]
