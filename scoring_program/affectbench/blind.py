"""Blind phases: the site has manifests and no labels, so it only accepts or rejects an entry."""

import json
from collections.abc import Mapping
from pathlib import Path

from affectbench import atomic
from affectbench.entry import CheckedEntry
from affectbench.outputs import REPORT, SCORES, UNSCORED
from affectbench.report import environment

MARK = "blind.json"
"""Marks a blind phase's reference folder, and holds the placeholders of accepted entries."""
_BY_TRACK = "by track"

Needs = Mapping[str, Mapping[str, list[str]]]
"""By track, then by key: the optional columns that an entry needs to get that score."""


def placeholder(*, ascending: bool) -> int:
    """A number that is plainly no score, and that sorts last.

    Codabench ranks an entry without the primary key first, and only a score that it has stored
    can be overwritten later.
    """
    return UNSCORED if ascending else -UNSCORED


def mark(ascending: Mapping[str, bool], always: set[str], needs: Needs) -> bytes:
    """The content of `MARK`, from each board column's direction and the keys of every entry."""
    values = {key: placeholder(ascending=up) for key, up in ascending.items()}
    by_track = {
        track: {key: [values[key], columns] for key, columns in own.items() if key in values}
        for track, own in needs.items()
    }
    common = {key: value for key, value in values.items() if key in always}
    return json.dumps({**common, _BY_TRACK: by_track}).encode()


def record(entry: CheckedEntry, reference: Path, output: Path, *, demo: bool) -> None:
    """Write an accepted entry's report, and a placeholder for each score that it could get."""
    scores = json.loads((reference / MARK).read_bytes())
    by_track = scores.pop(_BY_TRACK, {})
    for track, rows in entry.predictions.items():
        for key, (value, columns) in by_track.get(track, {}).items():
            if all(column in rows for column in columns):
                scores[key] = value
    page = environment().get_template("accepted.html")
    atomic.write(output / REPORT, page.render(entry=entry, demo=demo))
    atomic.write(output / SCORES, json.dumps(scores, indent=2) + "\n")
