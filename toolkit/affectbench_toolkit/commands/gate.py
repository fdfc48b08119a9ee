"""`affectbench gate`: enforce the entry rules that Codabench cannot declare."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench_toolkit import options
from affectbench_toolkit.terminal import Warn, warn


@click.group("gate")
def command() -> None:
    """Release or cancel held entries on Codabench, by the entry rules."""


@command.command()
@options.competition
@options.server
@options.ledger(exists=False)
@options.watch
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option(
    "--days",
    type=click.IntRange(0, 36_500),
    default=14,
    show_default=True,
    help="Days from one entry of an address to its next on the same track.",
)
@click.option("--no-email", is_flag=True, help="Do not tell senders why an entry was cancelled.")
def run(competition: int, server: str, ledger_path: Path, watch: bool, **choices: Any) -> None:
    """Decide the held entries, and record each reason."""
    from affectbench_toolkit.codabench import client
    from affectbench_toolkit.codabench.entries import entered, gate, ledger

    dry_run = choices["dry_run"]
    if watch and dry_run:
        raise click.UsageError("--dry-run remembers nothing, so it cannot go with --watch.")
    with client.Client(server, competition) as api:
        tracks = entered.Tracks(api, gate.gated(api))
        if not ledger_path.exists() and not dry_run:
            place = ledger_path.resolve()
            click.echo(f"Starting a ledger at {place}. Keep it: it is the gate's memory.")

        def look(warn: Warn) -> list[str]:
            # Opened anew for each poll, so that `log`, `waive` and `collect` get their turn.
            with ledger.opened(ledger_path, competition, api.address, keep=not dry_run) as book:
                failures = gate.GatePoll(api, book, tracks, warn, **choices).run()
            if not watch:
                click.echo(book.totals() + (" Nothing was changed." if dry_run else ""))
            return failures

        if watch:
            client.watch(look)
        elif failures := look(warn):
            raise client.SiteError("\n".join([*failures, "Run the gate again to take these up."]))


@command.command()
@options.competition
@click.argument("addresses", nargs=-1)
@options.server
@click.option("--remove", is_flag=True, help="Take the addresses off the list.")
def allow(competition: int, addresses: tuple[str, ...], server: str, remove: bool) -> None:
    """Register e-mail addresses, or list them if none is given."""
    from affectbench_toolkit.codabench import client, site

    words = re.findall(r"[^\s,;]+", " ".join(addresses))
    given = {word.strip("<>\"'\ufeff").lower() for word in words}
    if wrong := sorted(word for word in given if not re.fullmatch(r"[^@]+@[^@]+\.[^@.]+", word)):
        listed = ", ".join(f"'{printable(word)}'" for word in wrong[:5])
        raise OrganizerError(f"not an e-mail address: {listed}. Nothing was changed.")
    with client.Client(server, competition) as api:
        before = site.competition(api, site.Competition).registered
        if not given:
            click.echo("\n".join(sorted(before)) or "No address is registered.")
            return
        if remove and (unknown := given - before):
            raise OrganizerError(
                f"not registered: {', '.join(sorted(unknown))}. Nothing was changed."
            )
        after = before - given if remove else before | given
        api.call("PATCH", f"/competitions/{competition}/", {"whitelist_emails": sorted(after)})
        change = f"{'Removed' if remove else 'Added'}: {len(after ^ before)}"
        click.echo(f"{change}. Registered now: {len(after)}.")
        # The site leaves those pending who asked to join before they were allowed.
        for asker in site.participants(api).values():
            if asker.status == "pending" and (asker.email or "").lower() in after:
                api.call("PATCH", f"/participants/{asker.id}/", {"status": "approved"}, once=True)
                click.echo(f"Approved {asker.username}, who had asked to join.")


@command.command()
@options.competition
@options.ledger(exists=False)
def log(competition: int, ledger_path: Path) -> None:
    """Print every decision in the ledger, with its reason."""
    from affectbench_toolkit.codabench.entries import ledger

    with ledger.opened(ledger_path, competition, keep=False) as book:
        history = list(book.history())
    for line in history:
        click.echo(line)


@command.command()
@options.competition
@click.argument("entry", type=int)
@options.ledger(exists=False)
@click.option("--reason", required=True, help="Why, for the ledger.")
def waive(competition: int, entry: int, ledger_path: Path, reason: str) -> None:
    """Let an entry count neither for the limit in days nor for the team's name."""
    from affectbench_toolkit.codabench.entries import ledger

    with ledger.opened(ledger_path, competition) as book:
        record = book.records.get(entry)
        if record is None or record.decision not in ledger.RAN:
            raise OrganizerError(f"the ledger has no entry {entry} that ran: see `gate log`.")
        record.waived = True
        words = " ".join(map(printable, reason.split()))
        book.decide(record, record.decision, f"Waived by the organizer: {words}", datetime.now(UTC))
