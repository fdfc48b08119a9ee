"""Blind phases: the site has manifests and no labels, so it only accepts or rejects an entry."""

import json
from pathlib import Path

from affectbench import atomic
from affectbench.entry import CheckedEntry
from affectbench.outputs import REPORT, SCORES
from affectbench.report import environment

MARK = "blind.json"
"""Marks a blind phase's reference folder, and holds the `scores.json` of every accepted entry."""


def placeholder(*, ascending: bool) -> int:
    """A number that is plainly no score, and that sorts last.

    Codabench ranks an entry without the primary key first. That would put every entry that is
    not scored again after the deadline above the winner.
    """
    return 999_999 if ascending else -999_999


def mark(primary_key: str, *, ascending: bool) -> bytes:
    """The content of `MARK`."""
    return json.dumps({primary_key: placeholder(ascending=ascending)}).encode()


def record(entry: CheckedEntry, reference: Path, output: Path, *, demo: bool) -> None:
    """Write an accepted entry's report and placeholder score."""
    page = environment().get_template("accepted.html")
    atomic.write(output / REPORT, page.render(entry=entry, demo=demo))
    atomic.write(output / SCORES, (reference / MARK).read_bytes())
