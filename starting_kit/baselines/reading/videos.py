"""Decode videos, whether they are files, folders of frames or still images."""

import re
import sys
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise, takewhile
from math import ceil
from pathlib import Path

import numpy as np

from affectbench.reading import is_junk
from baselines.console import InputError
from baselines.folders import IMAGES
from baselines.reading.libraries import cv2


def _frame_files(folder: Path, first: int | None) -> list[Path]:
    """A file for each frame, in the order of their numbers. A lost frame repeats the one before."""
    paths = [p for p in folder.iterdir() if p.suffix.lower() in IMAGES and not is_junk(p.name)]
    numbers = {path: [int(run) for run in re.findall("[0-9]+", path.stem)] for path in paths}
    paths = sorted((path for path in paths if numbers[path]), key=lambda p: (numbers[p], p))
    if not paths:
        raise InputError(f"The images in {folder} are not numbered, so their order is unknown.")
    for one, other in pairwise(paths):
        if numbers[one] == numbers[other] or len(numbers[one]) != len(numbers[other]):
            raise InputError(
                f"{one} and {other.name} do not follow each other as frames. "
                "Keep one image a frame, all named alike."
            )
    steps = np.diff([numbers[path][-1] for path in paths])
    # Unless the labels number the frames too, numbers that mostly skip are time stamps.
    if (steps < 1).any() or (first is None and steps.sum() > 1.5 * len(paths)):
        return paths
    lost = [] if first is None else paths[:1] * (numbers[paths[0]][-1] - first)
    return lost + [path for path, n in zip(paths, [*steps, 1], strict=True) for _ in range(n)]


def _image(path: Path, colour: bool) -> np.ndarray:
    # cv2.imread cannot open a path with Chinese characters on Windows.
    content = np.fromfile(path, np.uint8)
    mode = cv2.IMREAD_COLOR if colour else cv2.IMREAD_GRAYSCALE
    image = cv2.imdecode(content, mode) if content.size else None
    if image is None:
        raise InputError(f"{path} cannot be read as an image. Copy it again from the corpus.")
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB) if colour else image


def _decoded(path: Path, wanted: Container[int], colour: bool) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        for number in count():
            if not capture.grab():
                break
            if number in wanted:
                decoded, frame = capture.retrieve()
                if not decoded:
                    raise InputError(f"{path} is damaged at frame {number:,}. Copy it again.")
                yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB if colour else cv2.COLOR_BGR2GRAY)
        if not number:
            raise InputError(f"{path} cannot be read as a video. Copy it again from the corpus.")
        # Some containers only estimate their length.
        if number < 0.9 * (length := capture.get(cv2.CAP_PROP_FRAME_COUNT)) - 2:
            raise InputError(
                f"{path} ends after {number:,} of {length:,.0f} frames. Copy it again."
            )
    finally:
        capture.release()


def file_property(path: Path, which: int) -> float:
    """One of OpenCV's properties of a video file; 0 if the file does not say."""
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    value = capture.get(which)
    capture.release()
    return max(value, 0)


@dataclass(frozen=True)
class Video:
    """A video file, a folder of numbered frames, or a still image."""

    path: Path
    rate: float = 0
    """Frames a second, where the time matters."""
    first: int | None = None
    """Where the labels number the frames as the images do: the number of the first frame."""
    frontal: bool = False
    """Its faces are sought as for models of formats 1 and 2: now and then, and from the front."""

    def _images(self) -> list[Path]:
        if self.path.is_dir():
            return _frame_files(self.path, self.first)
        return [self.path] if self.path.suffix.lower() in IMAGES else []

    def _read(self, wanted: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        if paths := self._images():
            there = takewhile(lambda number: number < len(paths), wanted)
            images: Iterator[np.ndarray] = (_image(paths[number], colour) for number in there)
        else:
            images = _decoded(self.path, wanted, colour)
        size = None
        for image in images:
            size = size or image.shape[1::-1]
            yield image if image.shape[1::-1] == size else cv2.resize(image, size)

    def frame_count(self) -> int:
        """About how many frames it has; 0 if its file does not say."""
        return len(self._images()) or int(file_property(self.path, cv2.CAP_PROP_FRAME_COUNT))

    def frames(self, stride: int = 1, *, colour: bool = False) -> Iterator[np.ndarray]:
        """Every `stride`-th frame, grey or RGB, one at a time, all at the size of the first."""
        return self._read(range(0, sys.maxsize, stride), colour)

    @property
    def coarse_stride(self) -> int:
        """The stride that leaves at most 15 frames a second, for encoders that are slow or wide."""
        return ceil(self.rate / 15)

    def key_frames(self, number: int) -> list[np.ndarray]:
        """`number` RGB frames, spread evenly from the first to the last."""
        length = self.frame_count() or sum(1 for _ in self.frames())
        wanted, places = np.unique(np.linspace(0, length - 1, number).round(), return_inverse=True)
        frames = list(self._read(wanted.astype(int).tolist(), colour=True))
        # A file may end a little before the length that it states.
        return [frames[min(place, len(frames) - 1)] for place in places]
