"""A benchmark's own form of file, and how its columns become a track's: in entries and imports."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Self

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.problems import Findings, printable, suggestion
from affectbench.reading.columns import Column, header_faults, plain, spellings
from affectbench.reading.delimited import parse_delimited
from affectbench.reading.fields import extracted, fields_in, filled_in, is_template
from affectbench.reading.formats import format_of
from affectbench.reading.header import HEAD_LENGTH, find_header
from affectbench.reading.jsonl import Fields, has_fields, parse_jsonl
from affectbench.reading.lines import skipped, unfenced
from affectbench.reading.lists import with_lists
from affectbench.reading.nested import Nested, key_column
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.text import read_utf8
from affectbench.reading.workbook import parse_sheets, sheet_texts

ROW, RUNNING_ROW = "row", "runningrow"
MOST_SKIPPED = 1_000
Pairs = Sequence[tuple[str, str]]
Unions = Mapping[str, Callable[[Iterable[str]], str]]
"""For each column that holds sets, what makes one cell of several."""


@dataclass(frozen=True)
class Layout:
    """The steps from a file to a track's columns, in the order in which they apply."""

    signed = ("skip", "rows", "header", "rename", "extract", "set")
    needs_renamed = False
    """Whether a file must have a column that is renamed, even to an optional one."""
    skip: int = 0
    rows: str = ""
    header: Sequence[str] = ()
    rename: Pairs = ()
    extract: Pairs = ()
    set: Pairs = ()
    omissible: Sequence[str] = ()
    """Names in `header` that a file may leave out, all together: see `within`."""

    def __bool__(self) -> bool:
        return any(getattr(self, step) for step in self.signed)

    @property
    def steps(self) -> list[str]:
        """The steps of `rows`."""
        return [step.strip() for step in self.rows.split("/") if step.strip()]

    @property
    def names(self) -> Sequence[str]:
        """The columns of a table without a header. With `rows`, the header is about JSON."""
        return () if self.steps else self.header

    @property
    def short_header(self) -> list[str]:
        """The header of a file that leaves out what it may."""
        return [name for name in self.header if name not in self.omissible]

    def names_in(self, texts: Iterable[str]) -> Sequence[str]:
        """`names`, or the short header if that fits these sheets' rows better."""
        if not (self.names and self.omissible):
            return self.names
        heads = [unfenced(text[:HEAD_LENGTH].encode())[0].decode() for text in texts]

        def fit(names: Sequence[str]) -> tuple[bool, bool]:
            """A text's words could pass for cells, so any other separator comes first."""
            headers = (find_header(head, (), names) for head in heads)
            marks = {header.separator for header in headers if header and not header.misfits}
            return bool(marks - {" "}), bool(marks)

        return max(self.names, self.short_header, key=fit)

    def within(self, columns: Sequence[Column], lacked: Collection[str]) -> Self:
        """For a dataset that lacks some of a track's `columns`: without the steps to those."""
        kept = [column for column in columns if column.name not in lacked]
        if len(kept) == len(columns):
            return self
        read = {*spellings(with_lists(kept))}
        made = [pair for pair in self.set if plain(pair[0]) in read]
        read |= {*map(plain, fields_in(made))}
        extract = [pair for pair in self.extract if read & {*map(plain, fields_in([pair]))}]
        own = replace(self, extract=extract, set=made)
        unread = spellings(self.asked(columns, ())).keys() - spellings(own.asked(kept, ()))
        return replace(own, omissible=[name for name in self.header if plain(name) in unread])

    @property
    def fields(self) -> list[str]:
        """The source's columns that `extract` and `set` read."""
        made = {*map(plain, fields_in(self.extract))}
        in_templates = (name for name in fields_in(self.set) if plain(name) not in made)
        return [*in_templates, *(name for name, _ in self.extract)]

    def makes(self, column: Column) -> bool:
        """Whether `extract` or `set` makes it."""
        made = (*fields_in(self.extract), *(name for name, _ in self.set))
        return any(plain(name) in spellings(with_lists([column])) for name in made)

    def check(self, columns: Sequence[Column]) -> None:
        """Raise ValueError at a step that is malformed, or makes a column in vain or twice."""
        for _, template in (*self.extract, *self.set):
            if not is_template(template):
                raise ValueError(
                    f"{printable(template)!r} is no template. Write fields as {{name}}, or as "
                    "{name:05} to pad a number with zeros."
                )
        unsound = any(re.search(r"[][{}*]", key_column(s) or s) for s in self.steps if s != "*")
        if unsound or len(self.steps) >= limits.JSON_DEPTH:
            raise ValueError(
                f"{printable(self.rows)!r} is no path. Write names, *, [column] and {{column}}, "
                "with / between them."
            )
        known, names = spellings(columns), [column.name for column in columns]
        used = {*map(plain, (*fields_in(self.set), *(name for name, _ in self.extract)))}
        passed_on = [*(new for _, new in self.rename), *fields_in(self.extract)]
        made = [name for name in passed_on if plain(name) in known or plain(name) not in used]
        for name in (made := [*made, *(name for name, _ in self.set)]):
            if plain(name) not in known:
                hint = suggestion(name, names) or f" These are read: {', '.join(names)}."
                raise ValueError(
                    f"Nothing reads a column {printable(name)!r}.{hint} To rename, give the "
                    "source's name first."
                )
        if len({known[plain(name)].name for name in made}) < len(made):
            raise ValueError("rename, extract and set may make each column only once.")

    def json_table(self, content: bytes, fields: Fields, keep_empty: bool) -> Table | None:
        """The source's columns. With `keep_empty`, an empty list gives a blank row."""
        content = skipped(unfenced(content)[0], self.skip)
        if not (self.steps or self.header):
            return parse_jsonl(content, fields)
        nested = Nested(content, self.steps, [self.header, self.short_header], fields)
        return fields.table(nested.rows(keep_empty), len(content))

    def asked(
        self, columns: Sequence[Column], built_in: Iterable[str], further: Iterable[str] = ()
    ) -> list[Column]:
        """The source's columns from which `columns` are made, and `further` ones."""
        asked = {plain(column.name): column for column in self.origins(columns).values()}
        renamed = {plain(new): old for old, new in self.rename}
        may_lack = {*map(plain, (ROW, *built_in))}
        names = [*self.fields, *further]
        lists = {plain(name) for name, pattern in self.extract if pattern.startswith("[")}
        lists |= {plain(renamed[name]) for name in lists if name in renamed}
        for name in (*names, *(renamed[plain(name)] for name in names if plain(name) in renamed)):
            column = spellings(asked.values()).get(plain(name), Column(name, optional=True))
            is_new = plain(name) in renamed and plain(name) not in map(plain, renamed.values())
            optional = column.optional and (plain(name) in may_lack or is_new)
            column = replace(column, holds_list=True) if plain(name) in lists else column
            asked[plain(column.name)] = replace(column, numeric=False, optional=optional)
        return list(asked.values())

    def origins(self, columns: Sequence[Column]) -> dict[str, Column]:
        """For each column that is not made, the source's column that it is read from."""
        old_names = {plain(new): old for old, new in self.rename}
        taken = {plain(old) for old, _ in self.rename}
        origins = {}
        for column in (column for column in columns if not self.makes(column)):
            if column.list_field and plain(column.list_field) in old_names:
                origins[column.name] = replace(
                    column, list_field=old_names[plain(column.list_field)]
                )
            elif old := next((old_names[s] for s in spellings([column]) if s in old_names), None):
                optional = column.optional and not self.needs_renamed
                origins[column.name] = replace(column, name=old, aliases=(), optional=optional)
            elif plain(column.name) not in taken:
                origins[column.name] = column
        return origins

    def sent_as(self, columns: Sequence[Column]) -> dict[str, str]:
        """For each column that is renamed or extracted, the source's column that holds it."""
        old = {plain(new): name for name, new in self.rename}
        for name, pattern in self.extract:
            if plain(name) != "file":
                fields = map(plain, fields_in([(name, pattern)]))
                old |= dict.fromkeys(fields, old.get(plain(name), name))
        return {c.name: old[name] for name, c in spellings(columns).items() if name in old}

    def applied(
        self, source: Table, columns: Sequence[Column], built_in: Mapping[str, str]
    ) -> Table:
        """The table of `columns`, from that of the columns `asked`."""
        origins = self.origins(columns)
        cells = {name: source.cells[o.name] for name, o in origins.items() if o.name in source}
        return replace(source, cells=cells | self.made(source, columns, built_in))

    def made(
        self, source: Table, columns: Sequence[Column], built_in: Mapping[str, str]
    ) -> dict[str, np.ndarray]:
        """The columns that `extract` and `set` make. `built_in` are fields such as `file`."""
        known = spellings(columns)
        held = {plain(name): name for name in source.cells}
        held |= {spelling: c.name for spelling, c in known.items() if c.name in source}
        held = {plain(new): held.get(plain(old), "") for old, new in self.rename} | held

        def values(name: str) -> np.ndarray:
            if (column := held.get(plain(name), "")) in source:
                return source.text(column)
            if plain(name) == ROW:
                if len(self.names) == 1:
                    gaps = np.diff(source.lines, prepend=source.lines[:1]) > 1
                    fix = "If an answer is missing there, fill it in."
                    source.flag(gaps, "A blank line above is not counted", fix, warning=True)
                return np.arange(1, len(source) + 1).astype(str).astype(object)
            if plain(name) == RUNNING_ROW:
                counted = int(built_in.get(RUNNING_ROW, 0)) + values(ROW).astype(int)
                return np.array(list(map(str, counted)), object)
            return np.full(len(source), built_in.get(plain(name), ""), object)

        fields = {plain(name): values(name) for name in self.fields}
        cells: dict[str, np.ndarray] = {}
        for name, pattern in self.extract:
            cells |= extracted(pattern, replace(source, cells={name: fields[plain(name)]}), name)
        fields |= cells
        cells |= {plain(n): filled_in(text, fields, len(source)) for n, text in self.set if text}
        return {known[name].name: column for name, column in cells.items() if name in known}


