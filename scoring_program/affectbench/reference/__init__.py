"""One track of one phase: its manifest and, for those who hold them, its labels."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.declarations.metrics import models_of
from affectbench.errors import OrganizerError
from affectbench.kinds import traces
from affectbench.kinds.ids import codes_of
from affectbench.neural import settings as models
from affectbench.problems import Finding, Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.delimited import read_delimited
from affectbench.reading.frame import read_frame
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_text
from affectbench.reference.label_rows import read_labels, truth_of
from affectbench.reference.manifest_rows import changes, raise_problems, read_items
from affectbench.reference.selection import mapped, meets, selected, values_of
from affectbench.settings import Settings
from affectbench.track import DATASET, GROUP, SCORED, Score, Track
from affectbench.yaml_file import near

LABELS, MANIFEST = "labels.csv", "manifest.csv"


@dataclass(frozen=True)
class Manifest:
    """A track's public side: all that checking an entry may see."""

    track: Track
    items: pd.DataFrame
    """One row an item, sorted by key, so that the order cannot leak labels."""

    @property
    def settings(self) -> Settings:
        """The track's."""
        return self.track.settings


@dataclass(frozen=True)
class Labels:
    """A track's hidden side."""

    rows: pd.DataFrame
    """The scored rows of `labels.csv`, indexed by their item's position in the manifest."""
    folder: Path
    """Where they were read; for labels held in memory, the current folder."""


@dataclass(frozen=True)
class Reference:
    """A track's manifest with its labels."""

    manifest: Manifest
    labels: Labels
    truth: pd.DataFrame
    """Like the labels' rows, but one for each scored item, and with a column for each target."""
    groups: np.ndarray
    """For each row of the truth, the number of the group that it is resampled with."""
    scores: tuple[Score, ...]
    """Every score that an entry can get, headline first."""
    warnings: tuple[Finding, ...]
    """Doubts about the labels and the declaration. They quote no label."""
    prepared: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """What scoring has worked out from the labels alone, kept for the next entry."""

    def __repr__(self) -> str:
        return f"<the labels of {self.track.name}: {len(self.truth):,} scored items>"

    @property
    def track(self) -> Track:
        """The manifest's."""
        return self.manifest.track

    @property
    def group_count(self) -> int:
        """How many groups have a scored item."""
        return int(self.groups.max()) + 1

    @cached_property
    def fingerprint(self) -> str:
        """A short hash of the scored labels that ignores how their file was saved."""
        digest = hashlib.sha256()
        unscored = [column.name for column in self.track.optional_manifest_columns]
        for name, column in self.labels.rows.items():
            if name in unscored:
                continue
            texts = []
            if column.dtype.kind == "f":
                # Parsers may differ in a float's last bit, which single precision drops.
                with np.errstate(over="ignore"):
                    values = column.to_numpy().astype("<f4") + np.float32(0)
                values[np.isnan(values)] = np.inf
            else:
                codes, distinct = pd.factorize(column)
                values = codes.astype("<i4")
                texts = [t if isinstance(t, str) else repr(sorted(t)) for t in distinct.tolist()]
            digest.update("\0".join([str(name), *texts]).encode())
            digest.update(values.data)
        return digest.hexdigest()[:12]

    @property
    def setup(self) -> models.Setup:
        """Where the models and synonyms that the settings name are found."""
        return models.Setup(self.track.settings, self.labels.folder)

    @property
    def files(self) -> dict[str, Path]:
        """The further files and folders that scoring reads. They travel with the labels."""
        found = {name: self.track.folder / name for name in self.track.own_files}
        for path in found.values():
            if not path.exists():
                raise OrganizerError(f"{path} is missing, and {self.track.name} declares it.")
        names = models.reference_files(models_of(self.track.scores), self.setup)
        return found | {name: self.labels.folder / name for name in names}

    @property
    def worker_needs(self) -> models.WorkerNeeds:
        """What scoring one entry asks of the platform's worker."""
        texts = sum(target.type == "text" for target in self.track.answered) * len(self.truth)
        return models.worker_needs(models_of(self.track.scores), texts)


