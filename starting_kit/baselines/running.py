"""Find a track's baseline, and turn its predictions into entry files."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from affectbench import atomic
from affectbench.tracks.declaration import Track
from affectbench_toolkit.entry_files import render
from affectbench_toolkit.per_track import track_module
from baselines.console import InputError
from baselines.corpus import corpus_to_predict
from baselines.parameters import Parameters


def baseline(track: Track) -> ModuleType:
    """The track's module in this package."""
    if (module := track_module("baselines", track)) is None:
        raise InputError(f"This kit has no baseline for {track.name}.")
    return module


def write_predictions(
    track: Track, parameters: Parameters, reference: Path, output: Path, media: Sequence[Path] = ()
) -> list[Path]:
    """Predict a phase's items and write the track's files. Returns their paths."""
    rows = baseline(track).predict(corpus_to_predict(track, reference, media), parameters)
    files = {output / name: content for name, content in render(track, rows).items()}
    for path, content in files.items():
        atomic.write(path, content)
    return list(files)
