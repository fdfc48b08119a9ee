"""The entry rules, as pure functions of the ledger's records."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from affectbench.reading.table import fold
from affectbench_toolkit.codabench.ledger import Decision, Record
from affectbench_toolkit.codabench.site import ENDED, FAILED, Phase, utc

# An entry that arrived between two polls around the deadline is believed for this long.
GRACE = timedelta(minutes=5)
RAN = (Decision.RELEASE, Decision.OUTSIDE, Decision.BREACH)

Verdict = tuple[Decision, str]


def verdict(
    record: Record,
    ledger: Collection[Record],
    phase: Phase,
    registered: Collection[str],
    interval: timedelta,
) -> Verdict:
    """Whether to release, cancel or go on holding an entry, and why."""
    if record.address not in registered:
        return Decision.CANCEL, f"The address {record.address or '(none)'} is not registered."
    if record.seen_at < phase.start:
        return Decision.CANCEL, f"The phase opens at {utc(phase.start)}."
    if phase.end and max(record.dated, record.absent_at or record.dated) > phase.end:
        return Decision.CANCEL, f"The phase closed at {utc(phase.end)}."

    team = bound_team(record, ledger)
    if not team and not record.team:
        return Decision.CANCEL, "The entry names no team."
    if team and record.team and fold(team) != fold(record.team):
        return Decision.CANCEL, f"The team name must stay '{team}', as in the first entry."

    near = rivals(record, ledger, interval)
    if used := [other for other in near if counts(other) and other.status in ENDED]:
        last = max(used, key=lambda other: other.seen_at)
        shared = record.tracks & last.tracks or record.tracks or last.tracks
        return Decision.CANCEL, (
            f"One entry in {interval / timedelta(days=1):g} days is allowed, and entry "
            f"{last.entry} used it for {', '.join(sorted(shared)) or 'every track'}. "
            f"The next may be sent from {utc(last.seen_at + interval)}."
        )
    for other in near:
        if counts(other) or (other.decision is Decision.HOLD and other.entry < record.entry):
            return Decision.HOLD, f"It can run only if entry {other.entry} fails."

    if phase.end and record.seen_at > phase.end + GRACE:
        return Decision.HOLD, (
            "Its date is before the deadline, but participants can set that date, and the gate "
            f"first saw it at {utc(record.seen_at)}. Run or cancel it on the site."
        )
    return Decision.RELEASE, "It meets the rules."


def counts(record: Record) -> bool:
    """Whether an entry uses up its interval.

    One that is cancelled or deleted while it runs does, as its owner may have seen the scores.
    """
    return record.decision in RAN and record.status != FAILED and not record.waived


def rivals(record: Record, ledger: Iterable[Record], interval: timedelta) -> list[Record]:
    """The sender's other entries in the same phase and interval that share a track with it."""
    return [
        other
        for other in ledger
        if other.entry != record.entry
        and other.phase == record.phase
        and _same_sender(record, other)
        and abs(record.seen_at - other.seen_at) < interval
        and (not record.tracks or not other.tracks or record.tracks & other.tracks)
    ]


def bound_team(record: Record, ledger: Iterable[Record]) -> str:
    """The name in the sender's first entry that ran, or nothing."""
    named = [
        other
        for other in ledger
        if other.team and other.decision in RAN and not other.waived and _same_sender(record, other)
    ]
    return min(named, key=lambda other: other.entry).team if named else ""


def _same_sender(one: Record, other: Record) -> bool:
    # An account can change its address, and an address can move to a new account.
    same_account = one.participant is not None and one.participant == other.participant
    return same_account or (bool(one.address) and one.address == other.address)
