"""A built bundle, read as Codabench unpacks it."""

import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field

from affectbench import atomic, bundles, zips
from affectbench.errors import OrganizerError
from affectbench.neural.settings import MEDIA
from affectbench.reference import LABELS
from affectbench.resolver import SETTINGS, TRACK
from affectbench_toolkit.codabench import datasets, site
from affectbench_toolkit.codabench.client import Client, SiteError

TASK_DATASETS = ("reference_data", "scoring_program", "ingestion_program", "input_data")
HIDDEN_DATASETS = ("reference_data", "input_data")
PHASE_DATASETS = ("starting_kit", "public_data")
DEMO = "DEMO: "

_Utc = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=UTC))]


class PhaseSettings(BaseModel):
    """A phase's settings under the API's names, with the site's defaults."""

    description: str | None = None
    start: _Utc
    end: _Utc | None = None
    max_submissions_per_day: int | None = 5
    max_submissions_per_person: int | None = Field(100, validation_alias="max_submissions")
    execution_time_limit: int = 600
    auto_migrate_to_this_phase: bool = False
    hide_output: bool = False
    hide_prediction_output: bool = False
    hide_score_output: bool = False


class BundlePhase(PhaseSettings):
    """An entry of `phases`."""

    name: str
    tasks: tuple[int]
    starting_kit: str | None = None
    public_data: str | None = None

    def is_over(self, now: datetime) -> bool:
        """Whether its deadline has passed."""
        return self.end is not None and self.end <= now


class _Page(BaseModel):
    title: str
    file: str


class _Own(BaseModel):
    tracks: list[str]
    blind: list[str] = []
    private: dict[str, list[str]] = {}


class _Content(BaseModel, extra="allow"):
    title: str
    image: str
    terms: str
    queue: str | None = None
    pages: list[_Page]
    phases: list[BundlePhase]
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
        self.board = self.content.leaderboards[0]

    def text(self, name: str) -> str:
        """A page as the site stores it."""
        return self.archive.read(name).decode().replace("\r\n", "\n").strip()

    def is_blind(self, phase: str) -> bool:
        """Whether the phase's task has no labels."""
        return phase in self.content.affectbench.blind

    def declarations(self, phase: str) -> dict[str, dict[str, str]]:
        """Each track of the phase, with the texts of its declaration and settings."""
        folder = self.task(phase)["reference_data"].rstrip("/")
        parts = {name: Part(self.archive, f"{folder}/{name}").members for name in self.tracks}
        return {
            name: {
                file: self.archive.read(members[file]).decode()
                for file in (TRACK, SETTINGS)
                if file in members
            }
            for name, members in parts.items()
            if members
        }

    def labelled(self, phase: str) -> list[str]:
        """The tracks whose labels the phase's task holds."""
        part = self.part(phase, "reference_data")
        members = part.members if part else {}
        return [name for name in self.tracks if f"{name}/{LABELS}" in members]

    def data_files(self, phase: str, tracks: list[str]) -> list[str]:
        """What lies beside these tracks' labels, other than declarations and code."""
        part = self.part(phase, "reference_data")
        paths = map(PurePosixPath, part.members if part else ())
        known = {f"{track}/{name}" for track in tracks for name in (LABELS, TRACK, SETTINGS)}
        own = (path for path in paths if path.parts[0] in tracks and path.suffix != ".py")
        return [] if self.is_blind(phase) else sorted(set(map(str, own)) - known)

    def has_media(self, phase: str, kind: str) -> bool:
        """Whether the phase's dataset of that kind holds recordings."""
        part = self.part(phase, kind)
        folders = tuple(f"{name}/{MEDIA}/" for name in self.tracks)
        return part is not None and any(name.startswith(folders) for name in part.members)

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
    if bundle.archive.testzip() or any(part and not part.members for part in parts):
        raise zipfile.BadZipFile


class Published(BaseModel):
    """The bundle that a competition was made from, as the site keeps it."""

    name: str = ""
    url: str

    @classmethod
    def of(cls, client: Client, competition: int) -> Self | None:
        """A competition's, unless it was deleted."""
        stored = client.call("GET", f"/competitions/{competition}/get_files/").get("bundle")
        return site.parse(cls, stored) if stored else None

    def read(self, client: Client) -> BuiltBundle | None:
        """What it states, if it is one of ours."""
        try:
            return BuiltBundle(zipfile.ZipFile(datasets.open_stored(client, self.url)))
        except (SiteError, OSError):
            raise
        except bundles.DAMAGED:
            return None
