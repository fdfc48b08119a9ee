"""`affectbench post`: score a phase's entries at home, and write the scores onto the site."""

from typing import Any

import click

from affectbench.problems import printable
from affectbench_toolkit import options
from affectbench_toolkit.terminal import warn


@click.command("post")
@options.competition
@options.server
@click.option(
    "--reference", type=options.FOLDER, required=True, help="The phase's labels, as in data/final."
)
@click.option(
    "--phase",
    "phase_name",
    metavar="NAME",
    help="[default: the one named like --reference, or else the latest that has begun]",
)
@click.option("--live", is_flag=True, help="Post before the phase has ended. Never private rows.")
@options.watch
@click.option(
    "--exclude",
    "exclusions",
    metavar="TEAM",
    multiple=True,
    help="Leave a team without scores, last on the leaderboard. Repeatable.",
)
@options.ledger(exists=True)
def command(competition: int, server: str, watch: bool, **choices: Any) -> None:
    """Score a blind phase or private rows here, and show the scores on the site.

    No label is uploaded, no entry is run again and no quota is used. If it is interrupted, run it
    again.
    """
    from affectbench_toolkit.codabench import client
    from affectbench_toolkit.codabench.entries import posting

    with client.Client(server, competition) as api:
        board = posting.HomeBoard(api, **choices)
        name = printable(board.phase.name)
        if watch:
            click.echo(f"Posting the scores of {name} until you press Ctrl-C.")
            client.watch(board.refresh)
            return
        failures = board.refresh(warn)

    rows = {loaded.side for loaded in board.references.values()} - {None}
    click.echo(
        f"Teams with scores in {name}: {sum(board.has_scores.values())}"
        + "".join(f", on the {side} rows" for side in rows)
        + f". {api.address}/competitions/{competition}/#/results-tab"
    )
    if failures:
        raise client.SiteError("\n".join([*failures, "Run the same command again to finish."]))
