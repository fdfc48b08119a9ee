"""The gate's memory: an SQLite file that participants cannot edit. See docs/codabench.md."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.problems import printable
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.site import FAILED, utc

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"AfGt")
BUSY_SECONDS = 60.0

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE gate (server TEXT NOT NULL, competition INTEGER NOT NULL, looked_at TEXT);
CREATE TABLE entries (
    entry INTEGER PRIMARY KEY, phase INTEGER NOT NULL, participant INTEGER,
    account TEXT NOT NULL, address TEXT NOT NULL, team TEXT NOT NULL,
    dated TEXT NOT NULL, absent_at TEXT, seen_at TEXT NOT NULL,
    upload TEXT, tracks TEXT NOT NULL, decision TEXT NOT NULL, reason TEXT NOT NULL,
    sent_at TEXT, confirmed INTEGER NOT NULL, status TEXT NOT NULL, waived INTEGER NOT NULL
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, at TEXT NOT NULL, entry INTEGER NOT NULL REFERENCES entries,
    decision TEXT NOT NULL, reason TEXT NOT NULL
);
"""


class Decision(StrEnum):
    """What became of an entry at the gate."""

    HOLD = "hold"
    RELEASE = "release"
    CANCEL = "cancel"
    WITHDRAWN = "withdrawn"
    OUTSIDE = "outside"
    RERUN = "rerun"
    BREACH = "breach"


RAN = (Decision.RELEASE, Decision.OUTSIDE, Decision.BREACH)


class Record(BaseModel):
    """A row of `entries`. No `tracks` means that the entry may score on any."""

    entry: int
    phase: int
    participant: int | None
    account: str
    address: str
    team: str
    dated: datetime
    absent_at: datetime | None
    seen_at: datetime
    upload: str | None = None
    tracks: frozenset[str] = frozenset()
    decision: Decision = Decision.HOLD
    reason: str = ""
    sent_at: datetime | None = None
    confirmed: bool = False
    status: str
    waived: bool = False

    @property
    def counts(self) -> bool:
        """Whether it uses up its interval.

        One that is cancelled or deleted while it runs does, as its owner may have seen the scores.
        """
        return self.decision in RAN and self.status != FAILED and not self.waived

    def line(self, at: datetime) -> str:
        """Its decision, as the gate prints it."""
        sender = f"{printable(self.address or self.account)}, team '{self.team}'"
        tracks = " ".join(sorted(self.tracks)) or "any track"
        return f"{utc(at)}  entry {self.entry} ({sender}, {tracks})  {self.decision}: {self.reason}"


_COLUMNS = list(Record.model_fields)
_REPLACE = f"REPLACE INTO entries ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})"


