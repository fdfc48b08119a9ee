"""Which of a phase's entries count, in which order they were sent, and what they held then.

A sender can overwrite an upload for days, and a re-run reads it. What the first run gave the scorer
is beyond their reach, so that is the entry.
"""

import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from affectbench import limits
from affectbench.entries.checking import CheckedEntry, check_entry
from affectbench.reading.sources import READ_ERRORS
from affectbench.reference import Manifest
from affectbench_toolkit.codabench import datasets, site
from affectbench_toolkit.codabench.client import Client, SiteError, Stored
from affectbench_toolkit.codabench.entries.ledger import Decision, Ledger, Record
from affectbench_toolkit.terminal import Warn

_CLOCKS_APART = timedelta(seconds=30)
_PROMPT = timedelta(minutes=5)
LONGEST_UPLOAD = timedelta(hours=1)


@dataclass
class Upload:
    """One zip, with the files of each run that read it, oldest first."""

    client: Client
    place: float
    """The position of its first entry among the site's entry numbers."""
    sent_at: datetime
    record: Record | None
    """That entry's, in the gate's ledger."""
    runs: list[site.Files] = field(default_factory=list)

    @cached_property
    def _stored(self) -> Stored:
        return self.client.peek(self.runs[0].upload)

    @cached_property
    def _first_output(self) -> tuple[str, Stored] | None:
        # The site makes an empty file for the worker to fill.
        found = ((run.scored, self.client.peek(run.scored)) for run in self.runs if run.scored)
        return next(((url, stored) for url, stored in found if stored.size), None)

    @property
    def url(self) -> str:
        """Where the entry is as it was sent. Some sites store no output, only the upload."""
        return self._first_output[0] if self._first_output else self.runs[0].upload

    def is_lost(self, deadline: datetime | None) -> bool:
        """Whether the site has nothing but what was written too late."""
        if self._first_output is None:
            latest = [self.sent_at + _CLOCKS_APART, deadline and deadline + site.CLOCK_STEP]
            return any(_is_after(self._stored.written_at, moment) for moment in latest)
        if deadline is None or deadline > self.client.clock:
            return False
        written_at, read_at = self._stored.written_at, self._first_output[1].written_at
        # The store tells only the last write, so a run that waited long may have read another.
        may_have_read = _is_after(read_at, written_at) or _is_after(read_at, deadline + _PROMPT)
        return may_have_read and _is_after(written_at, deadline + site.CLOCK_STEP)

    @cached_property
    def has_changed(self) -> bool:
        """Whether it was overwritten since the first run."""
        if self._first_output is None:
            return False
        if _is_after(self._stored.written_at, self._first_output[1].written_at):
            return True
        # Times are in whole seconds, which a script can beat.
        try:
            now, then = map(self._checksums, (self.runs[0].upload, self.url))
        except READ_ERRORS:
            return True
        return any(then.get(name, checksum) != checksum for name, checksum in now.items())

    def _checksums(self, url: str) -> dict[str, int]:
        with datasets.open_zip(self.client, url) as archive:
            # The worker writes a file of that name itself.
            return {m.filename: m.CRC for m in archive.infolist() if m.filename != "metadata"}


def _is_after(one: datetime | None, other: datetime | None) -> bool:
    return one is not None and other is not None and one > other


