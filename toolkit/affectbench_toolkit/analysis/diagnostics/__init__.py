"""Where an entry fails. The page shows labels, so this package stays off the platform.

Each part looks at the targets that have some property, or at one kind of track. It gives what its
template shows as `found`, or nothing if the track has no such part.
"""

from collections.abc import Callable
from pathlib import Path

from affectbench.api.scoring import Result, ScoredTrack
from affectbench.worker.report import environment
from affectbench_toolkit.analysis.diagnostics import classes, intervals, numbers, texts, traces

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


def page(result: Result) -> str:
    """The public page with each track's diagnostics added."""
    diagnosed = []
    for scored in result.tracks.values():
        track = scored.reference.track
        parts = {name: diagnose(scored) for name, diagnose in _BY_KIND[track.kind].items()}
        diagnosed.append((track, {name: found for name, found in parts.items() if found}))
    template = environment(Path(__file__).with_name("templates")).get_template("diagnostics.html")
    return template.render(result=result, diagnosed=diagnosed, most_dots=numbers.MOST_DOTS)
