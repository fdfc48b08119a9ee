"""The command-line parameters that the commands for a site share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

server = click.option(
    "--server",
    metavar="URL",
    required=True,
    envvar="CODABENCH_URL",
    show_envvar=True,
    help="The site's address. Your token is read from CODABENCH_TOKEN.",
)
bundle = click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
competition = click.argument("competition", type=click.IntRange(1, 2**63 - 1), is_eager=True)
watch = click.option("--watch", is_flag=True, help="Keep looking for new entries, until Ctrl-C.")
yes = click.option("--yes", is_flag=True, help="Answer yes where the command would stop and ask.")
wait = click.option(
    "--wait",
    metavar="SECONDS",
    type=click.IntRange(0),
    default=900,
    show_default=True,
    help="How long to wait for the site to unpack the bundle, or to run entries.",
)


def ledger(*, exists: bool) -> Callable[[Any], Any]:
    """The option that names the gate's ledger. With `exists`, a file that is named must exist."""
    return click.option(
        "--ledger",
        "ledger_path",
        type=click.Path(exists=exists, dir_okay=False, path_type=Path),
        callback=lambda ctx, _, path: path or Path(f"gate-{ctx.params['competition']}.sqlite"),
        help=f"The gate's ledger.  [default: gate-COMPETITION.sqlite{', if any' * exists}]",
    )
