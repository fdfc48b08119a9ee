"""The labels that `rank` and `judge` work on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from affectbench import blind
from affectbench.catalogue import position
from affectbench.declarations import redeclare
from affectbench.errors import OrganizerError
from affectbench.loading import together
from affectbench.neural.settings import REQUEST
from affectbench.phases import phase_tracks
from affectbench.reference import Reference, load_reference
from affectbench.resolver import find_challenge
from affectbench.track import Track
from affectbench.yaml_file import from_python


def load_tracks(
    reference: Path, phase: str | None, names: Sequence[str], model_metrics: str | None = None
) -> dict[str, Reference]:
    """The named tracks of a phase, or all. `model_metrics` replaces that setting."""
    tracks = {} if names else phase_tracks(reference, phase=phase)
    for name in sorted(set(names), key=position):
        tracks |= phase_tracks(reference, phase=phase, track=name)
    if any((folder.parent / blind.MARK).exists() for folder in tracks):
        options = " ".join(f"--track {track.name}" for track in tracks.values())
        raise OrganizerError(
            f"the phase is blind, so {reference} has no labels for it. Give your own folder of "
            f"labels instead, such as data/final, with {options}."
        )
    if model_metrics is not None:
        if not any(REQUEST.name in track.settings for track in tracks.values()):
            message = f"no track in {reference} has any."
            raise click.BadParameter(message, param_hint="--model-metrics")
        tracks = {folder: _with_models(track, model_metrics) for folder, track in tracks.items()}
    return together(load_reference(track, folder) for folder, track in tracks.items())


def _with_models(track: Track, names: str) -> Track:
    if REQUEST.name not in track.settings:
        return track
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
