"""The labels that `rank` and `judge` work on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from affectbench.api.loading import together
from affectbench.declarations import redeclare
from affectbench.declarations.catalogue import position
from affectbench.declarations.resolver import (
    COMPETITION,
    SETTINGS,
    TIE,
    differs,
    find_challenge,
    own_challenge,
    resolve,
)
from affectbench.errors import OrganizerError
from affectbench.files.yaml_file import from_python
from affectbench.neural.settings import REQUEST
from affectbench.reference import Reference, load_reference
from affectbench.reference.phases import phase_tracks
from affectbench.track import Track
from affectbench.worker import blind


def load_tracks(
    reference: Path, phase: str | None, names: Sequence[str], model_metrics: str | None = None
) -> dict[str, Reference]:
    """The named tracks of a phase, or all. `model_metrics` replaces that setting."""
    tracks = {} if names else phase_tracks(reference, phase=phase)
    for name in sorted(set(names), key=position):
        tracks |= phase_tracks(reference, phase=phase, track=name)
    options = " ".join(f"--track {track.name}" for track in tracks.values())
    own_labels = f"Give your own folder of labels instead, such as data/final, with {options}."
    if any((folder.parent / blind.MARK).exists() for folder in tracks):
        raise OrganizerError(
            f"the phase is blind, so {reference} has no labels for it. {own_labels}"
        )
    for folder in tracks:
        _check_same_everywhere(folder)
    if model_metrics is not None:
        able = {folder: t for folder, t in tracks.items() if REQUEST.name in t.settings}
        if not able:
            message = f"no track in {reference} has any."
            raise click.BadParameter(message, param_hint="--model-metrics")
        tracks |= {folder: _with_models(track, model_metrics) for folder, track in able.items()}
    references = together(load_reference(track, folder) for folder, track in tracks.items())
    if lacking := [name for name, loaded in references.items() if loaded.side == "public"]:
        raise OrganizerError(
            f"the private rows of {' and '.join(lacking)} decide, and {reference} scores none of "
            f"them. {own_labels}"
        )
    return references


def _check_same_everywhere(folder: Path) -> None:
    """Labels outside a challenge must give one winner, in whichever folder the command runs."""
    phase = folder.parent
    here, own = find_challenge(phase), own_challenge(phase)
    if here is None and (phase / TIE).exists():
        raise OrganizerError(
            f"{phase} is ranked by the rules of its challenge, which is not where {phase / TIE} "
            "says. Write the challenge's folder into that file."
        )
    if here is None or (own and own.folder.resolve() == here.folder.resolve()):
        return
    try:
        resolve(folder.name, folder, own)
    except OrganizerError:
        # From another folder there is no ranking at all.
        return
    if differs(folder, here, own):
        raise OrganizerError(
            f"the {COMPETITION} in this folder has rules for {folder.name} that would not hold "
            f"from another folder, since {phase} lies outside it. If the labels are this "
            f"challenge's, run `affectbench bundle --data {phase.parent}` here once, which ties "
            f"them to it, or state the rules in {folder / SETTINGS}."
        )


def _with_models(track: Track, names: str) -> Track:
    try:
        settings = track.stated_settings | {REQUEST.name: REQUEST.parse(names)}
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--model-metrics") from None
    return redeclare(track, from_python(settings, "--model-metrics"))


def challenge_title(references: Mapping[str, Reference]) -> str:
    """That of the bundle or the challenge folder; without either, that of the only track."""
    first, *others = references.values()
    fallback = "Ranking" if others else first.track.title
    challenge = find_challenge(first.labels.folder.parent)
    return str((challenge and challenge.root.at("title").value) or fallback)
