"""What commands know of an organizer's folders."""

from pathlib import Path
from typing import Any

from affectbench.declarations.resolver import SETTINGS
from affectbench.files.yaml_file import read_yaml

DATA = "data"
"""Where a challenge keeps real labels and raw files. None of it belongs in git."""


def settings_in(folder: Path) -> dict[str, Any]:
    """What a track's folder states in its `settings.yaml`, if it has one."""
    entries = read_yaml(folder / SETTINGS).entries() if (folder / SETTINGS).exists() else {}
    return {name: field.value for name, field in entries.items()}
