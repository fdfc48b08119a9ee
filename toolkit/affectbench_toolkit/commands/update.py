"""`affectbench update`: bring a live competition up to date with a rebuilt bundle."""

from pathlib import Path

import click

from affectbench_toolkit.codabench import options
from affectbench_toolkit.terminal import confirm, warn


@click.command("update")
@options.bundle
@options.competition
@options.server
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--rescore", is_flag=True, help="Score each team's last entry again, if outdated.")
@click.option("--public", is_flag=True, help="Make a private competition public.")
@options.wait("How long to wait for running entries.")
@options.yes
@options.ledger(exists=True)
def command(
    bundle: Path,
    competition: int,
    server: str,
    dry_run: bool,
    rescore: bool,
    public: bool,
    wait: int,
    yes: bool,
    ledger_path: Path,
) -> None:
    """Change a live competition to match a rebuilt bundle.

    It covers labels, programs, the kit, pages, dates and quotas, and changes only what differs.
    It stops for a yes before it gives hidden data away or undoes an edit made on the site.
    If it is interrupted, run it again.
    """
    from affectbench_toolkit.codabench import built_bundle, client, ledger, site, updating

    with built_bundle.opened(bundle) as built, client.connect(server, competition) as api:
        found = site.competition(api, site.LiveCompetition)
        records = ledger.read(ledger_path, api)
        update = updating.Update(api, found, built, records, rescore, public, patience=wait)
        if not (lines := update.lines):
            click.echo(f"Competition {competition} matches {bundle}: nothing to change.")
        else:
            click.echo(f"Changes to competition {competition}:")
            click.echo("\n".join(f"  {line}" for line in lines))
        confirm(update.risks(), yes or dry_run)
        if dry_run:
            click.echo("This was a dry run: nothing was changed.")
            return
        try:
            update.make()
        except client.SiteError as error:
            raise client.SiteError(f"{error}\nRun the same command again to finish.") from None
        if update.changes:
            click.echo(f"Updated: {api.address}/competitions/{competition}/")
        for phase in update.phases.values():
            if rescore:
                phase.rescore(wait)
            elif due := len(phase.outdated()):
                warn(
                    f"The leaderboard of {phase.name} has outdated scores ({due}). "
                    "Run this again with --rescore."
                )