def load_manifest(track: Track, source: Path | pd.DataFrame) -> Manifest:
    """From a track's folder or a DataFrame. No label is read."""
    if isinstance(source, Path):
        source /= LABELS if (source / LABELS).exists() else MANIFEST
    columns = (*track.manifest_columns, *track.optional_manifest_columns)
    _, items, first = read_items(track, _read(source, columns))
    return Manifest(track, items[first].reset_index(drop=True))


def load_reference(
    track: Track, source: Path | pd.DataFrame, *, complete: bool = True
) -> Reference:
    """From a track's folder or a DataFrame. `complete` is as for `reference_of`."""
    folder = source if isinstance(source, Path) else Path()
    file = source / LABELS if isinstance(source, Path) else source
    columns = [
        replace(c, optional=True) if c.name in track.hidden else c for c in label_header(track)
    ]
    if any(score.function for score in track.scores):
        others = {plain(name): name for name in _titles(file, columns)}
        known = {"", *spellings(columns)}
        columns += [Column(name, is_id=True) for key, name in others.items() if key not in known]
    table = _read(file, columns)
    for name, place in track.hidden.items():
        if name not in table:
            hint = near(name, _titles(file, columns))
            raise OrganizerError(f"{place}: {table.file} has no column {name}.{hint}")
    return reference_of(track, table, folder, complete=complete)


def label_header(track: Track) -> list[Column]:
    """The columns of `labels.csv`."""
    columns = [*track.manifest_columns, *track.label_columns, SCORED]
    columns += track.optional_manifest_columns
    return columns + [GROUP] * (track.group is None and GROUP.name not in spellings(columns))


def reference_of(track: Track, table: Table, folder: Path, *, complete: bool = True) -> Reference:
    """From a table with the columns of `label_header`, whose findings are secret.

    Unless `complete`, labels that lack a question which a score needs only draw a warning.
    """
    table, items, first = read_items(track, table)
    if track.time:
        traces.check_grid(track, items, table)
    manifest = Manifest(track, items if first.all() else items[first].reset_index(drop=True))
    table, rows, cells = read_labels(track, table, items.set_axis(np.cumsum(first) - 1))
    truth = truth_of(track, table, rows, cells, complete=complete)
    groups = _groups(track, table, rows)[changes(rows.index.to_numpy())]
    raise_problems(table.findings)
    if not track.has_one_row_an_item:
        rows = _sorted(rows)
    scores = _scores(track, truth, table.findings)
    for text in track.warnings:
        table.findings.add(text, "The organizers can mend this.", warning=True, private=True)
    return Reference(manifest, Labels(rows, folder), truth, groups, scores, table.findings.warnings)


def _read(source: Path | pd.DataFrame, columns: Sequence[Column]) -> Table:
    findings = Findings(secret=True)
    if isinstance(source, pd.DataFrame):
        table = read_frame(source, "the reference DataFrame", columns, findings)
    elif source.is_file():
        table = read_delimited(Source.at(source, "/".join(source.parts[-3:])), columns, findings)
    else:
        hint = " A manifest is enough to validate, not to score."
        raise OrganizerError(f"{source} is missing.{hint * source.with_name(MANIFEST).exists()}")
    raise_problems(findings)
    assert table is not None
    return table


def _titles(source: Path | pd.DataFrame, columns: Sequence[Column]) -> list[str]:
    """The names of all columns."""
    if isinstance(source, pd.DataFrame):
        return list(map(str, source.columns))
    text = read_text(Source.at(source), Findings()) if source.is_file() else None
    header = find_header(text, columns) if text else None
    return header.names if header else []


