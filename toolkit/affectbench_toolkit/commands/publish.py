"""`affectbench publish`: upload a bundle to a Codabench site."""

from pathlib import Path

import click

from affectbench.problems import printable
from affectbench_toolkit import options
from affectbench_toolkit.terminal import confirm


@click.command("publish")
@options.bundle
@options.server
@click.option("--public", is_flag=True, help="Make the competition public at once.")
@options.wait
@options.yes
def command(bundle: Path, server: str, public: bool, wait: int, yes: bool) -> None:
    """Upload a bundle to Codabench as a new competition.

    It stops for a yes before it uploads the last phase's labels, hidden media or a queue.
    """
    from affectbench_toolkit.codabench import client, publishing, site

    risks = publishing.risks(bundle)
    with client.Client(server) as api:
        confirm(risks, yes)
        competition = publishing.publish(api, bundle, wait)
        page = f"{api.address}/competitions/{competition.id}/"
        click.echo(f"Competition {competition.id}: {printable(competition.title)}")
        if public and not competition.published:
            site.change_competition(api, {"published": True})
    if public or competition.published:
        click.echo(f"It is public: {page}")
    else:
        click.echo(f"It is private until you run `affectbench update` with --public: {page}")
    if not competition.auto_run_submissions:
        click.echo(
            "Entries are held until the gate releases them. Next:\n"
            f"  affectbench gate allow {competition.id} ADDRESS...\n"
            f"  affectbench gate run {competition.id} --watch"
        )
