"""Which of a phase's entries count, and in which order they were sent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from affectbench_toolkit.codabench import rules, site
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.ledger import Decision, Record
from affectbench_toolkit.codabench.uploads import CLOCK_STEP, Upload
from affectbench_toolkit.terminal import Warn

LONGEST_UPLOAD = timedelta(hours=1)


@dataclass(frozen=True)
class ScoredEntry:
    """An entry that counts. A re-run has the `place` and `sent_at` of its original."""

    team: str
    entry: site.Entry
    upload: Upload
    place: float
    """Its position among the site's entry numbers."""
    sent_at: datetime

    def __str__(self) -> str:
        return f"Entry {self.entry.id} of '{self.team}'"

    def save(self, target: Path, warn: Warn) -> None:
        """Download it as it was sent, and report an upload that has changed since."""
        try:
            self.upload.save(target)
            if self.upload.has_changed:
                warn(f"{self} had its upload changed after it was sent. What was sent counts.")
        except SiteError as error:
            raise SiteError(f"{self}: {error}") from None


@dataclass
class Counting:
    """The rules of one phase. `warn` hears why an entry is left out."""

    client: Client
    phase: site.Phase
    ledger: Mapping[int, Record]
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
        return sorted(found, key=lambda scored: (scored.place, scored.entry.id))

    def _of_account(self, own: list[site.Entry]) -> Iterable[ScoredEntry]:
        originals: dict[str, tuple[float, datetime, Record | None]] = {}
        uploads: dict[str, Upload] = defaultdict(lambda: Upload(self.client))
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
            upload = uploads[files.identity]
            upload.runs.append(files)
            if files.identity not in originals:
                originals[files.identity] = self._original(entry, files, own)
            place, sent_at, record = originals[files.identity]
            if entry.status != site.FINISHED:
                continue
            try:
                reason = _reason_against(entry, upload, sent_at, record, self.phase)
            except SiteError as error:
                raise SiteError(f"{about}: {error}") from None
            if reason:
                self.warn(f"{about} is left out: {reason}")
                continue
            if self.ledger and (record is None or record.decision is Decision.OUTSIDE):
                self.warn(f"{about} counts, but the gate did not release it.")
            bound = rules.bound_team(record, self.ledger.values()) if record else ""
            yield ScoredEntry(bound or entry.team or entry.owner, entry, upload, place, sent_at)

    def _original(
        self, first: site.Entry, files: site.Files, own: list[site.Entry]
    ) -> tuple[float, datetime, Record | None]:
        """The place, date and ledger record of the entry that first had the zip of `first`.

        That is `first` itself, unless it re-runs an entry which has been deleted since. The site
        does not link the two, so without the gate's ledger the time of the upload has to tell.
        """
        for number, record in sorted(self.ledger.items()):
            if number < first.id and (record.upload, record.phase) == (files.identity, first.phase):
                return number, record.dated, record
        if uploaded_at := site.upload_began(files.upload):
            since = [e for e in own if e.id < first.id and e.created_when >= uploaded_at]
            if since and since[0].is_soft_deleted:
                return since[0].id, since[0].created_when, self.ledger.get(since[0].id)
            later = [e for e in since if e.created_when > uploaded_at + CLOCK_STEP]
            if later or first.created_when > uploaded_at + LONGEST_UPLOAD:
                self.warn(
                    f"Entry {first.id} of {first.owner} seems to re-run a deleted entry. "
                    f"It counts as sent when its zip was uploaded, at {site.utc(uploaded_at)}."
                )
                return [*later, first][0].id - 0.5, uploaded_at, self.ledger.get(first.id)
        return first.id, first.created_when, self.ledger.get(first.id)


def _reason_against(
    entry: site.Entry, upload: Upload, sent_at: datetime, record: Record | None, phase: site.Phase
) -> str | None:
    if not entry.scores:
        return "it has no scores."
    if sent_at < phase.start and not (record and record.decision is Decision.RELEASE):
        return f"it is dated before the phase opened, {site.utc(phase.start)}."
    if phase.end and sent_at > phase.end:
        return f"it is dated after the deadline, {site.utc(phase.end)}."
    # A sender can set an entry's date, but not the site's and its store's times.
    began = site.upload_began(upload.runs[0].upload)
    if phase.end and began and began > phase.end + CLOCK_STEP:
        return f"it was uploaded after the deadline, {site.utc(phase.end)}."
    if upload.is_lost(sent_at, phase.end):
        return "its upload was changed too late, and the site has no copy of what was sent."
    if record and record.decision is Decision.BREACH and not record.waived:
        return f"the gate found a breach. {record.reason}"
    return None
