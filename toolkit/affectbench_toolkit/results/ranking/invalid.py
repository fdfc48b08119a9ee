"""Entries that cannot be ranked: what to tell the organizer, and when to stop."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from textwrap import indent

import click

from affectbench.entries.checking import check_entry
from affectbench.errors import Rejected
from affectbench.problems import describe, printable
from affectbench.reading.columns import words_of
from affectbench.reference import Manifest
from affectbench.track import Score
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.entries import Entry
from affectbench_toolkit.results.ranking.scoring import Outcome

_NAME_THE_TRACK = (
    "If the track had a competition of its own, rank it alone: give its bundle as --reference, or "
    "--track {track}."
)


def without_other_tracks(
    outcomes: Sequence[Outcome], manifests: Mapping[str, Manifest], tracks: Collection[str]
) -> list[Outcome]:
    """An entry that is valid for the whole phase, with no file for `tracks`, is not invalid."""
    kept = []
    for outcome in outcomes:
        with suppress(Rejected):
            entered = check_entry([outcome.entry.path], manifests) if outcome.problems else None
            if entered and entered.predictions.keys().isdisjoint(tracks):
                click.echo(f"{outcome.entry.team} did not enter {' or '.join(tracks)}.", err=True)
                continue
        kept.append(outcome)
    return kept


def print_findings(outcome: Outcome) -> None:
    """Its problems, with a hint for each track that it passes; or else its warnings."""
    team = outcome.entry.team
    if outcome.problems:
        lines = [describe([*outcome.problems, *outcome.warnings])]
        lines += [
            f"Hint: it is valid for {track} alone. {_NAME_THE_TRACK.format(track=track)}"
            for track in outcome.valid_for
        ]
        click.echo(f"Invalid, so not ranked: {team}\n" + indent("\n".join(lines), "  "), err=True)
    elif kinds := dict.fromkeys(warning.kind for warning in outcome.warnings):
        click.echo(f"Warning for {team}: {'; '.join(kinds)}.", err=True)


def check_is_one_team(entry: Entry, manifests: Mapping[str, Manifest], *, is_alone: bool) -> None:
    """Stop at a folder of several teams' folders or zips, which may pass as one valid entry.

    Parts that enter different tracks are one team's if they are named after them, or if the folder
    is one of several entries.
    """
    parts = [p for p in entry.path.glob("[!.]*") if p.is_dir() or p.suffix.lower() == ".zip"]
    entered = {}
    for part in sorted(parts) if len(parts) > 1 else ():
        with suppress(Rejected):
            entered[part.name] = list(check_entry([part], manifests).predictions)
    shares_a_track = any(n > 1 for n in Counter(t for of in entered.values() for t in of).values())
    by_track = all(words_of(part) & words_of(" ".join(tracks)) for part, tracks in entered.items())
    if shares_a_track or (is_alone and len(entered) > 1 and not by_track):
        names = " and ".join(map(printable, [*entered][:2]))
        raise click.UsageError(
            f"{entry.path} holds several entries, such as {names}, so nothing was written. To rank "
            f"each as a team, give {entry.path / '*'}. If they are one team's, give one zip."
        )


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
