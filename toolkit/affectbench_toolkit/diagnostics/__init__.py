"""Where an entry fails. The page shows labels, so this package stays off the platform.

A track may have a module here, named after it, with `diagnose(scored)`. That returns what the
template of the same name shows, as `found`.
"""

from pathlib import Path

from affectbench.report import environment
from affectbench.scoring import Result
from affectbench_toolkit.per_track import track_module


def page(result: Result) -> str:
    """The public page with each track's diagnostics added."""
    diagnosed = []
    for scored in result.tracks.values():
        track = scored.reference.manifest.track
        module = track_module(__name__, track)
        diagnosed.append((track, module.diagnose(scored) if module else None))
    template = environment(Path(__file__).with_name("templates")).get_template("diagnostics.html")
    return template.render(result=result, diagnosed=diagnosed)
