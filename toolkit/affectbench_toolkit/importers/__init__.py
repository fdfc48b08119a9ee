"""One module a corpus. A module that defines `IMPORTER` is found by itself."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from affectbench_toolkit.importers.declaration import Importer


@cache
def all_importers() -> dict[str, Importer]:
    """Every importer by its corpus's name."""
    modules = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__))
    return {m.IMPORTER.name: m.IMPORTER for m in modules if hasattr(m, "IMPORTER")}
