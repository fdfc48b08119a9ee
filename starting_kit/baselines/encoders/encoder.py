"""What every encoder does: turn recordings or texts into features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d

from baselines.console import InputError
from baselines.data import Data
from baselines.model_file import Parameters
from baselines.reading.inputs import Inputs, require_frame_rate, videos
from baselines.reading.parts import find_sounds
from baselines.reading.transcripts import find_texts

Features = Any
"""A row an item: an array of (item, band, width), or a sparse matrix.

A band is one depth of a pretrained model. Other encoders have a single band.
"""


@dataclass(frozen=True)
class Series:
    """Features over time, as an array of (step, band, width)."""

    values: np.ndarray
    rate: float
    """Steps a second."""
    start: float = 0
    """The time of the first step, in seconds."""

    @property
    def seconds(self) -> float:
        """How long it is."""
        return len(self.values) / self.rate

    def means(self, times: np.ndarray, seconds: float, power: int = 1) -> np.ndarray:
        """The mean of the values, raised to `power`, in a window around each time."""
        at = np.rint((times - self.start) * self.rate).astype(int).clip(0, len(self.values) - 1)
        size = 2 * round(seconds * self.rate / 2) + 1
        return uniform_filter1d(self.values.astype(float) ** power, size, axis=0)[at]


class Encoder:
    """Reads one modality."""

    kind: str
    """Names the class in a model file."""
    modality: str

    def inputs(self, data: Data) -> Inputs:
        """The sounds, videos or texts that it reads."""
        if self.modality == "text":
            return find_texts(data), np.arange(len(data.rows))
        if self.modality != "audio":
            return videos(data), data.recording_of_row
        require_frame_rate(data, "audio")
        return find_sounds(data.media, data.recordings), data.recording_of_row

    def fit(self, inputs: Sequence[Any]) -> None:
        """Learn from the training inputs, if there is anything to learn."""

    def parameters(self) -> Parameters:
        """The arguments that build this encoder again."""
        return {}

    def packed(self, folder: Path) -> Parameters:
        """Those arguments in a code entry, with any files that they need written to `folder`."""
        return self.parameters()

    def summaries(self, inputs: Sequence[Any]) -> Features:
        """A row for each input."""
        raise NotImplementedError

    def series(self, inputs: Sequence[Any]) -> Iterator[Series]:
        """Each input's features over time."""
        raise NotImplementedError

    def around(self, series: Series, times: np.ndarray) -> np.ndarray:
        """A row for each time: the features there, and their mean over the 4 s around it."""
        return np.concatenate([series.means(times, s) for s in (0.2, 4)], axis=2, dtype=np.float32)


def all_series(data: Data, encoders: Sequence[Encoder]) -> Iterator[tuple[Series, ...]]:
    """For each recording, each encoder's series. All files are looked for before any is read."""
    if any(encoder.modality == "text" for encoder in encoders):
        raise InputError("Text has no time axis, and this track needs one. Use audio or video.")
    found = [encoder.inputs(data)[0] for encoder in encoders]
    return zip(*(e.series(inputs) for e, inputs in zip(encoders, found, strict=True)), strict=True)
