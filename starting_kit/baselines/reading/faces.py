"""Find the face in each frame, with the cascade detectors that come with OpenCV."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path

import numpy as np

from baselines.reading.libraries import cv2
from baselines.reading.videos import Video

CLIP_FRAMES = 5
_DETECTION_SIZE = 320
_MARGIN = 0.15
_FEWEST_VOTES, _SURE_VOTES = 10, 25
# Correlations with the face as it was last detected.
_UNMOVED, _STILL_THERE = 0.8, 0.6
_CHANGED_LEVELS = 20
_WHOLE = slice(0, None), slice(0, None)

Box = tuple[slice, slice]
Face = tuple[np.ndarray, Box]
"""A frame, and the rows and columns of its face."""


@cache
def _cascade(name: str) -> "cv2.CascadeClassifier":
    return cv2.CascadeClassifier(str(Path(cv2.__file__).parent / f"data/haarcascade_{name}.xml"))


def _grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def _candidates(small: np.ndarray, name: str, *, mirrored: bool = False) -> np.ndarray:
    """A row of x, y, width and height for each, and its votes: how many windows found it."""
    least, image = min(small.shape) // 8, cv2.flip(small, 1) if mirrored else small
    boxes, votes = _cascade(name).detectMultiScale2(image, 1.1, 1, minSize=(least, least))
    found = np.column_stack([np.reshape(boxes, (-1, 4)), np.ravel(votes)])
    if mirrored:
        found[:, 0] = small.shape[1] - found[:, 0] - found[:, 2]
    return found


def _best_supported(small: np.ndarray) -> np.ndarray | None:
    """The place with most votes from the front and both sides. A wall gets few, from one view."""
    found = _candidates(small, "frontalface_alt")
    if found[:, 4].max(initial=0) < _SURE_VOTES:
        sides = (_candidates(small, "profileface", mirrored=flag) for flag in (False, True))
        found = np.vstack([found, *sides])
    centres, sizes = found[:, :2] + found[:, 2:4] / 2, found[:, 2]
    agree = np.abs(centres[:, None] - centres).max(axis=2) < np.minimum.outer(sizes, sizes) / 2
    votes = agree @ found[:, 4]
    # Of equals the first counts, so a frontal box, which is the tightest.
    return found[votes.argmax(), :4] if votes.max(initial=0) >= _FEWEST_VOTES else None


def _largest_frontal(small: np.ndarray) -> np.ndarray | None:
    least = min(small.shape) // 6
    faces = _cascade("frontalface_default").detectMultiScale(small, 1.1, 5, minSize=(least, least))
    return np.array(max(faces, key=lambda face: face[2])) if len(faces) else None


def find_face(frame: np.ndarray, *, frontal: bool = False) -> Box | None:
    """The clearest face in a frame, or the largest `frontal` one."""
    scale = min(1, _DETECTION_SIZE / max(frame.shape[:2]))
    small = cv2.resize(_grey(frame), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if (face := (_largest_frontal if frontal else _best_supported)(small)) is None:
        return None
    x, y, width, height = (round(value / scale) for value in face)
    return slice(y, y + height), slice(x, x + width)


def _thumbnail(image: np.ndarray) -> np.ndarray:
    return _grey(cv2.resize(image, (32, 32), interpolation=cv2.INTER_AREA))


def _likeness(frame: np.ndarray, face: Face) -> float:
    """The correlation of a face with what another frame has in its place."""
    now, then = (_thumbnail(image[face[1]]) for image in (frame, face[0]))
    return float(cv2.matchTemplate(now, then, cv2.TM_CCOEFF_NORMED)[0, 0])


def _in_each(frames: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, Box | None]]:
    """The detector runs whenever the face has moved or, if there is none, the picture changed."""
    box, searched = None, None
    for frame in frames:
        if searched is None or (
            _likeness(frame, (searched, box)) < _UNMOVED
            if box
            else cv2.absdiff(_thumbnail(frame), _thumbnail(searched)).max() > _CHANGED_LEVELS
        ):
            box, searched = find_face(frame), frame
        yield frame, box


def _now_and_then(
    frames: Iterable[np.ndarray], every: int
) -> Iterator[tuple[np.ndarray, Box | None]]:
    box = None
    for number, frame in enumerate(frames):
        box = (None if number % every else find_face(frame, frontal=True)) or box
        yield frame, box


def _filled(located: Iterable[tuple[np.ndarray, Box | None]], face: Face) -> Iterator[Face]:
    """Where the detector missed a face, its place serves. Where it is gone, its last frame does."""
    for frame, box in located:
        face = (frame, box) if box else face
        is_cropped = frame[face[1]].size > frame.size / 3
        is_there = box or is_cropped or _likeness(frame, face) > _STILL_THERE
        yield (frame, face[1]) if is_there else face


def follow(
    video: Video, read: Callable[[], Iterable[np.ndarray]], every: int
) -> tuple[Iterator[Face], bool]:
    """A face for each frame that `read` gives, and whether any was found. If not, they stay whole.

    A video with `frontal` is searched only once in `every` frames.
    """
    located = _now_and_then(read(), every) if video.frontal else _in_each(read())
    for number, (frame, box) in enumerate(located):
        if box:
            before = ((one, _WHOLE if video.frontal else None) for one in islice(read(), number))
            return _filled(chain(before, [(frame, box)], located), (frame, box)), True
    return ((frame, _WHOLE) for frame in read()), False


def face_crops(video: Video, count: int = 0) -> tuple[Iterator[np.ndarray], bool]:
    """`count` key frames, or else those at the coarse stride, cut to the face and a margin."""
    keys = video.key_frames(count) if count else []

    def crop(frame: np.ndarray, box: Box) -> np.ndarray:
        margin = round(_MARGIN * ((box[0].stop or 0) - box[0].start))
        wider = (slice(max(s.start - margin, 0), s.stop and s.stop + margin) for s in box)
        return frame[tuple(wider)]

    faces, found = follow(video, lambda: keys or video.frames(video.coarse_stride, colour=True), 30)
    return (crop(*face) for face in faces), found
