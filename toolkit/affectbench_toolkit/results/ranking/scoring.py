"""Check and score every entry against labels that are read once."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import click
import pandas as pd

from affectbench.api.scoring import ScoredTrack, score_track
from affectbench.entries.checking import CheckedEntry, check_entry
from affectbench.errors import Rejected
from affectbench.problems import Finding, Findings
from affectbench.reference import Reference
from affectbench_toolkit.results.ranking.entries import Entry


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


def score_entry(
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
            for result in score_entry(entry, {name: loaded}).tracks.values()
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
