import os

import pytest

from affectbench.files.walking import files_in, walk


@pytest.fixture
def root(tmp_path):
    for name in ("root/a/1.wav", "root/a/.hidden", "root/__MACOSX/2.wav", "other/3.wav", "secret"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {"root/b": "other", "root/c": "other", "other/back": "root", "root/a/up": "."}
    for name, target in (links | {"root/gone": "nowhere"}).items():
        (tmp_path / name).symlink_to(tmp_path / target)
    return tmp_path / "root"


def test_links_are_followed_under_each_name_but_never_in_a_circle_or_upwards(root):
    assert list(files_in(root)) == ["a/1.wav", "b/3.wav", "c/3.wav"]
    assert files_in(root / "missing") == files_in(root / "a/1.wav") == {}


def test_a_search_meets_each_folder_once(root):
    (root / "a/up").unlink()
    found = [(folder.name, names) for folder, names in walk(root, root / "c")]
    assert found == [("root", ["gone"]), ("a", ["1.wav"]), ("b", ["3.wav"])]


def test_an_unreadable_folder_is_not_left_out_in_silence(root, monkeypatch):
    def scandir(path, real=os.scandir):
        if os.fspath(path).endswith("a"):
            raise PermissionError
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(PermissionError):
        files_in(root)
    assert [folder.name for folder, _ in walk(root, strict=False)] == ["root", "b"]
