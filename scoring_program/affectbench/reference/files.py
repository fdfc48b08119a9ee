"""Read a manifest or a reference from a track's folder or a DataFrame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.errors import NoReference, OrganizerError, raise_problems
from affectbench.files.yaml_file import near
from affectbench.kinds import traces
from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.dataframe import read_dataframe
from affectbench.reading.delimited import read_delimited
from affectbench.reading.header import find_header
from affectbench.reading.lists import unpacked, with_lists
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_text
from affectbench.reference.groups import groups_of, people_columns
from affectbench.reference.label_rows import read_labels, scored_rows, truth_of
from affectbench.reference.manifest_rows import changes, read_items
from affectbench.reference.parts import Labels, Manifest, Reference, Side
from affectbench.reference.scores import possible_scores
from affectbench.reference.sides import (
    PRIVATE,
    can_be_private,
    check_groups,
    check_headline,
    lacks,
    only,
    private_rows,
)
from affectbench.track import GROUP, PEOPLE, SCORED, Track

LABELS, MANIFEST = "labels.csv", "manifest.csv"


def load_manifest(track: Track, source: Path | pd.DataFrame) -> Manifest:
    """From a track's folder or a DataFrame. No label is read."""
    if isinstance(source, Path):
        source /= LABELS if (source / LABELS).exists() else MANIFEST
    columns = (*track.manifest_columns, *track.optional_manifest_columns)
    _, items, first = read_items(track, _read(track, source, columns))
    return Manifest(track, items[first].reset_index(drop=True))


def load_reference(
    track: Track, source: Path | pd.DataFrame, *, complete: bool = True
) -> Reference:
    """From a track's folder or a DataFrame. `complete` is as for `reference_of`."""
    folder = source if isinstance(source, Path) else Path()
    file = source / LABELS if isinstance(source, Path) else source
    table = label_table(track, file, label_header(track))
    return reference_of(track, table, folder, complete=complete)


def public_labels(track: Track, folder: Path) -> pd.DataFrame:
    """A folder's labels as text, with nothing of the private rows that the manifest lacks.

    Columns that scoring does not read are left out, and the rows are in the manifest's order.
    """
    header = [replace(column, numeric=False) for column in label_header(track)]
    table, items, first = read_items(track, label_table(track, folder / LABELS, header))
    items = items.set_axis(np.cumsum(first) - 1)
    scored = scored_rows(track, table, items)
    table, private = private_rows(track, table, scored)
    kept = scored & ~private
    table = only(track, table, kept)
    names = dict.fromkeys([*(column.name for column in header), *sorted(table.cells)])
    columns = {name: table.text(name) for name in names if name in table}
    is_private = ~kept & items.index.isin(items.index[private])
    if private.any():
        columns[PRIVATE.name] = np.array(["no", "yes"], object)[is_private.astype(np.intp)]
    # An item's number of rows would tell its number of events.
    rows = pd.DataFrame(columns)[kept | (first & ~items.index.isin(items.index[kept]))]
    return rows.reset_index(drop=True)


def has_unread_columns(track: Track, folder: Path) -> bool:
    """Whether a folder's labels have a column that scoring does not read, such as an age."""
    header = with_lists(label_header(track))
    read = {"", *spellings(header), *map(plain, PEOPLE)}
    titles = map(plain, titles_of(track, folder / LABELS, header))
    return not (any(score.function for score in track.scores) or read.issuperset(titles))


def label_table(track: Track, file: Path | pd.DataFrame, header: Sequence[Column]) -> Table:
    """The columns of `header`, and those that a function or the groups may need."""
    columns = [replace(c, optional=True) if c.name in track.hidden else c for c in header]
    if any(score.function for score in track.scores):
        others = {plain(name): name for name in titles_of(track, file, columns)}
        known = {"", *spellings(with_lists(columns))}
        columns += [Column(name, is_id=True) for key, name in others.items() if key not in known]
    people = [n for n in people_columns(track, PEOPLE) if plain(n) not in spellings(columns)]
    table = _read(track, file, [*columns, *(Column(n, optional=True, is_id=True) for n in people)])
    for name, place in track.hidden.items():
        if name not in table:
            hint = near(name, titles_of(track, file, columns))
            raise OrganizerError(f"{place}: {table.file} has no column {name}.{hint}")
    return table


def label_header(track: Track) -> list[Column]:
    """The columns of `labels.csv`."""
    columns = [*track.manifest_columns, *track.label_columns, SCORED]
    columns += [*track.optional_manifest_columns, *[PRIVATE] * can_be_private(track)]
    return columns + [GROUP] * (track.group is None and GROUP.name not in spellings(columns))


