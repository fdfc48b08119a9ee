"""What a track declares. Pages, templates, leaderboards and reports derive from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.table import Table, fold

Settings = Mapping[str, Any]
Arrays = dict[str, Any]
"""Columns or statistics by name, each an array with the same first axis."""


@dataclass(frozen=True)
class Setting:
    """A key of `settings.yaml`. `parse` raises a ValueError that says what is expected."""

    name: str
    default: Any
    about: str
    parse: Callable[[Any], Any]
    signed: bool = True
    """Whether the signature shows it. A path does not; `Tally.provenance` stands in for it."""


def one_of(*allowed: object) -> Callable[[Any], Any]:
    """A `Setting.parse` for a fixed list of values."""

    def parse(value: Any) -> Any:
        if not any(type(value) is type(option) and value == option for option in allowed):
            names = ("null" if option is None else str(option).lower() for option in allowed)
            raise ValueError(f"use one of {', '.join(names)}")
        return value

    return parse


def class_names(value: Any) -> list[str]:
    """A `Setting.parse` for a list of classes."""
    if not isinstance(value, list) or not all(isinstance(v, str) and v.strip() for v in value):
        raise ValueError("write a list of class names, such as [negative, positive]")
    names = [fold(name.strip()) for name in value]
    if not names or len(set(names)) < len(names):
        raise ValueError("name at least one class, and each once")
    return names


@dataclass(frozen=True)
class Score:
    """A key of `scores.json`. Higher is better for all of them."""

    key: str
    title: str
    about: str
    low: float = 0.0
    high: float = 1.0
    optional: bool = False
    """Computed only for entries that give an optional column."""
    partial: bool = False
    """Another score on a part of the items; a leaderboard shows it only if it lists it."""


@dataclass(frozen=True)
class EntryFile:
    """A file of an entry: JSON Lines if its name says so, else a delimited table."""

    name: str
    columns: tuple[Column, ...]
    max_rows: int
    dataset: str | None = None
    """The file covers this dataset only, and is due only if the manifest has it."""
    any_name: bool = False
    """Known by its header too, so it may have any name."""
    in_pieces: bool = False
    """The rows may be spread over several files."""
    template_name: str | None = None
    """The name under which the challenge hands out the unanswered file."""

    @property
    def is_jsonl(self) -> bool:
        """Whether the file is JSON Lines."""
        return self.name.endswith(".jsonl")


@dataclass(frozen=True)
class Labels:
    """A track's hidden side, which only `Track.reduce` is given."""

    rows: pd.DataFrame
    """In the manifest's order. The column `item` is each row's position in the manifest."""
    settings: Settings
    folder: Path


@dataclass(frozen=True)
class Tally:
    """Additive statistics. Row i of each array belongs to the manifest's item `items[i]`."""

    items: np.ndarray
    sums: Arrays
    provenance: Mapping[str, str] = field(default_factory=dict)
    """What else the scores depend on (tokenizer, models), for the signature."""


@dataclass(frozen=True)
class WorkerNeeds:
    """What scoring one entry asks of the platform's worker."""

    stock_image: bool = True
    """Whether the stock image suffices."""
    reason: str = ""
    """If not, why: a clause without a full stop."""
    seconds: float = 0.0
    """A rough time on two CPU cores; 0 where it is negligible."""


@dataclass(frozen=True)
class Track:
    """All that shared code knows of a track."""

    name: str
    title: str
    position: int
    files: tuple[EntryFile, ...]
    manifest_columns: tuple[Column, ...]
    """The public columns of `labels.csv`."""
    label_columns: tuple[Column, ...]
    """The hidden ones."""
    key: tuple[str, ...]
    """The manifest columns that identify an item."""
    unit: tuple[str, ...]
    """Those that identify what is resampled, unless `labels.csv` has a `group` column."""
    read_items: Callable[[Table], Arrays]
    """Parses the manifest columns."""
    read_labels: Callable[[Table, pd.DataFrame, Settings], Arrays]
    """Parses the hidden columns, given the table and its items, both in the manifest's order."""
    check: Callable[[list[tuple[EntryFile, Table]], pd.DataFrame, Settings], Arrays]
    """Checks an entry's tables against the manifest. The result is used only if they are valid."""
    reduce: Callable[[pd.DataFrame, Labels, Findings], Tally]
    """Compares checked predictions with the labels. It may warn, and never rejects."""
    finish: Callable[[Arrays, Settings], Arrays]
    """Turns summed statistics into scores, for every index of their first axis at once."""
    scores: Callable[[Settings], Sequence[Score]]
    """The pooled scores, headline first."""
    settings: tuple[Setting, ...] = ()
    datasets: Mapping[str, str] = field(default_factory=dict)
    """Titles by name. Each dataset gets its own copy of every score."""
    one_label_row: bool = True
    """Whether an item has exactly one row in `labels.csv`."""
    libraries: tuple[str, ...] = ()
    """What scoring imports and the stock image lacks, by the names that bundles pin."""
    entries_per_day: int | None = None
    """The challenge's own quota, as near as Codabench can express it."""
    free_text: tuple[str, ...] = ()
    """Label columns whose every value is a secret by itself, which no public file may quote."""
    worker_needs: Callable[[Settings, int], WorkerNeeds] = lambda settings, items: WorkerNeeds()
    """Given the number of items in the manifest."""
    reference_files: Callable[[Settings, Path], Sequence[str]] = lambda settings, folder: ()
    """The further files and folders that scoring reads in the track's folder, relative to it.

    They go into a bundle's reference data, never into its kit. Raises if one is missing.
    """

    @property
    def module(self) -> str:
        """The name of the track's modules, in every package that has one for each track."""
        return self.name.replace("-", "_")

    @property
    def defaults(self) -> dict[str, Any]:
        """The settings of an organizer who states none."""
        return {setting.name: setting.default for setting in self.settings}

    @property
    def headline(self) -> Score:
        """The score that ranks the track."""
        return self.scores(self.defaults)[0]

    def all_scores(self, settings: Settings, datasets: Iterable[str] | None = None) -> list[Score]:
        """The pooled scores, then those of each dataset (by default, of all)."""
        pooled = list(self.scores(settings))
        return pooled + [
            replace(score, key=f"{score.key}_{name}", title=f"{score.title} {self.datasets[name]}")
            for name in (self.datasets if datasets is None else datasets)
            for score in pooled
        ]

    def files_for(self, manifest: pd.DataFrame) -> list[EntryFile]:
        """The files that an entry for this manifest needs."""
        present = set(manifest["dataset"]) if self.datasets else set()
        return [file for file in self.files if file.dataset in {None, *present}]
