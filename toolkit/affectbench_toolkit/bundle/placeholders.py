"""Which of the board's columns a blind phase fills for an entry, to be overwritten later."""

import json
from collections.abc import Mapping, Sequence

from affectbench.reference import Manifest
from affectbench.reference.selection import values_of
from affectbench.track import OVERALL, Score
from affectbench.worker import blind
from affectbench_toolkit.bundle.plan import Plan, PlannedPhase


def blind_mark(plan: Plan, phase: PlannedPhase) -> bytes:
    """It is made from the board, the declarations and the manifests, and from no label."""
    columns = plan.competition["leaderboards"][0]["columns"]
    values = {c["key"]: blind.placeholder(ascending=c["sorting"] == "asc") for c in columns}
    by_track = {}
    for name, manifest in phase.manifests.items():
        needs = _needs(manifest, plan.scores[name])
        by_track[name] = {key: [values[key], needs[key]] for key in needs if key in values}
    always = {key: values[key] for key in values if key in (plan.primary_column["key"], OVERALL)}
    return json.dumps({**always, blind.BY_TRACK: by_track}).encode()


def _needs(manifest: Manifest, in_any_phase: Sequence[Score]) -> dict[str, list[str]]:
    """The keys that this phase may give, each with the optional columns that it takes."""
    track, items = manifest.track, manifest.items
    values = list(dict.fromkeys(s.breakdown for s in in_any_phase if s.breakdown is not None))
    if track.breakdown and track.breakdown in items:
        present = set(values_of(track, items, track.breakdown).unique())
        values = [value for value in values if value in present]
    scores = {score.key: score for score in track.all_scores(values)}
    optional = {target.name: target.columns[0].name for target in track.answered if target.optional}
    return {
        key: [column for name, column in optional.items() if name in _targets(key, scores)]
        for key in scores
    }


def _targets(key: str, scores: Mapping[str, Score]) -> set[str]:
    return {*scores[key].targets}.union(*(_targets(part, scores) for part in scores[key].parts))
