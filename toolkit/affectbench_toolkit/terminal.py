"""Warn the person who runs a command, and ask whether to go on."""

import sys
from collections.abc import Callable, Sequence

import click

from affectbench.errors import OrganizerError

Warn = Callable[[str], None]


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
