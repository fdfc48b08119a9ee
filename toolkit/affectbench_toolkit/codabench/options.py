"""The command-line parameters that `publish`, `gate` and `collect` share."""

from pathlib import Path

import click

server = click.option(
    "--server",
    metavar="URL",
    required=True,
    envvar="CODABENCH_URL",
    show_envvar=True,
    help="The site's address. Your token is read from CODABENCH_TOKEN.",
)
competition = click.argument("competition", type=click.IntRange(1, 2**63 - 1))
ledger = click.option(
    "--ledger",
    "ledger_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The gate's ledger.  [default: gate-COMPETITION.sqlite]",
)
