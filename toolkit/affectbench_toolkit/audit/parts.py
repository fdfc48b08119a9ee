"""What a track's audit is given, and what it is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Findings, describe
from affectbench.reading.columns import Column
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reference import GROUP, LABELS, Reference, load_reference
from affectbench.settings import parse_settings, stated_settings
from affectbench.tracks.declaration import Track
from affectbench_toolkit.per_track import track_module

_SUBJECT = Column("subject", optional=True, aliases=("speaker",))
_NAMED = 8


@dataclass(frozen=True)
class Labelled:
    """One track in one phase."""

    reference: Reference
    stated: pd.DataFrame
    """The file's own cells in its own order, with columns that the scorer ignores."""

    @property
    def track(self) -> Track:
        """The track."""
        return self.reference.manifest.track

    @property
    def rows(self) -> pd.DataFrame:
        """The labels as the scorer reads them."""
        return self.reference.labels.rows


@dataclass(frozen=True)
class Section:
    """A titled table, or a sentence in its place."""

    title: str
    about: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Chapter:
    """The audit of one track in one phase."""

    phase: str
    track: str
    size: str
    alerts: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


def particular(track: Track, name: str, default: Any = None) -> Any:
    """What the track's module here defines under `name`."""
    return getattr(track_module(__name__.rpartition(".")[0], track), name, default)


def load(track: Track, folder: Path) -> Labelled:
    """Read a track's folder. Raises `OrganizerError` as the scorer would."""
    settings = parse_settings(track, stated_settings(folder), str(folder / "settings.yaml"))
    reference = load_reference(track, folder, settings | particular(track, "SETTINGS", {}))
    declared = (*track.manifest_columns, *track.label_columns, *particular(track, "COLUMNS", ()))
    columns = {column.name: column for column in (_SUBJECT, GROUP, *declared)}
    findings = Findings(secret=True)
    table = read_delimited(Source.at(folder / LABELS), list(columns.values()), findings)
    if table is None:
        raise OrganizerError(f"{folder} cannot be audited.\n{describe(findings.problems)}")
    cells = {
        name: values if columns[name].numeric and values.dtype != object else table.text(name)
        for name, values in table.cells.items()
    }
    return Labelled(reference, pd.DataFrame(cells))


def listed(names: Sequence[object]) -> str:
    """The first few names, as in a sentence."""
    shown = [str(name) for name in names[:_NAMED]]
    shown += [f"{len(names) - _NAMED:,} more"] * (len(names) > _NAMED)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
