"""Match an entry's rows to the manifest's items."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from affectbench.problems import SHOWN_PER_FILE, Findings, suggestion
from affectbench.reading.columns import media_stem as media_stem
from affectbench.reading.table import Table


def finder(
    known: Sequence[str], loosely: Callable[[str], str] = str.casefold
) -> Callable[[str], int]:
    """A look-up of positions in `known`, or -1. A loose spelling counts if it fits one name."""
    exact = {name: at for at, name in enumerate(known)}
    fits = Counter(map(loosely, known))
    loose = {loosely(name): at for name, at in exact.items() if fits[loosely(name)] == 1}
    return lambda name: exact[name] if name in exact else loose.get(loosely(name), -1)


def locate(
    table: Table, column: str, known: Sequence[str], loosely: Callable[[str], str] = str.casefold
) -> np.ndarray:
    """Each row's position in `known`; -1 where its name was reported as unknown."""
    positions = table.map(column, finder(known, loosely), np.int64)

    def fix(row: int) -> str:
        hint = suggestion(str(table.cells[column][row]), known[:5000])
        return f"Use the names in this phase's manifest.{hint}"

    table.flag(positions < 0, "An item is not in the manifest", fix, column)
    return positions


def report_missing(
    names: Sequence[str], kind: str, file: str, findings: Findings, total: int | None = None
) -> None:
    """Report the manifest's items that the entry lacks; `names` may be the first of `total`."""
    shown = names[:SHOWN_PER_FILE]
    for at, name in enumerate(shown):
        count = (total or len(names)) - len(shown) + 1 if at == 0 else 1
        fix = "Predict everything in this phase's manifest; the template lists it."
        findings.add(kind, fix, file=file, value=name, count=count)


def one_row_each(
    table: Table, column: str, known: Sequence[str], loosely: Callable[[str], str] = str.casefold
) -> Table:
    """The table in the order of `known`, after reporting unknown, repeated and missing items."""
    positions = locate(table, column, known, loosely)
    repeated = pd.Series(positions).duplicated().to_numpy() & (positions >= 0)

    def fix(row: int) -> str:
        return (
            f"Keep either this row or line {table.lines[np.argmax(positions == positions[row])]}."
        )

    table.flag(repeated, "An item appears twice", fix, column)
    missing = [known[at] for at in np.setdiff1d(np.arange(len(known)), positions)]
    report_missing(missing, "An item is missing", table.file, table.findings)
    return table.take(np.argsort(positions, kind="stable"))
