"""A progress bar on standard error, shown only in a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Step = TypeVar("Step")


def with_progress(steps: Iterable[Step], total: int, what: str) -> Iterable[Step]:
    """The steps, counted off as they are taken."""
    console = Console(stderr=True)
    return track(steps, what, total, console=console, disable=not console.is_terminal)
