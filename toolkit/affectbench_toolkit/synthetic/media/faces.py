"""A drawn face, already cropped, whose brows and mouth move."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

_SIZE = 64
# For each trait: where the left half of the face moves (x, y) and which way (x, y).
# The right half mirrors it.
_MOVES = [
    (0.26, 0.26, 0, -1),
    (0.39, 0.26, 0, 1),
    (0.39, 0.26, 1, 0),
    (0.33, 0.79, 0, 1),
    (0.33, 0.79, 1, 0),
    (0.45, 0.73, 0, -0.6),
    (0.45, 0.88, 0, -0.6),
    (0.28, 0.58, 0, -1),
]


@cache
def shifts(size: int) -> np.ndarray:
    """For each trait at 1, each pixel's (x, y) shift in a face of `size` pixels."""
    y, x = np.mgrid[:size, :size] / size
    fields = np.zeros((len(_MOVES), size, size, 2))
    for field, (across, down, dx, dy) in zip(fields, _MOVES, strict=True):
        for centre, side in ((across, 1), (1 - across, -1)):
            near = np.exp(-((x - centre) ** 2 + (y - down) ** 2) / (2 * 0.08**2))
            field += near[..., None] * (side * dx, dy)
    return fields * size / 50


def swell(length: int, onset: float, offset: float, apex: np.ndarray) -> np.ndarray:
    """The traits in each of `length` frames, for an expression that rises to `apex` and fades."""
    share = ((np.arange(length) - onset) / max(offset - onset, 1)).clip(0, 1)
    return np.outer(np.sin(np.pi * share), apex)


def _drawn_face(rng: np.random.Generator, texture: float) -> np.ndarray:
    face = np.full((_SIZE, _SIZE), 150, np.float32)
    for left, right, row in ((11, 28, 16), (36, 53, 16), (20, 44, 50)):
        face[row : row + 2, left:right] = 90
    # Flow needs texture, as skin has.
    return face + cv2.GaussianBlur(rng.normal(0, texture, face.shape).astype(np.float32), (0, 0), 1)


def film(
    rng: np.random.Generator, course: np.ndarray, fps: float, texture: float = 70
) -> Iterator[np.ndarray]:
    """Grey frames of a swaying head, one for each row of traits in `course`."""
    face, grid, phases = _drawn_face(rng, texture), np.indices((_SIZE, _SIZE)).T, rng.random(2)
    for number, traits in enumerate(course):
        sway = 0.7 * np.sin(2 * np.pi * (number / fps / 3 + phases))
        place = grid + sway - np.tensordot(traits, shifts(_SIZE), 1)
        x, y = np.moveaxis(place.astype(np.float32), 2, 0)
        frame = cv2.remap(face, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        yield (frame + rng.normal(0, 2, frame.shape)).clip(0, 255).astype(np.uint8)


def write_image(path: Path, frame: np.ndarray) -> None:
    """Write a JPEG image."""
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imencode(".jpg", frame)[1].tofile(path)


def write_frames(folder: Path, frames: Iterable[np.ndarray]) -> None:
    """Write 0.jpg, 1.jpg and so on."""
    for number, frame in enumerate(frames):
        write_image(folder / f"{number}.jpg", frame)


def write_video(path: Path, frames: Iterable[np.ndarray], fps: float) -> None:
    """Write an MPEG-4 video."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = None
    for frame in frames:
        if writer is None:
            writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, frame.T.shape)
        writer.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    if writer:
        writer.release()
