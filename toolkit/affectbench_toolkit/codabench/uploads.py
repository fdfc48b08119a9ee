"""An entry as it was sent. Its sender can overwrite the upload for days, and a re-run reads it.

What the first run gave the scorer is beyond their reach, so that is the entry.
"""

import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from affectbench import limits
from affectbench.reading.sources import READ_ERRORS
from affectbench_toolkit.codabench import datasets, site
from affectbench_toolkit.codabench.client import Client, SiteError, Stored

CLOCK_STEP = timedelta(seconds=2)
"""The site gives its times in whole seconds, and a little late."""
_CLOCKS_APART = timedelta(seconds=30)
_PROMPT = timedelta(minutes=5)


@dataclass
class Upload:
    """One zip, with the files of each run that read it, oldest first."""

    client: Client
    runs: list[site.Files] = field(default_factory=list)

    @cached_property
    def _stored(self) -> Stored:
        return self.client.peek(self.runs[0].upload)

    @cached_property
    def _first_output(self) -> tuple[str, Stored] | None:
        # The site makes an empty file for the worker to fill.
        found = ((run.scored, self.client.peek(run.scored)) for run in self.runs if run.scored)
        return next(((url, stored) for url, stored in found if stored.size), None)

    @property
    def url(self) -> str:
        """Where the entry is as it was sent. Some sites store no output, only the upload."""
        return self._first_output[0] if self._first_output else self.runs[0].upload

    def is_lost(self, sent_at: datetime, deadline: datetime | None) -> bool:
        """Whether the site has nothing but what was written too late."""
        if self._first_output is None:
            latest = [sent_at + _CLOCKS_APART, deadline and deadline + CLOCK_STEP]
            return any(_is_after(self._stored.written_at, moment) for moment in latest)
        if deadline is None or deadline > self.client.clock:
            return False
        written_at, read_at = self._stored.written_at, self._first_output[1].written_at
        # The store tells only the last write, so a run that waited long may have read another.
        may_have_read = _is_after(read_at, written_at) or _is_after(read_at, deadline + _PROMPT)
        return may_have_read and _is_after(written_at, deadline + CLOCK_STEP)

    @cached_property
    def has_changed(self) -> bool:
        """Whether it was overwritten since the first run."""
        if self._first_output is None:
            return False
        if _is_after(self._stored.written_at, self._first_output[1].written_at):
            return True
        # Times are in whole seconds, which a script can beat.
        try:
            now, then = map(self._checksums, (self.runs[0].upload, self.url))
        except READ_ERRORS:
            return True
        return any(then.get(name, checksum) != checksum for name, checksum in now.items())

    def _checksums(self, url: str) -> dict[str, int]:
        with datasets.open_zip(self.client, url) as archive:
            # The worker writes a file of that name itself.
            return {m.filename: m.CRC for m in archive.infolist() if m.filename != "metadata"}

    def save(self, target: Path) -> None:
        """Download the entry as it was sent."""
        self.client.download(self.url, target, 2 * limits.UNZIPPED_BYTES)
        if not zipfile.is_zipfile(target):
            raise SiteError("The site's copy is not a zip. Delete the entry there.")


def _is_after(one: datetime | None, other: datetime | None) -> bool:
    return one is not None and other is not None and one > other
