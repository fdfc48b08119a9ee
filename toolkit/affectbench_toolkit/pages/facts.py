"""The names that templates may use. All come from declarations, and none from a label."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from affectbench import blind, limits, metrics, statistics
from affectbench.entry import check_entry
from affectbench.problems import Findings
from affectbench.reference import LABELS, Manifest, load_reference
from affectbench.scoring import score_track
from affectbench.tracks.declaration import EntryFile
from affectbench_toolkit.entry_files import example, render
from affectbench_toolkit.own_wheel import WHEEL
from affectbench_toolkit.plan import Plan

_SAMPLE_ROWS = 3


def of_bundle(plan: Plan) -> dict[str, Any]:
    """What every template is given."""
    competition, primary = plan.competition, plan.primary_column
    return {
        "competition": competition,
        "phases": plan.phases,
        "tracks": [manifest.track for manifest in plan.tracks.values()],
        "manifests": plan.tracks,
        "board": competition["leaderboards"][0],
        "placeholder": blind.placeholder(ascending=primary["sorting"] == "asc"),
        "demo": plan.demo,
        "code_entries": plan.code_entries,
        "gate": plan.gate,
        "limits": limits,
        "metrics": metrics,
        "statistics": statistics,
        "wheel": WHEEL,
    }


def of_track(plan: Plan, name: str) -> dict[str, Any]:
    """What a track's own file is given besides."""
    phases = [phase for phase in plan.phases if name in phase.manifests]
    manifests = [phase.manifests[name] for phase in phases]
    manifest, track = manifests[-1], manifests[-1].track
    due = {file: m for m in reversed(manifests) for file in track.files_for(m.items)}
    public = [phase.manifests[name] for phase in phases if not phase.withheld]
    datasets = {file.dataset for file in due}
    return {
        "track": track,
        "settings": manifest.settings,
        "scores": track.scores(manifest.settings),
        "files": [file for file in track.files if file in due],
        "datasets": {key: title for key, title in track.datasets.items() if key in datasets},
        "module": import_module(f"affectbench.tracks.{track.module}"),
        "sample": partial(_sample, public),
        "worked": partial(_worked, manifest),
    }


def _sample(manifests: Sequence[Manifest], file: EntryFile) -> str:
    """The first rows of the file in the kit's example entry."""
    for manifest in manifests:
        items = manifest.items
        items = items[items["dataset"] == file.dataset] if file.dataset else items
        if len(items):
            return example(replace(manifest, items=items.head(_SAMPLE_ROWS)))[file.name].decode()
    return "(The kit has no example yet.)"


def _worked(
    manifest: Manifest,
    label_columns: Sequence[str],
    labels: Sequence[Sequence[object]],
    entry_columns: Sequence[str],
    predictions: Sequence[Sequence[object]],
    **items: object,
) -> dict[str, float]:
    """The scores of a page's example, from the scorer itself and with the bundle's settings."""
    track = manifest.track
    truth = pd.DataFrame(labels, columns=label_columns).assign(**items)
    rows = pd.DataFrame(predictions, columns=entry_columns).assign(**items)
    with TemporaryDirectory() as name:
        folder, files = Path(name), render(track, rows)
        truth.to_csv(folder / LABELS, index=False)
        for file, content in files.items():
            (folder / file).write_bytes(content)
        reference = load_reference(track, folder, manifest.settings)
        entry = check_entry([folder / file for file in files], {track.name: reference.manifest})
        return score_track(entry.predictions[track.name], reference, Findings()).scores
