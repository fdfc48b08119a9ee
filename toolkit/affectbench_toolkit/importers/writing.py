"""Write an import whole or not at all: draft it, load it as the scorer will, move it into place."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import pandas as pd
import yaml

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
    with _scratch(output) as scratch:
        for name, content in contents.items():
            _save(content, scratch / "new" / name)
        for (phase, labels, rows), checked in zip(placed, settings, strict=True):
            folder = Path(phase, labels.track.name)
            groups = load_reference(labels.track, scratch / "new" / folder, checked).groups
            size = f"{len(rows):,} rows, {groups.max() + 1:,} groups"
            lines.append(f"{output / folder / LABELS}: {size}")
        _move(list(contents), scratch, output)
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


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for path in (*reversed(folder.parents), folder):
        if not path.exists():
            path.mkdir()
            undo.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _scratch(output: Path) -> Iterator[Path]:
    """A folder inside `output`, so that a move from it is a rename."""
    with ExitStack() as stack:
        _make_folder(output, stack)
        yield Path(stack.enter_context(TemporaryDirectory(prefix=".import-", dir=output)))


def _move(names: Sequence[Path], scratch: Path, output: Path) -> None:
    with ExitStack() as undo:
        for at, name in enumerate(names):
            target, old = output / name, scratch / f"old-{at}"
            if target.is_dir():
                raise click.UsageError(f"{target} is a folder. Move it away.")
            _make_folder(target.parent, undo)
            if target.exists():
                target.replace(old)
                undo.callback(old.replace, target)
            else:
                undo.callback(target.unlink, missing_ok=True)
            (scratch / "new" / name).replace(target)
        undo.pop_all()
