"""How features become an entry's rows, for each kind of track.

A method is a module with `train`, which learns from labelled rows, and `predict`, which gives an
entry's rows.
"""

from collections.abc import Sequence
from types import ModuleType

from baselines.console import InputError
from baselines.data import Data
from baselines.encoders.encoder import Encoder
from baselines.encoders.face_motion import FaceMotion
from baselines.kinds import intervals, items, motion_peaks, traces
from baselines.model_file import Parameters as Parameters


def method_for(data: Data, encoders: Sequence[Encoder]) -> ModuleType:
    """The method that suits the track and the encoders."""
    if data.track.kind == "intervals":
        return motion_peaks if list(map(type, encoders)) == [FaceMotion] else intervals
    if not data.track.time and data.first_frame is None:
        return items
    if any(target.is_text for target in data.track.answered):
        raise InputError("There is no baseline that writes a text for each time step.")
    return traces
