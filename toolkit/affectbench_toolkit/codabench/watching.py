"""Repeat a pass over the site until the organizer stops it."""

import time
from collections.abc import Callable
from contextlib import suppress

from affectbench_toolkit.codabench.client import SiteError
from affectbench_toolkit.terminal import Warn, warn

POLL_SECONDS = 30


def watch(look: Callable[[Warn], object]) -> None:
    """Call `look` again and again, through the site's outages. A lasting warning is said once."""
    said: list[str] = []
    with suppress(KeyboardInterrupt):
        while True:
            notes: list[str] = []
            try:
                look(notes.append)
            except SiteError as error:
                if error.status in (401, 403):
                    raise
                notes.append(f"{error} Trying again every {POLL_SECONDS} seconds.")
            for note in notes:
                if note not in said:
                    warn(note)
            said = notes
            time.sleep(POLL_SECONDS)
