"""Read the CSV files that the judges send back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from affectbench import atomic
from affectbench.errors import OrganizerError
from affectbench.problems import Findings, describe
from affectbench.reading import TABLE_SUFFIXES, is_junk
from affectbench.reading.columns import Column, plain
from affectbench.reading.formats import read_table
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, fold, to_number
from affectbench_toolkit.judging.key import KEY_FILE, Key, read_key

_COLUMNS = tuple(map(Column, ("judge", "code", "rating")))
_UNREADABLE = (".xls", ".ods", ".numbers", ".zip")


@dataclass(frozen=True)
class Returned:
    """The key and the ratings in a folder."""

    folder: Path
    files: list[Path]
    key: Key
    ratings: np.ndarray
    """A row for each of the key's answers and a column for each judge; NaN where not rated."""


def read_returned(folder: Path, tracks: Collection[str]) -> Returned:
    """Read every table under the folder that `judge` wrote for one of `tracks`."""
    atomic.check_finished(folder)
    key = read_key(folder)
    if key.track not in tracks:
        raise OrganizerError(
            f"the ratings in {folder} are of {key.track}, which is not ranked here."
        )
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (*TABLE_SUFFIXES, *_UNREADABLE)
        and path.name != KEY_FILE
        and not is_junk(path.relative_to(folder).as_posix())
    ]
    return Returned(folder, files, key, _merged(folder, files, key))


def _merged(folder: Path, paths: Sequence[Path], key: Key) -> np.ndarray:
    """A judge may send several files, such as a partial one and the full one, if they agree."""
    findings = Findings()
    ratings = np.full((len(key.answers), len(key.judges)), np.nan)
    origins: dict[tuple[int, int], str] = {}
    for path in paths:
        source = Source.at(path, path.relative_to(folder).as_posix())
        if path.suffix.lower() in _UNREADABLE:
            fix = "If it holds ratings, save or unpack them as CSV. Then move it out of the folder."
            findings.add("A file is in a format that is not read", fix, file=source.name)
        elif (table := read_table(source, _COLUMNS, findings)) is not None:
            for line, cell, rating in _rated(table, key):
                if cell not in origins:
                    ratings[cell], origins[cell] = rating, f"{source.name}, line {line}"
                elif ratings[cell] != rating:
                    kind = "A judge rated one answer in two ways"
                    fix = f"It differs from {origins[cell]}. Keep only the judge's latest file."
                    findings.add(kind, fix, file=source.name, line=line)
    if findings.problems:
        raise OrganizerError(f"the ratings cannot be used.\n{describe(findings.problems)}")
    if not origins:
        raise OrganizerError(
            f"{folder} holds no ratings yet. Put the CSV files that the judges saved into it."
        )
    return ratings


def _rated(table: Table, key: Key) -> list[tuple[int, tuple[int, int], float]]:
    """The line, the answer and judge, and the rating of each sound row that has a rating."""
    table = table.take(table.text("rating") != "")
    codes = {answer.code: at for at, answer in enumerate(key.answers)}
    answers = table.map("code", lambda text: codes.get(fold(text), -1), int)
    fix = f"The file belongs to other pages than this {KEY_FILE}, or its codes were edited."
    table.flag(answers < 0, "An answer's code is unknown", fix, "code")

    names = {plain(judge): at for at, judge in enumerate(key.judges)}
    judges = table.map("judge", lambda text: names.get(plain(text), -1), int)
    table.flag(judges < 0, "A judge is unknown", f"Use one of: {', '.join(key.judges)}.", "judge")

    labels = {fold(label): point for point, label in key.scale.items()}
    values = table.map("rating", lambda text: labels.get(fold(text), to_number(text)), float)
    on_scale = np.isin(values, list(key.scale))
    fix = f"Write a whole number from {min(key.scale)} to {max(key.scale)}, or leave it empty."
    table.flag(~on_scale, "A rating is not on the scale", fix, "rating")
    sound = np.flatnonzero(on_scale & (answers >= 0) & (judges >= 0))
    return [(int(table.lines[at]), (answers[at], judges[at]), values[at]) for at in sound]
