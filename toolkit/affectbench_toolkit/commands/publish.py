"""`affectbench publish`: upload a bundle to a Codabench site."""

from pathlib import Path

import click

from affectbench_toolkit.codabench import options


@click.command("publish")
@click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.server
@click.option("--public", is_flag=True, help="List the competition on the site at once.")
@click.option(
    "--wait",
    metavar="SECONDS",
    type=click.IntRange(0),
    default=900,
    show_default=True,
    help="How long the site may take to unpack the bundle.",
)
def command(bundle: Path, server: str, public: bool, wait: int) -> None:
    """Upload a bundle to Codabench as a new competition."""
    from affectbench.problems import printable
    from affectbench_toolkit.codabench import client, publishing

    publishing.check_bundle(bundle)
    with client.connect(server) as site:
        competition = publishing.publish(site, bundle, wait)
        page = f"{site.address}/competitions/{competition.id}/"
        click.echo(f"Competition {competition.id}: {printable(competition.title)}")
        if public and not competition.published:
            site.call("POST", f"/competitions/{competition.id}/toggle_publish/", once=True)
    if public or competition.published:
        click.echo(f"It is public: {page}")
    else:
        click.echo(f"It is private until you publish it on the site: {page}")
    if not competition.auto_run_submissions:
        click.echo(
            "Entries are held until the gate releases them. Next:\n"
            f"  affectbench gate allow {competition.id} ADDRESS...\n"
            f"  affectbench gate run {competition.id} --watch"
        )
