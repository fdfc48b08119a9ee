"""Decide which groups of a phase are private, and keep them so from one import to the next."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import pandas as pd

from affectbench.reading.table import to_number
from affectbench.reference import LABELS, PRIVATE
from affectbench.reference.groups import people_columns, people_of
from affectbench.reference.selection import group_name
from affectbench.reference.sides import can_be_private
from affectbench.track import DATASET, GROUP, SCORED, Track
from affectbench_toolkit.importers.earlier import HIDING, WITHDRAWING, says
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.sentences import counted

DRAW = "private-draw.csv"
"""Beside the labels: the share and the seed that their private rows were drawn with."""


def with_private_rows(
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


def draw_table(draw: tuple[float, int]) -> pd.DataFrame:
    """The content of `DRAW`."""
    return pd.DataFrame([draw], columns=["percent", "seed"])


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
    table["scored"] = ~says(rows, SCORED.name, WITHDRAWING)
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
