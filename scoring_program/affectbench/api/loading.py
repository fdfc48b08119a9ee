"""Load a phase's labels or manifests from a folder, a bundle or DataFrames."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from affectbench.declarations.resolver import current_challenge, name_of, named_track
from affectbench.entries.in_memory import DataFrames, stacked
from affectbench.errors import OrganizerError
from affectbench.problems import Findings
from affectbench.reference import Manifest, Reference, load_manifest, load_reference
from affectbench.reference.phases import TrackName as TrackName
from affectbench.reference.phases import phase_tracks
from affectbench.targets import ClassTarget
from affectbench.track import Score, Track

AnyReference: TypeAlias = str | PathLike[str] | DataFrames | Mapping[str, Reference]


def load(
    reference: AnyReference,
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> Mapping[str, Reference]:
    """Read and check the labels once, to pass as `reference` many times.

    `reference` is one phase's folder, a built bundle, a DataFrame, or a mapping of DataFrames by
    track or dataset. `track` is a track's name or its declaration's file: a DataFrame needs it,
    and of a folder it picks that track alone. Raises `OrganizerError`.
    """
    sources = _sources(reference, track, phase, settings)
    if isinstance(sources, dict):
        return sources
    references = together(load_reference(found, source) for found, source in sources)
    in_memory = not isinstance(reference, str | PathLike)
    return {name: with_fold_warning(one, in_memory=in_memory) for name, one in references.items()}


def load_references(reference: Path, *, phase: str | None = None) -> dict[str, Reference]:
    """The tracks of a phase, with their labels."""
    tracks = phase_tracks(reference, phase=phase)
    return together(load_reference(track, folder) for folder, track in tracks.items())


def load_manifests(
    reference: AnyReference,
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> dict[str, Manifest]:
    """The tracks of a phase, from `labels.csv` or else `manifest.csv`. No label is read."""
    sources = _sources(reference, track, phase, settings)
    if isinstance(sources, dict):
        return {name: found.manifest for name, found in sources.items()}
    manifests = {found.name: load_manifest(found, source) for found, source in sources}
    _check_apart([(manifest, manifest.track.scores) for manifest in manifests.values()])
    return manifests


def together(references: Iterable[Reference]) -> dict[str, Reference]:
    """References by name, once it is sure that one entry can serve them all."""
    found = {reference.track.name: reference for reference in references}
    _check_apart([(reference.manifest, reference.scores) for reference in found.values()])
    return found


def _check_apart(tracks: list[tuple[Manifest, Iterable[Score]]]) -> None:
    claims = {
        manifest.track.name: {f"the score key {score.key}" for score in scores}
        | {f"the file {file.name}" for file in manifest.track.files_for(manifest.items)}
        for manifest, scores in tracks
    }
    for one, other in combinations(claims, 2):
        if shared := sorted(claims[one] & claims[other]):
            raise OrganizerError(
                f"{one} and {other} are in one phase, and both have {' and '.join(shared[:3])}. "
                "Fix: change that in one of their declarations."
            )


def is_demo(tracks: Mapping[str, Manifest | Reference]) -> bool:
    """Whether any track's labels are marked as synthetic."""
    return any(loaded.track.settings["demo"] for loaded in tracks.values())


def _sources(
    reference: AnyReference,
    track: TrackName | None,
    phase: str | None,
    settings: Mapping[str, object] | None,
) -> list[tuple[Track, Path | pd.DataFrame]] | dict[str, Reference]:
    """Each track with where its labels are, or the references if they are loaded already."""
    if isinstance(reference, str | PathLike):
        tracks = phase_tracks(Path(reference), phase=phase, track=track, settings=settings)
        return [(found, folder) for folder, found in tracks.items()]
    if not isinstance(reference, pd.DataFrame | Mapping):
        raise TypeError(f"expected a path or a DataFrame, not {type(reference).__name__}")
    given: dict[Any, Any] = dict(reference) if isinstance(reference, Mapping) else {}
    is_loaded = any(isinstance(found, Reference) for found in given.values())
    if is_loaded and (phase or settings):
        raise ValueError("this reference is loaded already: give phase= and settings= to load")
    if phase:
        raise ValueError("phase= goes with a folder or a bundle, not with a DataFrame")
    if track is not None:
        if is_loaded and name_of(track) not in given:
            raise ValueError(f"the loaded reference has no track {track}, only {', '.join(given)}")
        given = {track: given.get(name_of(track), reference)}
    if not given:
        raise ValueError("say which track the labels are for: track= a name or a YAML file")
    if is_loaded:
        return {found.track.name: found for found in given.values()}
    named = [(named_track(t, current_challenge(), settings), rows) for t, rows in given.items()]
    return [(one, stacked(one, rows)) for one, rows in named]


def with_fold_warning(reference: Reference, *, in_memory: bool) -> Reference:
    """Scores of folds that lack a class do not average to the score of all folds pooled.

    A test set on disk may well lack one, so there only an analysis F1 draws the warning: it
    counts an absent class as 0.
    """
    findings, track = Findings(), reference.track
    for score in (score for score in reference.scores if not score.parent):
        is_class_mean = in_memory and score.definition.averages_classes and not score.map
        of_pairs = score.classes and track.kind == "intervals"
        for target in (track.targets[name] for name in score.targets if of_pairs or is_class_mean):
            rows = reference.labels.rows if track.kind == "intervals" else reference.truth
            if isinstance(target, ClassTarget) and (
                set(score.classes or target.scored_classes) - set(rows[target.name].unique())
            ):
                effect = "counts it as 0" if of_pairs else "averages over the others"
                findings.add(
                    f"The labels lack a class of {target.name}, so {score.key} {effect}",
                    "In cross-validation, pool the predictions of all folds and score them once.",
                    warning=True,
                    private=True,
                )
    # A training loop reads only the scores, so it would not see the result's warnings.
    for warning in findings.warnings if in_memory else ():
        warnings.warn(f"{warning.kind}. {warning.examples[0].fix}", stacklevel=1)
    return replace(reference, warnings=(*reference.warnings, *findings.warnings))