def read_entry_file(
    source: Source,
    columns: Sequence[Column],
    findings: Findings,
    max_rows: int,
    layout: Layout,
    unions: Unions,
    due: str,
) -> Table | None:
    """Like `read_table`, for a file that has either `columns` or the layout."""
    built_in = {"file": PurePosixPath(due).stem}
    asked, file, form = layout.asked(columns, built_in), source.name, format_of(source.name)
    skip = layout.skip
    if form == ".xlsx":
        sheets = sheet_texts(source, findings, [*columns, *asked])
        if line := max((_own_header(text, columns) for text in sheets.values()), default=0):
            return parse_sheets(sheets, columns, findings, max_rows, (), skip * (skip < line))
        names = layout.names_in(sheets.values())
        table = parse_sheets(sheets, asked, findings, max_rows, names, skip)
    elif (content := read_utf8(source, findings)) is None:
        return None
    elif form == ".jsonl":
        if has_fields(content, Fields(columns, file, Findings(), max_rows)):
            return parse_jsonl(content, Fields(columns, file, findings, max_rows))
        table = layout.json_table(content, Fields(asked, file, findings, max_rows), bool(unions))
    elif line := _own_header(content[:HEAD_LENGTH].decode(errors="ignore"), columns):
        return parse_delimited(content, file, columns, findings, max_rows, (), skip * (skip < line))
    else:
        names = layout.names_in([skipped(content[:HEAD_LENGTH], skip).decode(errors="ignore")])
        table = parse_delimited(content, file, asked, findings, max_rows, names, skip)
    if table is None:
        return None
    before = sum(found.count for found in findings.problems)
    table = replace(layout.applied(table, columns, built_in), sent_as=layout.sent_as(columns))
    if sum(found.count for found in findings.problems) > before:
        return None
    return united(table, unions, [c.name for c in columns if c.is_id and c.name not in unions])


