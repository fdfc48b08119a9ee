"""Keep files out of git, whether or not there is a repository yet, and without needing git."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath

IGNORE_FILE = ".gitignore"
DRAFT_SUFFIX = ".part"
_HEADING = "# Private files of affectbench."
_ALL = "*"


def ignore(folder: Path, names: Iterable[str]) -> None:
    """Have git ignore the files or folders of these relative names. Call it before writing them.

    The first folder on the way to each that is new or empty ignores itself, as a virtual
    environment does. Without one, the name gets a line in the `.gitignore` beside it, which
    outranks all others.
    """
    patterns: dict[Path, list[str]] = defaultdict(list)
    for name in map(PurePosixPath, names):
        way = [folder / parent for parent in reversed(name.parents)]
        if whole := next(filter(_is_all_private, way), None):
            patterns[whole] = [_ALL]
        else:
            escaped = re.sub(r"[\\*?\[\] ]", r"\\\g<0>", name.name)
            # A pattern cannot hold a line break.
            patterns[way[-1]].append("/" + re.sub(r"[\r\n]", "?", escaped))
    for place, lines in patterns.items():
        add_patterns(place, lines)


def add_patterns(folder: Path, patterns: Iterable[str]) -> None:
    """Add to the folder's `.gitignore` those that it lacks. Its own lines stay."""
    file, present = folder / IGNORE_FILE, _patterns_in(folder)
    lacking = [line for line in map(os.fsencode, patterns) if line not in present]
    if not lacking or _ALL.encode() in present:
        return
    folder.mkdir(parents=True, exist_ok=True)
    before = file.read_bytes() if file.is_file() else b""
    if file.is_symlink():
        # git does not follow such a link.
        file.unlink()
        file.write_bytes(before)
    heading = [] if _HEADING.encode() in present else [b""] * bool(before) + [_HEADING.encode()]
    unended = [b""] * (before[-1:] not in (b"", b"\n"))
    with file.open("ab") as stream:
        stream.write(b"\n".join([*unended, *heading, *lacking, b""]))


def check_untracked(paths: Iterable[Path], instead: str = "Choose another output") -> None:
    """Raise if a repository has one of `paths` in its index, since ignoring it has no effect."""
    by_root: dict[Path, dict[bytes, Path]] = defaultdict(dict)
    for path in paths:
        real = path.parent.resolve() / path.name
        if root := next((parent for parent in real.parents if (parent / ".git").exists()), None):
            by_root[root][os.fsencode(real.relative_to(root).as_posix())] = path
    for root, named in by_root.items():
        for name in _in_index(root, named):
            problem = (
                "git tracks this file, so your next commit would hold private data. Nothing was "
                f"changed. {instead}, or first untrack the file with `git rm --cached`."
            )
            raise FileExistsError(0, problem, str(named[name]))


def _in_index(root: Path, names: Iterable[bytes]) -> list[bytes]:
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z"]
        listing = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
        listed = set(listing.split(b"\0"))
        return [name for name in names if name in listed]
    # A container may have the repository and no git. The index has each name after its length.
    with suppress(OSError):
        index = (root / ".git" / "index").read_bytes()
        return [name for name in names if bytes([len(name) % 256]) + name + b"\0" in index]
    return []


def _is_all_private(folder: Path) -> bool:
    if _ALL.encode() in _patterns_in(folder):
        return True
    # Users go on to put their own files where they work, however empty it is now.
    is_workplace = folder.exists() and folder.samefile(Path())
    return not is_workplace and all(path.suffix == DRAFT_SUFFIX for path in folder.glob("*"))


def _patterns_in(folder: Path) -> set[bytes]:
    """The lines that no later `!` line can undo."""
    file = folder / IGNORE_FILE
    lines = file.read_bytes().splitlines() if file.is_file() and not file.is_symlink() else []
    return set(takewhile(lambda line: not line.startswith(b"!"), reversed(lines)))
