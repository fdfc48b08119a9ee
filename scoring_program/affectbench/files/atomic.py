"""Write a file, or a set of files, whole or not at all. Private ones stay out of git."""

import json
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from affectbench.errors import OrganizerError
from affectbench.files import git, ownership

UNFINISHED = "UNFINISHED-UPDATE"
"""Holds the new and the old files while a set is replaced. It stays if the command is killed."""

_PLAN = "plan.json"
_HOW_TO_FINISH = "Run `{command}` again as before: it first moves the new files into place."


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` only if the block succeeds."""
    with ExitStack() as cleanup:
        draft = _work_folder(path.parent, cleanup) / "new"
        yield draft
        if private:
            keep_private(path.parent, [path.name])
        draft.replace(path)


def write(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace `path` with `content`; text is written as UTF-8."""
    with replacing(path, private=private) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing_files(
    folder: Path,
    command: str,
    remove: Iterable[str] = (),
    *,
    private: bool = True,
    is_own: ownership.IsOwn = lambda path: True,
) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files replace those in `folder`.

    Files named in `remove` go in the same step, and all others stay. An error changes nothing,
    and it is one if `is_own` is false for a file that would go.

    After a kill, `folder` never shows old and new files together, `check_finished` tells the user
    to repeat `command` (such as "affectbench rank"), and the next call finishes the replacement.
    """
    finish(folder)
    with ExitStack() as cleanup:
        work = _work_folder(folder, cleanup)
        (work / "new").mkdir()
        yield work / "new"
        new = _files_in(work / "new")
        removed = sorted(set(remove) - set(new))
        ownership.check((folder / name for name in new + removed), is_own, command)
        if private:
            keep_private(folder, new)
        plan = {"command": command, "new": new, "removed": removed}
        (work / _PLAN).write_text(json.dumps(plan))
        (work / "README.txt").write_text(_HOW_TO_FINISH.format(command=command) + "\n")
        _swap(work, folder, new, removed)


def keep_private(folder: Path, names: Sequence[str]) -> None:
    """See to it that git does not stage these files, which are about to be written."""
    git.check_untracked(folder / name for name in names)
    git.ignore(folder, names)


def check_finished(path: Path) -> None:
    """Raise if a killed command was replacing `path`, or files in it. Call it before reading."""
    for spelled in {path.absolute(), path.resolve()}:
        for folder in (spelled, *spelled.parents):
            if not (file := folder / UNFINISHED / _PLAN).is_file():
                continue
            plan = json.loads(file.read_text())
            if any((folder / n).is_relative_to(spelled) for n in plan["new"] + plan["removed"]):
                raise OrganizerError(
                    f"`{plan['command']}` has not finished replacing the files in {folder}. "
                    + _HOW_TO_FINISH.format(command=plan["command"])
                )


def finish(folder: Path) -> bool:
    """Complete the replacement that a killed command left in `folder`. True if there was one."""
    pending = folder / UNFINISHED
    if not (pending / _PLAN).is_file():
        return False
    waiting = _files_in(pending / "new")
    for name in waiting + json.loads((pending / _PLAN).read_text())["removed"]:
        (folder / name).unlink(missing_ok=True)
    for name in waiting:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (pending / "new" / name).replace(folder / name)
    shutil.rmtree(pending.replace(_draft_in(folder)))
    return True


def _swap(work: Path, folder: Path, new: list[str], removed: list[str]) -> None:
    """Move all old files out, then all new ones in. The first rename marks the folder."""
    pending = folder / UNFINISHED
    old = [name for name in new + removed if (folder / name).exists()]
    moves = [
        (work, pending),
        *((folder / name, pending / "old" / name) for name in old),
        *((pending / "new" / name, folder / name) for name in new),
        (pending, work),
    ]
    done = 0
    with ExitStack() as new_folders:
        try:
            for source, target in moves:
                _make_folder(target.parent, new_folders)
                source.replace(target)
                done += 1
        except BaseException:
            # An interrupt can come between a rename and its count.
            done += done < len(moves) and not moves[done][0].exists()
            # If a step back fails too, the mark stays, and the next call finishes.
            for source, target in reversed(moves[:done]):
                target.replace(source)
            raise


def _draft_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}{git.DRAFT_SUFFIX}"


def _work_folder(folder: Path, cleanup: ExitStack) -> Path:
    """A folder for drafts that ignores itself, since a kill leaves it behind."""
    _make_folder(work := _draft_in(folder), cleanup)
    cleanup.callback(shutil.rmtree, work, ignore_errors=True)
    git.add_patterns(work, ["*"])
    return work


def _files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def _make_folder(folder: Path, cleanup: ExitStack) -> None:
    """Make `folder` and its parents. Those that are still empty at `cleanup` go again."""
    for path in (*reversed(folder.parents), folder):
        if not path.exists():
            path.mkdir(exist_ok=True)
            cleanup.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
