"""Histograms of oriented gradients (HOG) of the face, in a still image or in each frame."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from baselines.encoders.cache import cached
from baselines.encoders.encoder import Encoder, Series
from baselines.reading.faces import face_crops
from baselines.reading.videos import Video

_SIZE = 64, 64


def _gradients(frames: Iterable[np.ndarray], cell: int) -> np.ndarray:
    """An array of (frame, band, width), from square cells that are `cell` pixels wide."""
    hog = cv2.HOGDescriptor(_SIZE, (2 * cell, 2 * cell), (cell, cell), (cell, cell), 9)
    faces = (cv2.resize(face, _SIZE, interpolation=cv2.INTER_AREA) for face in face_crops(frames))
    return np.array([hog.compute(face) for face in faces], np.float16)[:, None]


def _stills(images: Sequence[Video]) -> Iterator[np.ndarray]:
    return (_gradients(image.key_frames(1), 8)[0] for image in images)


def _frames(videos: Sequence[Video]) -> Iterator[np.ndarray]:
    # Larger cells, since frames come in their hundreds of thousands.
    return (_gradients(video.frames(video.coarse_stride, colour=True), 16) for video in videos)


class Gradients(Encoder):
    """The built-in encoder of images."""

    kind = "gradients"
    modality = "image"

    def summaries(self, inputs: Sequence[Video]) -> np.ndarray:
        """Of a video, the first frame's."""
        return np.array(list(cached("Reading images", _stills, inputs, "stills")))

    def series(self, inputs: Sequence[Video]) -> Iterator[Series]:
        for video, values in zip(inputs, cached("Reading frames", _frames, inputs), strict=True):
            yield Series(values, video.rate / video.coarse_stride)
