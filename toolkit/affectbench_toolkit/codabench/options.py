"""The command-line parameters and questions that the commands for a site share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from affectbench.errors import OrganizerError

server = click.option(
    "--server",
    metavar="URL",
    required=True,
    envvar="CODABENCH_URL",
    show_envvar=True,
    help="The site's address. Your token is read from CODABENCH_TOKEN.",
)
bundle = click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
competition = click.argument("competition", type=click.IntRange(1, 2**63 - 1))
ledger = click.option(
    "--ledger",
    "ledger_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The gate's ledger.  [default: gate-COMPETITION.sqlite]",
)
existing_ledger = click.option(
    "--ledger",
    "ledger_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The gate's ledger.  [default: gate-COMPETITION.sqlite, if there is one]",
)
yes = click.option("--yes", is_flag=True, help="Go on after a warning without asking.")


def wait(about: str) -> Callable[[Any], Any]:
    """The option that bounds a command's wait for the site."""
    return click.option(
        "--wait",
        metavar="SECONDS",
        type=click.IntRange(0),
        default=900,
        show_default=True,
        help=about,
    )


def warn(message: str) -> None:
    """Print a warning."""
    click.echo(f"Warning: {message}", err=True)


def confirm(warnings: Sequence[str], yes: bool) -> None:
    """Print the warnings. If there are any, ask a person at a terminal whether to go on."""
    for warning in warnings:
        warn(warning)
    if warnings and not yes and _is_terminal() and not click.confirm("Go on?", err=True):
        click.echo("Nothing was changed.", err=True)
        raise click.exceptions.Exit(OrganizerError.exit_code)


def _is_terminal() -> bool:
    return sys.stdin.isatty()
