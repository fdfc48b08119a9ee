"""What a baseline is given: a track's rows and media, and for training their labels and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.neural.settings import MEDIA
from affectbench.reference import LABELS, Reference, load_manifest, load_reference
from affectbench.reference.phases import phase_tracks
from affectbench.track import Track
from affectbench_toolkit.recordings import Recording, recordings_of
from baselines.console import InputError, first_few
from baselines.folders import Media

FOLD = "<fold>"
"""In training rows: the fold that holds the row out for tuning, or `ALWAYS_TRAINED`."""
ALWAYS_TRAINED = -1
_TUNING_FOLDS, _STRETCHES_A_FOLD = 4, 5


@dataclass(frozen=True)
class Data:
    """One track's data."""

    track: Track
    rows: pd.DataFrame
    """To predict: the manifest. To train: its scored rows, with the targets and `FOLD`."""
    media: Media
    frontal: bool = False
    """See `Video.frontal`."""

    @cached_property
    def recordings(self) -> list[Recording]:
        """The distinct recordings that the rows are about."""
        return recordings_of(self.track, self.rows)

    @cached_property
    def recording_of_row(self) -> np.ndarray:
        """Each row's position in `recordings`."""
        positions = np.empty(len(self.rows), int)
        for at, recording in enumerate(self.recordings):
            positions[recording.rows] = at
        return positions

    def times(self) -> np.ndarray:
        """Each row's time in its recording, in seconds: for traces and for numbered frames."""
        if self.track.time:
            return self.rows[self.track.time.column].to_numpy()
        rates = np.array([recording.frame_rate for recording in self.recordings])
        numbers = self.rows[self.track.frame_column(self.rows)].astype(int).to_numpy()
        return (numbers - self.first_frame) / rates[self.recording_of_row]

    @cached_property
    def first_frame(self) -> int | None:
        """Where the items are numbered frames: 0 if any has that number, else 1."""
        column = self.track.frame_column(self.rows)
        return min(1, *map(int, self.rows[column].unique())) if column else None


def folds_of(groups: np.ndarray, count: int = _TUNING_FOLDS) -> np.ndarray:
    """Each row's fold. A group stays whole, mostly with its neighbours, as a speaker's may be."""
    numbers = pd.factorize(groups)[0]
    stretches = min(count * _STRETCHES_A_FOLD, numbers.max() + 1)
    return numbers * stretches // (numbers.max() + 1) % count


def splits(
    fold: np.ndarray, usable: np.ndarray | bool = True
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Masks of the usable rows to fit on and to hold out, for each fold that leaves both."""
    numbers = np.setdiff1d(fold, [ALWAYS_TRAINED])
    pairs = (((fold != number) & usable, (fold == number) & usable) for number in numbers)
    return [(fit, held) for fit, held in pairs if fit.any() and held.any()]


def trained_on(fold: np.ndarray) -> np.ndarray:
    """A mask of the rows that the final model is fitted on: never a validation set."""
    training = fold == ALWAYS_TRAINED
    return training if training.any() else ~training


def labels_in(phase: Path, name: str, also: str | None = None) -> Reference:
    """A track's labels. `also` names a further column of `labels.csv` to read."""
    [(folder, track)] = phase_tracks(phase, track=name).items()
    if not (folder / LABELS).is_file():
        raise InputError(
            f"{folder / LABELS} is missing. Training needs labels, not only a manifest."
        )
    if also and also not in (c.name for c in (*track.manifest_columns, *track.label_columns)):
        track = replace(track, hidden={**track.hidden, also: "--folds"})
    return load_reference(track, folder).whole


def training_rows(reference: Reference, fold: np.ndarray) -> pd.DataFrame:
    """A row for each scored item or event, with its item's `fold`. Those of NaN are left out."""
    rows = reference.labels.rows if reference.track.kind == "intervals" else reference.truth
    rows = rows.assign(**{FOLD: pd.Series(fold, reference.truth.index).reindex(rows.index)})
    return rows[rows[FOLD].notna()].reset_index(drop=True)


def training_data(
    name: str, phase: Path, validation: Path | None = None, media: Sequence[Path] = ()
) -> Data:
    """Labelled data. Tuning uses `validation` if given, else folds of whole groups."""
    training = labels_in(phase, name)
    track, folders = training.track, [*media, training.labels.folder / MEDIA]
    if not validation:
        return Data(track, training_rows(training, folds_of(training.groups)), Media(folders))
    held_out = labels_in(validation, name)
    items = (reference.manifest.items[list(track.key)] for reference in (training, held_out))
    if len(both := pd.merge(*items)):
        names = first_few(["/".join(map(str, item)) for item in both.to_numpy()])
        raise InputError(f"--data and --validation share items: {names}. Keep them apart.")
    parts = [
        training_rows(reference, np.full(len(reference.truth), fold))
        for reference, fold in ((training, ALWAYS_TRAINED), (held_out, 0))
    ]
    rows = pd.concat(parts, ignore_index=True)[parts[0].columns]
    return Data(track, rows, Media([*folders, held_out.labels.folder / MEDIA]))


def data_to_predict(name: str, phase: Path, media: Sequence[Path] = ()) -> Data:
    """A phase's manifest and media. Labels that lie there are not read."""
    [(folder, track)] = phase_tracks(phase, track=name).items()
    return Data(track, load_manifest(track, folder).items, Media([*media, folder / MEDIA]))
