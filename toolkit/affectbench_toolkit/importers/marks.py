"""The columns `private` and `scored`: draw the private groups, and keep them at each import."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Findings, describe
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reading.table import fold, to_number
from affectbench.reference import LABELS, PRIVATE, label_header
from affectbench.reference.groups import people_columns, people_of
from affectbench.reference.label_rows import YES_OR_NO
from affectbench.reference.selection import group_name
from affectbench.reference.sides import MEANINGS, can_be_private
from affectbench.track import DATASET, GROUP, SCORED, Track
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.showing.sentences import counted

_WITHDRAWING = {word for word, means in YES_OR_NO.items() if not means}
HIDING = {word for word, means in MEANINGS.items() if means == 1}
DRAW = "private-draw.csv"
"""Beside the labels: the share and the seed that their private rows were drawn with."""


def marked(
    track: Track, rows: pd.DataFrame, folder: Path, draw: tuple[float, int] | None, log: ImportLog
) -> pd.DataFrame:
    """One phase's rows with these columns as they are to replace the labels in `folder`."""
    earlier = _earlier_marks(track, folder)
    rows = _with_private_rows(track, rows, earlier, folder, draw, log)
    return _without_idle_columns(track, rows, earlier)


def _earlier_marks(track: Track, folder: Path) -> pd.DataFrame:
    """The ids and groups in a folder's labels, with their columns `scored` and `private`."""
    file = folder / LABELS
    if not (file.is_file() and file.stat().st_size):
        return pd.DataFrame()
    wanted = {*track.id, *track.unit, track.group, GROUP.name, SCORED.name, PRIVATE.name}
    # The whole header, so that its line is found.
    columns = [replace(c, optional=True, numeric=False) for c in label_header(track)]
    findings = Findings(secret=True)
    if (table := read_delimited(Source.at(file), columns, findings)) is None:
        raise OrganizerError(
            f"nothing was imported. {file} cannot be read, and it may say which rows are private. "
            f"Mend or delete it.\n{describe(findings.problems)}"
        )
    return pd.DataFrame({name: table.text(name) for name in table.cells if name in wanted})


def says(rows: pd.DataFrame, column: str, words: set[str]) -> np.ndarray:
    """Which rows have one of these words in the column, in any letter case."""
    if column not in rows:
        return np.zeros(len(rows), bool)
    codes, cells = pd.factorize(rows[column])
    found = [fold(str(cell).strip()) in words for cell in cells]
    return np.array([*found, "" in words])[codes]


