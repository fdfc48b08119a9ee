"""What `git add -A` stages after private files are written."""

import shutil

import pytest

from affectbench.files import atomic
from killing import killed_at_each_rename
from repository import Repository

NAMES = ["a b.csv", "[1].csv", "#x.csv", "!y.csv", "end ", "a*", "back\\slash", "情感.csv", "l\nb"]


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Repository(tmp_path)


def write(folder, names):
    with atomic.replacing_files(folder, "affectbench x") as draft:
        for name in names:
            atomic.write(draft / name, "secret")


@pytest.mark.parametrize("rules", ["", "*.log", "!*.csv\r\n!*\r\n", "*\n!*.csv\n!.gitignore\n"])
def test_among_the_users_files_only_ours_are_ignored(repository, tmp_path, rules):
    atomic.write(tmp_path / ".gitignore", "!*\n")
    own = {f"out/{name}" for name in ("1.csv", "ab.csv", "old/own.csv", "old/a b.csv")}
    for name in own:
        atomic.write(tmp_path / name, "mine")
    (tmp_path / "out/.gitignore").write_bytes(rules.encode())
    (tmp_path / "out/old/.gitignore").write_text("!*\n")
    before = repository.add_all()
    repository.git("rm", "-r", "--cached", ".")
    write(tmp_path / "out", [*NAMES, "old/labels.csv", "new/deep/labels.csv"])
    assert repository.add_all() == before and "out/ab.csv" in before
    assert (once := repository.files())["out/.gitignore"].startswith(rules.encode())
    write(tmp_path / "out", NAMES)
    assert repository.files() == once


def test_a_line_that_a_later_one_undoes_is_written_again(repository, tmp_path):
    (tmp_path / ".gitignore").write_text("/labels.csv\n!*.csv\n")
    atomic.write(tmp_path / "labels.csv", "secret", private=True)
    assert repository.add_all() == {".gitignore"}


def test_a_linked_ignore_file_is_not_relied_on(repository, tmp_path):
    (tmp_path / "rules").write_text("/labels.csv\n")
    (tmp_path / ".gitignore").symlink_to("rules")
    atomic.write(tmp_path / "labels.csv", "secret", private=True)
    assert repository.add_all() == {".gitignore", "rules"}


def test_a_new_or_empty_folder_ignores_itself_before_there_is_a_repository(tmp_path):
    (tmp_path / "empty").mkdir()
    for folder in (tmp_path / "empty", tmp_path / "a/new"):
        write(folder, ["key.json"])
        (folder / "returned.csv").write_text("ratings")
    (tmp_path / "a/mine.txt").write_text("mine")
    assert Repository(tmp_path).add_all() == {"a/mine.txt"}


def test_the_working_folder_never_ignores_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, ["key.json"])
    (tmp_path / "later.txt").write_text("mine")
    assert Repository(tmp_path).add_all() == {".gitignore", "later.txt"}


@pytest.mark.parametrize("one", [True, False])
def test_a_kill_leaves_no_draft_to_stage(repository, tmp_path, one):
    atomic.write(tmp_path / "out/mine.txt", "mine")

    def run():
        if one:
            return atomic.write(tmp_path / "out/key", "secret", private=True)
        return write(tmp_path / "out", ["key", "final/labels.csv"])

    for _ in killed_at_each_rename(run, tmp_path / "out"):
        assert b"secret" in repository.files().values()
        assert repository.add_all() <= {"out/mine.txt", "out/.gitignore"}


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_tracked_file_gets_nothing_private(
    repository, tmp_path, monkeypatch, has_git, is_deleted
):
    atomic.write(tmp_path / "my out/labels.csv", "demo")
    (tmp_path / "link").symlink_to("my out")
    repository.add_all()
    if is_deleted:
        shutil.rmtree(tmp_path / "my out")
        (tmp_path / "my out").mkdir()
    if not has_git:
        monkeypatch.setenv("PATH", "")
    before = repository.files()
    for folder in ("my out", "link"):
        with pytest.raises(FileExistsError, match="git tracks"):
            write(tmp_path / folder, ["a.csv", "labels.csv"])
    assert repository.files() == before
    write(tmp_path / "out", ["labels.csv"])
