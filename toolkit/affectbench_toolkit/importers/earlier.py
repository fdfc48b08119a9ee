"""The labels that an import replaces, and the columns that must not change them for nothing."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Findings, describe
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reading.table import fold
from affectbench.reference import LABELS, PRIVATE, label_header
from affectbench.reference.label_rows import YES_OR_NO
from affectbench.reference.sides import MEANINGS, can_be_private
from affectbench.track import GROUP, SCORED, Track

WITHDRAWING = {word for word, means in YES_OR_NO.items() if not means}
HIDING = {word for word, means in MEANINGS.items() if means == 1}


def earlier_marks(track: Track, folder: Path) -> pd.DataFrame:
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


def without_idle_columns(track: Track, rows: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Without `scored` and `private` if they mark no row, unless the labels have them so already.

    The source's column may be for another phase. Were it written here too, this phase's labels
    would look changed, and its entries would be scored again.
    """
    idle = {SCORED.name: {"", *YES_OR_NO} - WITHDRAWING}
    idle |= {PRIVATE.name: {*MEANINGS} - HIDING} if can_be_private(track) else {}
    for name, words in idle.items():
        if name not in rows or not says(rows, name, words).all():
            continue
        if name in earlier and len(earlier) == len(rows) and says(earlier, name, words).all():
            rows = rows.assign(**{name: earlier[name].to_numpy()})
        else:
            rows = rows.drop(columns=name)
    return rows
