"""Decide which declaration and which settings a track has. Every command asks here.

A reference folder states them in `track.yaml` and `settings.yaml`. A challenge folder states them
in `tracks/<name>.yaml` and `competition.yaml`. Where both do, they must agree.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from affectbench.declarations import BUILT_IN, Declaration, declare
from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.files.yaml_file import Field, from_python, near, read_yaml
from affectbench.problems import printable
from affectbench.track import OVERALL, Track

COMPETITION, TRACK, SETTINGS = "competition.yaml", "track.yaml", "settings.yaml"
TIE = "challenge.txt"
"""In a phase's folder that lies outside its challenge: where that is."""


class Challenge:
    """What a challenge folder says about its tracks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def root(self) -> Field:
        """The content of `competition.yaml`."""
        return read_yaml(self.folder / COMPETITION)

    @cached_property
    def declarations(self) -> dict[str, Path]:
        """The files in `tracks/`, by track."""
        found: dict[str, Path] = {}
        for path in sorted(self.folder.glob("tracks/[!.]*")):
            if (
                path.suffix.lower() in (".yaml", ".yml")
                and found.setdefault(path.stem, path) != path
            ):
                raise OrganizerError(f"{found[path.stem]} and {path} declare one track. Keep one.")
        return found

    def has_phase(self, name: str) -> bool:
        """Whether a task reads its labels from a folder of this name."""
        folders = (task.at("reference_data").value for task in self.root.at("tasks").items())
        return any(Path(str(folder)).name == name for folder in folders)

    @property
    def last_phase(self) -> str | None:
        """The name of the folder that the last phase reads its labels from."""
        phases = sorted(self.root.at("phases").items(), key=lambda p: str(p.at("start").value))
        indexes = [task.value for last in phases[-1:] for task in last.at("tasks").items()]
        tasks = (
            task for task in self.root.at("tasks").items() if task.at("index").value in indexes
        )
        return next((Path(str(task.at("reference_data").value)).name for task in tasks), None)

    def settings(self, name: str) -> Iterator[tuple[str, Field]]:
        """A track's settings. The column that ranks its leaderboard is its `headline`."""
        yield from self.root.at("affectbench", "settings", name).entries().items()
        for board in self.root.at("leaderboards").items():
            for column in board.at("columns").items() if board.at("key").value == name else ():
                is_primary = column.at("index").value == (board.at("primary_index").value or 0)
                if is_primary and column.at("key").value != OVERALL:
                    yield "headline", column.at("key")


def find_challenge(phase: Path) -> Challenge | None:
    """The challenge that a phase's folder belongs to.

    That is the one that it lies in. Labels kept elsewhere belong to the challenge in the current
    folder, if that has a phase of their name, or else to the one that they are tied to.
    """
    here = current_challenge()
    is_here = not _challenge_above(phase) and here and here.has_phase(_absolute(phase).name)
    return here if is_here else own_challenge(phase)


def own_challenge(phase: Path) -> Challenge | None:
    """The challenge that a phase's folder lies in or is tied to, whatever the current folder."""
    if above := _challenge_above(phase):
        return above
    places = (phase / TIE).read_text("utf-8", "replace") if (phase / TIE).is_file() else ""
    folders = (phase.resolve() / line for line in places.splitlines() if line)
    return next((Challenge(f.resolve()) for f in folders if (f / COMPETITION).is_file()), None)


def tie(phase: Path, challenge: Challenge | None, *, replace_other: bool) -> None:
    """Let labels that lie outside their challenge find it from any folder, if it bears on them."""
    if challenge is None or _challenge_above(phase):
        return
    if own_challenge(phase) and not replace_other:
        return
    tracks = (file.parent for file in phase.glob("[!.]*/labels.csv"))
    if (phase / TIE).exists() or any(differs(folder, challenge, None) for folder in tracks):
        folder = challenge.folder.resolve()
        # The labels may move with the challenge or without it, and may be read-only.
        with suppress(OSError, ValueError):
            atomic.write(phase / TIE, f"{os.path.relpath(folder, phase.resolve())}\n{folder}\n")


