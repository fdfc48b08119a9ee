"""The options with which an organizer says how their table's columns become a track's."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from affectbench import limits
from affectbench.problems import suggestion
from affectbench.reading import JSON_SUFFIXES, TABLE_SUFFIXES
from affectbench.reading.code_pages import Known
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.header import find_header
from affectbench.reading.jsonl import read_jsonl
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, fold, to_number
from affectbench.track import Track
from affectbench_toolkit.importers import sheets
from affectbench_toolkit.importers.fields import (
    BUILT_IN_FIELDS,
    extracted,
    field_values,
    fields_in,
    filled_in,
    is_template,
)
from affectbench_toolkit.importers.log import ImportLog

SUFFIXES = (*sheets.SUFFIXES, *TABLE_SUFFIXES)
_MISSING_FIX = (
    "If it has another name, add --rename OLD=NEW. To make it from other columns or the file's "
    "name, add --set or --extract. If the file has no header, add --header."
)

Pairs = Sequence[tuple[str, str]]


def _pair_option(flag: str, name: str, metavar: str, about: str) -> Callable[..., Any]:
    def pair(text: str) -> tuple[str, str]:
        left, sign, right = text.partition("=")
        if not (left.strip() and sign):
            raise click.BadParameter(f"write each as {metavar}.")
        return left.strip(), right.strip()

    return click.option(
        flag, name, metavar=metavar, multiple=True, type=pair, help=f"{about} Repeatable."
    )


_OPTIONS = (
    _pair_option("--rename", "renames", "OLD=NEW", "Read the source's column OLD as NEW."),
    _pair_option(
        "--set",
        "templates",
        "COLUMN=TEMPLATE",
        "Make a column from text and {fields}: other columns, {file}, {folder} or {row}.",
    ),
    _pair_option(
        "--extract",
        "patterns",
        "COLUMN=PATTERN",
        "Take columns out of another, or out of `file`, such as 'image={video}/{frame}.jpg'. "
        "A * stands for any text.",
    ),
    _pair_option("--drop", "drops", "COLUMN=VALUE", "Leave out the rows that have this value."),
    click.option(
        "--header", metavar="NAME,...", default="", help="The columns of files without a header."
    ),
    click.option(
        "--skip",
        metavar="N",
        type=click.IntRange(0, 1000),
        default=0,
        help="Ignore the first N lines of each file, such as a header that --header replaces.",
    ),
)


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options that make a `Layout`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class Layout:
    """The values of `options`."""

    renames: Pairs = ()
    templates: Pairs = ()
    patterns: Pairs = ()
    drops: Pairs = ()
    header: str = ""
    skip: int = 0

    @property
    def names(self) -> list[str]:
        """The columns of a file without a header."""
        return [name.strip() for name in self.header.split(",") if self.header]

    @property
    def fields(self) -> list[str]:
        """The source's columns that `--set` and `--extract` read."""
        return [*fields_in(self.templates), *(name for name, _ in self.patterns)]

    @property
    def _made(self) -> list[str]:
        """The columns that `--set` and `--extract` make."""
        return [*(name for name, _ in self.templates), *fields_in(self.patterns)]

    def check(self, columns: Sequence[Column]) -> None:
        """Refuse an option that would make a column that nothing reads, or make one twice."""
        made = [new for _, new in self.renames] + self._made
        known, names = spellings(columns), [column.name for column in columns]
        for name in made:
            if plain(name) not in known:
                hint = suggestion(name, names) or f" It reads: {', '.join(names)}."
                raise click.UsageError(
                    f"The import reads no column {name!r}.{hint} In --rename OLD=NEW, the "
                    "source's name comes first."
                )
        if len({known[plain(name)].name for name in made}) < len(made):
            raise click.UsageError("--rename, --set and --extract may make each column only once.")
        for _, template in (*self.templates, *self.patterns):
            if not is_template(template):
                raise click.UsageError(
                    f"{template!r} is no template. Write fields as {{name}}, or as {{name:05}} "
                    "to pad a number with zeros."
                )

    def read(
        self, file: str, path: Path, columns: Sequence[Column], track: Track, log: ImportLog
    ) -> list[Table]:
        """A file's tables, with `columns` under their own names, and those that `--drop` names."""
        known = spellings(columns)
        made = {known[plain(name)].name for name in self._made}
        origins = self._origins([column for column in columns if column.name not in made])
        asked = self._with_fields(list(origins.values()), known)
        found = spellings(asked)
        tables = []
        typed = [*(column.name for column in asked), *(value for _, value in self.drops)]
        expected = Known(track.language, lambda: (*typed, *track.known().words()))
        for source in self._parse(Source.at(path, file, expected), asked, log):
            cells = {name: source.cells[o.name] for name, o in origins.items() if o.name in source}
            table = replace(source, cells=cells | self._make(source, path, found, known))
            if not has_columns(table.cells, columns, table.file, log):
                continue
            others = (found[plain(name)].name for name, _ in self.drops if plain(name) not in known)
            table.cells.update({name: source.cells[name] for name in others if name in source})
            tables.append(sheets.without_totals(table, columns, log))
        return tables

    def without_drops(self, table: Table, columns: Sequence[Column], log: ImportLog) -> Table:
        """The table without the rows that `--drop` names. A `#N/A` in the rest is doubted."""
        dropped = np.zeros(len(table), bool)
        names = spellings([*map(Column, table.cells), *columns])
        for name, value in self.drops:
            if (column := names.get(plain(name))) and column.name in table:
                dropped |= table.map(column.name, partial(_is_same, value), bool)
            else:
                reason = "The file lacks a column that --drop names, so its rows are kept"
                log.doubted(reason, table.file, item=name)
        table = log.drop(table, dropped, "The row has a value given with --drop")
        sheets.doubt_placeholders(table, columns, log)
        return table

    def origins_of(self, columns: Sequence[Column]) -> set[str]:
        """The source's columns that these are read or made from, as `plain` spells them."""
        own = spellings(columns)
        made_from = (
            *((new, old) for old, new in self.renames),
            *((pair[0], field) for pair in self.templates for field in fields_in([pair])),
            *((field, pair[0]) for pair in self.patterns for field in fields_in([pair])),
        )
        return {*own, *(plain(old) for new, old in made_from if plain(new) in own)}

    def made_from_name(
        self, table: Table, path: Path, columns: Sequence[Column], log: ImportLog
    ) -> dict[str, np.ndarray]:
        """The templates' columns, for a file whose own columns they cannot name."""
        for name in set(self.fields) - set(BUILT_IN_FIELDS):
            report_missing(name, table.file, log)
        return self._make(table, path, spellings(map(Column, self.fields)), spellings(columns))

    def _make(
        self, source: Table, path: Path, found: Mapping[str, Column], known: Mapping[str, Column]
    ) -> dict[str, np.ndarray]:
        values = {name: field_values(found[plain(name)].name, source, path) for name in self.fields}
        cells = {
            name: filled_in(text, values, len(source)) for name, text in self.templates if text
        }
        for name, pattern in self.patterns:
            cells |= extracted(pattern, replace(source, cells=values), name)
        return {known[plain(name)].name: column for name, column in cells.items()}

    def _origins(self, columns: Sequence[Column]) -> dict[str, Column]:
        """For each column, the source's column that it is read from."""
        old_names = {plain(new): old for old, new in self.renames}
        taken = {plain(old) for old, _ in self.renames}
        origins = {}
        for column in columns:
            if old := next((old_names[s] for s in spellings([column]) if s in old_names), None):
                origins[column.name] = replace(column, name=old, aliases=(), optional=False)
            elif plain(column.name) not in taken:
                origins[column.name] = column
        return origins

    def _with_fields(self, origins: list[Column], known: Mapping[str, Column]) -> list[Column]:
        """`origins`, and the columns that the templates and `--drop` name."""
        names = self.fields + [name for name, _ in self.drops if plain(name) not in known]
        asked = {plain(column.name): column for column in origins}
        for name in names:
            column = spellings(asked.values()).get(plain(name), Column(name, optional=True))
            optional = column.optional and name in BUILT_IN_FIELDS
            asked[plain(column.name)] = replace(column, numeric=False, optional=optional)
        return list(asked.values())

    def _parse(self, source: Source, columns: Sequence[Column], log: ImportLog) -> list[Table]:
        if source.base_name.endswith(JSON_SUFFIXES):
            loose = [replace(c, optional=True, is_id=True, list_field=None) for c in columns]
            table = read_jsonl(source, loose, log.findings, limits.ROWS)
            is_whole = table and has_columns(table.cells, columns, table.file, log)
            return [table] if table and is_whole else []
        texts = {
            name: re.sub(r"(?m)^.*$", "", text, count=self.skip) if self.skip else text
            for name, text in sheets.sheet_texts(source, log.findings, columns).items()
        }
        names = self.names
        tables: list[Table | None] = []
        for name in texts if names else sheets.fitting_sheets(texts, columns, log):
            header = find_header(texts[name], columns)
            if header and not has_columns(names or header.names, columns, name, log):
                continue
            tables.append(sheets.parse_table(texts[name], name, columns, log, names))
        return [table for table in tables if table is not None]


def report_missing(column: str, file: str, log: ImportLog) -> None:
    """Report a column that a file lacks, with the options that could give it."""
    log.findings.add("A column is missing", _MISSING_FIX, file=file, column=column)


def has_columns(names: Iterable[str], columns: Sequence[Column], file: str, log: ImportLog) -> bool:
    """Whether `names` has every column that is needed. Those that it lacks are reported."""
    held = set(map(plain, names))
    missing = [c.name for c in columns if not c.optional and held.isdisjoint(spellings([c]))]
    for name in missing:
        report_missing(name, file, log)
    return not missing


def _is_same(value: str, cell: str) -> bool:
    return fold(value) == fold(cell) or to_number(value) == to_number(cell)
