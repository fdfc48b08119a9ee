"""Which file the builder takes for a name: the challenge folder's, or else the installation's."""

from collections.abc import Collection
from functools import cache
from pathlib import Path, PurePosixPath

from affectbench.declarations.resolver import COMPETITION
from affectbench.errors import OrganizerError
from affectbench.files.walking import unfolded
from affectbench.track import Track
from affectbench_toolkit.challenge import KIT, PROGRAMS
from affectbench_toolkit.challenge.migration import Migration

# pyproject.toml puts the same parts into the wheel.
PARTS = ("logos", "pages", KIT, *PROGRAMS)
# The builder makes the examples, and adds the installed package itself.
_NEVER_TAKEN = (f"{KIT}/examples/", "scoring_program/affectbench/")


def installation() -> Path:
    """The folder of the default files: the wheel's or, in an editable install, the checkout."""
    beside = Path(__file__).resolve().parents[2]
    for folder in (beside / "affectbench_challenge", beside.parent):
        if all((folder / part).exists() for part in (COMPETITION, *PARTS)):
            return folder
    raise OrganizerError(
        "this copy of affectbench, such as a starting kit's, cannot make or build a challenge. "
        "Install it from its repository."
    )


@cache
def defaults() -> dict[str, Path]:
    """The installation's files, by their name in a challenge folder."""
    return _files(installation(), PARTS)


def _files(folder: Path, parts: Collection[str]) -> dict[str, Path]:
    files = unfolded({part: folder / part for part in parts if (folder / part).is_dir()})
    return {name: path for name, path in files.items() if not name.startswith(_NEVER_TAKEN)}


class Overlay:
    """A challenge folder, laid over the default files. Those under `omitted` are left out."""

    def __init__(self, folder: Path, omitted: Collection[str] | None = None) -> None:
        self.folder = folder
        self.migration = Migration(folder, defaults())
        self._omitted = self.migration.deleted if omitted is None else omitted

    def file(self, name: str) -> Path | None:
        """The file of this name, if there is one."""
        name = PurePosixPath(name).as_posix()
        if any(PurePosixPath(name).is_relative_to(omitted) for omitted in self._omitted):
            return None
        if name in self.migration.instead:
            return self.migration.instead[name]
        return self.folder / name if (self.folder / name).is_file() else defaults().get(name)

    def for_track(self, name: str, track: Track) -> Path | None:
        """Like `file`, but ours for a built-in track does not serve another track of that name."""
        is_foreign = PurePosixPath(name).stem == track.name and not track.is_built_in
        return None if is_foreign and not (self.folder / name).is_file() else self.file(name)

    def files(self, folder: str) -> dict[str, Path]:
        """All files below a folder, by their name in it."""
        top = PurePosixPath(folder).as_posix()
        names = {*_files(self.folder, [top]), *defaults(), *self.migration.instead}
        return {
            name.removeprefix(f"{top}/"): path
            for name in sorted(names)
            if name.startswith(f"{top}/") and (path := self.file(name))
        }
