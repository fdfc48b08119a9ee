"""What a published result must state for anyone with the files to get the same table."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from affectbench.reference import LABELS, Reference
from affectbench_toolkit.results.judging.key import KEY_FILE
from affectbench_toolkit.results.judging.returned import Returned
from affectbench_toolkit.results.ranking.entries import Entry
from affectbench_toolkit.results.ranking.index import sha256


def input_files(
    reference: Path,
    references: Mapping[str, Reference],
    entries: Sequence[Entry],
    returned: Returned | None,
) -> list[tuple[str, str, str]]:
    """The labels, the entries, their index and the ratings: what each is, its name and its hash."""
    files = [(f"Labels of {name}", r.labels.folder / LABELS) for name, r in references.items()]
    if reference.is_file():
        files = [("The bundle, with the labels", reference)]
    for entry in entries:
        role = "Excluded entry of" if entry.exclusion else "Entry of"
        files.append((f"{'Baseline' if entry.baseline else role} {entry.team}", entry.path))
    indexes = dict.fromkeys(entry.index for entry in entries)
    files += [("The teams' names", index) for index in indexes if index]
    if returned:
        files.append(("The judges' key", returned.folder / KEY_FILE))
        files += [("Ratings", file) for file in returned.files]
    return [(about, _quoted(_relative(path)), sha256(path)) for about, path in files]


def command_line(context: click.Context) -> str:
    """The running command with its defaults, for a POSIX shell, one argument a line."""
    lines = [f"affectbench {context.info_name}"]
    for parameter in context.command.params:
        given = context.params[parameter.name or ""]
        # No table depends on the earlier ranking, or on the private files.
        if given is None or given is False or parameter.name in ("previous", "review"):
            continue
        if given is True:
            lines.append(parameter.opts[0])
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