@dataclass(frozen=True)
class ScoredEntry:
    """An entry that counts. A re-run shares the `upload` of its original."""

    team: str
    entry: site.Entry
    upload: Upload
    warn: Warn

    def __str__(self) -> str:
        return f"Entry {self.entry.id} of '{self.team}'"

    def save(self, target: Path) -> None:
        """Download it as it was sent, and report an upload that has changed since."""
        try:
            self.upload.client.download(self.upload.url, target, 2 * limits.UNZIPPED_BYTES)
            if not zipfile.is_zipfile(target):
                raise SiteError("The site's copy is not a zip. Delete the entry there.")
            if self.upload.has_changed:
                self.warn(f"{self} had its upload changed after it was sent. What was sent counts.")
        except SiteError as error:
            raise SiteError(f"{self}: {error}") from None

    def checked(self, manifests: Mapping[str, Manifest]) -> CheckedEntry:
        """Its predictions, unless it is `Rejected`."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "entry.zip"))
            return check_entry([path], manifests)


@dataclass
class Counting:
    """The rules of one phase. `warn` hears why an entry is left out."""

    client: Client
    phase: site.Phase
    ledger: Ledger
    warn: Warn

    def by_account(self, entries: Iterable[site.Entry]) -> dict[str, list[site.Entry]]:
        """Those of the phase."""
        accounts = defaultdict(list)
        for entry in entries:
            if entry.phase == self.phase.id:
                accounts[entry.owner].append(entry)
        return accounts

    def scored(self, entries: Iterable[site.Entry]) -> list[ScoredEntry]:
        """The phase's entries that were scored and keep the rules, in the order they were sent."""
        found = [one for own in self.by_account(entries).values() for one in self._of_account(own)]
        return sorted(found, key=lambda scored: (scored.upload.place, scored.entry.id))

    def _of_account(self, own: list[site.Entry]) -> Iterable[ScoredEntry]:
        uploads: dict[str, Upload] = {}
        for entry in own:
            if entry.is_soft_deleted or not entry.has_file:
                continue
            about = f"Entry {entry.id} of {entry.owner}"
            if entry.status not in site.ENDED:
                self.warn(
                    f"{about} is left out: it is still {'held' if entry.is_held else 'running'}."
                )
                continue
            # Where the site runs an entry as several children, the files are theirs.
            files = site.files(self.client, next((r for r in entry.runs if r.scores), entry).id)
            if files.identity not in uploads:
                uploads[files.identity] = Upload(self.client, *self._original(entry, files, own))
            upload = uploads[files.identity]
            upload.runs.append(files)
            if entry.status != site.FINISHED:
                continue
            try:
                reason = _reason_against(entry, upload, self.phase)
            except SiteError as error:
                raise SiteError(f"{about}: {error}") from None
            if reason:
                self.warn(f"{about} is left out: {reason}")
                continue
            record = upload.record
            if self.ledger.records and (record is None or record.decision is Decision.OUTSIDE):
                self.warn(f"{about} counts, but the gate did not release it.")
            bound = self.ledger.bound_team(record) if record else ""
            yield ScoredEntry(bound or entry.team or entry.owner, entry, upload, self.warn)

    def _original(
        self, first: site.Entry, files: site.Files, own: list[site.Entry]
    ) -> tuple[float, datetime, Record | None]:
        """The place, date and ledger record of the entry that first had the zip of `first`.

        That is `first` itself, unless it re-runs an entry which has been deleted since. The site
        does not link the two, so without the gate's ledger the time of the upload has to tell.
        """
        records = self.ledger.records
        for number, record in records.items():
            if number < first.id and (record.upload, record.phase) == (files.identity, first.phase):
                return number, record.dated, record
        if uploaded_at := site.upload_began(files.upload):
            since = [e for e in own if e.id < first.id and e.created_when >= uploaded_at]
            if since and since[0].is_soft_deleted:
                return since[0].id, since[0].created_when, records.get(since[0].id)
            later = [e for e in since if e.created_when > uploaded_at + site.CLOCK_STEP]
            if later or first.created_when > uploaded_at + LONGEST_UPLOAD:
                self.warn(
                    f"Entry {first.id} of {first.owner} seems to re-run a deleted entry. "
                    f"It counts as sent when its zip was uploaded, at {site.utc(uploaded_at)}."
                )
                return [*later, first][0].id - 0.5, uploaded_at, records.get(first.id)
        return first.id, first.created_when, records.get(first.id)


def _reason_against(entry: site.Entry, upload: Upload, phase: site.Phase) -> str | None:
    sent_at, record = upload.sent_at, upload.record
    if not entry.scores:
        return "it has no scores."
    if sent_at < phase.start and not (record and record.decision is Decision.RELEASE):
        return f"it is dated before the phase opened, {site.utc(phase.start)}."
    if phase.end and sent_at > phase.end:
        return f"it is dated after the deadline, {site.utc(phase.end)}."
    # A sender can set an entry's date, but not the site's and its store's times.
    began = site.upload_began(upload.runs[0].upload)
    if phase.end and began and began > phase.end + site.CLOCK_STEP:
        return f"it was uploaded after the deadline, {site.utc(phase.end)}."
    if upload.is_lost(phase.end):
        return "its upload was changed too late, and the site has no copy of what was sent."
    if record and record.decision is Decision.BREACH and not record.waived:
        return f"the gate found a breach. {record.reason}"
    return None
