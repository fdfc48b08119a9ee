"""What a published result must state for anyone with the files to get the same table."""

import hashlib
import os
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import click

from affectbench.reading import is_junk


@dataclass(frozen=True)
class InputFile:
    """A file or folder that the result rests on."""

    about: str
    name: str
    sha256: str


@dataclass(frozen=True)
class Record:
    """The making of a ranking."""

    title: str
    date: date
    command: str
    files: list[InputFile]
    seed: int


def input_file(about: str, path: Path) -> InputFile:
    """The record's row for a file or folder."""
    return InputFile(about, _quoted(_relative(path)), sha256(path))


def sha256(path: Path) -> str:
    """A file's hash. For a folder, the hash of what `sha256sum` prints for its sorted files."""
    if not path.is_dir():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    lines = "".join(f"{sha256(path / name)}  {name}\n" for name in names if not is_junk(name))
    return hashlib.sha256(os.fsencode(lines)).hexdigest()


def command_line(context: click.Context, leave_out: Collection[str]) -> str:
    """The running command with its defaults, for a POSIX shell, one argument a line."""
    lines = [f"affectbench {context.info_name}"]
    for parameter in context.command.params:
        given = context.params[parameter.name or ""]
        if given is None or parameter.name in leave_out:
            continue
        flag = f"{parameter.opts[0]} " if isinstance(parameter, click.Option) else ""
        values = given if isinstance(given, tuple) else [given]
        texts = {_relative(v) if isinstance(v, Path) else str(v) for v in values}
        lines += [flag + _quoted(text) for text in sorted(texts)]
    return " \\\n  ".join(lines)


def _relative(path: Path) -> str:
    """From the current folder if it lies there: a public page should not show a home folder."""
    text = (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
    return f"./{text}" if text.startswith("-") else text


def _quoted(text: str) -> str:
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(text)) + "'"
