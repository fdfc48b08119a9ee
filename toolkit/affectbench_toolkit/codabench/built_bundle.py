"""A built bundle, read as Codabench unpacks it, and what it would give away there."""

import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field

from affectbench.declarations.resolver import SETTINGS, TRACK
from affectbench.errors import OrganizerError
from affectbench.files import atomic, zips
from affectbench.neural.settings import MEDIA
from affectbench.problems import printable
from affectbench.reference import LABELS, bundles
from affectbench_toolkit.bundle.schema import Page, PhaseConfig

TASK_DATASETS = ("reference_data", "scoring_program", "ingestion_program", "input_data")
HIDDEN_DATASETS = ("reference_data", "input_data")
PHASE_DATASETS = ("starting_kit", "public_data")
DATASETS = TASK_DATASETS + PHASE_DATASETS
DEMO = "DEMO: "

PHASE_SETTINGS = {
    "max_submissions_per_person" if key == "max_submissions" else key: key
    for key in PhaseConfig.model_fields
    if key not in ("index", "name", "tasks", *PHASE_DATASETS)
}
"""By the API's name for each setting of a phase, the bundle's."""

QUEUE = (
    "The site may show anyone the login of your queue, and so all that its workers get. To score "
    "on your own machine instead, remove the queue, make the phases blind, and use "
    "`affectbench post`."
)
_OPEN_TO_ALL = "on the site, where anyone may be able to download them"


class _Content(BaseModel, extra="allow"):
    title: str
    image: str
    terms: str
    queue: str | None = None
    pages: list[Page]
    phases: list[PhaseConfig]
    leaderboards: Annotated[list[dict[str, Any]], Field(min_length=1)]
    tracks: list[str] = Field(validation_alias=AliasPath("affectbench", "tracks"))
    blind: list[str] = Field([], validation_alias=AliasPath("affectbench", "blind"))
    private: dict[str, list[str]] = Field({}, validation_alias=AliasPath("affectbench", "private"))


class BuiltBundle:
    """What a zip from `affectbench bundle` states."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        read = bundles.Bundle(archive)
        self.content = _Content.model_validate(read.competition)
        self.tasks = {name: phase.task for name, phase in read.phases.items()}
        self.phases = {phase.name.strip(): phase for phase in self.content.phases}
        self.board = self.content.leaderboards[0]
        self.paths = {
            (name, kind): path.rstrip("/")
            for name, phase in self.phases.items()
            for kind in DATASETS
            if (path := (self.tasks[name] | phase.model_dump()).get(kind))
        }
        """By phase and kind, the folder or zip that the site stores as one dataset."""

    def text(self, name: str) -> str:
        """A page as the site stores it."""
        return self.archive.read(name).decode().replace("\r\n", "\n").strip()

    def settings(self, phase: str) -> dict[str, Any]:
        """A phase's settings as the API takes them."""
        stated = self.phases[phase]
        values = {name: getattr(stated, key) for name, key in PHASE_SETTINGS.items()}
        return values | {"description": stated.description or None}

    def files(self, phase: str, kind: str = "reference_data") -> dict[str, zipfile.ZipInfo]:
        """The files in the phase's dataset of that kind. A zip's one member has no name."""
        root = self.paths.get((phase, kind))
        return {
            member.filename.removeprefix(root).lstrip("/"): member
            for member in self.archive.infolist()
            if root and f"{member.filename}/".startswith(f"{root}/") and not member.is_dir()
        }

    def declarations(self, phase: str) -> dict[str, dict[str, str]]:
        """Each track of the phase, with the texts of its declaration and settings."""
        files = self.files(phase)
        return {
            name: {
                file: self.archive.read(files[f"{name}/{file}"]).decode()
                for file in (TRACK, SETTINGS)
                if f"{name}/{file}" in files
            }
            for name in self.content.tracks
            if any(path.startswith(f"{name}/") for path in files)
        }

    def labelled(self, phase: str) -> list[str]:
        """The tracks whose labels the phase's task holds."""
        return [name for name in self.content.tracks if f"{name}/{LABELS}" in self.files(phase)]

    def has_media(self, phase: str, kind: str) -> bool:
        """Whether the phase's dataset of that kind holds recordings."""
        folders = tuple(f"{name}/{MEDIA}/" for name in self.content.tracks)
        return any(name.startswith(folders) for name in self.files(phase, kind))

    def fingerprint(self, phase: str, kind: str) -> str | None:
        """Equal for equal datasets. It is made of the zip's own checksums, so no file is read."""
        listing = sorted((name, m.file_size, m.CRC) for name, m in self.files(phase, kind).items())
        digest = hashlib.sha256(json.dumps(listing).encode()).hexdigest()
        return f"affectbench {digest[:32]}" if listing else None

    def write(self, phase: str, kind: str, target: Path) -> None:
        """Write the zip that the site would make of a dataset."""
        files = self.files(phase, kind)
        if "" in files:
            with self.archive.open(files[""]) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        else:
            zips.write(target, {name: zips.Member(self.archive, m) for name, m in files.items()})

    def risks(self) -> list[str]:
        """What uploading it would give away. No version of Codabench is trusted with a secret."""
        found = [risk for name in self.phases for risk in self.risks_of(name, HIDDEN_DATASETS)]
        if len(self.phases) < len(self.content.phases):
            found.append("Two phases have one name, so their files cannot be checked. Rename one.")
        return found + [QUEUE] * bool(self.content.queue)

    def risks_of(
        self, phase: str, kinds: Sequence[str], was_kept_home: bool = False
    ) -> Iterator[str]:
        """The same for some datasets. `was_kept_home` guards an earlier phase's labels too."""
        name = printable(phase)
        split = self.content.private.get(phase, [])
        whole = [track for track in self.labelled(phase) if track not in split]
        is_deciding = was_kept_home or phase == list(self.phases)[-1]
        if "reference_data" in kinds and is_deciding and whole:
            yield (
                f"The labels of {name} ({', '.join(whole)}) would be {_OPEN_TO_ALL}. To keep them "
                f"at home, add {name} to `affectbench.blind` in competition.yaml and build again."
            )
        # What lies beside the public rows' labels, other than declarations and code.
        known = {f"{track}/{file}" for track in split for file in (LABELS, TRACK, SETTINGS)}
        beside = self.files(phase).keys() - known
        files = sorted(f for f in beside if f.partition("/")[0] in split and not f.endswith(".py"))
        if "reference_data" in kinds and files and phase not in self.content.blind:
            yield (
                f"The files that {name} is scored with, such as {printable(files[0])}, would be "
                f"{_OPEN_TO_ALL}. If they tell of the private rows, make the phase blind."
            )
        if any(self.has_media(phase, kind) for kind in kinds):
            yield (
                f"The hidden media of {name} would be {_OPEN_TO_ALL}. To keep them at home, take "
                "their media/ folders away from the labels and build again."
            )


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
    is_odd = any(len(phase.tasks) > 1 for phase in bundle.phases.values())
    if is_odd or bundle.archive.testzip() or not all(bundle.files(*key) for key in bundle.paths):
        raise zipfile.BadZipFile
