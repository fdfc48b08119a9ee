"""The options with which an organizer says how their table's columns become a track's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from affectbench import limits
from affectbench.reading import JSON_SUFFIXES, TABLE_SUFFIXES
from affectbench.reading.code_pages import Known
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.fields import fields_in
from affectbench.reading.header import find_header
from affectbench.reading.jsonl import Fields
from affectbench.reading.layout import MOST_SKIPPED, ROW, RUNNING_ROW, Layout, Pairs
from affectbench.reading.lines import skipped
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, fold, to_number
from affectbench.reading.text import read_utf8
from affectbench.track import Track
from affectbench_toolkit.importers import sheets
from affectbench_toolkit.importers.log import ImportLog

SUFFIXES = (*sheets.SUFFIXES, *TABLE_SUFFIXES)
_MISSING_FIX = (
    "If it has another name, add --rename OLD=NEW. To make it from other columns or the file's "
    "name, add --set or --extract. If the file has no header, add --header. "
    "For nested JSON, add --rows."
)


def _pair_option(flag: str, metavar: str, about: str) -> Callable[..., Any]:
    def pair(text: str) -> tuple[str, str]:
        left, sign, right = text.partition("=")
        if not (left.strip() and sign):
            raise click.BadParameter(f"write each as {metavar}.")
        return left.strip(), right.strip()

    return click.option(
        flag, metavar=metavar, multiple=True, type=pair, help=f"{about} Repeatable."
    )


_OPTIONS = (
    _pair_option("--rename", "OLD=NEW", "Read the source's column OLD as NEW."),
    _pair_option(
        "--set",
        "COLUMN=TEMPLATE",
        "Make a column from text and {fields}: other columns, {file}, {folder}, {row} or "
        "{running_row}.",
    ),
    _pair_option(
        "--extract",
        "COLUMN=PATTERN",
        "Take columns out of another, or out of `file`, such as 'image={video}/{frame}.jpg'. "
        "A * stands for any text.",
    ),
    _pair_option(
        "--drop",
        "COLUMN=VALUE",
        "Leave out the rows that have this value; with A,B=VALUE, in all of these columns.",
    ),
    click.option(
        "--rows",
        metavar="PATH",
        default="",
        help="Where the rows are in nested JSON, such as 'aspects/*' or 'labels/{clip}'. A name "
        "enters a field, * a list, and {column} an object, whose keys go into that column. "
        "[column] is a list whose positions do.",
    ),
    click.option(
        "--header",
        metavar="NAME,...",
        default="",
        callback=lambda _, __, text: [name.strip() for name in text.split(",") if text],
        help="The columns of files without a header, or of JSON rows that are lists or values.",
    ),
    click.option(
        "--skip",
        metavar="N",
        type=click.IntRange(0, MOST_SKIPPED),
        default=0,
        help="Ignore the first N lines of each file, such as a header that --header replaces.",
    ),
)


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options that make a `Reader`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class Reader(Layout):
    """The values of `options`: a layout, and what only an import does around it."""

    drop: Pairs = ()
    needs_renamed = True

    def check(self, columns: Sequence[Column]) -> None:
        """Refuse options that make no sense."""
        try:
            super().check(columns)
        except ValueError as error:
            raise click.UsageError(str(error)) from None

    def read(
        self, file: str, path: Path, columns: Sequence[Column], track: Track, log: ImportLog
    ) -> list[Table]:
        """A file's tables, with `columns` under their own names, and those that `--drop` names."""
        named = (name for names, _ in self.drop for name in names.split(","))
        further = [name for name in named if plain(name) not in spellings(columns)]
        asked, tables = self.asked(columns, [*_names_of(path), RUNNING_ROW], further), []
        typed = [*(column.name for column in asked), *(value for _, value in self.drop)]
        expected = Known(track.language, lambda: (*typed, *track.known().words()))
        for source in self._parse(Source.at(path, file, expected), asked, track, log):
            built_in = _names_of(path) | {RUNNING_ROW: str(log.rows_read)}
            table = self.applied(source, columns, built_in)
            log.rows_read += len(source)
            if not has_columns(table.cells, columns, table.file, log):
                continue
            others = (spellings(asked)[plain(name)].name for name in further)
            table.cells.update({name: source.cells[name] for name in others if name in source})
            tables.append(sheets.without_totals(table, columns, log))
        return tables

    def without_drops(self, table: Table, columns: Sequence[Column], log: ImportLog) -> Table:
        """The table without the rows that `--drop` names. A `#N/A` in the rest is doubted."""
        dropped = np.zeros(len(table), bool)
        names = spellings([*map(Column, table.cells), *columns])
        for name, value in self.drop:
            own = [names.get(plain(part), Column("")).name for part in name.split(",")]
            if all(column in table for column in own):
                dropped |= np.all([table.map(c, partial(_is_same, value), bool) for c in own], 0)
            else:
                reason = "The file lacks a column that --drop names, so its rows are kept"
                log.doubted(reason, table.file, item=name)
        table = log.drop(table, dropped, "The row has a value given with --drop")
        sheets.doubt_placeholders(table, columns, log)
        return table

    def origins_of(self, columns: Sequence[Column]) -> set[str]:
        """The source's columns that these are read or made from, as `plain` spells them."""
        found = set(spellings(columns))
        # From the last step to the first, since one may read what another made.
        for new, old in (
            *((pair[0], field) for pair in self.set for field in fields_in([pair])),
            *((field, pair[0]) for pair in self.extract for field in fields_in([pair])),
            *((new, old) for old, new in self.rename),
        ):
            found |= {plain(old)} if plain(new) in found else set()
        return found

    def made_from_name(
        self, table: Table, path: Path, columns: Sequence[Column], log: ImportLog
    ) -> dict[str, np.ndarray]:
        """The templates' columns, for a file whose own columns they cannot name."""
        for name in {*self.fields} - {ROW, *_names_of(path)}:
            report_missing(name, table.file, log)
        return self.made(table, columns, _names_of(path))

    def _parse(
        self, source: Source, columns: Sequence[Column], track: Track, log: ImportLog
    ) -> list[Table]:
        if source.base_name.endswith(JSON_SUFFIXES):
            # In nested rows, a field that one row lacks must not pass as an empty list.
            loose = [
                replace(c, optional=c.optional or not self.rows, is_id=True, list_field=None)
                for c in columns
            ]
            fields = Fields(loose, source.name, log.findings, limits.ROWS)
            content = read_utf8(source, log.findings, limits.JSON_BYTES)
            keep_empty = bool(track.unions) or track.kind == "intervals"
            table = None if content is None else self.json_table(content, fields, keep_empty)
            is_whole = table and has_columns(table.cells, columns, table.file, log)
            return [table] if table and is_whole else []
        texts = {
            name: skipped(text.encode(), self.skip).decode() if self.skip else text
            for name, text in sheets.sheet_texts(source, log.findings, columns).items()
        }
        names = self.names_in(texts.values())
        tables: list[Table | None] = []
        for name in texts if names else sheets.fitting_sheets(texts, columns, log):
            header = find_header(texts[name], columns)
            if header and not has_columns(names or header.names, columns, name, log):
                continue
            tables.append(sheets.parse_table(texts[name], name, columns, log, names, self.skip))
        return [table for table in tables if table is not None]


def _names_of(path: Path) -> dict[str, str]:
    return {"file": path.stem, "folder": path.parent.name}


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
