"""Find a corpus's files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from affectbench.errors import OrganizerError
from affectbench.files.walking import walk

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".rar", ".7z")

Named = tuple[str, Path]
"""A file with its name in messages."""


def find_files(sources: Sequence[Path], *suffixes: str) -> dict[str, Path]:
    """The files named, and those with `suffixes` in the folders named, each once.

    The keys are the names for messages, and the paths are absolute.
    """
    found: dict[Path, str] = {}
    for source in sources:
        if source.is_file() and source.suffix.lower() in _ARCHIVES:
            raise OrganizerError(f"{source} is an archive. Unpack it, and give the folder.")
        # Links stay unresolved: download caches link telling names to hashed ones.
        root = Path(os.path.normpath(source.absolute()))
        for path in _below(root, suffixes) if root.is_dir() else [root]:
            found.setdefault(path, path.relative_to(root.parent).as_posix())
    names: dict[str, Path] = {}
    for path, name in found.items():
        names[str(path) if name in names else name] = path
    return names


def _below(root: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for folder, names in walk(root):
        yield from (folder / name for name in names if name.lower().endswith(suffixes))
