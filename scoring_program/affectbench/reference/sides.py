"""The column `private`, which parts the labels into a public and a private side."""

from dataclasses import replace

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Finding, Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.table import Table, fold
from affectbench.reference.label_rows import YES_OR_NO
from affectbench.reference.parts import Reference, Side
from affectbench.reference.selection import covered, values_of
from affectbench.track import DATASET, SCORED, Track

PRIVATE = Column("private", "`yes` keeps an item's label off the site.", optional=True)
_BLANK, _UNCLEAR = 2, -1
MEANINGS = YES_OR_NO | {"private": 1, "public": 0, "": _BLANK}


def can_be_private(track: Track) -> bool:
    """False if the track declares a column or a target of that name, which then means that."""
    declared = spellings([*track.manifest_columns, *track.label_columns])
    return PRIVATE.name not in {*declared, *map(plain, track.targets)}


def private_rows(track: Track, table: Table, scored: np.ndarray) -> tuple[Table, np.ndarray]:
    """The table without the column, and which of its rows are private."""
    if PRIVATE.name not in table or not can_be_private(track):
        return table, np.zeros(len(table), bool)
    flags = table.map(PRIVATE.name, lambda text: MEANINGS.get(fold(text), _UNCLEAR), np.int8)
    fix = "Write yes or no."
    table.flag(flags == _UNCLEAR, "A value is neither yes nor no", fix, PRIVATE.name)
    if (flags == 0).any() and (flags == 1).any():
        # Taken for a no, a row that was forgotten would be uploaded.
        kind = "A cell is empty, while others say yes or no"
        table.flag(scored & (flags == _BLANK), kind, fix, PRIVATE.name)
    cells = {name: values for name, values in table.cells.items() if name != PRIVATE.name}
    return replace(table, cells=cells), flags == 1


def check_groups(whole: Reference, table: Table, items: pd.Index, private: np.ndarray) -> None:
    """Report the scored rows that are on another side than their group's first."""
    groups = whole.groups[whole.truth.index.get_indexer(items)]
    opening = np.unique(groups, return_index=True)[1]
    name = whole.grouped_by
    table.flag(
        private != private[opening][groups],
        "Rows of one group differ in private",
        f"Give all rows of one {name} the same value: a group is private or public as a whole.",
    )


def only(track: Track, table: Table, kept: np.ndarray) -> Table:
    """With all other rows not scored, and blank but for their public columns."""
    public = {c.name for c in (*track.manifest_columns, *track.optional_manifest_columns)}
    cells = {
        name: values
        if name in public
        else np.where(kept, values, np.nan if values.dtype.kind == "f" else np.array("", object))
        for name, values in table.cells.items()
    }
    cells[SCORED.name] = np.array(["no", "yes"], object)[kept.astype(np.intp)]
    return replace(table, cells=cells, factorized={})


def check_headline(found: Reference, whole: Reference) -> None:
    """Stop if a side has no item for the headline or a part of it, which would then be 0."""
    for score in (s for s in found.behind([found.track.headline.key]) if not s.formula):
        masks = (covered(found.track, of.truth, score) for of in (found, whole))
        if any(anywhere.any() and not here.any() for here, anywhere in zip(*masks, strict=True)):
            raise OrganizerError(f"no item counts for {score.key}.")


def lacks(found: Reference, whole: Reference, side: Side) -> tuple[Finding, ...]:
    """Warnings of the datasets, classes and other values that only the other side has."""
    track, findings = found.track, Findings()
    fix = "If that is not meant, change the column private, or import with another --seed."
    for name in track.datasets_in(whole.truth):
        if name not in track.datasets_in(found.truth):
            kind = f"{track.dataset(name).title} has no {side} row, so the {side} scores omit it"
            findings.add(kind, fix, warning=True)
    classes = [
        name for name, target in track.targets.items() if target.is_single and target.classes
    ]
    parts = [track.breakdown, *(score.per for score in track.scores)]
    for name in dict.fromkeys(filter(None, [*parts, *classes])):
        sides = [of.truth if name in of.truth else of.labels.rows for of in (found, whole)]
        if (name == DATASET and track.datasets) or any(name not in rows for rows in sides):
            continue
        here, anywhere = (values_of(track, rows, name).nunique() for rows in sides)
        if here < anywhere:
            kind = f"A value of {name} has no {side} row, so the two sides measure different things"
            findings.add(kind, fix, warning=True, private=True)
    return findings.warnings
