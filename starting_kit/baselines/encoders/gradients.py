"""Histograms of oriented gradients (HOG) of the face, in a still image or in each frame."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from baselines.encoders.cache import cached
from baselines.encoders.encoder import Encoder, Series
from baselines.reading.faces import CLIP_FRAMES, face_crops
from baselines.reading.libraries import cv2
from baselines.reading.videos import Video

_SIZE = 64, 64


def _gradients(crops: Iterable[np.ndarray], cell: int) -> np.ndarray:
    """An array of (frame, band, width), from square cells that are `cell` pixels wide."""
    hog = cv2.HOGDescriptor(_SIZE, (2 * cell, 2 * cell), (cell, cell), (cell, cell), 9)
    faces = (cv2.resize(face, _SIZE, interpolation=cv2.INTER_AREA) for face in crops)
    return np.array([hog.compute(face) for face in faces], np.float16)[:, None]


def _stills(images: Sequence[Video]) -> Iterator[tuple[np.ndarray, bool]]:
    for crops, found in (face_crops(image, CLIP_FRAMES) for image in images):
        yield _gradients([next(crops)], 8)[0], found


def _frames(videos: Sequence[Video]) -> Iterator[tuple[np.ndarray, bool]]:
    # Larger cells, since frames come in their hundreds of thousands.
    return ((_gradients(crops, 16), found) for crops, found in map(face_crops, videos))


class Gradients(Encoder):
    """The built-in encoder of images."""

    kind = "gradients"
    modality = "image"

    def summaries(self, inputs: Sequence[Video]) -> np.ndarray:
        """Of a video, its first face's."""
        return np.array(list(cached("Reading images", _stills, inputs, "stills")))

    def series(self, inputs: Sequence[Video]) -> Iterator[Series]:
        for video, values in zip(inputs, cached("Reading frames", _frames, inputs), strict=True):
            yield Series(values, video.rate / video.coarse_stride)
