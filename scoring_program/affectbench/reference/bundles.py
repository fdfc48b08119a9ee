"""Read a zip that `affectbench bundle` built."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from affectbench.declarations.resolver import COMPETITION
from affectbench.errors import NoReference, OrganizerError
from affectbench.files import atomic
from affectbench.files.yaml_file import near, parse_yaml
from affectbench.problems import printable
from affectbench.reading.sources import READ_ERRORS

DAMAGED = (*READ_ERRORS, OrganizerError, LookupError, TypeError, AttributeError)
"""What reading any other file as a bundle may raise."""


@dataclass(frozen=True)
class Phase:
    """An entry of `phases`, with the entry of `tasks` that scores it."""

    stated: dict[str, Any]
    task: dict[str, Any]


class Bundle:
    """A bundle's `competition.yaml`, and its phases by name."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.competition = parse_yaml(archive.read(COMPETITION), COMPETITION).value
        tasks = {task["index"]: task for task in self.competition["tasks"]}
        self.phases: dict[str, Phase] = {}
        for stated in self.competition["phases"]:
            task = tasks[stated["tasks"][0]]
            self.phases[stated["name"].strip()] = Phase(stated, task)
        self.folders = {name: Path(p.task["reference_data"]) for name, p in self.phases.items()}
        """Where each phase's labels are in the bundle."""


@contextmanager
def reading(path: Path, otherwise: Exception) -> Iterator[Bundle]:
    """The bundle at `path`. If that is none, or proves damaged, `otherwise` is raised."""
    atomic.check_finished(path)
    try:
        with zipfile.ZipFile(path) as archive:
            yield Bundle(archive)
    except NoReference:
        raise
    except DAMAGED:
        raise otherwise from None


def phase_named(asked: str, folders: Mapping[str, Path], where: Path) -> str:
    """The name of a phase, which also goes by its folder's, in any letter case."""
    aliases = {folder.name.casefold(): name for name, folder in reversed([*folders.items()])}
    aliases |= {name.casefold(): name for name in reversed([*folders])}
    if asked.casefold() not in aliases:
        raise NoReference(f"{where} has no phase '{printable(asked)}'.{near(asked, folders)}")
    return aliases[asked.casefold()]
