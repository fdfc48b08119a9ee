"""Where an entry fails. The page shows labels, so this package stays off the platform.

Each part looks at the targets that have some property, or at one kind of track. It gives what its
template shows as `found`, or nothing if the track has no such part.
"""

from collections.abc import Callable
from pathlib import Path

from affectbench.api.mistakes import listed
from affectbench.api.scoring import Result, ScoredTrack
from affectbench.worker.report import environment
from affectbench_toolkit.analysis.diagnostics import (
    classes,
    groups,
    intervals,
    numbers,
    texts,
    traces,
)
from affectbench_toolkit.showing.cells import csv_text

MOST_MISTAKES = 100_000
_OF_TARGETS: dict[str, Callable[[ScoredTrack], object]] = {
    "classes.html": classes.confusions,
    "numbers.html": numbers.diagnose,
    "class_counts.html": classes.counts,
    "texts.html": texts.diagnose,
}
_BY_KIND: dict[str, dict[str, Callable[[ScoredTrack], object]]] = {
    "items": _OF_TARGETS,
    "traces": _OF_TARGETS | {"traces.html": traces.diagnose},
    "intervals": {"intervals.html": intervals.diagnose},
}


def mistakes_file(result: Result) -> tuple[str, int]:
    """The worst mistakes as CSV for a spreadsheet, and how many there are in all."""
    found = listed([(scored.reference, scored.predictions) for scored in result.tracks.values()])
    cells = found[:MOST_MISTAKES].round({"error": 6}).astype(object)
    rows = cells.where(cells.notna(), None).to_numpy().tolist()
    return "\ufeff" + csv_text([list(found), *rows]), len(found)


def page(result: Result) -> str:
    """The public page with each track's diagnostics added."""
    diagnosed = []
    for scored in result.tracks.values():
        track = scored.reference.track
        parts = {name: diagnose(scored) for name, diagnose in _BY_KIND[track.kind].items()}
        parts["groups.html"] = groups.diagnose(scored)
        diagnosed.append((track, {name: found for name, found in parts.items() if found}))
    template = environment(Path(__file__).with_name("templates")).get_template("diagnostics.html")
    return template.render(result=result, diagnosed=diagnosed, most_dots=numbers.MOST_DOTS)
