"""Find a track's module in a package that has one for each track."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from affectbench.track import Track


def track_module(package: str, track: Track) -> ModuleType | None:
    """The module of `package` that is named after the track, if there is one."""
    name = f"{package}.{track.name.replace('-', '_')}"
    return import_module(name) if find_spec(name) else None
