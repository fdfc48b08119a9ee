"""Optical flow in regions of the face, less the motion of the head."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from baselines.console import InputError
from baselines.encoders.cache import cached
from baselines.encoders.encoder import Encoder, Series
from baselines.reading.faces import Face, follow
from baselines.reading.libraries import cv2
from baselines.reading.videos import Video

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
_CLIP_SAMPLES = 12
_LAG_SECONDS, _FACE_SECONDS = 0.1, 2
_MOST_SAMPLES_A_SECOND = 50


def _crop(face: Face) -> np.ndarray:
    return cv2.resize(face[0][face[1]], (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)


def _motion(before: Face, after: Face) -> np.ndarray:
    """Each region's mean (x, y) shift against the nose, in pixels of a 128-pixel face."""
    flow = np.empty((_SIZE, _SIZE, 2), np.float32)
    cv2.calcOpticalFlowFarneback(_crop(before), _crop(after), flow, 0.5, 1, 11, 2, 5, 1.1, 0)
    edges = np.rint(np.array([*REGIONS, _NOSE_BRIDGE]) * _SIZE).astype(int)
    shifts = np.array([cv2.mean(flow[t:b, left:r])[:2] for t, b, left, r in edges])
    return shifts[:-1] - shifts[-1]


def motion_series(faces: Iterable[Face], lag: int) -> np.ndarray:
    """The motion from each frame to the one `lag` later, within the later one's box."""
    recent: deque[np.ndarray] = deque(maxlen=lag + 1)
    series = []
    for frame, box in faces:
        recent.append(frame)
        if len(recent) > lag:
            series.append(_motion((recent[0], box), (frame, box)))
    return np.reshape(series, (-1, len(REGIONS), 2))


def activity(series: np.ndarray) -> np.ndarray:
    """How much brows and mouth move, at each step of a series."""
    return np.linalg.norm(series[:, : len(_BROWS_AND_MOUTH)], axis=2).mean(axis=1)


def expression_features(displacements: np.ndarray) -> np.ndarray:
    """The shape of an expression at its apex, given each step's displacement from the onset."""
    sizes = np.linalg.norm(displacements, axis=(1, 2))
    return displacements[sizes.argmax()].ravel() / (sizes.max() + 1e-6)


def sampling(video: Video) -> tuple[int, int]:
    """The stride at which frames are read, and the lag: how many strides make about 0.1 s."""
    stride = max(1, int(video.rate // _MOST_SAMPLES_A_SECOND))
    return stride, max(1, round(_LAG_SECONDS * video.rate / stride))


def _flow(video: Video) -> tuple[np.ndarray, bool]:
    stride, lag = sampling(video)
    every = max(1, int(_FACE_SECONDS * video.rate // stride))
    faces, has_face = follow(video, lambda: video.frames(stride), every)
    return motion_series(faces, lag), has_face


def _displacements(video: Video, stride: int) -> tuple[np.ndarray, bool]:
    """The motion from the first frame's face to that of every `stride`-th."""
    faces, has_face = follow(video, lambda: video.frames(stride), sys.maxsize)
    first = next(faces)
    if not (displacements := [_motion(first, face) for face in faces]):
        raise InputError(f"{video.path} has one frame, and motion needs two.")
    return np.array(displacements), has_face


def _clip(video: Video) -> tuple[np.ndarray, bool]:
    displacements, has_face = _displacements(video, max(1, video.frame_count() // _CLIP_SAMPLES))
    return expression_features(displacements), has_face


def _poses(video: Video) -> tuple[np.ndarray, bool]:
    """How far each frame is from the video's usual face."""
    displacements, has_face = _displacements(video, sampling(video)[0])
    poses = np.pad(displacements.reshape(len(displacements), -1), ((1, 0), (0, 0)))
    return poses - np.median(poses, axis=0), has_face


def _read(
    videos: Sequence[Video], measure: Callable[[Video], tuple[np.ndarray, bool]]
) -> Iterator[np.ndarray]:
    return cached("Reading videos", lambda new: map(measure, new), videos, measure.__name__)


def flows(videos: Sequence[Video]) -> Iterator[np.ndarray]:
    """Each video's `motion_series`, at its `sampling`."""
    return _read(videos, _flow)


class FaceMotion(Encoder):
    """The built-in encoder of video."""

    kind = "face_motion"
    modality = "video"

    def summaries(self, inputs: Sequence[Video]) -> np.ndarray:
        """The shape of the expression, in a clip that starts at its onset."""
        return np.array(list(_read(inputs, _clip)))[:, None]

    def series(self, inputs: Sequence[Video]) -> Iterator[Series]:
        for video, poses in zip(inputs, _read(inputs, _poses), strict=True):
            yield Series(poses[:, None], video.rate / sampling(video)[0])
