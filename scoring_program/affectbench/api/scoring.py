"""From an entry and a reference to scores."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from affectbench.api.loading import AnyReference, TrackName, is_demo, load, load_manifests
from affectbench.entries.checking import CheckedEntry, check_entry
from affectbench.entries.in_memory import DataFrames, check_dataframes
from affectbench.errors import OrganizerError
from affectbench.problems import Finding, Findings
from affectbench.reference import Manifest, Reference
from affectbench.reference.selection import values_of
from affectbench.stats.estimates import Estimate, estimates, mean_of_tracks
from affectbench.stats.statistics import FEW_GROUPS, Statistics
from affectbench.stats.tally.counter import tally
from affectbench.track import OVERALL, has_overall
from affectbench.version import __version__

AnyEntry: TypeAlias = str | PathLike[str] | DataFrames


@dataclass(frozen=True)
class ScoredTrack:
    """One track of an entry, scored. It holds labels, so nothing public may show it."""

    reference: Reference
    predictions: pd.DataFrame
    statistics: Statistics
    scores: dict[str, float]
    provenance: Mapping[str, str]
    """What else the scores depend on, such as the tokenizer and models."""

    @cached_property
    def signature(self) -> str:
        """The track's part of a result's signature: all that changes its scores."""
        track = self.reference.track
        facts = {
            "labels": self.reference.fingerprint,
            **({"rows": side} if (side := self.reference.side) else {}),
            "rules": track.rules_hash,
            **{s.name: _brief(track.settings[s.name]) for s in track.options if s.signed},
            **({"headline": key} if (key := track.settings["headline"]) else {}),
            **self.provenance,
        }
        return " ".join([track.name, *(f"{name}={value}" for name, value in facts.items())])


@dataclass(frozen=True)
class Result:
    """What `score` returns."""

    scores: dict[str, float]
    """As in `scores.json`."""
    intervals: dict[str, tuple[float, float]]
    """95% bootstrap intervals by key. A score that rests on a single group has none."""
    warnings: tuple[Finding, ...]
    signature: str
    """Scores with the same signature are comparable."""
    demo: bool
    """Whether any of the labels are synthetic."""
    tracks: dict[str, ScoredTrack] = field(repr=False, compare=False)
    """The keys name the tracks entered; the values are internal."""

    @property
    def rows(self) -> dict[str, str]:
        """For each track with private rows, those that its scores cover: `private` or `public`."""
        return {name: t.reference.side for name, t in self.tracks.items() if t.reference.side}

    @property
    def resamples(self) -> int:
        """The fewest that any track's intervals rest on."""
        return min(scored.statistics.resamples() for scored in self.tracks.values())

    def public(self) -> "Result":
        """Without the warnings that are only for whoever holds the labels."""
        return replace(self, warnings=tuple(w for w in self.warnings if not w.is_private))


