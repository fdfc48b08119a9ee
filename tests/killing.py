"""Shows what a command leaves behind if it is killed at any of its renames."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from affectbench import OrganizerError
from affectbench.files import atomic


def contents(folder):
    """The files that a user sees in `folder`, without drafts and unfinished work."""
    found = {p.relative_to(folder): p for p in folder.rglob("*") if p.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if name.parts[0] != atomic.UNFINISHED
        and not name.parts[0].endswith(".part")
        and name.name != ".gitignore"
    }


def killed_at_each_rename(run, folder):
    """Call `run` once; then put `folder` back as it was before each rename, and yield each time.

    A killed process cleans nothing up, so a copy taken just before a rename is what it leaves.
    """
    with tempfile.TemporaryDirectory() as scratch:
        copies = []

        def copying_first(rename):
            def wrapper(source, target, **options):
                if Path(target).resolve().is_relative_to(folder.resolve()):
                    copies.append(shutil.copytree(folder, Path(scratch, str(len(copies)))))
                return rename(source, target, **options)

            return wrapper

        with (
            mock.patch("os.replace", copying_first(os.replace)),
            mock.patch("os.rename", copying_first(os.rename)),
        ):
            run()
        assert copies, "the command renamed nothing"
        for copy in copies:
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
            yield


def assert_survives_kills(run, folder, read=None):
    """Wherever `run` is killed, `folder` is all old, or is marked and `run` again makes it all new.

    `folder` holds the old files. `run` replaces them, the same way each time. `read`, if given,
    runs a later command on `folder` and returns click's result; it must say how to finish.
    """
    old, new, marked = contents(folder), {}, 0

    def run_and_record():
        run()
        new.update(contents(folder))

    for _ in killed_at_each_rename(run_and_record, folder):
        now = contents(folder)
        if not (folder / atomic.UNFINISHED).exists():
            assert now in (old, new)
            continue
        marked += 1
        assert now.items() <= old.items() or now.items() <= new.items()
        with pytest.raises(OrganizerError, match="again"):
            atomic.check_finished(folder)
        if read:
            result = read()
            assert result.exit_code == 3 and "has not finished" in result.output, result.output
        run()
        assert contents(folder) == new and not (folder / atomic.UNFINISHED).exists()
    assert old != new and marked
