"""Check and score every entry. Say which cannot be ranked, and stop where that would mislead."""

import math
import os
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from textwrap import indent
from typing import IO

import click
import pandas as pd

from affectbench.api.scoring import ScoredTrack, score_track
from affectbench.entries.checking import CheckedEntry, check_entry
from affectbench.errors import Rejected
from affectbench.problems import Finding, Findings, describe, printable
from affectbench.reading.columns import words_of
from affectbench.reference import Manifest, Reference
from affectbench.stats.comparison import Comparison, Tables
from affectbench.stats.statistics import Statistics
from affectbench_toolkit.results.ranking.entries import Entry

_KEPT_BYTES = 100_000_000
_NAME_THE_TRACK = (
    "If the track had a competition of its own, rank it alone: give its bundle as --reference, or "
    "--track {track}."
)


@dataclass(frozen=True)
class Outcome:
    """A scored entry, or an invalid one with its problems. One invalid track rejects it whole."""

    entry: Entry
    tracks: dict[str, ScoredTrack]
    warnings: tuple[Finding, ...]
    problems: tuple[Finding, ...] = ()
    valid_for: dict[str, dict[str, float]] = field(default_factory=dict)
    """For an invalid entry: the scores that it would get in the tracks that it passes alone."""
    public: dict[str, float] = field(default_factory=dict)
    """The scores on the public rows. In a track without private rows, those are all."""


def check(entry: Entry, references: Mapping[str, Reference]) -> CheckedEntry:
    """Check an entry as the platform does. Raises `Rejected`."""
    return check_entry([entry.path], {name: loaded.manifest for name, loaded in references.items()})


def check_one_entry_per_track(
    entries: Sequence[Entry], references: Mapping[str, Reference]
) -> None:
    """Two entries may share a team only if they share no track. Run it before the slow scoring."""
    uses = Counter(entry.team for entry in entries)
    taken: dict[tuple[str, str], Entry] = {}
    for entry in (entry for entry in entries if uses[entry.team] > 1):
        with suppress(Rejected):
            for track in check(entry, references).predictions:
                if (first := taken.setdefault((entry.team, track), entry)) != entry:
                    raise click.UsageError(
                        f"{first.path} and {entry.path} both enter {track} for the team "
                        f"'{entry.team}'. An entry's file or folder name is its team: rename or "
                        "leave out one."
                    )


def score_entries(
    entries: Iterable[Entry],
    references: Mapping[str, Reference],
    tables: Tables,
    rated: Collection[str],
    shelf: IO[bytes],
) -> Iterator[Outcome]:
    """Keep what the tables need in memory while there is room, and then in the file `shelf`.

    A score without sums needs the entry's rows, so those are read again when they are due.
    """
    keys = {score.key for scores in tables.values() for score in scores}
    keys |= {loaded.track.headline.key for loaded in references.values()}
    room = _KEPT_BYTES
    for entry in entries:
        outcome = _score_entry(entry, references, rated)
        for name, scored in outcome.tracks.items():
            kept = scored.statistics.only(keys)
            if kept.size > room:
                again = partial(_again, entry, references, name, scored.scores)
                kept = kept.dropped(_shelved(kept, shelf) if kept.has_sums else again)
            room -= kept.size
            outcome.tracks[name] = replace(scored, statistics=kept)
        yield outcome


def _shelved(statistics: Statistics, shelf: IO[bytes]) -> Callable[[], Statistics]:
    start, rest = shelf.seek(0, os.SEEK_END), replace(statistics, blocks={})
    pickle.dump(statistics.blocks, shelf, pickle.HIGHEST_PROTOCOL)

    def load() -> Statistics:
        shelf.seek(start)
        return replace(rest, blocks=pickle.load(shelf))

    return load


def _again(
    entry: Entry, references: Mapping[str, Reference], track: str, scores: Mapping[str, float]
) -> Statistics:
    with suppress(Rejected, KeyError):
        rows = check(entry, references).predictions[track]
        scored = score_track(rows, references[track], Findings())
        if scored.scores.keys() == scores.keys() and all(
            math.isclose(scored.scores[key], value, abs_tol=1e-6) for key, value in scores.items()
        ):
            return scored.statistics
    raise click.UsageError(f"{entry.path} changed while it was ranked, so nothing was written.")


def _score_entry(
    entry: Entry, references: Mapping[str, Reference], rated: Collection[str] = ()
) -> Outcome:
    """Reduce an entry to its statistics, and keep its predictions for the `rated` tracks."""
    try:
        checked = check(entry, references)
    except Rejected as rejected:
        valid_for = {
            name: result.scores
            for name, loaded in references.items()
            if len(references) > 1
            for result in _score_entry(entry, {name: loaded}).tracks.values()
        }
        return Outcome(entry, {}, rejected.warnings, rejected.problems, valid_for)
    findings, tracks = Findings(), {}
    shown: dict[str, float] = {}
    for name, rows in checked.predictions.items():
        scored = score_track(rows, references[name], findings)
        # Twenty entries of a long track would fill the memory.
        tracks[name] = scored if name in rated else replace(scored, predictions=pd.DataFrame())
        public = references[name].public
        shown |= (
            score_track(rows, public, Findings(), intervals=False) if public else scored
        ).scores
    return Outcome(entry, tracks, (*checked.warnings, *findings.warnings), public=shown)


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


def check_is_one_team(entry: Entry, references: Mapping[str, Reference], *, is_alone: bool) -> None:
    """Stop at a folder of several teams' folders or zips, which may pass as one valid entry.

    Parts that enter different tracks are one team's if they are named after them, or if the folder
    is one of several entries.
    """
    parts = [p for p in entry.path.glob("[!.]*") if p.is_dir() or p.suffix.lower() == ".zip"]
    entered = {}
    for part in sorted(parts) if len(parts) > 1 else ():
        with suppress(Rejected):
            entered[part.name] = list(check(replace(entry, path=part), references).predictions)
    shares_a_track = any(n > 1 for n in Counter(t for of in entered.values() for t in of).values())
    by_track = all(words_of(part) & words_of(" ".join(tracks)) for part, tracks in entered.items())
    if shares_a_track or (is_alone and len(entered) > 1 and not by_track):
        names = " and ".join(map(printable, [*entered][:2]))
        raise click.UsageError(
            f"{entry.path} holds several entries, such as {names}, so nothing was written. To rank "
            f"each as a team, give {entry.path / '*'}. If they are one team's, give one zip."
        )


def check_no_winner_is_dropped(outcomes: Sequence[Outcome], boards: Sequence[Comparison]) -> None:
    """Stop if an entry that fails only on another track would beat a track's winner."""
    winners = [(b.track, b.score, r.score) for b in boards for r in b.standings if r.rank == 1]
    for outcome in (outcome for outcome in outcomes if not outcome.entry.baseline):
        for track, score, best in winners:
            lead = outcome.valid_for.get(track, {}).get(score.key, best) - best
            if (-lead if score.better == "lower" else lead) > 0:
                raise click.UsageError(
                    f"{outcome.entry.team} would win {track}, but its entry is invalid for another "
                    f"track, so nothing was written. {_NAME_THE_TRACK.format(track=track)} If the "
                    "entry should not count, say why with --exclude."
                )
