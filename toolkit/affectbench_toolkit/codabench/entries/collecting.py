"""Choose each team's final entry in a phase, and download it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.problems import printable
from affectbench.reading.table import fold
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.entries.counting import ScoredEntry
from affectbench_toolkit.codabench.entries.entered import Tracks
from affectbench_toolkit.results.ranking.index import IndexRow, write_index
from affectbench_toolkit.terminal import warn

AnyPhase = TypeVar("AnyPhase", bound=site.Phase)
_LONGEST_STEM_BYTES = 200
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def pick_phase(
    phases: Sequence[AnyPhase], name: str | None, now: datetime, likely: str = ""
) -> AnyPhase:
    """The phase of that name. Without one, that called `likely`, or else the latest begun."""
    found = [phase for phase in phases if fold(phase.name) == fold(name or likely)]
    if name is None and not found:
        found = [phase for phase in phases if phase.start <= now]
    if not found:
        lacking = "has begun" if name is None else f"is named '{printable(name)}'"
        known = ", ".join(f"'{printable(phase.name)}'" for phase in phases)
        raise OrganizerError(f"no phase {lacking}. The phases are {known}.")
    return max(found, key=lambda phase: phase.start)


def finals(
    choices: Sequence[ScoredEntry], entered: Tracks, track: str | None, merge: bool
) -> dict[str, ScoredEntry]:
    """Each team's last entry, by the name that it is to be ranked under."""
    tracks = {one.entry.id: entered.of_scored(one.entry, one.upload) for one in choices}
    if track:
        choices = [choice for choice in choices if track in tracks[choice.entry.id]]
    last_of_account = {choice.entry.owner: choice for choice in choices}
    namesakes = defaultdict(list)
    for choice in sorted(last_of_account.values(), key=choices.index):
        namesakes[fold(choice.team)].append(choice)

    chosen: dict[str, ScoredEntry] = {}
    for group in namesakes.values():
        team = group[-1].team
        accounts = {choice.entry.owner for choice in group}
        # Anyone can type a rival's name, so accounts are joined only on request.
        if len(group) > 1 and not merge:
            warn(
                f"The accounts {', '.join(sorted(accounts))} all call themselves '{team}', and are "
                "kept apart. If they are one team, use --merge-accounts."
            )
        for choice in group[-1:] if merge else group:
            name = team if merge or len(group) == 1 else f"{team} ({choice.entry.owner})"
            while name in chosen:
                name += f" ({choice.entry.owner})"
            chosen[name] = choice
            senders = accounts if merge else {choice.entry.owner}
            ever = {t for c in choices if c.entry.owner in senders for t in tracks[c.entry.id]}
            if not track and (lacking := ever - tracks[choice.entry.id]):
                warn(
                    f"The last entry of '{name}' lacks {', '.join(sorted(lacking))}, which an "
                    "earlier one had. Use --track to collect each track's last entry."
                )
    return chosen


def file_names(names: Sequence[str]) -> list[str]:
    """A zip's name for each team: valid on any system, and distinct where case is ignored."""
    chosen: dict[str, str] = {}
    for name in names:
        stem = re.sub(r'[<>:"/\\|?*]', "_", name)
        stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").rstrip(". ")
        # As a first character, these would make a hidden file, an option or a formula.
        if not stem or stem[0] in ".~-=+@" or _DEVICE.match(stem):
            stem = f"_{stem}"
        free, count = stem, 1
        while fold(free) in chosen:
            count += 1
            free = f"{stem} ({count})"
        chosen[fold(free)] = f"{free}.zip"
    return list(chosen.values())


def fetch_all(chosen: Mapping[str, ScoredEntry], output: Path) -> list[IndexRow]:
    """Fill `output` with a zip for each team and their index, or leave it alone."""
    rows = []
    with atomic.replacing_files(output, "affectbench collect") as draft:
        for file, scored in zip(file_names(list(chosen)), chosen.values(), strict=True):
            scored.save(draft / file)
            entry = scored.entry
            rows.append(IndexRow(file, scored.team, entry.owner, entry.id, scored.upload.sent_at))
        write_index(draft, rows)
    return rows