def validate(
    entry: AnyEntry,
    reference: AnyReference,
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> tuple[Finding, ...]:
    """Check an entry as the server will, and return its warnings. Manifests suffice.

    The arguments are those of `score`. Raises `Rejected` or `OrganizerError`.
    """
    return check(
        entry, load_manifests(reference, track=track, phase=phase, settings=settings)
    ).warnings


def score(
    entry: AnyEntry,
    reference: AnyReference,
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
    intervals: bool = True,
) -> Result:
    """Check and score an entry: a zip, a folder, a file, a DataFrame, or a mapping of DataFrames.

    `reference` is what `load` takes or returns. `intervals=False` skips the bootstrap.
    Raises `Rejected` or `OrganizerError`.
    """
    references = load(reference, track=track, phase=phase, settings=settings)
    manifests = {name: loaded.manifest for name, loaded in references.items()}
    return score_checked(check(entry, manifests), references, intervals=intervals)


def check(entry: AnyEntry, manifests: Mapping[str, Manifest]) -> CheckedEntry:
    """Check an entry on disk or in memory. Raises `Rejected`."""
    if isinstance(entry, str | PathLike):
        return check_entry([Path(entry)], manifests)
    return check_dataframes(entry, manifests)


def score_rows(rows: pd.DataFrame, reference: Reference, *, intervals: bool = True) -> ScoredTrack:
    """Check and score one track's rows, and drop the warnings."""
    name = reference.track.name
    predictions = check_dataframes(rows, {name: reference.manifest}).predictions[name]
    return score_track(predictions, reference, Findings(), intervals=intervals)


def score_track(
    predictions: pd.DataFrame, reference: Reference, findings: Findings, *, intervals: bool = True
) -> ScoredTrack:
    """Score one track's checked predictions. Only warnings are added to `findings`."""
    left_out = reference.manifest.left_out(predictions)
    statistics, provenance = tally(
        predictions, reference, findings, intervals=intervals, left_out=left_out
    )
    scores = statistics.scores()
    # Codabench would show such an entry as finished, without scores.
    if broken := [key for key, value in scores.items() if not math.isfinite(value)]:
        raise OrganizerError(f"{', '.join(broken)} did not come out as finite numbers.")
    return ScoredTrack(reference, predictions, statistics, scores, provenance)


def _brief(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace('"', "")


def score_checked(
    entry: CheckedEntry, references: Mapping[str, Reference], *, intervals: bool = True
) -> Result:
    """Score an entry that was accepted."""
    findings = Findings()
    tracks = {
        name: score_track(rows, references[name], findings, intervals=intervals)
        for name, rows in entry.predictions.items()
    }
    scores: dict[str, float] = {}
    found: dict[str, Estimate] = {}
    bounds: dict[str, tuple[float, ...]] = {}
    for scored in tracks.values():
        scores |= scored.scores
        found |= _estimates(scored, findings) if intervals else {}
        bounds |= {score.key: (score.low, score.high) for score in scored.statistics.declared}
    if has_overall(loaded.track for loaded in references.values()):
        keys, count = [references[name].track.headline.key for name in tracks], len(references)
        scores = {OVERALL: sum(scores[key] for key in keys) / count, **scores}
        if all(key in found for key in keys):
            found[OVERALL] = mean_of_tracks([found[key] for key in keys], count)
            bounds[OVERALL] = tuple(np.sum([bounds[key] for key in keys], 0) / count)
    signature = [
        f"affectbench {__version__}" + f" overall={','.join(references)}" * (OVERALL in scores),
        *(scored.signature for scored in tracks.values()),
    ]
    return Result(
        scores=scores,
        intervals={key: found[key].interval(*bounds[key]) for key in scores if key in found},
        warnings=(
            *entry.warnings,
            *findings.warnings,
            *(warning for name in tracks for warning in references[name].warnings),
        ),
        signature=" | ".join(signature),
        demo=is_demo(references),
        tracks=tracks,
    )


def _estimates(scored: ScoredTrack, findings: Findings) -> dict[str, Estimate]:
    """The bootstrap. A score of a single group is left out: its interval would have no width."""
    reference, statistics, track = scored.reference, scored.statistics, scored.reference.track
    if reference.group_count < FEW_GROUPS:
        kind = f"The intervals of {track.name} may be too narrow: it has under {FEW_GROUPS} groups"
        findings.add(kind, "None needed. Read the intervals as rough.", warning=True)
    if reference.group_count == len(statistics.groups.datasets):
        return {}
    lone = set()
    if track.breakdown:
        parts = values_of(track, reference.truth, track.breakdown).array
        groups = pd.Series(reference.groups).groupby(parts, observed=True).nunique()
        lone = set(groups.index[groups == 1])
    keys = {score.key for score in statistics.declared if score.breakdown not in lone}
    found = estimates([statistics], keys=keys)[0]
    return {key: estimate for key, estimate in found.items() if estimate.is_resampled}
