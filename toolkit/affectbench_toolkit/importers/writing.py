"""Write an import whole or not at all: draft it, load it as the scorer will, move it into place."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import pandas as pd
import yaml

from affectbench import atomic
from affectbench.reference import LABELS, load_reference
from affectbench.settings import parse_settings, stated_settings
from affectbench_toolkit.importers.declaration import TrackRows

_SETTINGS = "settings.yaml"

Placed = Sequence[tuple[str, TrackRows, pd.DataFrame]]
"""Each phase with a track and its rows there."""


def write(
    placed: Placed, beside: Mapping[str, pd.DataFrame], output: Path, *, overwrite: bool
) -> list[str]:
    """Write each track's files, and the tables `beside` the phases. Returns a line a folder.

    Other files in those folders, such as recordings, stay as they are.
    """
    if atomic.finish(output):
        click.echo(f"Finished the interrupted import in {output}.")
    contents: dict[Path, pd.DataFrame | str] = {}
    settings = []
    for phase, labels, rows in placed:
        folder = Path(phase, labels.track.name)
        contents[folder / LABELS] = rows[[name for name in rows if not name.startswith("_")]]
        contents |= {folder / "media" / name: table for name, table in labels.media(rows).items()}
        before, after = _settings(labels, output / folder)
        if after != before:
            contents[folder / _SETTINGS] = yaml.safe_dump(after or {"format": 1}, sort_keys=False)
        settings.append(parse_settings(labels.track, after, str(output / folder / _SETTINGS)))
    existing = [str(output / name) for name in contents if (output / name).exists()]
    if existing and not overwrite:
        listed = "\n  ".join(existing)
        raise click.UsageError(f"Add --overwrite to replace these files:\n  {listed}")
    contents |= {Path(name): table for name, table in beside.items()}

    lines = []
    with atomic.replacing_files(output, "affectbench import") as draft:
        for name, content in contents.items():
            _save(content, draft / name)
        for (phase, labels, rows), checked in zip(placed, settings, strict=True):
            folder = Path(phase, labels.track.name)
            groups = load_reference(labels.track, draft / folder, checked).groups
            size = f"{len(rows):,} rows, {groups.max() + 1:,} groups"
            lines.append(f"{output / folder / LABELS}: {size}")
    return lines


def _settings(labels: TrackRows, folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The folder's settings before and after. The organizer's stay; the demo mark goes."""
    stated = stated_settings(folder)
    parse_settings(labels.track, stated, str(folder / _SETTINGS))
    before = stated if isinstance(stated, dict) else {}
    kept = {name: value for name, value in before.items() if name != "demo"}
    return before, {**kept, **labels.settings}


def _save(content: pd.DataFrame | str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8")
    else:
        content.to_csv(path, index=False, lineterminator="\n")
