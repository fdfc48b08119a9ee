"""Warn the person who runs a command, show progress, and stop for what needs their yes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import click

Warn = Callable[[str], None]
Step = TypeVar("Step")


def warn(message: str) -> None:
    """Print a warning."""
    click.echo(f"Warning: {message}", err=True)


def with_progress(steps: Iterable[Step], total: int, what: str) -> Iterator[Step]:
    """The steps, counted off by a bar that only a terminal shows."""
    hidden = not sys.stderr.isatty()
    with click.progressbar(steps, total, what, file=sys.stderr, hidden=hidden) as bar:
        yield from bar


def confirm(risks: Sequence[str], yes: bool) -> None:
    """Print the risks. If there are any, go on only with `yes` or a yes from the terminal."""
    for risk in risks:
        warn(risk)
    if not risks or yes or (sys.stdin.isatty() and click.confirm("Go on?", err=True)):
        return
    click.echo("Nothing was changed. To go on all the same, add --yes.", err=True)
    raise click.exceptions.Exit(click.UsageError.exit_code)
