"""How features become an entry's rows, for each kind of track."""

from collections.abc import Sequence
from typing import Protocol

import pandas as pd

from baselines.console import InputError
from baselines.data import Data
from baselines.encoders.encoder import Encoder
from baselines.encoders.face_motion import FaceMotion
from baselines.kinds import intervals, items, motion_peaks, traces
from baselines.model_file import Parameters


class Method(Protocol):
    """What each module here defines."""

    def train(self, data: Data, encoders: Sequence[Encoder]) -> Parameters:
        """Learn from labelled rows."""

    def predict(
        self, data: Data, encoders: Sequence[Encoder], parameters: Parameters
    ) -> pd.DataFrame:
        """An entry's rows, with the manifest's columns and the entry's."""


def method_for(data: Data, encoders: Sequence[Encoder]) -> Method:
    """The method that suits the track and the encoders."""
    if data.track.kind == "intervals":
        return motion_peaks if list(map(type, encoders)) == [FaceMotion] else intervals
    if not data.track.time and data.first_frame is None:
        return items
    if any(target.is_text for target in data.track.answered):
        raise InputError("There is no baseline that writes a text for each time step.")
    return traces
