"""Replacing a set of files."""

from pathlib import Path

import pytest

from affectbench import OrganizerError
from affectbench.files import atomic
from killing import assert_survives_kills, contents, killed_at_each_rename

OLD = {"a/one": b"old", "two": b"old", "stale": b"old", "other/kept": b"kept"}
NEW = {"a/one": b"new", "two": b"new", "b/c/three": b"new"}
AFTER = NEW | {"other/kept": b"kept"}
RENAMES = 8


@pytest.fixture
def folder(tmp_path):
    for name, content in OLD.items():
        atomic.write(tmp_path / "out" / name, content)
    return tmp_path / "out"


def replace(folder):
    with atomic.replacing_files(
        folder, "affectbench x", ["stale", "two", "no"], private=False
    ) as draft:
        for name, content in NEW.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)


def test_new_files_arrive_named_ones_go_and_others_stay(folder):
    replace(folder)
    assert contents(folder) == AFTER
    assert sorted(path.name for path in folder.iterdir()) == ["a", "b", "other", "two"]


def test_a_kill_at_any_rename_mixes_nothing(folder):
    assert_survives_kills(lambda: replace(folder), folder)


def test_finishing_loses_no_file_even_if_it_is_killed_too(folder):
    for _ in killed_at_each_rename(lambda: replace(folder), folder):
        if not (folder / atomic.UNFINISHED).exists():
            continue
        for _ in killed_at_each_rename(lambda: atomic.finish(folder), folder):
            assert atomic.finish(folder) and contents(folder) == AFTER


def test_only_readers_of_the_replaced_files_are_stopped(folder):
    kills = killed_at_each_rename(lambda: replace(folder), folder)
    next(kills), next(kills)
    for name in ("a", "a/one", "b/c", "stale", "other/../a"):
        with pytest.raises(OrganizerError, match="Run `affectbench x` again"):
            atomic.check_finished(folder / name)
    atomic.check_finished(folder / "other")


@pytest.mark.parametrize("failing", range(RENAMES))
@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_an_error_at_any_rename_changes_nothing(folder, monkeypatch, failing, error):
    before, calls, rename = sorted(folder.rglob("*")), [], Path.replace

    def flaky(path, target):
        calls.append(path)
        fails = len(calls) == failing + 1
        if not (fails and error is OSError):
            rename(path, target)
        if fails:
            raise error

    monkeypatch.setattr(Path, "replace", flaky)
    with pytest.raises(error):
        replace(folder)
    assert contents(folder) == OLD and sorted(folder.rglob("*")) == before


def test_an_error_while_drafting_leaves_no_folder(tmp_path):
    with pytest.raises(ZeroDivisionError), atomic.replacing_files(tmp_path / "a" / "b", "x"):
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_a_folder_in_the_way_is_not_replaced(folder):
    (folder / "b" / "c" / "three").mkdir(parents=True)
    with pytest.raises(IsADirectoryError):
        replace(folder)
    assert contents(folder) == OLD
