"""One module a track. A module that defines `TRACK` is found by itself."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from affectbench.tracks.declaration import Track


@cache
def all_tracks() -> dict[str, Track]:
    """Every track by its name, in the order of tables and pages."""
    modules = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__))
    tracks = [module.TRACK for module in modules if hasattr(module, "TRACK")]
    return {track.name: track for track in sorted(tracks, key=lambda track: track.position)}
