"""A drawn face, already cropped, whose brows and mouth move."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

FPS = {"cas": 30, "samm": 200}
_SIZE = 64
# Where the left half of the face moves (x, y) and which way (x, y); the right half mirrors it.
MOVES: dict[str, list[tuple[float, float, float, float]]] = {
    "anger": [(0.39, 0.26, 0.4, 1)],
    "disgust": [(0.45, 0.73, 0, -1), (0.39, 0.26, 0, 0.4)],
    "fear": [(0.33, 0.79, -1, 0.1)],
    "sadness": [(0.33, 0.79, 0, 1)],
    "happiness": [(0.33, 0.79, -0.5, -0.9)],
    "surprise": [(0.26, 0.26, 0, -1)],
    "repression": [(0.45, 0.86, 0, -1)],
    "contempt": [(0.33, 0.79, 1, 0)],
}

Expression = tuple[int, int, str]
"""The onset, the offset and a key of `MOVES`."""


def shifts(name: str, size: int) -> np.ndarray:
    """Each pixel's (x, y) shift at an expression's apex, in a face of `size` pixels."""
    y, x = np.mgrid[:size, :size] / size
    field = np.zeros((size, size, 2))
    for across, down, dx, dy in MOVES[name]:
        for centre, side in ((across, 1), (1 - across, -1)):
            near = np.exp(-((x - centre) ** 2 + (y - down) ** 2) / (2 * 0.08**2))
            field += near[..., None] * (side * dx, dy)
    return field * size / 50


def _drawn_face(rng: np.random.Generator) -> np.ndarray:
    face = np.full((_SIZE, _SIZE), 150, np.float32)
    for left, right, row in ((11, 28, 16), (36, 53, 16), (20, 44, 50)):
        face[row : row + 2, left:right] = 90
    # Flow needs texture, as skin has.
    return face + cv2.GaussianBlur(rng.normal(0, 70, face.shape).astype(np.float32), (0, 0), 1)


def film(
    rng: np.random.Generator, length: int, expressions: Sequence[Expression], fps: int
) -> Iterator[np.ndarray]:
    """Grey frames of a swaying head. Each expression swells to its apex and fades."""
    face = _drawn_face(rng)
    grid = np.indices((_SIZE, _SIZE)).T
    fields = [shifts(name, _SIZE) * rng.uniform(0.75, 1.25) for _, _, name in expressions]
    phases = rng.random(2)
    for number in range(length):
        place = grid + 0.7 * np.sin(2 * np.pi * (number / fps / 3 + phases))
        for (onset, offset, _), field in zip(expressions, fields, strict=True):
            if onset < number < offset:
                place -= field * np.sin(np.pi * (number - onset) / (offset - onset))
        x, y = np.moveaxis(place.astype(np.float32), 2, 0)
        frame = cv2.remap(face, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        yield (frame + rng.normal(0, 2, frame.shape)).clip(0, 255).astype(np.uint8)


def write_frames(folder: Path, frames: Iterable[np.ndarray]) -> None:
    """Write 0.jpg, 1.jpg and so on."""
    folder.mkdir(parents=True)
    for number, frame in enumerate(frames):
        cv2.imencode(".jpg", frame)[1].tofile(folder / f"{number}.jpg")


def write_video(path: Path, frames: Iterable[np.ndarray], fps: int) -> None:
    """Write an MPEG-4 video."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = None
    for frame in frames:
        if writer is None:
            writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, frame.T.shape)
        writer.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    if writer:
        writer.release()
