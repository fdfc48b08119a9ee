"""The hash of an entry, as the record and `collect`'s index give it."""

import hashlib
import os
from pathlib import Path

from affectbench.reading import is_junk


def sha256(path: Path) -> str:
    """A file's hash. For a folder, the hash of what `sha256sum` prints for its sorted files."""
    if not path.is_dir():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    lines = "".join(f"{sha256(path / name)}  {name}\n" for name in names if not is_junk(name))
    return hashlib.sha256(os.fsencode(lines)).hexdigest()
