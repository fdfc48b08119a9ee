"""A command replaces or deletes only its own kind of output, which it knows by the content."""

import re
import zipfile
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

IsOwn = Callable[[Path], bool]

_HEAD_BYTES = 2**16


def check(paths: Iterable[Path], is_own: IsOwn, command: str) -> None:
    """Raise if one of `paths` holds something that `command` did not write."""
    for path in paths:
        if path.is_dir():
            raise IsADirectoryError(0, "this is a folder. Move it away", str(path))
        if path.exists() and not (path.is_file() and (not path.stat().st_size or is_own(path))):
            problem = (
                f"this is not an output of `{command}`, and would be lost. Nothing was changed. "
                "Choose another output, or move the file away."
            )
            raise FileExistsError(0, problem, str(path))


def starts_with(path: Path, pattern: str) -> bool:
    """Whether a regular expression matches the start of a text file."""
    with path.open("rb") as stream:
        return bool(re.match(pattern, stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace")))


def is_page(path: Path) -> bool:
    """Whether this is one of our pages. Each has the first line of `report.css`."""
    return path.is_file() and starts_with(path, r"(?s)<!doctype html>.*?/\* For any page: \.note")


def zipped(path: Path) -> list[zipfile.ZipInfo]:
    """The files in a zip. A file of another kind has none."""
    with (
        suppress(zipfile.BadZipFile, NotImplementedError, ValueError),
        zipfile.ZipFile(path) as zip_,
    ):
        return zip_.infolist()
    return []


def check_entry_zip(path: Path, new: Collection[str], command: str) -> None:
    """Raise if a zip of the prediction files `new` would replace more than predictions."""

    def is_prediction_file(member: zipfile.ZipInfo) -> bool:
        # `zips.write` dates no file, and other programs do.
        is_packed = member.date_time == zipfile.ZipInfo().date_time
        return member.filename in new or (is_packed and not re.search(r"/|\.py$", member.filename))

    check([path], lambda _: set(map(is_prediction_file, zipped(path))) == {True}, command)
