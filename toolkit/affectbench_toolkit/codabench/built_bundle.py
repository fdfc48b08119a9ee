"""A built bundle, read as Codabench unpacks it."""

import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import BaseModel, Field

from affectbench.declarations.resolver import SETTINGS, TRACK
from affectbench.errors import OrganizerError
from affectbench.files import atomic, zips
from affectbench.neural.settings import MEDIA
from affectbench.reference import LABELS, bundles
from affectbench_toolkit.bundle.schema import Page, PhaseConfig

TASK_DATASETS = ("reference_data", "scoring_program", "ingestion_program", "input_data")
HIDDEN_DATASETS = ("reference_data", "input_data")
PHASE_DATASETS = ("starting_kit", "public_data")
DEMO = "DEMO: "

PHASE_SETTINGS = {
    "max_submissions_per_person" if key == "max_submissions" else key: key
    for key in PhaseConfig.model_fields
    if key not in ("index", "name", "tasks", *PHASE_DATASETS)
}
"""By the API's name for each setting of a phase, the bundle's."""


class _Own(BaseModel):
    tracks: list[str]
    blind: list[str] = []
    private: dict[str, list[str]] = {}


class _Content(BaseModel, extra="allow"):
    title: str
    image: str
    terms: str
    queue: str | None = None
    pages: list[Page]
    phases: list[PhaseConfig]
    leaderboards: Annotated[list[dict[str, Any]], Field(min_length=1)]
    affectbench: _Own


@dataclass(frozen=True)
class Part:
    """A folder or a zip in the bundle, which the site stores as one dataset."""

    archive: zipfile.ZipFile
    path: str

    @property
    def members(self) -> dict[str, zipfile.ZipInfo]:
        """Its files by name. A zip's one member has no name."""
        root = self.path.rstrip("/")
        return {
            member.filename.removeprefix(root).lstrip("/"): member
            for member in self.archive.infolist()
            if f"{member.filename}/".startswith(f"{root}/") and not member.is_dir()
        }

    @property
    def fingerprint(self) -> str:
        """Equal for equal content. It is made of the zip's own checksums, so no file is read."""
        listing = sorted((name, m.file_size, m.CRC) for name, m in self.members.items())
        return f"affectbench {hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:32]}"

    def write(self, target: Path) -> None:
        """Write the zip that the site would make of it."""
        members = {name: zips.Member(self.archive, info) for name, info in self.members.items()}
        if "" in members:
            with self.archive.open(members[""].info) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        else:
            zips.write(target, members)


class BuiltBundle:
    """What a zip from `affectbench bundle` states."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._read = bundles.Bundle(archive)
        self.content = _Content.model_validate(self._read.competition)
        self.phases = {phase.name.strip(): phase for phase in self.content.phases}
        self.tracks = self.content.affectbench.tracks
        self.private = self.content.affectbench.private
        self.board = self.content.leaderboards[0]

    def text(self, name: str) -> str:
        """A page as the site stores it."""
        return self.archive.read(name).decode().replace("\r\n", "\n").strip()

    def settings(self, phase: str) -> dict[str, Any]:
        """A phase's settings as the API takes them."""
        stated = self.phases[phase]
        values = {name: getattr(stated, key) for name, key in PHASE_SETTINGS.items()}
        return values | {"description": stated.description or None}

    def is_blind(self, phase: str) -> bool:
        """Whether the phase's task has no labels."""
        return phase in self.content.affectbench.blind

    def files(self, phase: str, kind: str = "reference_data") -> dict[str, zipfile.ZipInfo]:
        """The files in the phase's dataset of that kind."""
        return part.members if (part := self.part(phase, kind)) else {}

    def declarations(self, phase: str) -> dict[str, dict[str, str]]:
        """Each track of the phase, with the texts of its declaration and settings."""
        files = self.files(phase)
        return {
            name: {
                file: self.archive.read(files[f"{name}/{file}"]).decode()
                for file in (TRACK, SETTINGS)
                if f"{name}/{file}" in files
            }
            for name in self.tracks
            if any(path.startswith(f"{name}/") for path in files)
        }

    def labelled(self, phase: str) -> list[str]:
        """The tracks whose labels the phase's task holds."""
        return [name for name in self.tracks if f"{name}/{LABELS}" in self.files(phase)]

    def data_files(self, phase: str, tracks: list[str]) -> list[str]:
        """What lies beside these tracks' labels, other than declarations and code."""
        paths = map(PurePosixPath, self.files(phase))
        known = {f"{track}/{name}" for track in tracks for name in (LABELS, TRACK, SETTINGS)}
        own = (path for path in paths if path.parts[0] in tracks and path.suffix != ".py")
        return [] if self.is_blind(phase) else sorted(set(map(str, own)) - known)

    def has_media(self, phase: str, kind: str) -> bool:
        """Whether the phase's dataset of that kind holds recordings."""
        folders = tuple(f"{name}/{MEDIA}/" for name in self.tracks)
        return any(name.startswith(folders) for name in self.files(phase, kind))

    def fingerprints(self, phase: str) -> dict[str, str]:
        """Those of the phase's datasets, by kind."""
        parts = {kind: self.part(phase, kind) for kind in TASK_DATASETS + PHASE_DATASETS}
        return {kind: part.fingerprint for kind, part in parts.items() if part}

    def task(self, phase: str) -> dict[str, Any]:
        """The entry of `tasks` that scores a phase."""
        return self._read.phases[phase].task

    def part(self, phase: str, kind: str) -> Part | None:
        """A phase's dataset of that kind, if it has one."""
        if phase not in self.phases:
            return None
        path = (self.task(phase) | self.phases[phase].model_dump()).get(kind)
        return Part(self.archive, path) if path else None


@contextmanager
def opened(path: Path) -> Iterator[BuiltBundle]:
    """The bundle at `path`, checked whole, so that damage is found before the site is changed."""
    atomic.check_finished(path)
    with path.open("rb") as file:
        try:
            bundle = BuiltBundle(zipfile.ZipFile(file))
            _check(bundle)
        except bundles.DAMAGED:
            raise OrganizerError(
                f"{path} is not a whole bundle. Give one of the zips that `affectbench bundle` "
                "writes."
            ) from None
        yield bundle


def _check(bundle: BuiltBundle) -> None:
    for name in (bundle.content.terms, *(page.file for page in bundle.content.pages)):
        bundle.text(name)
    bundle.archive.getinfo(bundle.content.image)
    parts = [bundle.part(p, kind) for p in bundle.phases for kind in TASK_DATASETS + PHASE_DATASETS]
    is_odd = any(len(phase.tasks) > 1 for phase in bundle.phases.values())
    if is_odd or bundle.archive.testzip() or any(part and not part.members for part in parts):
        raise zipfile.BadZipFile
