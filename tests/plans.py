"""Plans of bundles on the demo labels, made by the builder, for tests of what participants see."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from affectbench.reference import load_manifests
from affectbench.settings import parse_settings
from affectbench_toolkit.bundle import narrow
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.schema import parse

CHECKOUT = Path(__file__).parents[1]


@cache
def _manifests(phase):
    return load_manifests(CHECKOUT / "reference_data" / phase)


def plan_for(*tracks, settings=None, phase=None, folder=CHECKOUT, demo=False, **own):
    """The plan of the one track's bundle, or of an all.zip with `tracks`.

    `phase` changes keys of the first phase, and `own` those under `affectbench`.
    """
    config = CompetitionFile(CHECKOUT)
    config.content["phases"][0] |= phase or {}
    config.content["affectbench"] |= {"tracks": list(tracks), **own}
    stated = {"demo": demo, **(settings or {})}
    manifests = {
        phase: {
            name: replace(manifest, settings=parse_settings(manifest.track, stated, name))
            for name, manifest in _manifests(phase).items()
            if name in tracks
        }
        for phase in ("development", "final")
    }
    name = tracks[0] if len(tracks) == 1 else "all"
    return replace(narrow.plan_for(config, parse(config), name, manifests), folder=folder)