def _own_header(text: str, columns: Sequence[Column]) -> int:
    """The line that names the columns, or 0."""
    if (header := find_header(text, columns)) is None:
        return 0
    known = spellings(columns)
    found = {known[name].name for name in map(plain, header.names) if name in known}
    # A sentence in a file without a header may happen to hold the columns' names.
    is_sentence = header.separator == " " and len(header.names) > len(found) + 1
    return 0 if is_sentence or header_faults(columns, list(found)) else header.line


def united(table: Table, unions: Unions, ids: Iterable[str]) -> Table:
    """One row for those that differ only in their sets. An empty list without an id is no row."""
    sets = [name for name in unions if name in table]
    if not sets or not len(table):
        return table
    texts = pd.DataFrame({name: table.text(name) for name in table.cells}, dtype=object)
    others, named = [n for n in texts if n not in sets], [n for n in ids if n in table]
    is_row = (texts[sets] != "").any(axis=1) | (texts[named] != "").all(axis=1)
    items = texts[is_row].groupby(others, sort=False).ngroup()
    first = table.take(items.index[~items.duplicated()].to_numpy())
    for name in sets:
        cells: list[list[str]] = [[] for _ in range(len(first))]
        for item, text in zip(items.tolist(), texts[name][is_row].tolist(), strict=True):
            cells[item].append(text)
        first.cells[name] = np.array([unions[name](c) if c[1:] else c[0] for c in cells], object)
    return first
