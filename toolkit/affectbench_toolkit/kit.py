"""The starting kit: all that a participant needs besides the corpus. No label goes into it."""

from collections.abc import Callable
from functools import cache
from pathlib import PurePosixPath

import numpy as np
import yaml

from affectbench.reference import LABELS, MANIFEST, Manifest
from affectbench.tracks import all_tracks
from affectbench_toolkit import demo, entry_files
from affectbench_toolkit.folders import files_in
from affectbench_toolkit.own_wheel import WHEEL, wheel
from affectbench_toolkit.pages import render
from affectbench_toolkit.plan import Plan
from affectbench_toolkit.upgrade import BASELINES, baseline_files

_SOURCE = "starting_kit"
_PRACTICE_SEED = 7
_SKILLS = {"weak": 0.35, "strong": 0.7}


def kit_files(plan: Plan, warn: Callable[[str], None] = print) -> dict[str, bytes]:
    """The kit's files by name. The same plan gives the same bytes."""
    files = _carried(plan, warn)
    files["README.md"] = render(plan, f"{_SOURCE}/README.md").encode()
    files[WHEEL] = wheel()
    for phase, planned in plan.folders.items():
        for name, manifest in () if planned.withheld else planned.manifests.items():
            files |= _under(f"{phase}/{name}", manifest_files(manifest))
            files |= _under(f"templates/{phase}/{name}", entry_files.template(manifest))
            files |= _under(f"examples/{phase}/{name}", entry_files.example(manifest))
    for name in plan.tracks:
        files |= _practice(name)
    return dict(sorted(files.items()))


def _under(folder: str, files: dict[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _carried(plan: Plan, warn: Callable[[str], None]) -> dict[str, bytes]:
    """The challenge folder's own kit files, less those of other tracks.

    Its examples fit the demo labels only, so the kit gets new ones.
    """
    own = files_in(plan.folder / _SOURCE)
    files = {n: path for n, path in own.items() if not n.startswith(("examples/", "baselines/"))}
    files |= {f"baselines/{n}": p for n, p in baseline_files(plan.folder / BASELINES, warn).items()}
    return {
        n: path.read_bytes() for n, path in files.items() if _track_of(n) in (None, *plan.tracks)
    }


def _track_of(name: str) -> str | None:
    """The track that a file, or a folder above it, is named after."""
    parts = [part.replace("-", "_") for part in PurePosixPath(name).parts]
    named = [t for t in all_tracks().values() if any(p.startswith(t.module) for p in parts)]
    return max((track.name for track in named), key=len, default=None)


def manifest_files(manifest: Manifest) -> dict[str, bytes]:
    """The public side of a track's reference folder, which is enough to check an entry."""
    # Settings outside the signature may name the organizer's own paths, and no check reads them.
    private = {setting.name for setting in manifest.track.settings if not setting.signed}
    public = {name: value for name, value in manifest.settings.items() if name not in private}
    settings = yaml.safe_dump(public, allow_unicode=True, sort_keys=False)
    items = manifest.items.to_csv(index=False, lineterminator="\n")
    return {MANIFEST: items.encode(), "settings.yaml": settings.encode()}


@cache
def _practice(name: str) -> dict[str, bytes]:
    """Synthetic labels that no phase uses, and the entries of two simulated systems."""
    track = all_tracks()[name]
    generator, rng = demo.generator(track), np.random.default_rng(_PRACTICE_SEED)
    labels = generator.labels(rng, generator.DEMO_SIZE, 0)
    files = {
        LABELS: labels.to_csv(index=False, lineterminator="\n").encode(),
        "settings.yaml": b"# Synthetic labels for practice.\ndemo: true\n",
    }
    files = _under(f"demo/reference/{name}", files)
    for system, skill in _SKILLS.items():
        entry = entry_files.render(track, generator.predict(labels, rng, skill))
        files |= _under(f"demo/{system}/{name}", entry)
    return files
