"""The entries that a command line names: their teams, the baselines, and who is excluded."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import click

from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.problems import printable, suggestion
from affectbench.reading.table import fold
from affectbench_toolkit.results.ranking.index import INDEX, read_index, sha256
from affectbench_toolkit.showing.sentences import tidy
from affectbench_toolkit.terminal import warn


@dataclass(frozen=True)
class Entry:
    """A zip, folder or file, and the team that sent it."""

    team: str
    path: Path
    index: Path | None = None
    """The index of `collect` that names the team, if there is one."""
    baseline: bool = False
    exclusion: str | None = None
    """Why the organizer excludes the team."""


def team_name(entry: Path) -> str:
    """The name of an entry's folder, or of its file without the extension."""
    # Not `resolve`: a link's own name counts, but `.` needs its folder's.
    path = Path(os.path.abspath(entry))  # noqa: PTH100
    return tidy(path.name if path.is_dir() else path.stem) or repr(path.name)


def list_entries(
    paths: Iterable[Path], baselines: Iterable[Path], exclusions: Sequence[str]
) -> list[Entry]:
    """Each entry once, sorted by team. An exclusion is written `TEAM=REASON`."""
    found = {(entry.team, entry.path.resolve()): entry for entry in _entries(paths)}
    for entry in _entries(baselines):
        found[entry.team, entry.path.resolve()] = replace(entry, baseline=True)
    entries = [found[place] for place in sorted(found)]
    teams = {entry.team for entry in entries if not entry.baseline}
    if both := [entry for entry in entries if entry.baseline and entry.team in teams]:
        raise click.UsageError(
            f"The baseline {both[0].path} has the name of the team '{both[0].team}'. Rename it."
        )
    reasons = dict(_exclusion(text, teams) for text in exclusions)
    return [replace(entry, exclusion=reasons.get(entry.team)) for entry in entries]


def _entries(paths: Iterable[Path]) -> Iterator[Entry]:
    """A folder that `collect` wrote stands for all the zips in it."""
    index_of = cache(read_index)
    for given in paths:
        atomic.check_finished(given)
        if given.name == INDEX and index_of(given.parent):
            continue
        if missing := [name for name in index_of(given) if not (given / name).exists()]:
            raise OrganizerError(
                f"{given / INDEX} lists {missing[0]}, which is missing. Collect the entries again, "
                "and use --exclude to leave a team out."
            )
        for path in sorted(given.glob("[!.]*.zip")) if index_of(given) else [given]:
            folder = Path(os.path.normpath(path / ".."))
            team, digest = index_of(folder).get(tidy(path.name), (team_name(path), None))
            if digest is not None and digest != sha256(path):
                warn(f"{path} has changed since it was collected.")
            yield Entry(team, path, None if digest is None else folder / INDEX)


def _exclusion(text: str, teams: set[str]) -> tuple[str, str]:
    """The team and the reason. Both may hold an equals sign, so every cut is tried."""
    cuts = [(tidy(text[:at]), tidy(text[at + 1 :])) for at, sign in enumerate(text) if sign == "="]
    for name, reason in reversed(cuts):
        alike = {name} & teams or {team for team in teams if fold(team) == fold(name)}
        if len(alike) == 1 and reason:
            return alike.pop(), reason
    if not (cuts and cuts[0][1]):
        message = f"write TEAM=REASON, not '{printable(text)}'. The page shows the reason."
    else:
        hint = suggestion(cuts[0][0], teams) or f" The teams are {', '.join(sorted(teams))}."
        message = f"no team is named '{printable(cuts[0][0])}'.{hint}"
    raise click.BadParameter(message, param_hint="--exclude")
