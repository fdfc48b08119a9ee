"""What a corpus's module declares, is given and returns."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import pandas as pd

from affectbench.tracks.declaration import Track
from affectbench_toolkit.importers.report import Report

PARTITION = "_partition"


@dataclass(frozen=True)
class Job:
    """One run of an importer."""

    sources: Sequence[Path]
    partitions: Collection[str]
    """Those that become a phase. The others need not be read."""
    report: Report


@dataclass(frozen=True)
class TrackRows:
    """One track's labels, for all phases together."""

    track: Track
    rows: pd.DataFrame
    """The columns of `labels.csv`, and `PARTITION` if the source has partitions.

    A column whose name starts with `_` is not written.
    """
    settings: Mapping[str, Any] = field(default_factory=dict)
    media: Callable[[pd.DataFrame], Mapping[str, pd.DataFrame]] = lambda rows: {}
    """The tables for `media/`, by file name, given one phase's rows. Entries see them."""


@dataclass(frozen=True)
class Importer:
    """A subcommand of `affectbench import`."""

    name: str
    about: str
    """The subcommand's help."""
    read: Callable[..., Sequence[TrackRows]]
    """Called with a `Job` and, by keyword, the values of `options`."""
    options: Sequence[click.Option] = ()
    partitions: Mapping[str, str | None] = field(default_factory=dict)
    """The corpus's partitions in lower case, each with its default phase, if any."""
    subject: str = "subject"
    """The column whose values a split keeps on one side."""
