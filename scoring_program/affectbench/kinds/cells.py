"""Read the targets of an entry's table."""

import numpy as np

from affectbench.kinds.text_warnings import warn_of_gaps, warn_of_texts
from affectbench.reading.table import Table
from affectbench.targets.target import QUESTION, Arrays
from affectbench.track import Track


def read_targets(table: Table, whole: Track, dataset: str | None = None) -> Arrays:
    """Every target that the table has, by column. Those that its dataset lacks are missing."""
    cells: Arrays = {}
    track = whole.within(dataset)
    for target in track.answered:
        lacking = [column.name for column in target.columns if column.name not in table]
        if not lacking:
            cells |= target.read(table)
            warn_of_gaps(table, target, cells, has_questions=QUESTION in track.public)
        for name in lacking if len(lacking) < len(target.columns) or not target.optional else ():
            fix = f"Give all columns of {target.name}{', or none' * target.optional}."
            table.findings.add("A column is missing", fix, file=table.file, column=name)
    lacked = whole.dataset(dataset).without if dataset else ()
    for target in whole.answered:
        for name in (column.name for column in target.columns if column.name in lacked):
            cells[name] = target.as_column([None]).repeat(len(table))
    texts = [t.name for t in track.answered if t.is_text and t.name in cells]
    empty = {name: cells[name] == "" for name in texts}
    if texts and np.all(list(empty.values())):
        # After another problem, such as a missing field, this would only distract from it.
        if not table.findings.problems:
            fix = f"Fill in {', '.join(texts)} on every line."
            table.findings.add("Every text in the file is empty", fix, file=table.file)
        return cells
    for name, rows in empty.items():
        table.flag(rows, "An empty text scores 0", "Write words in it.", name, warning=True)
        warn_of_texts(table, name, cells[name], track.language)
    return cells
