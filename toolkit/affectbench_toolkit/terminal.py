"""Warn the person who runs a command, and stop for what needs their yes."""

import sys
from collections.abc import Callable, Sequence

import click

Warn = Callable[[str], None]


def warn(message: str) -> None:
    """Print a warning."""
    click.echo(f"Warning: {message}", err=True)


def confirm(risks: Sequence[str], yes: bool) -> None:
    """Print the risks. If there are any, go on only with `yes` or a yes from the terminal."""
    for risk in risks:
        warn(risk)
    if not risks or yes or (_is_terminal() and click.confirm("Go on?", err=True)):
        return
    click.echo("Nothing was changed. To go on all the same, add --yes.", err=True)
    raise click.exceptions.Exit(click.UsageError.exit_code)


def _is_terminal() -> bool:
    return sys.stdin.isatty()
