"""The starting kit: all that a participant needs besides the corpus. No label goes into it."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from affectbench.declarations import BUILT_IN
from affectbench.declarations.resolver import SETTINGS, TRACK, Challenge
from affectbench.entries import entry_files
from affectbench.files.yaml_file import dump_yaml
from affectbench.files.zips import Files, under
from affectbench.metrics.emotions import LISTS
from affectbench.reference import MANIFEST, Manifest
from affectbench.track import Track
from affectbench_toolkit.bundle.own_wheel import WHEEL, wheel
from affectbench_toolkit.bundle.pages import render
from affectbench_toolkit.bundle.plan import Plan
from affectbench_toolkit.challenge import KIT, PROGRAMS
from affectbench_toolkit.synthetic.practice import practice_files

SITE = "site/site.json"
"""What `dry-run` needs to know of the competition."""


def kit_files(plan: Plan, made: dict[str, Files]) -> Files:
    """The kit's files by name. `made` keeps those of each track for the build's other kits."""
    files = _carried(plan)
    files["README.md"] = render(plan, f"{KIT}/README.md").encode()
    files[WHEEL] = wheel()
    files |= _site_files(plan)
    for folder, phase in plan.folders.items():
        for name, manifest in () if phase.withheld else phase.manifests.items():
            if (path := f"{folder}/{name}") not in made:
                made[path] = _phase_files(path, manifest)
            files |= made[path]
    for manifest in plan.tracks.values():
        files |= under("demo", practice_files(manifest.track, _kit_settings(manifest.track)))
        if any(score.words == "" for score in manifest.track.scores):
            files |= under(
                LISTS.name, {path.name: path.read_bytes() for path in sorted(LISTS.iterdir())}
            )
    return files


def _site_files(plan: Plan) -> Files:
    limits = {p["name"]: p["execution_time_limit"] for p in plan.competition["phases"]}
    site = {
        "docker_image": plan.competition["docker_image"],
        "code_entries": plan.own["code_entries"],
        "tracks": list(plan.tracks),
        "phases": {
            p.name: {
                "folder": p.folder,
                "seconds": p.model_seconds,
                "execution_time_limit": limits[p.name],
            }
            for p in plan.phases
        },
    }
    program = {name: path.read_bytes() for name, path in plan.overlay.files(PROGRAMS[1]).items()}
    return {SITE: json.dumps(site, indent=2).encode(), **under("site/ingestion_program", program)}


def _phase_files(folder: str, manifest: Manifest) -> Files:
    return {
        **under(folder, manifest_files(manifest)),
        **under(f"templates/{folder}", entry_files.template(manifest)),
        **under(f"examples/{folder}", entry_files.example(manifest)),
    }


def manifest_files(manifest: Manifest, settings: Mapping[str, Any] | None = None) -> Files:
    """The public side of a track's reference folder, which is enough to check an entry."""
    settings = _kit_settings(manifest.track) if settings is None else settings
    return {
        MANIFEST: entry_files.to_csv(manifest.items),
        TRACK: manifest.track.declaration,
        SETTINGS: dump_yaml(dict(settings)),
    }


def _kit_settings(track: Track) -> dict[str, Any]:
    """With the board's headline, unless that needs a model, whose settings are private."""
    is_stated = track.settings["headline"] and not track.headline.definition.model
    return track.public_settings | ({"headline": track.headline.key} if is_stated else {})


def _carried(plan: Plan) -> Files:
    """The files of `starting_kit/`, less those of other tracks.

    The baselines stay whole, since a track may be called `audio`, like one of their modules.
    """
    tracks = [*BUILT_IN, *Challenge(plan.overlay.folder).declarations, *plan.tracks]
    return {
        name: path.read_bytes()
        for name, path in plan.overlay.files(KIT).items()
        if name.startswith("baselines/") or _track_of(name, tracks) in (None, *plan.tracks)
    }


def _track_of(file: str, tracks: Iterable[str]) -> str | None:
    """The track that a file, or a folder above it, is named after."""
    parts = [part.replace("_", "-") for part in PurePosixPath(file).parts]
    named = [
        track
        for track in tracks
        if any(re.match(rf"{re.escape(track.replace('_', '-'))}\b", part) for part in parts)
    ]
    return max(named, key=len, default=None)
