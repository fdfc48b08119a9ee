"""How many entries a team may send to a phase, and what the site shows of them."""

import math
from pathlib import Path

from affectbench.declarations.resolver import find_challenge
from affectbench.errors import OrganizerError
from affectbench.track import Track
from affectbench_toolkit.analysis.audit.trials.probing import Board
from affectbench_toolkit.bundle.boards import ALL
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.schema import Competition, PhaseConfig, Quota

_REPORT_DECIMALS = 4


def quota_of(stated: Competition, phase: PhaseConfig, name: str, track: Track | None) -> Quota:
    """In the bundle of this name. A `track` is given if that is its own."""
    daily = phase.max_submissions_per_day
    if track and (most := track.entries_per_day):
        daily = min(daily or most, most)
    own = (stated.affectbench.quotas or {}).get(name, Quota()).model_dump(exclude_unset=True)
    return Quota(max_submissions_per_day=daily, max_submissions=phase.max_submissions).model_copy(
        update=own
    )


def _entries(phase: PhaseConfig, quota: Quota) -> float:
    days = max((phase.end.date() - phase.start.date()).days, 0) + 1 if phase.end else math.inf
    return min(
        quota.max_submissions or math.inf, (quota.max_submissions_per_day or math.inf) * days
    )


def boards_of(folder: Path, track: Track) -> list[Board]:
    """For the audit: the boards on a folder of labels, in the track's bundle and in all.zip.

    Every entry's report has all the scores that the site may show, whichever the board lists.
    """
    if not (challenge := find_challenge(folder)):
        return []
    try:
        stated = CompetitionFile(challenge.folder).stated
        phases = list(stated.ordered_phases().values())
        folders = list(map(stated.folder_of, phases))
    except (OrganizerError, StopIteration, IndexError):
        return []
    own = [phase for phase, name in zip(phases, folders, strict=True) if name == folder.name]
    if not own:
        return []
    bundles: dict[str, Track | None] = (
        {ALL: None} if track.name in stated.affectbench.tracks else {}
    )
    bundles[track.name] = track
    # What a team learns adds up over the phases that have the same labels.
    by_count = {
        sum(_entries(p, quota_of(stated, p, name, of)) for p in own if not stated.is_blind(p)): name
        for name, of in bundles.items()
    }
    columns = (column for board in stated.leaderboards for column in board.columns)
    decimals = max(_REPORT_DECIMALS, *(column.precision for column in columns))
    title = " and ".join(phase.name for phase in own)
    return [
        Board(
            title + f" in {name}.zip" * (len(by_count) > 1),
            count,
            decimals,
            folders[-1] == folder.name,
        )
        for count, name in by_count.items()
    ]
