"""Plans of bundles on the demo labels, for tests of what participants see."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml

from affectbench.reference import load_manifests
from affectbench.settings import parse_settings
from affectbench_toolkit.plan import Plan

CHECKOUT = Path(__file__).parents[1]


@cache
def _manifests(phase):
    return load_manifests(CHECKOUT / "reference_data" / phase)


def plan_for(*tracks, settings=None, **changes):
    """The root competition narrowed to `tracks`, with real labels unless `demo` says otherwise."""
    competition = yaml.safe_load((CHECKOUT / "competition.yaml").read_bytes())
    others = _manifests("final").keys() - set(tracks)
    competition["pages"] = [p for p in competition["pages"] if Path(p["file"]).stem not in others]
    listed = {Path(page["file"]).stem for page in competition["pages"]}
    competition["pages"] += [
        {"title": t, "file": f"pages/{t}.md"} for t in tracks if t not in listed
    ]
    manifests = {
        phase: {
            name: replace(manifest, settings=parse_settings(manifest.track, settings, name))
            for name, manifest in _manifests(phase).items()
            if name in tracks
        }
        for phase in ("development", "final")
    }
    name = tracks[0] if len(tracks) == 1 else "all"
    plan = Plan(name, CHECKOUT, competition, manifests, demo=False, code_entries=False, gate=False)
    return replace(plan, **changes)
