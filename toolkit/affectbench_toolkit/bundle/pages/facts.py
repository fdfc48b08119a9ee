"""The names that templates may use. All come from declarations and manifests, none from a label."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd

from affectbench import limits, metrics
from affectbench.api.scoring import score_rows
from affectbench.entries.entry_files import example, filled
from affectbench.kinds.ids import rows_for
from affectbench.reading.columns import plain
from affectbench.reading.layout import ROW
from affectbench.reading.nested import enters_list, key_column
from affectbench.reference import Manifest, load_reference
from affectbench.stats import statistics
from affectbench.track import EntryFile, Track
from affectbench.worker import blind, disclosure
from affectbench_toolkit.bundle.own_wheel import WHEEL
from affectbench_toolkit.bundle.pages.own_form import own_form
from affectbench_toolkit.bundle.plan import Plan
from affectbench_toolkit.synthetic.practice import practice_track

_SAMPLE_ROWS = 3


def of_bundle(plan: Plan) -> dict[str, Any]:
    """What every template is given."""
    tracks = [manifest.track for manifest in plan.tracks.values()]
    primary = plan.board["columns"][plan.board["primary_index"]]
    return {
        "competition": plan.competition,
        "board": plan.board,
        "phases": plan.phases,
        "tracks": tracks,
        "manifests": plan.tracks,
        "alike": _alike,
        "count": _count,
        "placeholder": blind.placeholder(ascending=primary["sorting"] == "asc"),
        "fewest_items": disclosure.FEWEST_ITEMS,
        "replica": any(track.is_built_in for track in tracks),
        "practice": [track.name for track in tracks if practice_track(track, {})],
        **{key: plan.own[key] for key in ("demo", "code_entries", "gate")},
        "limits": {name: limit for name, limit in vars(limits).items() if name.isupper()},
        "metrics": {name: getattr(metrics, name) for name in metrics.__all__},
        "statistics": {"RESAMPLES": statistics.RESAMPLES},
        "wheel": WHEEL,
    }


def of_track(plan: Plan, name: str) -> dict[str, Any]:
    """What a track's own file is given besides."""
    phases = [phase for phase in plan.phases if name in phase.manifests]
    manifests = [phase.manifests[name] for phase in phases]
    track = manifests[-1].track
    # Of two phases' limits on rows, the page states the lower.
    due = [file for manifest in manifests for file in track.files_for(manifest.items)]
    files = [
        min((file for file in due if file.name == each), key=lambda file: file.max_rows)
        for each in dict.fromkeys(file.name for file in due)
    ]
    return {
        "track": track,
        "own_phases": phases,
        "settings": track.settings,
        "scores": list(dict.fromkeys([track.headline, *track.scores])),
        "files": files,
        "datasets": {f.dataset: track.dataset(f.dataset).title for f in files if f.dataset},
        "has_layout": bool(track.layout),
        "by_line": ROW in map(plain, track.layout.fields)
        or any(enters_list(step) and key_column(step) for step in track.layout.steps),
        "sample": partial(_sample, [p.manifests[name] for p in phases if not p.withheld]),
        "worked": partial(_worked, track),
    }


def _alike(things: Iterable[object], *fields: str) -> list[list[object]]:
    """Neighbours that agree in `fields`, by default those that describe a column."""
    fields = fields or ("about", "optional")
    groups = groupby(things, lambda thing: [getattr(thing, name, None) for name in fields])
    return [list(group) for _, group in groups]


def _count(manifest: Manifest) -> int:
    """The number of items or, for traces, of recordings."""
    track, items = manifest.track, manifest.items
    return len(items.drop_duplicates(list(track.id)) if track.time else items)


def _sample(manifests: Sequence[Manifest], file: EntryFile, in_layout: bool = False) -> str:
    """The first rows of the file in the kit's example entry, or those in the track's layout."""
    for manifest in manifests:
        items = rows_for(file, manifest.items)
        if len(items):
            first = replace(manifest, items=items.head(_SAMPLE_ROWS))
            if in_layout:
                return own_form(first.track, file, filled(first, examples=True).to_dict("records"))
            return example(first)[file.written_name].decode()
    return "(The kit has no example yet.)"


def _worked(
    track: Track,
    label_columns: Sequence[str],
    labels: Sequence[Sequence[object]],
    entry_columns: Sequence[str],
    predictions: Sequence[Sequence[object]],
    **items: object,
) -> dict[str, float]:
    """The scores of a page's example, from the scorer itself and with the bundle's settings."""
    # The example may lack the dataset that the headline is about.
    track = replace(track, settings={**track.settings, "headline": None})
    reference = load_reference(track, pd.DataFrame(labels, columns=label_columns).assign(**items))
    rows = pd.DataFrame(predictions, columns=entry_columns).assign(**items)
    return score_rows(rows, reference, intervals=False).scores
