"""Tracks with one row an item."""

import numpy as np
import pandas as pd

from affectbench.kinds.cells import read_targets
from affectbench.kinds.ids import Tables, locate, own_ids, report_missing, rows_for
from affectbench.kinds.scale_warnings import warn_of_scale
from affectbench.reading.table import Table
from affectbench.targets.target import QUESTION, Arrays
from affectbench.track import Track


def check(track: Track, items: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """One row for each item, in the manifest's order."""
    pieces = [
        _check_file(track, rows_for(file, items), table, file.dataset) for file, table in tables
    ]
    if tables[0][1].findings.problems:
        return pd.DataFrame()
    return pieces[0] if len(pieces) == 1 else pd.concat(pieces, join="inner").sort_index()


def _check_file(
    track: Track, items: pd.DataFrame, table: Table, dataset: str | None
) -> pd.DataFrame:
    positions = locate(table, track, items)
    rows_of_item = np.bincount(positions + 1, minlength=len(items) + 1)[1:]
    if (rows_of_item > 1).any():
        repeated = pd.Series(positions).duplicated().to_numpy() & (positions >= 0)

        def fix(row: int) -> str:
            first = int(table.lines[np.argmax(positions == positions[row])])
            if first == table.lines[row]:
                return "Keep either this row or the earlier one in its line."
            return f"Keep either this row or {table.findings.position(table.file, first)}."

        table.flag(repeated, "An item appears twice", fix, own_ids(track)[-1])
    if not rows_of_item.all():
        missing = items[rows_of_item == 0]
        report_missing(missing, track, "An item is missing", table.file, table.findings)
    cells = read_targets(table, track, dataset)
    if table.findings.problems:
        return pd.DataFrame()
    if QUESTION in items:
        cells |= _read_answers(track, items[QUESTION].iloc[positions], table, cells)
    if (positions[1:] < positions[:-1]).any():
        order = np.empty_like(positions)
        order[positions] = np.arange(len(positions))
        cells = {name: values[order] for name, values in cells.items()}
    predictions = pd.DataFrame(cells, items.index, copy=False)
    warn_of_scale(track.within(dataset), predictions, table.file, table.findings)
    return predictions


def _read_answers(track: Track, questions: pd.Series, table: Table, cells: Arrays) -> Arrays:
    found = {}
    for target in track.targets.values():
        if target.reading and target.reading.source in cells:
            # As they were sent, since a box shows which of their words is the final answer.
            sent, answers = table.text(target.reading.source), cells[target.reading.source]
            found[target.name], unclear = target.read_answers(questions, list(sent))
            problem, fix = target.unclear
            kind = f"An answer to the {target.name} question {problem}"
            table.flag(unclear & (answers != ""), kind, fix, target.reading.source, warning=True)
    return found
