"""The index that `collect` writes beside the entries. It has the names that file names cannot."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from affectbench.errors import raise_problems
from affectbench.problems import Findings
from affectbench.reading import is_junk
from affectbench.reading.columns import Column
from affectbench.reading.delimited import read_delimited
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import fold
from affectbench_toolkit.showing.cells import csv_text, from_cell
from affectbench_toolkit.showing.sentences import tidy

INDEX = "entries.csv"
_COLUMNS = tuple(map(Column, ("file", "team", "account", "sha256")))


def sha256(path: Path) -> str:
    """A file's hash. For a folder, the hash of what `sha256sum` prints for its sorted files."""
    if not path.is_dir():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    lines = "".join(f"{sha256(path / name)}  {name}\n" for name in names if not is_junk(name))
    return hashlib.sha256(os.fsencode(lines)).hexdigest()


@dataclass(frozen=True)
class IndexRow:
    """A downloaded zip, and the entry on the site that it came from."""

    file: str
    team: str
    account: str
    entry: int
    dated: datetime


def write_index(folder: Path, rows: Iterable[IndexRow]) -> None:
    """List the zips in `folder`, each with its hash."""
    table = [["file", "team", "account", "entry", "dated", "sha256"]]
    for row in rows:
        dated, digest = row.dated.isoformat(timespec="seconds"), sha256(folder / row.file)
        table.append([row.file, row.team, row.account, str(row.entry), dated, digest])
    (folder / INDEX).write_bytes(csv_text(table, "\r\n").encode("utf-8-sig"))


def read_index(folder: Path) -> dict[str, tuple[str, str]]:
    """Each zip's team and hash by its name. Empty if `collect` did not write the folder."""
    path, findings = folder / INDEX, Findings()
    if not (path.is_file() and _is_index(path)):
        return {}
    table = read_delimited(Source.at(path, str(path)), _COLUMNS, findings)
    cells = [table.names(column.name) for column in _COLUMNS] if table is not None else []
    raise_problems(findings, "the index of entries")
    files, teams, accounts, hashes = ([tidy(from_cell(c)) for c in column] for column in cells)
    # Anyone can type a rival's name, so accounts with one name stay apart.
    uses = Counter(map(fold, teams))
    return {
        file: (team if uses[fold(team)] == 1 else f"{team} ({account})", digest)
        for file, team, account, digest in zip(files, teams, accounts, hashes, strict=True)
    }


def _is_index(path: Path) -> bool:
    """An entry's own table may have the same name, and be large."""
    # Column names are ASCII in every encoding.
    start = Source.at(path).read(2**12).decode("ascii", "ignore").replace("\0", "")
    header = find_header(start.replace("\r", "\n"), _COLUMNS)
    return header is not None and header.known > 1