def _groups(track: Track, table: Table, rows: pd.DataFrame) -> np.ndarray:
    """Each row's group number. Equal group names in two datasets are two groups."""
    units: np.ndarray = pd.factorize(codes_of(rows, track.unit))[0]
    if not (column := track.group or (GROUP.name if GROUP.name in rows else None)):
        return units
    if column in track.targets and not track.group:
        return units
    named = pd.DataFrame({"group": pd.Categorical(values_of(track, rows, column))})
    table.flag(named["group"].isin([""]).to_numpy(), "A cell is empty", "Fill it in.", column)
    if track.datasets:
        named[DATASET] = rows[DATASET].array
    groups: np.ndarray = pd.factorize(codes_of(named, list(named)))[0]
    if units[-1] + 1 < len(units):
        opening = np.unique(units, return_index=True)[1]
        fix = f"Give all rows of one {', '.join(track.unit)} the same {column}."
        differ = groups != groups[opening][units]
        table.flag(differ, f"Rows that belong together differ in {column}", fix)
    return groups


def _sorted(rows: pd.DataFrame) -> pd.DataFrame:
    """An item's rows in an order that does not depend on the file's."""
    keys = [
        column.to_numpy() if column.dtype.kind == "f" else pd.factorize(column.astype(str), True)[0]
        for _, column in rows.items()
    ]
    return rows.iloc[np.lexsort([*reversed(keys), rows.index.to_numpy()])]


def _scores(track: Track, truth: pd.DataFrame, findings: Findings) -> tuple[Score, ...]:
    """The scores that these labels allow. A part of the items that lacks a target has none."""
    values: list[str] = []
    if track.breakdown:
        parts = values_of(track, truth, track.breakdown)
        values = sorted({value for value in parts.dropna().unique() if value != ""})
        values = (
            track.datasets_in(truth) if track.datasets and track.breakdown == DATASET else values
        )
        if len(values) > limits.BREAKDOWN_VALUES:
            kind = limits.exceeded("values", limits.BREAKDOWN_VALUES)
            raise OrganizerError(f"{track.name}, breakdown: {kind}. To average them, use `per`.")
    scores = [_with_scored_targets(track, truth, score) for score in track.all_scores(values)]
    if len({score.key for score in scores} - {"overall"}) < len(scores):
        raise OrganizerError(
            f"{track.name}, breakdown: it gives a key that a score has. Rename that."
        )
    possible = {s.key: s for s in scores if s.formula or _has_labels(track, truth, s, findings)}
    while lacking := [s.key for s in possible.values() if not {*s.parts} <= {*possible}]:
        possible = {key: score for key, score in possible.items() if key not in lacking}
    if track.headline.key not in possible:
        raise OrganizerError(f"{track.name}: the labels have no item for {track.headline.key}.")
    return tuple(possible.values())


def _with_scored_targets(track: Track, truth: pd.DataFrame, score: Score) -> Score:
    """For one value of the breakdown, a mean over targets covers those that have a scored row."""
    if score.breakdown is None or score.function or len(score.targets) < 2:
        return score
    targets = [track.targets[name] for name in score.targets]
    if any(column.name not in truth for target in targets for column in target.columns):
        return score
    scored = tuple(t.name for t in targets if selected(track, truth, score, t).any())
    return replace(score, targets=scored or score.targets)


def _has_labels(track: Track, truth: pd.DataFrame, score: Score, findings: Findings) -> bool:
    targets = [track.targets[name] for name in score.targets] if track.kind != "intervals" else []
    if any(column.name not in truth for target in targets for column in target.columns):
        return False
    for condition in (c for c in score.where if c.comparison == "!=" and c.column in track.hidden):
        if not meets(track, truth, [replace(condition, comparison="==")]).any():
            kind = f"`{condition}` leaves out no row, so it may be misspelt"
            findings.add(kind, "Compare it with the labels.", warning=True, private=True)
    for target in [*targets] if targets else [None]:
        rows = selected(track, truth, score, target)
        if not rows.any():
            if score.breakdown:
                return False
            kind = f"No item of this phase counts for {score.key}, so it is 0"
            findings.add(kind, "Nothing in the entry; it is so for everyone.", warning=True)
        elif target and score.metric == "auc":
            values = mapped(score, target, truth[target.name])[rows]
            if not np.isin(values, (0, 1)).all():
                raise OrganizerError(
                    f"{track.name}, {score.key}: auc needs a truth of 0 or 1, and {target.name} "
                    "has other values."
                )
    return True
