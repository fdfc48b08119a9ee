"""Seeded synthetic media with a planted signal, for the baselines. It needs their extra.

A track may have a module here with:

- `SIZES`: how many videos, clips, parts or utterances the training and the test set have;
- `write(labels, folder, rng)`: fills `folder` with media that express the rows of `labels.csv`;
- optionally `labels(rng, size, first)`, where the track's demo labels would need too much media.
"""

import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
import pandas as pd

from affectbench.reference import LABELS, load_reference
from affectbench.tracks.declaration import Track
from affectbench_toolkit.demo import generator, write_labels
from affectbench_toolkit.per_track import track_module

SETS = ("train", "test")
_MARK = "SYNTHETIC"
_NOTICE = "These media were generated from synthetic labels. They show and record no person.\n"


def write_set(
    track: Track,
    output: Path,
    name: str,
    size: int | None = None,
    labels: pd.DataFrame | None = None,
) -> None:
    """Replace `output/<name>/<track>/` with labels and media. The `SETS` share no item."""
    module = track_module(__name__, track)
    assert module, f"{track.name} has no demo media"
    rng = np.random.default_rng(zlib.crc32(f"{track.name} {name}".encode()))
    if labels is None:
        make = getattr(module, "labels", generator(track).labels)
        # Numbered past the demo phases, whose labels may serve as the test set.
        labels = make(rng, size or module.SIZES[SETS.index(name)], 3000 * (SETS.index(name) + 1))
    target = output / name / track.name
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as draft:
        write_labels(track, labels, Path(draft))
        folder = Path(draft) / track.name
        (folder / "media").mkdir()
        (folder / _MARK).write_text(_NOTICE, encoding="utf-8")
        module.write(load_reference(track, folder).labels.rows, folder / "media", rng)
        if target.exists():
            shutil.rmtree(target)
        folder.rename(target)


def write_demo(tracks: Sequence[Track], output: Path, labels: Path | None = None) -> Iterator[str]:
    """Write both sets of each track that has demo media, and yield its name when it is done.

    `labels`, a phase's folder of demo labels, replaces the test set's own.
    """
    tracks = [track for track in tracks if track_module(__name__, track)]
    if not tracks:
        raise click.UsageError("There are no demo media for that track.")
    given = {}
    for track in tracks:
        for folder in (output / name / track.name for name in SETS):
            if folder.exists() and not (folder / _MARK).exists():
                raise click.UsageError(f"{folder} exists, and is not a demo to be replaced.")
        if labels:
            if not load_reference(track, labels / track.name).manifest.settings["demo"]:
                raise click.UsageError(f"{labels / track.name} is not marked as demo labels.")
            given[track.name] = pd.read_csv(labels / track.name / LABELS, dtype=str)
    for track in tracks:
        write_set(track, output, SETS[0])
        write_set(track, output, SETS[1], labels=given.get(track.name))
        yield track.name