def differs(folder: Path, challenge: Challenge | None, other: Challenge | None) -> bool:
    """Whether a track's folder means something else in one challenge than in the other."""
    try:
        one, two = (resolve(folder.name, folder, found) for found in (challenge, other))
    except OrganizerError:
        return True
    return replace(two, hidden=one.hidden) != one


def _absolute(path: Path) -> Path:
    # Not resolved: data/ may be a link that leads out of the challenge.
    return Path(os.path.abspath(path))  # noqa: PTH100


def _challenge_above(phase: Path) -> Challenge | None:
    folders = (_absolute(phase), *_absolute(phase).parents)
    return next((Challenge(folder) for folder in folders if (folder / COMPETITION).is_file()), None)


def current_challenge() -> Challenge | None:
    """The challenge in the current folder, if there is one."""
    return Challenge(Path()) if Path(COMPETITION).is_file() else None


def _beside_labels(folder: Path | None, name: str, pattern: str) -> Path | None:
    if folder is None:
        return None
    if (path := folder / name).exists():
        return path
    # Going by the defaults instead would give wrong numbers without a word.
    for misnamed in folder.glob(pattern):
        raise OrganizerError(f"{misnamed} is not read. Rename it to {name}.")
    return None


def resolve(
    name: str,
    folder: Path | None = None,
    challenge: Challenge | None = None,
    *,
    declaration: Path | None = None,
    settings: Mapping[str, object] | None = None,
) -> Track:
    """The track of this name, given its reference folder and its challenge, if it has them.

    A caller's own `declaration` and `settings` are one more place that must agree.
    """
    stated = defaultdict(list)
    if file := _beside_labels(folder, SETTINGS, "[Ss]etting*"):
        for key, field in read_yaml(file).entries().items():
            stated[key].append(field)
    given = from_python(dict(settings or {}), "settings=").entries().items()
    for key, field in (*(challenge.settings(name) if challenge else ()), *given):
        stated[key].append(field)
    places = (
        declaration,
        challenge.declarations.get(name) if challenge else None,
        _beside_labels(folder, TRACK, "[Tt]rack*.[Yy]*[Ll]*"),
    )
    if not (paths := [path for path in places if path]):
        if name not in BUILT_IN:
            known = [*(challenge.declarations if challenge else ()), *BUILT_IN]
            raise OrganizerError(
                f"{folder or printable(name)} is not named after a track.{near(name, known)} To "
                f"declare your own, put {TRACK} beside its labels."
            )
        return declare(name, Declaration.built_in(name), stated)
    first, *others = (declare(name, Declaration.at(path), stated) for path in paths)
    for path, other in zip(paths[1:], others, strict=True):
        _check_alike(paths[0], first, path, other)
    return first


def _check_alike(path: Path, track: Track, other_path: Path, other: Track) -> None:
    pairs = [(path, other_path)] if replace(other, hidden=track.hidden) != track else []
    for name in track.own_files:
        one, copy = track.folder / name, other.folder / name
        if one.is_file() and copy.is_file() and one.read_bytes() != copy.read_bytes():
            pairs.append((one, copy))
    for one, copy in pairs:
        raise OrganizerError(
            f"{one} and {copy} disagree about {track.name}. Fix: make them the same, or delete "
            f"{other_path} if the other is right."
        )


def is_declaration(track: str | os.PathLike[str]) -> bool:
    """Whether a track is given by its file, and not by its name."""
    return Path(track).suffix.lower() in (".yaml", ".yml")


def name_of(track: str | os.PathLike[str]) -> str:
    """The name of a track that is given by its name or its file."""
    path = Path(track)
    if not is_declaration(path):
        return str(track)
    return path.resolve().parent.name if path.name.lower() == TRACK else path.stem


def named_track(
    track: str | os.PathLike[str],
    challenge: Challenge | None = None,
    settings: Mapping[str, object] | None = None,
) -> Track:
    """A track without labels, given by its name or by its declaration's file.

    A `track.yaml` comes with the `settings.yaml` beside it.
    """
    if is_declaration(track):
        path = Path(track)
        folder = path.parent if path.name.lower() == TRACK and path.is_file() else None
        return resolve(name_of(track), folder, declaration=path, settings=settings)
    return resolve(str(track), None, challenge, settings=settings)
