"""Find the tracks of one phase, in a folder or in a built bundle."""

import atexit
import shutil
import tempfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path, PurePosixPath

from affectbench.declarations import BUILT_IN
from affectbench.declarations.catalogue import position
from affectbench.declarations.resolver import (
    COMPETITION,
    TRACK,
    find_challenge,
    is_declaration,
    name_of,
    resolve,
)
from affectbench.errors import NoReference
from affectbench.files import atomic
from affectbench.files.yaml_file import near
from affectbench.problems import printable
from affectbench.reference import LABELS, MANIFEST, bundles
from affectbench.track import Track

TrackName = str | PathLike[str]
"""A track's name, or its declaration's file."""


def phase_folder(reference: Path, phase: str | None = None) -> Path:
    """One phase's folder. That of a bundle is unpacked, and removed when the program ends."""
    atomic.check_finished(reference)
    if reference.is_file():
        return _unpack(reference, phase)
    if not reference.is_dir():
        raise NoReference(f"{reference} is not a folder.")
    if phase is None or reference.resolve().name.casefold() == phase.casefold():
        return reference
    return _chosen(
        {path.name: path for path in reference.iterdir() if path.is_dir()}, phase, reference
    )


def _chosen(phases: Mapping[str, Path], phase: str | None, reference: Path) -> Path:
    """A phase goes by its name or by its folder's."""
    if phase is None and len(set(phases.values())) == 1:
        return next(iter(phases.values()))
    if phase is None:
        raise NoReference(f"{reference} has the phases {', '.join(phases)}. Give one as --phase.")
    return phases[bundles.phase_named(phase, phases, reference)]


def _unpack(path: Path, phase: str | None) -> Path:
    no_bundle = NoReference(f"{path} is neither a folder nor a built bundle.")
    with bundles.reading(path, no_bundle) as bundle:
        inner, archive = _chosen(bundle.folders, phase, path), bundle.archive
        target = Path(tempfile.mkdtemp(prefix="affectbench-"))
        atexit.register(shutil.rmtree, target, ignore_errors=True)
        members = [
            n for n in archive.namelist() if PurePosixPath(n).is_relative_to(inner.as_posix())
        ]
        # With its own competition.yaml above it, no other challenge can claim the phase.
        archive.extractall(target, [COMPETITION, *members])
    return target / inner


def track_folders(folder: Path) -> dict[str, Path]:
    """The track folders in a phase's folder, by track name."""
    folder = phase_folder(folder)
    if not (found := _track_folders(folder)):
        inner = sorted(
            str(path) for path in folder.iterdir() if path.is_dir() and _track_folders(path)
        )
        hint = f" Give one phase: {' or '.join(inner)}." if inner else ""
        if any((folder / name).exists() for name in (LABELS, MANIFEST)):
            hint = f" Give the folder above it: {folder.resolve().parent}."
        raise NoReference(f"{folder} holds no <track>/{LABELS} or <track>/{MANIFEST}.{hint}")
    return found


def _track_folders(folder: Path) -> dict[str, Path]:
    return {
        path.name: path
        for path in sorted(folder.glob("[!.]*/"), key=lambda path: position(path.name))
        if path.name in BUILT_IN
        or any((path / name).exists() for name in (LABELS, MANIFEST, TRACK))
    }


def phase_tracks(
    reference: Path,
    *,
    phase: str | None = None,
    track: TrackName | None = None,
    settings: Mapping[str, object] | None = None,
) -> dict[Path, Track]:
    """Each track of a phase by its folder; with `track`, that one alone."""
    folder = phase_folder(reference, phase)
    folders = track_folders(folder)
    declaration = Path(track) if track is not None and is_declaration(track) else None
    if track is not None:
        if (name := name_of(track)) not in folders:
            raise NoReference(f"{reference} has no track {printable(name)}.{near(name, folders)}")
        folders = {name: folders[name]}
    challenge = find_challenge(folder)
    return {
        path: resolve(name, path, challenge, declaration=declaration, settings=settings)
        for name, path in folders.items()
    }
