"""From an entry and a reference to scores."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd

from affectbench.api.loading import AnyReference, TrackName, is_demo, load, load_manifests
from affectbench.api.narrowing import items_named, of_items, of_targets
from affectbench.api.writing import converted
from affectbench.api.writing.options import Keywords, Options
from affectbench.entries.checking import CheckedEntry, check_entry
from affectbench.entries.in_memory import DataFrames, check_dataframes
from affectbench.errors import OrganizerError, Rejected
from affectbench.kinds import CHECKS, Checks
from affectbench.problems import Finding, Findings
from affectbench.reading.table import fold
from affectbench.reference import Manifest, Reference
from affectbench.reference.selection import values_of
from affectbench.stats.estimates import Estimate, estimates, mean_of_tracks
from affectbench.stats.statistics import FEW_GROUPS, Statistics
from affectbench.stats.tally.counter import tally
from affectbench.targets.model_output import PREDICTIONS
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
    changes: tuple[str, ...] = ()
    """What was done to a model's output, a sentence each."""
    subset: dict[str, tuple[int, int]] = field(default_factory=dict)
    """With `subset=True`: for each track, how many items were scored, and of how many."""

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
    entry: Any,
    reference: AnyReference,
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
    intervals: bool = True,
    targets: Sequence[str] | None = None,
    subset: bool = False,
    **keywords: Unpack[Keywords],
) -> Result:
    """Check and score an entry: a zip, a folder, a file, DataFrames, or a model's output.

    A model's output and its `keywords`, such as `ids=` and `classes=`, are as for `write_entry`.
    `reference` is what `load` takes or returns. `intervals=False` skips the bootstrap. `targets`
    scores those alone, and `subset=True` the items that the entry has. Nothing is written.
    Raises `Rejected`, `OrganizerError`, or `ValueError` for unclear input.
    """
    ready = prepared(entry, reference, track, phase, settings, targets, subset, keywords)
    is_whole = targets is None and not subset
    result = score_checked(ready.entry, ready.references, intervals=intervals, overall=is_whole)
    parts = [result.signature, *(f"subset={n}/{of}" for n, of in ready.subset.values())]
    parts += [f"targets={','.join(sorted(as_list(targets)))}"] if targets else []
    return replace(result, signature=" ".join(parts), changes=ready.changes, subset=ready.subset)


@dataclass(frozen=True)
class Prepared:
    """A checked entry, and the references as far as they are to be scored."""

    entry: CheckedEntry
    references: Mapping[str, Reference]
    changes: tuple[str, ...]
    subset: dict[str, tuple[int, int]]


def as_list(targets: Sequence[str]) -> list[str]:
    """One name may stand for a list of it."""
    return [targets] if isinstance(targets, str) else list(targets)


def prepared(
    entry: Any,
    reference: AnyReference,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
    targets: Sequence[str] | None = None,
    subset: bool = False,
    keywords: Keywords | None = None,
) -> Prepared:
    """All that `score` does before it looks at a label."""
    keywords = keywords or {}
    if unknown := sorted(keywords.keys() - Keywords.__optional_keys__):
        raise TypeError(f"there is no argument {unknown[0]}=")
    options = Options(**keywords)
    whole = load(reference, track=track, phase=phase, settings=settings)
    whole = whole if targets is None else of_targets(whole, as_list(targets))
    manifests = {name: loaded.manifest for name, loaded in whole.items()}

    def checked(entry: AnyEntry, called: str) -> Prepared:
        references, sizes = whole, {}
        if subset:
            eased = {
                n: replace(m, track=replace(m.track, partial=True)) for n, m in manifests.items()
            }
            named = check(entry, eased, called, dict.fromkeys(CHECKS, items_named)).predictions
            references = {name: of_items(whole[name], items) for name, items in named.items()}
            sizes = {n: (len(of.truth), len(whole[n].truth)) for n, of in references.items()}
        found = check(entry, {name: of.manifest for name, of in references.items()}, called)
        found = replace(found, warnings=(*options.changes.findings.warnings, *found.warnings))
        return Prepared(found, references, tuple(options.changes.made), sizes)

    stated = [name for name, value in keywords.items() if value is not None and name != "quiet"]
    if isinstance(entry, str | PathLike) and stated:
        raise ValueError(f"{stated[0]}= goes with a model's output, and not with a file")
    are_frames = _are_frames(entry, manifests)
    if stated or not (isinstance(entry, str | PathLike) or are_frames):
        return checked(converted(entry, manifests, options), PREDICTIONS)
    try:
        return checked(entry, "the DataFrame")
    except Rejected as rejected:
        # Without the file's columns, it may still be a model's output: a column for each class.
        if are_frames and any(p.kind == "A column is missing" for p in rejected.problems):
            with suppress(ValueError, Rejected):
                return checked(converted(entry, manifests, options), PREDICTIONS)
        raise


def _are_frames(entry: Any, manifests: Mapping[str, Manifest]) -> bool:
    """Whether these may be the rows of files. DataFrames by target or by recording are not."""
    if not isinstance(entry, Mapping):
        return isinstance(entry, pd.DataFrame)
    parts = {*manifests, *(d for m in manifests.values() for d in m.track.datasets_in(m.items))}
    is_by_part = any(key in parts or fold(str(key)) in parts for key in entry)
    return is_by_part and all(_are_frames(part, manifests) for part in entry.values())


def check(
    entry: AnyEntry,
    manifests: Mapping[str, Manifest],
    called: str = "the DataFrame",
    checks: Checks = CHECKS,
) -> CheckedEntry:
    """Check an entry on disk or in memory. Raises `Rejected`."""
    if isinstance(entry, str | PathLike):
        return check_entry([Path(entry)], manifests, checks)
    return check_dataframes(entry, manifests, called, checks)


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
    entry: CheckedEntry,
    references: Mapping[str, Reference],
    *,
    intervals: bool = True,
    overall: bool = True,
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
    if overall and has_overall(loaded.track for loaded in references.values()):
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
