"""Entries that cannot be ranked: what to tell the organizer, and when to stop."""

from collections.abc import Collection, Mapping, Sequence
from textwrap import indent

import click

from affectbench.entry import check_entry
from affectbench.errors import Rejected
from affectbench.problems import describe
from affectbench.reference import Manifest
from affectbench.track import Score
from affectbench_toolkit.ranking.boards import Board
from affectbench_toolkit.ranking.entries import Entry
from affectbench_toolkit.ranking.scoring import Outcome

_NAME_THE_TRACK = (
    "If the track had a competition of its own, rank it alone: give its bundle as --reference, or "
    "--track {track}."
)


def why_invalid(outcome: Outcome) -> str:
    """An invalid entry's problems, with a hint for each track that it passes."""
    lines = [describe([*outcome.problems, *outcome.warnings])]
    lines += [
        f"Hint: it is valid for {track} alone. {_NAME_THE_TRACK.format(track=track)}"
        for track in outcome.valid_for
    ]
    return f"Invalid, so not ranked: {outcome.entry.team}\n" + indent("\n".join(lines), "  ")


def enters_only_other_tracks(
    entry: Entry, manifests: Mapping[str, Manifest], tracks: Collection[str]
) -> bool:
    """Whether the entry is valid for the whole phase, and has no file for `tracks`."""
    try:
        return check_entry([entry.path], manifests).predictions.keys().isdisjoint(tracks)
    except Rejected:
        return False


def check_no_winner_is_dropped(
    outcomes: Sequence[Outcome], boards: Sequence[Board], scores: Mapping[str, Score]
) -> None:
    """Stop if an entry that fails only on another track would beat a track's winner."""
    winners = {b.track: row.score for b in boards for row in b.standings if row.rank == 1}
    for outcome in (outcome for outcome in outcomes if not outcome.entry.baseline):
        for track, values in outcome.valid_for.items():
            score = scores[track]
            if track not in winners or score.key not in values:
                continue
            lead = values[score.key] - winners[track]
            if (-lead if score.better == "lower" else lead) > 0:
                raise click.UsageError(
                    f"{outcome.entry.team} would win {track}, but its entry is invalid for another "
                    f"track, so nothing was written. {_NAME_THE_TRACK.format(track=track)} If the "
                    "entry should not count, say why with --exclude."
                )
