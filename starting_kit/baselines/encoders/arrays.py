"""Features that you computed yourself: a `.npy` file for each recording."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from baselines.console import InputError, progress
from baselines.data import Data
from baselines.encoders.encoder import Encoder, Series
from baselines.folders import Media
from baselines.model_file import Parameters
from baselines.reading.inputs import Inputs, require_frame_rate


class Arrays(Encoder):
    """An array is one vector, or a row for each time step."""

    kind = "arrays"
    modality = "features"

    def __init__(self, folder: Any, rate: Any = 0, width: Any = 0) -> None:
        """Without a `rate`, in rows a second, a track that counts frames takes a row a frame."""
        self.folder, self.rate, self.width = Path(str(folder)), float(rate), int(width)

    def parameters(self) -> Parameters:
        return {"folder": str(self.folder.resolve()), "rate": self.rate, "width": self.width}

    def packed(self, folder: Path) -> Parameters:
        raise InputError(
            "The model was trained with --features, and the server has no such arrays. "
            "Enter its predictions, or train with --encoder."
        )

    def inputs(self, data: Data) -> Inputs:
        """Each recording's file, and the rate of its rows."""
        if self.rate:
            require_frame_rate(data, "--feature-rate")
        elif data.track.time or data.track.in_seconds:
            raise InputError("Give --feature-rate: how many rows of an array make a second.")
        if not self.folder.is_dir():
            raise InputError(f"There is no folder {self.folder}. Give --features.")
        media = Media([self.folder])
        paths = media.find(data.recordings, media.files([".npy"]), ".npy file")
        rates = (self.rate or recording.frame_rate for recording in data.recordings)
        return list(zip(paths, rates, strict=True)), data.recording_of_row

    def _load(self, path: Path) -> np.ndarray:
        """An array of (step, band, width), with one band."""
        try:
            with path.open("rb") as file:
                array = np.lib.format.read_array(file, allow_pickle=False)
        except (ValueError, EOFError):
            raise InputError(f"{path} is no plain array. Write it with numpy.save.") from None
        # Models often give a batch of one.
        array = np.atleast_2d(array[0] if array.ndim == 3 and len(array) == 1 else array)
        if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
            raise InputError(
                f"{path} holds {array.dtype} of shape {array.shape}. "
                "Give numbers of shape (width,) or (time, width)."
            )
        self.width = self.width or array.shape[1]
        if array.shape[1] != self.width:
            raise InputError(
                f"{path} is {array.shape[1]} wide, and earlier arrays {self.width}. "
                "Give all one width, with time as the first axis."
            )
        if not np.isfinite(array).all():
            raise InputError(f"{path} holds values that are not finite numbers.")
        return array[:, None].astype(float)

    def summaries(self, inputs: Sequence[tuple[Path, float]]) -> np.ndarray:
        """The mean over time."""
        return np.array([self._load(path).mean(axis=0) for path, _ in progress(inputs, "Reading")])

    def series(self, inputs: Sequence[tuple[Path, float]]) -> Iterator[Series]:
        return (Series(self._load(path), rate) for path, rate in progress(inputs, "Reading"))
