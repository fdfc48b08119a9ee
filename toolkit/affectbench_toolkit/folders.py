"""List a folder's files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from affectbench.reading import is_junk
from affectbench.resolver import SETTINGS
from affectbench.yaml_file import read_yaml

DATA = "data"
"""Where a challenge keeps real labels and raw files. None of it belongs in git."""


def files_in(folder: Path) -> dict[str, Path]:
    """The files by relative name, without junk. Links are followed: corpora are often linked."""
    files: dict[str, Path] = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent).resolve()
        folders[:] = [
            name
            for name in folders
            if not is_junk(name) and not here.is_relative_to((here / name).resolve())
        ]
        found = (Path(parent, name) for name in names if not is_junk(name))
        files |= {file.relative_to(folder).as_posix(): file for file in found if file.is_file()}
    return files


def unfolded(paths: Mapping[str, Path]) -> dict[str, Path]:
    """The same files by name, with each folder replaced by the files in it."""
    files: dict[str, Path] = {}
    for name, path in paths.items():
        inside = {f"{name}/{inner}": file for inner, file in files_in(path).items()}
        files |= inside if path.is_dir() else {name: path}
    return files


def settings_in(folder: Path) -> dict[str, Any]:
    """What a track's folder states in its `settings.yaml`, if it has one."""
    entries = read_yaml(folder / SETTINGS).entries() if (folder / SETTINGS).exists() else {}
    return {name: field.value for name, field in entries.items()}
