"""Which rows are resampled, folded and kept private together."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from affectbench.kinds.ids import codes_of
from affectbench.metrics.arrays import renumbered
from affectbench.reading.columns import plain
from affectbench.reading.table import Table
from affectbench.reference.manifest_rows import changes
from affectbench.reference.selection import group_name, values_of
from affectbench.track import DATASET, GROUP, PEOPLE, Track


def people_columns(track: Track, titles: Iterable[str]) -> list[str]:
    """The columns that say who was recorded, unless the track gives them another role."""
    taken = [*track.targets, *(c.name for t in track.answered for c in t.label_columns)]
    # A few subjects may have all long recordings, so their ids alone do not make them groups.
    taken += track.id if track.kind == "intervals" else ()
    free = (
        []
        if track.group
        else [name for name in map(plain, PEOPLE) if name not in map(plain, taken)]
    )
    found = {plain(str(title)): title for title in titles}
    return [found[name] for name in free if name in found]


def people_of(cells: pd.Series, units: np.ndarray) -> np.ndarray | None:
    """Each row's person as a `group_name`, or "" if unknown. `units` count from 0.

    None if people cannot be the groups: there is only one, or a unit has several.
    """
    codes, texts = pd.factorize(cells)
    merged, names = pd.factorize(np.array(["", *(group_name(str(t)) for t in texts)], object))
    person, of_unit = merged[codes + 1], np.zeros(units.max() + 1, np.intp)
    is_known = person > 0
    of_unit[units[is_known]] = person[is_known]
    if (person != of_unit[units])[is_known].any() or (of_unit == of_unit[0]).all():
        return None
    found: np.ndarray = names[of_unit[units]]
    return found


def groups_of(track: Track, table: Table, rows: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Each row's group number, and the columns that decide it.

    Equal names in two datasets are two groups.
    """
    units = codes_of(rows, track.unit)
    # The rows are sorted by their ids.
    is_in_runs = set(track.unit) == set(track.id[: len(track.unit)])
    units = np.cumsum(changes(units)) - 1 if is_in_runs else renumbered(units)[0]
    is_stated = GROUP.name in rows and GROUP.name not in track.targets
    if column := track.group or (GROUP.name if is_stated else None):
        return _stated(track, table, rows, column, units), column
    for column in people_columns(track, table.cells):
        if (people := people_of(pd.Series(table.categories(column)), units)) is not None:
            codes, names = pd.factorize(people)
            # Where the person is unknown, the unit is a group of its own.
            codes = np.where((names == "")[codes], len(names) + units, codes)
            return _by_dataset(track, rows, codes), column
    own = [name for name in track.unit if not (track.datasets and name == DATASET)]
    return units, " and ".join(own or track.unit)


def _stated(
    track: Track, table: Table, rows: pd.DataFrame, column: str, units: np.ndarray
) -> np.ndarray:
    values = values_of(track, rows, column).array
    codes = values.codes
    names = np.array([*map(group_name, values.categories.tolist()), None], object)
    table.flag((names == "")[codes], "A cell is empty", "Fill it in.", column)
    groups = _by_dataset(track, rows, pd.factorize(names)[0][codes])
    if units[-1] + 1 < len(units):
        opening = np.unique(units, return_index=True)[1]
        fix = f"Give all rows of one {', '.join(track.unit)} the same {column}."
        differ = groups != groups[opening][units]
        table.flag(differ, f"Rows that belong together differ in {column}", fix)
    return groups


def _by_dataset(track: Track, rows: pd.DataFrame, codes: np.ndarray) -> np.ndarray:
    if track.datasets:
        codes = codes * len(rows[DATASET].array.categories) + rows[DATASET].array.codes
    return renumbered(codes)[0]
