"""A track's `settings.yaml`."""

from pathlib import Path
from typing import Any

import yaml

from affectbench.errors import OrganizerError
from affectbench.problems import printable, suggestion
from affectbench.tracks.declaration import Setting, Track, one_of

FORMAT = 1


def _format(value: Any) -> int:
    if value != FORMAT or isinstance(value, bool):
        raise ValueError(f"this release reads format {FORMAT}; a later one needs a later release")
    return FORMAT


COMMON = (
    Setting("format", FORMAT, "The version of the folder's format.", _format),
    Setting("demo", False, "Marks synthetic labels; reports then say DEMO.", one_of(True, False)),
)


def parse_settings(track: Track, stated: object, where: str) -> dict[str, Any]:
    """The stated settings, checked, and the defaults of the rest. `where` opens any message."""
    stated = {} if stated is None else stated
    if not isinstance(stated, dict):
        raise OrganizerError(f"{where}: write one `name: value` a line.")
    known = {setting.name: setting for setting in (*COMMON, *track.settings)}
    settings = {name: setting.default for name, setting in known.items()}
    faults = []
    for name, value in stated.items():
        if name not in known:
            hint = suggestion(str(name), known) or f" It has {', '.join(known)}."
            faults.append(f"{where}: {track.name} has no setting '{printable(name)}'.{hint}")
            continue
        try:
            settings[name] = known[name].parse(value)
        except ValueError as error:
            faults.append(f"{where}: {name}: {error}.")
    if faults:
        raise OrganizerError("\n".join(faults))
    return settings


def stated_settings(folder: Path) -> object:
    """What `settings.yaml` in a track's folder says, unchecked; None without that file."""
    path = folder / "settings.yaml"
    # Scoring by the defaults instead would give wrong numbers without a word.
    for near in folder.glob("[Ss]etting*"):
        if near.name != path.name and not path.exists():
            raise OrganizerError(f"{near} is not read. Rename it to {path.name}.")
    try:
        return yaml.safe_load(path.read_bytes()) if path.exists() else None
    except (yaml.YAMLError, OSError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise OrganizerError(f"{path}{line}: this cannot be read as YAML in UTF-8.") from None
