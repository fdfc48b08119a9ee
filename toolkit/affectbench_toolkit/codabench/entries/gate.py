"""One poll of the gate: note the new entries, decide each, and tell the site.

A decision is in the ledger before the site hears of it, and what the site has not confirmed is
taken up at the next poll. So the process may be killed at any point.
"""

import html
from dataclasses import dataclass
from datetime import timedelta

from affectbench.errors import OrganizerError
from affectbench.reading.table import fold
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.entries import entered
from affectbench_toolkit.codabench.entries.ledger import RAN, Decision, Ledger, Record
from affectbench_toolkit.terminal import Warn

# The site shows a released entry as held until a worker takes it. Released again meanwhile, it is
# scored twice, and the board ranks it by the sum. So a release in doubt is resent only this late.
RESEND_AFTER = timedelta(minutes=10)
# An entry that arrived between two polls around the deadline is believed for this long.
GRACE = timedelta(minutes=5)


@dataclass
class GatePoll:
    """One pass over a competition's entries. It prints each new decision."""

    client: Client
    ledger: Ledger
    tracks: entered.Tracks
    warn: Warn
    days: int
    dry_run: bool
    no_email: bool

    def run(self) -> list[str]:
        """Apply the rules. Trouble with one entry stops no other, and is returned."""
        self._competition = gated(self.client)
        before_listing = self.client.clock
        entries = site.entries(self.client)
        self._now = self.client.clock
        participants = site.participants(self.client)
        new = [entry for entry in entries.values() if entry.id not in self.ledger.records]
        records = [self._first_record(entry, participants.get(entry.owner)) for entry in new]
        self.ledger.arrive(records, before_listing)

        failures = []
        # All that has run is accounted for before anything more is let through.
        for step in (self._follow, self._settle):
            for number, record in sorted(self.ledger.records.items()):
                try:
                    step(record, entries.get(number))
                except SiteError as error:
                    failures.append(f"Entry {number}: {error}")
        return failures

    def _first_record(self, entry: site.Entry, sender: site.Participant | None) -> Record:
        # At the first poll, what ran before the gate has no better date than its own.
        is_old = self.ledger.looked_at is None and not entry.is_held
        return Record(
            entry=entry.id,
            phase=entry.phase,
            participant=sender.id if sender else None,
            account=entry.owner,
            address=(sender.email or "").lower() if sender else "",
            team=entry.team if self._competition.asks_for_team else entry.owner,
            dated=entry.created_when,
            absent_at=self.ledger.looked_at,
            seen_at=min(entry.created_when, self._now) if is_old else self._now,
            status=entry.status,
        )

    def _follow(self, record: Record, entry: site.Entry | None) -> None:
        """Bring a record up to date with what happened on the site."""
        if entry:
            status = site.FINISHED if entry.scores else entry.status
        else:
            status = record.status if record.status in site.ENDED else site.DELETED
        if status != record.status:
            record.status = status
            self.ledger.save(record)

        if record.sent_at is None and record.decision in (Decision.HOLD, Decision.RELEASE):
            if entry is None or (status == site.CANCELLED and not entry.was_started):
                self._decide(record, Decision.WITHDRAWN, "It was taken back before it ran.")
            elif not entry.is_held:
                self._adopt(record, entry)
        elif entry and record.decision in (Decision.CANCEL, Decision.WITHDRAWN):
            if entry.was_started or entry.scores:
                self._adopt(record, entry)
            elif entry.is_held and record.decision is Decision.WITHDRAWN:
                # A paged list skips an entry when another is deleted between two pages.
                self._decide(record, Decision.HOLD, "The site lists it again.")
        is_empty = entry and not (entry.has_file or entry.is_soft_deleted or entry.scores)
        if entry and is_empty and entry.was_started and record.decision is Decision.OUTSIDE:
            self._decide(record, Decision.RERUN, "It re-runs a deleted entry, and will never end.")
        if entry and record.counts:
            self._check_scores(record, entry)

    def _check_scores(self, record: Record, entry: site.Entry) -> None:
        repeats = any(len(set(run.score_keys)) < len(run.scores) for run in entry.runs or [entry])
        if repeats and entry.on_leaderboard:
            self.warn(
                f"Entry {entry.id} was scored twice, and the leaderboard ranks it by the sum. "
                "Re-run it on the site: the new run takes its place."
            )
        # A signed upload address stays valid for days, so a zip can change after it was read.
        scored = self.tracks.in_scores(entry.score_keys)
        if record.tracks and not scored <= record.tracks:
            record.tracks |= scored
            if any(other.counts for other in self.ledger.rivals(record, timedelta(self.days))):
                reason = "It scored on a used-up track that its zip did not hold when released."
                self._decide(record, Decision.BREACH, reason)
            self.ledger.save(record)

    def _adopt(self, record: Record, entry: site.Entry) -> None:
        self._inspect(record, entry)
        for other in self.ledger.records.values():
            was_scored = other.decision in RAN and other.status != site.FAILED
            if was_scored and record.upload and other.upload == record.upload:
                self._decide(record, Decision.RERUN, f"It is entry {other.entry}, run again.")
                return
        self._decide(record, Decision.OUTSIDE, "It was started without the gate.")

    def _inspect(self, record: Record, entry: site.Entry) -> None:
        if record.upload is None and entry.has_file:
            files = site.files(self.client, entry.id)
            record.tracks = self.tracks.in_zip(files.upload)
            record.upload = files.identity
            self.ledger.save(record)

    def _settle(self, record: Record, entry: site.Entry | None) -> None:
        """Decide an entry if it is held, and make the site agree with the ledger."""
        if entry is None:
            return
        if record.decision is Decision.HOLD and entry.is_held:
            self._decide(record, *self._verdict(record, entry))
        if self.dry_run:
            return
        if record.decision is Decision.CANCEL and not record.confirmed:
            self._cancel(record, entry)
        if record.decision is Decision.RELEASE and entry.is_held:
            self._release(record)
        # While an entry runs, the site's worker writes its old fact sheet back.
        is_scored = entry.status == site.FINISHED and entry.has_file
        if is_scored and record.counts and self._competition.asks_for_team:
            self._restore_team(record, entry)

    def _verdict(self, record: Record, entry: site.Entry) -> tuple[Decision, str]:
        """Whether to release, cancel or go on holding an entry, and why."""
        if not entry.has_file:
            return Decision.CANCEL, "The entry has no file."
        phase = next((phase for phase in self._competition.phases if phase.id == entry.phase), None)
        if phase is None:
            return Decision.HOLD, "Its phase was added just now."
        self._inspect(record, entry)
        if record.address not in self._competition.registered:
            return Decision.CANCEL, f"The address {record.address or '(none)'} is not registered."
        if record.seen_at < phase.start:
            return Decision.CANCEL, f"The phase opens at {site.utc(phase.start)}."
        if phase.end and max(record.dated, record.absent_at or record.dated) > phase.end:
            return Decision.CANCEL, f"The phase closed at {site.utc(phase.end)}."

        team = self.ledger.bound_team(record)
        if not team and not record.team:
            return Decision.CANCEL, "The entry names no team."
        if team and record.team and fold(team) != fold(record.team):
            return Decision.CANCEL, f"The team name must stay '{team}', as in the first entry."

        near = self.ledger.rivals(record, interval := timedelta(self.days))
        if used := [other for other in near if other.counts and other.status in site.ENDED]:
            last = max(used, key=lambda other: other.seen_at)
            shared = record.tracks & last.tracks or record.tracks or last.tracks
            return Decision.CANCEL, (
                f"One entry in {self.days} days is allowed, and entry "
                f"{last.entry} used it for {', '.join(sorted(shared)) or 'every track'}. "
                f"The next may be sent from {site.utc(last.seen_at + interval)}."
            )
        for other in near:
            if other.counts or (other.decision is Decision.HOLD and other.entry < record.entry):
                return Decision.HOLD, f"It can run only if entry {other.entry} fails."

        if phase.end and record.seen_at > phase.end + GRACE:
            return Decision.HOLD, (
                "Its date is before the deadline, but participants can set that date, and the gate "
                f"first saw it at {site.utc(record.seen_at)}. Run or cancel it on the site."
            )
        return Decision.RELEASE, "It meets the rules."

    def _decide(self, record: Record, decision: Decision, reason: str) -> None:
        if (decision, reason) != (record.decision, record.reason):
            self.ledger.decide(record, decision, reason, self._now)

    def _release(self, record: Record) -> None:
        earlier = record.sent_at
        if earlier and self._now < earlier + RESEND_AFTER:
            return
        if record.confirmed:
            self.warn(
                f"Entry {record.entry} was released but has not started. "
                "If the site's workers lost it, run it on the site."
            )
            return
        record.sent_at = self.client.clock
        self.ledger.save(record)
        try:
            self.client.call("POST", f"/submissions/{record.entry}/run_submission/", once=True)
        except SiteError as error:
            if error.refused and earlier is None:
                record.sent_at = None
                self._decide(record, Decision.HOLD, "The site did not take the release.")
            raise
        record.confirmed = True
        self.ledger.save(record)

    def _cancel(self, record: Record, entry: site.Entry) -> None:
        if entry.is_held:
            self.client.call("GET", f"/submissions/{record.entry}/cancel_submission/")
        # The site has no place for a reason, so the sender would see only "Cancelled".
        if not self.no_email and record.participant is not None:
            text = html.escape(f"Your entry {record.entry} was cancelled. {record.reason}")
            path = f"/participants/{record.participant}/send_email/"
            try:
                # Markdown leaves a block of HTML alone, so a team's name stays text.
                self.client.call("POST", path, {"message": f"<p>{text}</p>"}, once=True)
            except SiteError as error:
                self.warn(f"The sender of entry {record.entry} was not told: {error}")
        record.confirmed = True
        self.ledger.save(record)

    def _restore_team(self, record: Record, entry: site.Entry) -> None:
        team = self.ledger.bound_team(record)
        if team and team != entry.team:
            questions = self._competition.fact_sheet or {}
            answers = {key: entry.answers.get(key, "") for key in questions}
            answers[site.TEAM_QUESTION] = team
            try:
                self.client.call("PATCH", f"/submissions/{entry.id}/update_fact_sheet/", answers)
            except SiteError as error:
                self.warn(f"Entry {entry.id} should be named '{team}', but {error}")
            else:
                reason = f"Its team name on the site was set back to '{team}'."
                self.ledger.decide(record, record.decision, reason, self._now)


def gated(client: Client) -> site.Competition:
    """The competition, unless the gate cannot serve it."""
    competition = site.competition(client, site.Competition)
    if competition.auto_run_submissions:
        raise OrganizerError(
            f"competition {competition.id} runs entries at once, so there is nothing to gate. "
            "Turn off 'Auto-run submissions' in its editor, "
            "or build it with `affectbench: {gate: true}`."
        )
    if not competition.whitelist_emails:
        raise OrganizerError(
            "no address is registered, so every entry would be cancelled. "
            f"Add some with `affectbench gate allow {competition.id} ADDRESS...`."
        )
    return competition
