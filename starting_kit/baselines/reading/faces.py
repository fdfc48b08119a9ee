"""Find the face in a frame."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

_DETECTION_SIZE = 320
_MARGIN = 0.15
_SEEK_EVERY = 30

Box = tuple[slice, slice]


@cache
def _detector() -> cv2.CascadeClassifier:
    cascade = Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_default.xml"
    return cv2.CascadeClassifier(str(cascade))


def find_face(frame: np.ndarray) -> Box | None:
    """The rows and columns of the largest face in a grey frame."""
    scale = min(1, _DETECTION_SIZE / max(frame.shape))
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    least = min(small.shape) // 6
    faces = _detector().detectMultiScale(small, 1.1, 5, minSize=(least, least))
    if not len(faces):
        return None
    x, y, width, height = (round(value / scale) for value in max(faces, key=lambda f: f[2]))
    return slice(y, y + height), slice(x, x + width)


def face_crops(frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """RGB frames cut to the face and a margin. The face is sought every 30 frames.

    Until one is found, the frames stay whole.
    """
    box: tuple[slice, ...] = ()
    for number, frame in enumerate(frames):
        if number % _SEEK_EVERY == 0 and (
            face := find_face(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY))
        ):
            margin = round(_MARGIN * (face[0].stop - face[0].start))
            box = tuple(slice(max(side.start - margin, 0), side.stop + margin) for side in face)
        yield frame[box]
