"""Seeded synthetic media with a planted signal, for the baselines. It needs their extra."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
import pandas as pd

from affectbench.reference import LABELS, load_reference
from affectbench.reference.phases import phase_tracks
from affectbench.track import DATASET, Track
from affectbench_toolkit.recordings import USUAL_FRAME_RATE, text_column
from affectbench_toolkit.synthetic.demo import demo_labels, fingerprints, write_labels
from affectbench_toolkit.synthetic.media.media import sentence, write_media
from affectbench_toolkit.synthetic.media.traits import TRAITS, planted

SETS = ("train", "test")
_MARK = "SYNTHETIC"
_NOTICE = "These media were generated from synthetic labels. They show and record no person.\n"
_EVENTS = 4


def _usual_size(track: Track, name: str) -> int:
    """How many recordings a set has: few where each has many rows."""
    has_one_row = track.kind == "items" and set(track.unit) == set(track.id)
    size = 120 if has_one_row else {"intervals": 4, "traces": 8, "items": 24}[track.kind]
    return size * 2 if name == SETS[0] else size


def _with_short_videos(
    track: Track, labels: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """The same recordings, with a few events in about six seconds. Real ones last minutes."""
    items = labels.drop_duplicates(list(track.id))
    rows = items.loc[items.index.repeat(_EVENTS)]
    datasets = rows[DATASET] if track.datasets else [None] * len(rows)
    rates = np.array([track.frame_rate(dataset) or USUAL_FRAME_RATE for dataset in datasets])
    onsets = rng.uniform(1.1, 1.6, (len(items), _EVENTS)).cumsum(axis=1).ravel() - 0.5
    offsets = onsets + rng.uniform(0.3, 0.48, len(rows))
    columns = {"onset": (onsets * rates).astype(int), "offset": (offsets * rates).astype(int)}
    if track.in_seconds:
        columns = {name: (frames / rates).round(6) for name, frames in columns.items()}
    for target in track.targets.values():
        columns[target.truth] = rng.permutation(np.resize(target.classes, len(rows)))
    return rows.assign(**columns)


def _with_telling_texts(
    track: Track, labels: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Where the text is a column of the manifest, the signal goes there."""
    if not (column := text_column(track, labels)):
        return labels
    truth, key = load_reference(track, labels).truth, list(track.id)
    traits = planted(track, truth) + rng.normal(0, 0.1, (len(truth), TRAITS))
    texts = dict(zip(map(tuple, truth[key].to_numpy()), map(sentence, traits), strict=True))
    ids = map(tuple, labels[key].astype(str).to_numpy())
    return labels.assign(**{column: [texts.get(item, "It is not scored.") for item in ids]})


def write_set(
    track: Track,
    output: Path,
    name: str,
    size: int | None = None,
    labels: pd.DataFrame | None = None,
) -> None:
    """Replace `output/<name>/<track>/` with labels and media. The `SETS` share no item."""
    rng = np.random.default_rng(zlib.crc32(f"{track.name} {name}".encode()))
    if labels is None:
        labels = demo_labels(track, name, size or _usual_size(track, name))
        labels = _with_short_videos(track, labels, rng) if track.kind == "intervals" else labels
    target = output / name / track.name
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as draft:
        write_labels(track, _with_telling_texts(track, labels, rng), Path(draft))
        folder = Path(draft) / track.name
        (folder / "media").mkdir()
        note = fingerprints.note([(folder / LABELS).read_bytes()])
        (folder / _MARK).write_text(_NOTICE + note, encoding="utf-8")
        write_media(load_reference(track, folder), folder / "media", rng)
        if target.exists():
            shutil.rmtree(target)
        folder.rename(target)


def _is_as_written(folder: Path) -> bool:
    """The mark stays when other labels are copied in. Earlier releases' marks cannot tell."""
    mark, labels = folder / _MARK, folder / LABELS
    can_tell = labels.exists() and fingerprints.noted(mark)
    return fingerprints.is_known(labels, mark) if can_tell else mark.exists()


def write_demo(tracks: Sequence[Track], output: Path, labels: Path | None = None) -> Iterator[str]:
    """Write both sets of each track, and yield its name when it is done.

    `labels`, a phase's folder of demo labels, replaces the test set's own.
    """
    given = {}
    for track in tracks:
        for folder in (output / name / track.name for name in SETS):
            if folder.exists() and not _is_as_written(folder):
                raise click.UsageError(f"{folder} exists, and is not a demo to be replaced.")
        for folder, found in phase_tracks(labels, track=track.name).items() if labels else ():
            if not (folder / LABELS).is_file():
                raise click.UsageError(
                    f"{folder} has no {LABELS}. Media are made from labels, not from a manifest. "
                    "Leave out --labels, or give a kit's demo/reference."
                )
            if not found.settings["demo"]:
                raise click.UsageError(f"{folder} is not marked as demo labels.")
            given[track.name] = pd.read_csv(folder / LABELS, dtype=str, keep_default_na=False)
    for track in tracks:
        write_set(track, output, SETS[0])
        write_set(track, output, SETS[1], labels=given.get(track.name))
        yield track.name