def _without_idle_columns(track: Track, rows: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Without `scored` and `private` if they mark no row, unless the labels have them so already.

    The source's column may be for another phase. Were it written here too, this phase's labels
    would look changed, and its entries would be scored again.
    """
    idle = {SCORED.name: {"", *YES_OR_NO} - _WITHDRAWING}
    idle |= {PRIVATE.name: {*MEANINGS} - HIDING} if can_be_private(track) else {}
    for name, words in idle.items():
        if name not in rows or not says(rows, name, words).all():
            continue
        if name in earlier and len(earlier) == len(rows) and says(earlier, name, words).all():
            rows = rows.assign(**{name: earlier[name].to_numpy()})
        else:
            rows = rows.drop(columns=name)
    return rows


def _with_private_rows(
    track: Track,
    rows: pd.DataFrame,
    earlier: pd.DataFrame,
    folder: Path,
    draw: tuple[float, int] | None,
    log: ImportLog,
) -> pd.DataFrame:
    """One phase's rows, marked by the source, by `draw` (percent and seed), or as before."""
    if not can_be_private(track):
        if draw:
            raise click.UsageError(f"{track.name} has a column of its own named private.")
        return rows
    was_private = says(earlier, PRIVATE.name, HIDING)
    if PRIVATE.name in rows and not says(rows, PRIVATE.name, {""}).all():
        if draw:
            raise click.UsageError("The source has a column private, so leave out --private.")
    elif draw or was_private.any():
        groups, before = _groups(track, rows), _earlier_draw(folder)
        is_kept = was_private.any() and (draw is None or draw == before)
        known = _known(track, rows, groups, earlier, was_private) if is_kept else {}
        # Beside marks that were made by hand, a new group is private.
        percent, seed = draw or before or (100, 0)
        private = _drawn(track, rows, groups, known, percent, seed, log)
        rows = rows.assign(**{PRIVATE.name: np.where(groups.isin(private), "yes", "no")})
        if is_kept:
            log.notes.append(f"The private groups of {folder / LABELS} stay private.")
    if was_private.any():
        now = _names(rows[says(rows, PRIVATE.name, HIDING)], track.id)
        if lost := len(set(_names(earlier[was_private], track.id)) - set(now)):
            were = f"{counted(lost, track.item_name)} that {folder / LABELS} had as private"
            log.notes.append(f"Not private after this import: {were}.")
    return rows


def _earlier_draw(folder: Path) -> tuple[float, int] | None:
    try:
        percent, seed = (folder / DRAW).read_text("utf-8-sig").split()[1].split(",")
        return (float(percent), int(seed)) if 0 < to_number(percent) < 100 else None
    except (OSError, ValueError, IndexError):
        return None


def _names(rows: pd.DataFrame, columns: Sequence[str | None]) -> pd.Series:
    """Each row's values as one text. Spellings that the scorer may take for one are one."""
    names = np.full(len(rows), "", object)
    for column in (column for column in dict.fromkeys(columns) if column in rows):
        codes, cells = pd.factorize(rows[column])
        spelled = [f"/{group_name(str(cell))}" for cell in cells]
        names += np.array([*spelled, "/"], object)[codes]
    return pd.Series(names, dtype=object)


def _groups(track: Track, rows: pd.DataFrame) -> pd.Series:
    """The name of each row's group, as the scorer resamples them."""
    is_stated = GROUP.name in rows and not says(rows, GROUP.name, {""}).all()
    column = track.group or (GROUP.name if is_stated and GROUP.name not in track.targets else None)
    dataset = DATASET if track.datasets else None
    names = _names(rows, [dataset, *([column] if column else track.unit)])
    for title in people_columns(track, rows) if len(rows) and not column else ():
        if (people := people_of(rows[title], pd.factorize(names)[0])) is not None:
            return names.where(people == "", _names(rows, [dataset]) + "/" + people)
    return names


def _known(
    track: Track, rows: pd.DataFrame, groups: pd.Series, earlier: pd.DataFrame, private: np.ndarray
) -> dict[str, bool]:
    """Whether each group was private. It is known by its items, or else by its name."""
    marks = pd.Series(private)
    by_item = _names(rows, track.id).map(marks.groupby(_names(earlier, track.id)).max())
    by_name = marks.groupby(_groups(track, earlier)).max()
    return by_name.to_dict() | by_item.dropna().astype(bool).groupby(groups).max().to_dict()


def _drawn(
    track: Track,
    rows: pd.DataFrame,
    groups: pd.Series,
    known: dict[str, bool],
    percent: float,
    seed: int,
    log: ImportLog,
) -> list[str]:
    """The private groups: the first in an order that their names and the seed decide.

    Each dataset, and each value of a public breakdown, gives its share. Withdrawn groups count
    too, so that withdrawing one moves no other.
    """
    parts = [DATASET if track.datasets else None]
    parts += [track.breakdown] if track.breakdown in (*track.id, *track.public) else []
    table = pd.DataFrame({"part": _names(rows, parts), "name": groups})
    table["scored"] = ~says(rows, SCORED.name, _WITHDRAWING)
    table = table.drop_duplicates().sort_values("part")
    table = table.groupby("name").agg({"part": "first", "scored": "any"})
    if table["scored"].sum() < 2:
        raise log.failure(f"Private rows need two groups or more, and {track.name} has fewer.")
    table["lot"] = [hashlib.sha256(f"private/{seed}{n}".encode()).hexdigest() for n in table.index]
    table = table.sort_values("lot")
    within = table.groupby("part")
    place = (within.cumcount() + 0.5) / within["lot"].transform("size")
    scored = table[table["scored"]]
    several = [of for _, of in scored.groupby("part") if len(of) > 1] or [scored]
    first, last = -np.inf, np.inf
    # Each part gets a group on both sides, unless the sides are settled already.
    for of in () if known else several:
        place[of.index[0]], place[of.index[-1]] = first, last
    place.update(
        pd.Series({name: first if was else last for name, was in known.items()}, dtype=float)
    )
    due = int(len(table) * percent / 100 + 0.5)
    count = np.clip(due, (place == first).sum(), (place < last).sum())
    return list(place.sort_values(kind="stable").index[:count])
