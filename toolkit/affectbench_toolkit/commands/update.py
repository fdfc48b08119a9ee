"""`affectbench update`: bring a live competition up to date with a rebuilt bundle."""

from pathlib import Path
from typing import Any

import click

from affectbench_toolkit import options


@click.command("update")
@options.bundle
@options.competition
@options.server
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--rescore", is_flag=True, help="Score each team's last entry again, if outdated.")
@click.option("--public", is_flag=True, help="Make a private competition public.")
@options.wait
@options.yes
@options.ledger(exists=True)
def command(bundle: Path, competition: int, server: str, ledger_path: Path, **choices: Any) -> None:
    """Change a live competition to match a rebuilt bundle.

    It covers labels, programs, the kit, pages, dates and quotas, and changes only what differs.
    It stops for a yes before it gives hidden data away or undoes an edit made on the site.
    If it is interrupted, run it again.
    """
    from affectbench_toolkit.codabench import built_bundle, client
    from affectbench_toolkit.codabench.entries import ledger
    from affectbench_toolkit.codabench.update import updating

    with built_bundle.opened(bundle) as built, client.Client(server, competition) as api:
        updating.Update(api, built, ledger.read(ledger_path, api), **choices).run()
