"""Plans of bundles on the demo labels, made by the builder, for tests of what participants see."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from affectbench.declarations.catalogue import built_in
from affectbench.declarations.resolver import resolve
from affectbench.reference import load_reference
from affectbench_toolkit.bundle import kit, plan
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.challenge.overlay import Overlay

CHECKOUT = Path(__file__).parents[1]


@cache
def _reference(phase, name):
    return load_reference(built_in(name), CHECKOUT / "reference_data" / phase / name)


def _with_track(phase, track):
    loaded = _reference(phase, track.name)
    return replace(loaded, manifest=replace(loaded.manifest, track=track))


def plan_for(*names, settings=None, phase=None, folder=CHECKOUT, demo=False, **own):
    """The plan of the one track's bundle, or of an all.zip with these tracks.

    `phase` changes keys of the first phase, and `own` those under `affectbench`.
    """
    config = CompetitionFile(CHECKOUT)
    config.content["phases"][0] |= phase or {}
    config.content["affectbench"] |= {"tracks": list(names), **own}
    tracks = [resolve(n, None, config, settings={"demo": demo, **(settings or {})}) for n in names]
    data = {
        phase: {track.name: _with_track(phase, track) for track in tracks}
        for phase in ("development", "final")
    }
    scores = {track.name: track.all_scores() for track in tracks}
    name = names[0] if len(names) == 1 else "all"
    return replace(plan.plan_for(config, name, data, scores), overlay=Overlay(folder))


def kit_files(plan):
    return kit.kit_files(plan, {})


def omit_baselines(folder=Path()):
    """Every build on real labels would search them for leaks again."""
    path = folder / "competition.yaml"
    own = "\naffectbench:\n"
    path.write_text(path.read_text().replace(own, f"{own}  omit: [starting_kit/baselines]\n"))
