"""Blind phases: the site has manifests and no labels, so it only accepts or rejects an entry."""

import json
from collections.abc import Mapping
from pathlib import Path

from affectbench.api.loading import is_demo
from affectbench.entries.checking import CheckedEntry
from affectbench.files import atomic
from affectbench.reference import Manifest
from affectbench.worker.outputs import REPORT, SCORES, UNSCORED
from affectbench.worker.report import environment

MARK = "blind.json"
"""Marks a blind phase's reference folder, and holds the placeholders of accepted entries."""
NOTE = " This phase is blind: nothing is scored."
BY_TRACK = "by track"
"""In `MARK`, by track and key: the placeholder, and the optional columns and datasets it needs."""


def placeholder(*, ascending: bool) -> int:
    """A number that is plainly no score, and that sorts last.

    Codabench ranks an entry without the primary key first, and only a score that it has stored
    can be overwritten later.
    """
    return UNSCORED if ascending else -UNSCORED


def record(
    entry: CheckedEntry, manifests: Mapping[str, Manifest], reference: Path, output: Path
) -> None:
    """Write an accepted entry's report, and a placeholder for each score that it could get."""
    scores = json.loads((reference / MARK).read_bytes())
    by_track = scores.pop(BY_TRACK, {})
    for track, rows in entry.predictions.items():
        left_out = set(manifests[track].left_out(rows))
        for key, (value, columns, *datasets) in by_track.get(track, {}).items():
            if all(column in rows for column in columns) and left_out.isdisjoint(datasets):
                scores[key] = value
    page = environment().get_template("accepted.html")
    atomic.write(output / REPORT, page.render(entry=entry, demo=is_demo(manifests)))
    atomic.write(output / SCORES, json.dumps(scores, indent=2) + "\n")
