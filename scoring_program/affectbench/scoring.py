"""From an entry and a reference folder to scores."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.entry import CheckedEntry, check_entry
from affectbench.errors import OrganizerError
from affectbench.problems import Finding, Findings
from affectbench.reference import Reference, load_manifests, load_references
from affectbench.statistics import FEW_GROUPS, Estimate, Statistics, estimates, mean_of_tracks
from affectbench.tracks.declaration import Tally
from affectbench.version import __version__


@dataclass(frozen=True)
class ScoredTrack:
    """One track of an entry, reduced. It holds labels, so nothing public may show it."""

    reference: Reference
    predictions: pd.DataFrame
    tally: Tally
    statistics: Statistics
    scores: dict[str, float]
    signature: str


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


def validate(entry: str | PathLike[str], reference: str | PathLike[str]) -> tuple[Finding, ...]:
    """Check an entry (a zip, folder or file) as the server will, and return its warnings.

    `reference` is one phase's folder; manifests suffice. Raises `Rejected` or `OrganizerError`.
    """
    return check_entry([Path(entry)], load_manifests(Path(reference))).warnings


def score(entry: str | PathLike[str], reference: str | PathLike[str]) -> Result:
    """Check and score an entry (a zip, folder or file) against one phase's folder of labels.

    Raises `Rejected` or `OrganizerError`.
    """
    references = load_references(Path(reference))
    manifests = {name: loaded.manifest for name, loaded in references.items()}
    return score_checked(check_entry([Path(entry)], manifests), references)


def score_track(predictions: pd.DataFrame, reference: Reference, findings: Findings) -> ScoredTrack:
    """Reduce one track's checked predictions. Only warnings are added to `findings`."""
    track, settings = reference.manifest.track, reference.manifest.settings
    tally = track.reduce(predictions, reference.labels, findings)
    statistics = Statistics.of(tally, reference)
    scores = statistics.scores()
    # Codabench would show such an entry as finished, without scores.
    if broken := [key for key, value in scores.items() if not math.isfinite(value)]:
        raise OrganizerError(f"{', '.join(broken)} did not come out as finite numbers.")
    facts = {
        "labels": reference.fingerprint,
        **{s.name: settings[s.name] for s in track.settings if s.signed},
        **tally.provenance,
    }
    listed = " ".join(f"{name}={_brief(value)}" for name, value in facts.items())
    return ScoredTrack(reference, predictions, tally, statistics, scores, f"{track.name} {listed}")


def _brief(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace('"', "")


def score_checked(entry: CheckedEntry, references: Mapping[str, Reference]) -> Result:
    """Score an entry that `check_entry` accepted."""
    findings = Findings()
    tracks = {
        n: score_track(rows, references[n], findings) for n, rows in entry.predictions.items()
    }
    scores: dict[str, float] = {}
    found: dict[str, Estimate] = {}
    bounds: dict[str, tuple[float, ...]] = {}
    for scored in tracks.values():
        scores |= scored.scores
        found |= _estimates(scored.statistics, findings)
        manifest = scored.reference.manifest
        bounds |= {s.key: (s.low, s.high) for s in manifest.track.all_scores(manifest.settings)}
    headlines = [references[name].manifest.track.headline.key for name in tracks]
    scores = {"overall": sum(scores[key] for key in headlines) / len(references), **scores}
    if all(key in found for key in headlines):
        found["overall"] = mean_of_tracks([found[key] for key in headlines], len(references))
        bounds["overall"] = tuple(np.sum([bounds[key] for key in headlines], 0) / len(references))
    signature = [
        f"affectbench {__version__} overall={','.join(references)}",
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
        demo=any(loaded.manifest.settings["demo"] for loaded in references.values()),
        tracks=tracks,
    )


def _estimates(statistics: Statistics, findings: Findings) -> dict[str, Estimate]:
    """The bootstrap, less the scores of a single group, whose interval would have no width."""
    groups, track = len(statistics.table), statistics.manifest.track
    if groups < FEW_GROUPS:
        kind = f"The intervals of {track.name} may be too narrow: it has under {FEW_GROUPS} groups"
        findings.add(kind, "Nothing in the entry; read them as rough.", warning=True)
    lone = [name for name, rows in statistics.datasets.items() if len(rows) == 1]
    if len(lone) == groups:
        return {}
    unsure = {
        f"{s.key}_{name}" for s in track.scores(statistics.manifest.settings) for name in lone
    }
    return {key: found for key, found in estimates([statistics])[0].items() if key not in unsure}