def reference_of(track: Track, table: Table, folder: Path, *, complete: bool = True) -> Reference:
    """From a table with the columns of `label_header`, whose findings are secret.

    Unless `complete`, labels that lack a question which a score needs only draw a warning.
    """
    table, items, first = read_items(track, table)
    if track.time:
        traces.check_grid(track, items, table)
    manifest = Manifest(track, items if first.all() else items[first].reset_index(drop=True))
    items = items.set_axis(np.cumsum(first) - 1)
    scored = scored_rows(track, table, items)
    table, private = private_rows(track, table, scored)

    def covering(table: Table, scored: np.ndarray) -> Reference:
        table, rows, cells = read_labels(track, table, items, scored)
        truth = truth_of(track, table, rows, cells, complete=complete)
        groups, grouped_by = groups_of(track, table, rows)
        groups = groups[opening := changes(rows.index.to_numpy())]
        by_people = grouped_by in table and grouped_by not in truth
        people = table.categories(grouped_by)[opening] if by_people else None
        raise_problems(table.findings)
        if not track.has_one_row_an_item:
            rows = _sorted(rows)
        scores = possible_scores(track, truth, table.findings)
        for text in track.warnings:
            table.findings.add(text, "The organizers can fix this.", warning=True, private=True)
        labels, warnings = Labels(rows, folder), table.findings.warnings
        return Reference(
            manifest, labels, truth, groups, grouped_by, scores, warnings, people=people
        )

    whole = covering(table, scored)
    if not private.any():
        return whole
    whole = replace(whole, has_private_rows=True)
    if not private[scored].any():
        return replace(whole, side="public")
    check_groups(whole, table.take(scored), items.index[scored], private[scored])
    if private[scored].all():
        fix = "Leave some public: the site's board needs them."
        table.findings.add("Every scored row is private", fix, file=table.file, column=PRIVATE.name)
    raise_problems(table.findings)
    side = partial(_side, whole, table, covering)
    public = partial(side, "public", scored & ~private)
    return replace(side("private", scored & private), all_rows=whole, load_public=public)


def _side(
    whole: Reference, table: Table, covering: Callable[..., Reference], side: Side, rows: np.ndarray
) -> Reference:
    """Read as if the other side's labels were not there, as on the site."""
    table = replace(only(whole.track, table, rows), findings=Findings(secret=True))
    try:
        found = covering(table, rows)
        check_headline(found, whole)
    except OrganizerError as error:
        raise OrganizerError(
            f"{table.file}: the {side} rows cannot be scored by themselves. Change the column "
            f"private, so that both sides have what the scores need. On that side, {error.args[0]}"
        ) from None
    every = (*found.warnings, *whole.warnings, *lacks(found, whole, side))
    warnings = tuple({warning.kind: warning for warning in every}.values())
    return replace(found, side=side, has_private_rows=True, warnings=warnings)


def _read(track: Track, source: Path | pd.DataFrame, columns: Sequence[Column]) -> Table:
    findings = Findings(secret=True)
    if isinstance(source, pd.DataFrame):
        table = read_dataframe(source, "the reference DataFrame", columns, findings)
    elif source.is_file():
        file = Source.at(source, "/".join(source.parts[-3:]), track.known())
        table = read_delimited(file, with_lists(columns), findings)
        table = None if table is None else unpacked(table, columns)
    else:
        hint = " A manifest is enough to validate, not to score."
        raise NoReference(f"{source} is missing.{hint * source.with_name(MANIFEST).exists()}")
    raise_problems(findings)
    assert table is not None
    return table


def titles_of(track: Track, source: Path | pd.DataFrame, columns: Sequence[Column]) -> list[str]:
    """The names of all columns."""
    if isinstance(source, pd.DataFrame):
        return list(map(str, source.columns))
    text = (
        read_text(Source.at(source, known=track.known()), Findings()) if source.is_file() else None
    )
    header = find_header(text, columns) if text else None
    return header.names if header else []


def _sorted(rows: pd.DataFrame) -> pd.DataFrame:
    """An item's rows in an order that does not depend on the file's."""
    keys = [
        column.to_numpy() if column.dtype.kind == "f" else pd.factorize(column.astype(str), True)[0]
        for _, column in rows.items()
    ]
    return rows.iloc[np.lexsort([*reversed(keys), rows.index.to_numpy()])]
