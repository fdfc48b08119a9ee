"""Walk a folder. Junk is passed over, and links are followed, since corpora are often linked."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from affectbench.reading import is_junk


def walk(*roots: Path, once: bool = True, strict: bool = True) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with the names of its files, in order.

    A folder that several links lead to comes `once`, or else under each name, and then no link is
    followed upwards. If `strict`, a folder that cannot be read is an error.
    """
    seen: set[Path] = set()
    waiting: list[tuple[Path, tuple[Path, ...]]] = [(r, ()) for r in roots[::-1] if r.is_dir()]
    while waiting:
        folder, above = waiting.pop()
        real = folder.resolve()
        if real in seen if once else any(parent.is_relative_to(real) for parent in above):
            continue
        seen.add(real)
        for _, inner, names in islice(os.walk(folder, onerror=_fail if strict else None), 1):
            yield folder, sorted(name for name in names if not is_junk(name))
            kept = sorted((name for name in inner if not is_junk(name)), reverse=True)
            waiting += [(folder / name, (*above, real)) for name in kept]


def _fail(error: OSError) -> None:
    raise error


def files_in(folder: Path) -> dict[str, Path]:
    """The files by relative name, sorted by it."""
    paths = (parent / name for parent, names in walk(folder, once=False) for name in names)
    return dict(sorted((p.relative_to(folder).as_posix(), p) for p in paths if p.is_file()))


def unfolded(paths: Mapping[str, Path]) -> dict[str, Path]:
    """The same files by name, with each folder replaced by the files in it."""
    files: dict[str, Path] = {}
    for name, path in paths.items():
        inside = {f"{name}/{inner}": file for inner, file in files_in(path).items()}
        files |= inside if path.is_dir() else {name: path}
    return files
