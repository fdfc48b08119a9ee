"""Optical flow in regions of the face, less the motion of the head."""

from collections import deque
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from baselines.console import InputError, note
from baselines.videos import frame_count, frames

# Top, bottom, left and right, as shares of the face's box. Eyes are left out: they blink.
_LEFT_SIDE = {
    "outer brow": (0.18, 0.33, 0.14, 0.30),
    "inner brow": (0.18, 0.33, 0.30, 0.48),
    "mouth corner": (0.70, 0.88, 0.24, 0.42),
}
_BROWS_AND_MOUTH = [
    *_LEFT_SIDE.values(),
    *((top, bottom, 1 - right, 1 - left) for top, bottom, left, right in _LEFT_SIDE.values()),
    (0.69, 0.78, 0.42, 0.58),
    (0.80, 0.92, 0.42, 0.58),
]
_CHEEKS = [(0.50, 0.66, 0.18, 0.38), (0.50, 0.66, 0.62, 0.82)]
_NOSE_BRIDGE = (0.42, 0.56, 0.44, 0.56)
REGIONS = [*_BROWS_AND_MOUTH, *_CHEEKS]

_SIZE = 128
_DETECTION_SIZE = 320
_CLIP_SAMPLES = 12

Box = tuple[slice, slice]
_WHOLE_FRAME = slice(None), slice(None)


@cache
def _detector() -> cv2.CascadeClassifier:
    cascade = Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_default.xml"
    return cv2.CascadeClassifier(str(cascade))


def find_face(frame: np.ndarray) -> Box | None:
    """The rows and columns of the largest face."""
    scale = min(1, _DETECTION_SIZE / max(frame.shape))
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    least = min(small.shape) // 6
    faces = _detector().detectMultiScale(small, 1.1, 5, minSize=(least, least))
    if not len(faces):
        return None
    x, y, width, height = (round(value / scale) for value in max(faces, key=lambda f: f[2]))
    return slice(y, y + height), slice(x, x + width)


def _crop(frame: np.ndarray, box: Box | None) -> np.ndarray:
    return cv2.resize(frame[box or _WHOLE_FRAME], (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)


def _motion(before: np.ndarray, after: np.ndarray, box: Box | None) -> np.ndarray:
    """Each region's mean (x, y) shift against the nose, in pixels of a 128-pixel face."""
    flow = np.empty((_SIZE, _SIZE, 2), np.float32)
    cv2.calcOpticalFlowFarneback(
        _crop(before, box), _crop(after, box), flow, 0.5, 1, 11, 2, 5, 1.1, 0
    )
    edges = np.rint(np.array([*REGIONS, _NOSE_BRIDGE]) * _SIZE).astype(int)
    shifts = np.array([cv2.mean(flow[t:b, left:r])[:2] for t, b, left, r in edges])
    return shifts[:-1] - shifts[-1]


def motion_series(images: Iterable[np.ndarray], lag: int, every: int) -> tuple[np.ndarray, bool]:
    """The motion from each image to the one `lag` later, and whether a face was ever found.

    The face is sought anew `every` so many images. Until one is found the whole frame is taken
    for it, as suits cropped faces.
    """
    recent: deque[np.ndarray] = deque(maxlen=lag + 1)
    series, box = [], None
    for number, image in enumerate(images):
        if number % every == 0:
            box = find_face(image) or box
        recent.append(image)
        if len(recent) > lag:
            series.append(_motion(recent[0], image, box))
    return np.reshape(series, (-1, len(REGIONS), 2)), box is not None


def activity(series: np.ndarray) -> np.ndarray:
    """How much brows and mouth move, at each step of a series."""
    return np.linalg.norm(series[:, : len(_BROWS_AND_MOUTH)], axis=2).mean(axis=1)


def expression_features(displacements: np.ndarray) -> np.ndarray:
    """The shape of an expression at its apex, given each step's displacement from the onset."""
    sizes = np.linalg.norm(displacements, axis=(1, 2))
    return displacements[sizes.argmax()].ravel() / (sizes.max() + 1e-6)


def clip_features(path: Path) -> tuple[np.ndarray, bool]:
    """`expression_features` of a clip that starts at the onset, and whether it shows a face."""
    images = frames(path, max(1, frame_count(path) // _CLIP_SAMPLES))
    onset = next(images)
    box = find_face(onset)
    displacements = [_motion(onset, image, box) for image in images]
    if not displacements:
        raise InputError(f"{path} has one frame, and motion needs two.")
    return expression_features(np.array(displacements)), box is not None


def note_faceless(found: list[bool]) -> None:
    """Say in how many videos no face was found."""
    if missed := found.count(False):
        note(f"No face found in {missed:,} of {len(found):,} videos: taken for cropped faces.")
