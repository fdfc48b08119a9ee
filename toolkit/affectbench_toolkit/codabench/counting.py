"""Which of a phase's entries count, and in which order they were sent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from affectbench_toolkit.codabench import rules, site
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.ledger import Decision, Record
from affectbench_toolkit.terminal import Warn

LONGEST_UPLOAD = timedelta(hours=1)
CLOCK_STEP = timedelta(seconds=2)
"""The site gives its times in whole seconds, and a little late."""


@dataclass(frozen=True)
class ScoredEntry:
    """An entry that counts. A re-run has the `place` and `sent_at` of its original."""

    team: str
    entry: site.Entry
    files: site.Files
    place: float
    """Its position among the site's entry numbers."""
    sent_at: datetime


def scored_entries(
    client: Client,
    phase: site.Phase,
    entries: Iterable[site.Entry],
    ledger: Mapping[int, Record],
    warn: Warn,
) -> list[ScoredEntry]:
    """The phase's entries that were scored and keep the rules, in the order they were sent."""
    by_account = defaultdict(list)
    for entry in entries:
        if entry.phase == phase.id:
            by_account[entry.owner].append(entry)
    found = [
        scored
        for own in by_account.values()
        for scored in _of_account(client, phase, own, ledger, warn)
    ]
    return sorted(found, key=lambda scored: (scored.place, scored.entry.id))


def _of_account(
    client: Client,
    phase: site.Phase,
    own: list[site.Entry],
    ledger: Mapping[int, Record],
    warn: Warn,
) -> Iterable[ScoredEntry]:
    originals: dict[str, tuple[float, datetime, Record | None]] = {}
    for entry in own:
        if entry.is_soft_deleted or not entry.has_file:
            continue
        about = f"Entry {entry.id} of {entry.owner}"
        if entry.status not in site.ENDED:
            warn(f"{about} is left out: it is still {'held' if entry.is_held else 'running'}.")
            continue
        files = _files(client, entry)
        if files.identity not in originals:
            originals[files.identity] = _original(entry, files, own, ledger, warn)
        place, sent_at, record = originals[files.identity]
        if entry.status != site.FINISHED:
            continue
        if reason := _reason_against(entry, sent_at, record, phase):
            warn(f"{about} is left out: {reason}")
            continue
        if ledger and (record is None or record.decision is Decision.OUTSIDE):
            warn(f"{about} counts, but the gate did not release it.")
        bound = rules.bound_team(record, ledger.values()) if record else ""
        yield ScoredEntry(bound or entry.team or entry.owner, entry, files, place, sent_at)


def _files(client: Client, entry: site.Entry) -> site.Files:
    """Where the site runs an entry as several children, the files are theirs."""
    scored_run = next((run for run in entry.runs if run.scores), entry)
    return site.files(client, scored_run.id)


def _original(
    first: site.Entry,
    files: site.Files,
    own: list[site.Entry],
    ledger: Mapping[int, Record],
    warn: Warn,
) -> tuple[float, datetime, Record | None]:
    """The place, date and ledger record of the entry that first had the zip of `first`.

    That is `first` itself, unless it re-runs an entry which has been deleted since. The site keeps
    no link between the two, so without the gate's ledger the time of the upload has to tell.
    """
    for number, record in sorted(ledger.items()):
        if number < first.id and (record.upload, record.phase) == (files.identity, first.phase):
            return number, record.dated, record
    if uploaded_at := files.uploaded_at:
        since = [e for e in own if e.id < first.id and e.created_when >= uploaded_at]
        if since and since[0].is_soft_deleted:
            return since[0].id, since[0].created_when, ledger.get(since[0].id)
        later = [e for e in since if e.created_when > uploaded_at + CLOCK_STEP]
        if later or first.created_when > uploaded_at + LONGEST_UPLOAD:
            warn(
                f"Entry {first.id} of {first.owner} seems to re-run a deleted entry. "
                f"It counts as sent when its zip was uploaded, at {site.utc(uploaded_at)}."
            )
            return [*later, first][0].id - 0.5, uploaded_at, ledger.get(first.id)
    return first.id, first.created_when, ledger.get(first.id)


def _reason_against(
    entry: site.Entry, sent_at: datetime, record: Record | None, phase: site.Phase
) -> str | None:
    if not entry.scores:
        return "it has no scores."
    if sent_at < phase.start and not (record and record.decision is Decision.RELEASE):
        return f"it is dated before the phase opened, {site.utc(phase.start)}."
    if phase.end and sent_at > phase.end:
        return f"it is dated after the deadline, {site.utc(phase.end)}."
    if record and record.decision is Decision.BREACH and not record.waived:
        return f"the gate found a breach. {record.reason}"
    return None
