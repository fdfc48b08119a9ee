"""What an import dropped, doubted or cannot get past. No message quotes a label.

Rows are tables, or data frames whose columns `_file`, `_line` and `_item` say where each came from.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Findings, describe, printable
from affectbench.reading.table import Table
from affectbench_toolkit.showing.cells import csv_text

_PLACE = ["_file", "_line", "_item"]
_SHOWN = 3
Rows = TypeVar("Rows", Table, pd.DataFrame)


class _Record(NamedTuple):
    """A row of the report's file."""

    action: str
    reason: str
    file: str
    line: int | None = None
    item: str = ""

    @property
    def place(self) -> str:
        """The file, line and item, as far as they are known."""
        parts = (self.file, f"line {self.line}" if self.line else "", self.item)
        return ", ".join(printable(part) for part in parts if part)


def rows_of(table: Table, item: Any = "", /, **columns: Any) -> pd.DataFrame:
    """Columns read from a table, with each row's place. `item` must not be a label."""
    return pd.DataFrame({**columns, "_file": table.file, "_line": table.lines, "_item": item})


def _places(rows: Rows, where: Any) -> list[tuple[str, int | None, str]]:
    where = np.asarray(where, dtype=bool)
    if isinstance(rows, Table):
        return [(rows.file, line, "") for line in rows.lines[where].tolist()]
    places = rows[where][_PLACE].itertuples(index=False)
    return [(file, None if pd.isna(line) else int(line), item) for file, line, item in places]


class ImportLog:
    """Keeps all that is dropped or doubted, where `Findings` keeps the first few problems."""

    def __init__(self) -> None:
        self.findings = Findings(secret=True)
        self.records: list[_Record] = []
        self.notes: list[str] = []
        """Sentences on what was found, and on what the organizer should know."""
        self.rows_read = 0
        """In the tables so far, for `{running_row}`."""

    def dropped(self, reason: str, file: str, line: int | None = None, item: str = "") -> None:
        """Record one thing that is left out."""
        self.records.append(_Record("dropped", reason, file, line, item))

    def doubted(self, reason: str, file: str, line: int | None = None, item: str = "") -> None:
        """Record one thing that is kept, but worth a look."""
        self.records.append(_Record("doubted", reason, file, line, item))

    def drop(self, rows: Rows, where: Any, reason: str) -> Rows:
        """The rows outside the mask `where`; those in it are recorded."""
        for place in _places(rows, where):
            self.dropped(reason, *place)
        kept = ~np.asarray(where, dtype=bool)
        return rows.take(kept) if isinstance(rows, Table) else rows[kept]

    def doubt(self, rows: Rows, where: Any, reason: str) -> None:
        """Record the rows in the mask `where` as worth a look."""
        for place in _places(rows, where):
            self.doubted(reason, *place)

    def refuse(self, rows: pd.DataFrame, where: Any, kind: str, fix: str) -> None:
        """Record the rows in the mask `where` as problems, which stop the import."""
        for file, line, item in _places(rows, where):
            # Without a line, only the item says where to look.
            place = file if line or not item else f"{file}, {item}"
            self.findings.add(kind, fix, file=place, line=line)

    def once_each(
        self, rows: pd.DataFrame, key: Sequence[str], what: str = "Rows for one item"
    ) -> pd.DataFrame:
        """One row for each key. Exact repeats are dropped; rows that differ are a problem."""
        if not rows.duplicated(list(key)).any():
            return rows
        content = [name for name in rows if name not in _PLACE]
        rows = self.drop(rows, rows.duplicated(content), "The row repeats an earlier one")
        differ = rows.duplicated(list(key), keep=False)
        self.refuse(rows, differ, f"{what} differ", "Keep one of them.")
        return rows.drop_duplicates(list(key))

    def joined(self, pieces: Sequence[pd.DataFrame], if_empty: str) -> pd.DataFrame:
        """The rows of all files. Stops if there are problems, or no rows."""
        self.stop_on_problems()
        if not (pieces := [rows for rows in pieces if len(rows)]):
            raise self.failure(if_empty)
        return pd.concat(pieces, ignore_index=True)

    def stop_on_problems(self) -> None:
        """Raise `OrganizerError` if there are problems."""
        if problems := self.findings.problems:
            # Such as a code page that was guessed, or a misspelt column.
            causes = self.findings.warnings
            raise OrganizerError(f"nothing was imported.\n{describe(problems + causes)}")

    def failure(self, cause: str) -> OrganizerError:
        """The error for an import that has nothing to write, with what led there."""
        self.stop_on_problems()
        return OrganizerError(f"nothing was imported. {cause}\n{self.summary()}".strip())

    def summary(self) -> str:
        """Each reason with its count and first places, and the reader's warnings."""
        kinds: dict[tuple[str, str], list[_Record]] = {}
        for record in self.records:
            kinds.setdefault(record[:2], []).append(record)
        lines = [str(warning) for warning in self.findings.warnings]
        for (action, reason), records in kinds.items():
            lines.append(f"{action.capitalize()} ({len(records):,}): {reason}")
            lines += [f"  {record.place}" for record in records[:_SHOWN]]
            lines += [f"  and {len(records) - _SHOWN:,} more"] * (len(records) > _SHOWN)
        return "\n".join(lines)

    def as_csv(self) -> bytes:
        """Every record."""
        return csv_text([_Record._fields, *self.records]).encode()
