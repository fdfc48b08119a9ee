"""Look at the site again and again: for a while, or until the organizer stops it."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from affectbench_toolkit.codabench.client import SiteError
from affectbench_toolkit.terminal import Warn, warn

POLL_SECONDS = 30
WAIT_SECONDS = 3.0


def turns(patience: float) -> Iterator[bool]:
    """The turns of a wait, with a pause between them. Each says whether the time is up."""
    give_up = time.monotonic() + patience
    while True:
        yield time.monotonic() >= give_up
        time.sleep(WAIT_SECONDS)


def watch(look: Callable[[Warn], list[str]]) -> None:
    """Repeat `look`, which returns its failures, through outages. Lasting trouble is said once."""
    said: list[str] = []
    with suppress(KeyboardInterrupt):
        while True:
            notes: list[str] = []
            try:
                notes.extend(look(notes.append))
            except SiteError as error:
                if error.status in (401, 403):
                    raise
                notes.append(f"{error} Trying again every {POLL_SECONDS} seconds.")
            for note in notes:
                if note not in said:
                    warn(note)
            said = notes
            time.sleep(POLL_SECONDS)