class Ledger:
    """An open ledger. Each write is one transaction. Unless `keep`, writes stay in memory."""

    def __init__(self, database: sqlite3.Connection, keep: bool) -> None:
        self._database, self._keep = database, keep
        database.row_factory = sqlite3.Row
        self.server, self.competition, looked_at = database.execute("SELECT * FROM gate").fetchone()
        self.looked_at = datetime.fromisoformat(looked_at) if looked_at else None
        self.records: dict[int, Record] = {}
        for row in database.execute("SELECT * FROM entries ORDER BY entry"):
            fields = dict(row, tracks=str.split(row["tracks"]))
            self.records[row["entry"]] = Record.model_validate(fields)

    def arrive(self, records: Iterable[Record], looked_at: datetime) -> None:
        """Add the new entries and the time of this poll together, since each dates the other."""
        self._put(records, ("UPDATE gate SET looked_at = ?", [looked_at.isoformat()]))
        self.looked_at = looked_at

    def save(self, record: Record) -> None:
        """Store a changed record."""
        self._put([record])

    def decide(self, record: Record, decision: Decision, reason: str, at: datetime) -> None:
        """Store a decision, add it to the history, and print it."""
        record.decision, record.reason = decision, reason
        event = [at.isoformat(), record.entry, decision.value, reason]
        self._put([record], ("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", event))
        click.echo(record.line(at))

    def rivals(self, record: Record, interval: timedelta) -> list[Record]:
        """The sender's other entries in the same phase and interval that share a track with it."""
        return [
            other
            for other in self._of_sender(record)
            if other.entry != record.entry
            and other.phase == record.phase
            and abs(record.seen_at - other.seen_at) < interval
            and (not record.tracks or not other.tracks or record.tracks & other.tracks)
        ]

    def bound_team(self, record: Record) -> str:
        """The name in the sender's first entry that ran, or nothing."""
        ran = (one for one in self._of_sender(record) if one.decision in RAN and not one.waived)
        return next((one.team for one in ran if one.team), "")

    def _of_sender(self, record: Record) -> Iterator[Record]:
        # An account can change its address, and an address can move to a new account.
        for _, other in sorted(self.records.items()):
            same_account = other.participant is not None and other.participant == record.participant
            if same_account or (other.address and other.address == record.address):
                yield other

    def totals(self) -> str:
        """How many entries have each decision."""
        counts = sorted(Counter(record.decision for record in self.records.values()).items())
        return f"All entries: {', '.join(f'{name} {count}' for name, count in counts) or 'none'}."

    def history(self) -> Iterator[str]:
        """A line for every decision, oldest first."""
        for row in self._database.execute("SELECT * FROM events ORDER BY id"):
            then = {"decision": Decision(row["decision"]), "reason": row["reason"]}
            record = self.records[row["entry"]].model_copy(update=then)
            yield record.line(datetime.fromisoformat(row["at"]))

    def _put(self, records: Iterable[Record], *statements: tuple[str, Any]) -> None:
        for record in records:
            self.records[record.entry] = record
            row = record.model_dump(mode="json") | {"tracks": " ".join(sorted(record.tracks))}
            statements += ((_REPLACE, row),)
        with self._database:
            for statement in statements if self._keep else ():
                self._database.execute(*statement)


def read(path: Path, client: Client) -> Ledger:
    """The ledger at `path` as it is now, only to look up. If there is none, it is empty."""
    with opened(path, client.competition, client.address, keep=False) as ledger:
        return ledger


@contextmanager
def opened(
    path: Path, competition: int, server: str | None = None, *, keep: bool = True
) -> Iterator[Ledger]:
    """The ledger at `path`, locked against other processes. Given a `server`, it may be new."""
    if not path.exists() and server is None:
        raise OrganizerError(f"there is no ledger at {path}. Name the gate's file with --ledger.")
    if keep:
        # It holds participants' addresses.
        atomic.keep_private(path.parent, [path.name, f"{path.name}-journal"])
    file = path if keep or path.exists() else ":memory:"
    try:
        with closing(sqlite3.connect(file, BUSY_SECONDS)) as database:
            # The lock then outlasts each commit, so that two gates never decide at once.
            database.execute("BEGIN EXCLUSIVE")
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.rollback()
            if server and not database.execute("SELECT * FROM sqlite_master").fetchall():
                database.executescript(_SCHEMA)
                database.execute("INSERT INTO gate VALUES (?, ?, NULL)", [server, competition])
            if keep:
                database.commit()
            if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise OrganizerError(f"{path} is not a gate's ledger. Name another with --ledger.")
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise OrganizerError(f"{path} has format {version}. Upgrade affectbench.")
            try:
                ledger = Ledger(database, keep)
            except (TypeError, ValueError):
                raise OrganizerError(f"the ledger {path} is damaged. Restore a copy.") from None
            if ledger.competition != competition or server not in (None, ledger.server):
                raise OrganizerError(
                    f"{path} is the ledger of competition {ledger.competition} at {ledger.server}. "
                    "Name another file with --ledger."
                )
            yield ledger
    except sqlite3.Error as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        cause = "another gate is using it" if busy else error
        raise OrganizerError(f"cannot use the ledger {path}: {cause}.") from None
