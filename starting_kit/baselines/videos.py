"""Find and decode videos, whether they are files or folders of frames."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from pathlib import Path

import cv2
import numpy as np

from baselines.console import InputError
from baselines.media import IMAGES, VIDEO, Media, is_litter

# CAS(ME)³ keeps a video's frames in color/, beside depth/.
_COLOUR_FOLDERS = ("color", "rgb")
_NUMBERED_SUBJECT = re.compile(r"(?:s|sub|subject|spno)?[ ._-]?0*([0-9]+)")


def _subject(name: str) -> str:
    """`015`, `s15`, `sub15` and `spNO.15` are all subject 15."""
    number = _NUMBERED_SUBJECT.fullmatch(name)
    return number[1] if number else name


def _index(media: Media) -> dict[str, list[tuple[Path, tuple[str, ...]]]]:
    """Each video with the folders above it, under its name and under `<folder>_<name>`."""
    index = defaultdict(list)
    files = [path for paths in media.files(VIDEO).values() for path in paths]
    for path in [*media.frame_folders, *files]:
        *above, name = media.parts(path)
        if path.is_file():
            name = Path(name).stem
        elif name in _COLOUR_FOLDERS and above:
            name = above.pop()
        for key in (name, *(f"{folder}_{name}" for folder in above[-1:])):
            index[key].append((path, tuple(above)))
    return index


def find_videos(media: Media, items: Sequence[tuple[str, str, str]]) -> list[Path]:
    """The file or frame folder of each (dataset, subject, video). The subject may be empty."""
    index, found = _index(media), []
    datasets = {dataset for dataset, _, _ in items}
    subjects = {_subject(subject) for _, subject, _ in items}
    uses = Counter((dataset, video.casefold()) for dataset, _, video in items)

    def owner(folders: Sequence[str]) -> str:
        """The subject whose folder is nearest above a video."""
        named = (_subject(folder) for folder in reversed(folders))
        return next((name for name in named if name in subjects or name.isdigit()), "")

    for dataset, subject, video in items:
        name, subject = video.casefold(), _subject(subject)
        fits = index.get(name, [])
        if subject:
            # CAS names repeat across subjects: never take another subject's video.
            own = [fit for fit in fits if owner(fit[1]) == subject]
            loose = [fit for fit in fits if not owner(fit[1]) and uses[dataset, name] == 1]
            fits = own or index.get(f"{subject}_{name}") or loose
        fits = [fit for fit in fits if not (datasets - {dataset}).intersection(fit[1])]
        fits = [fit for fit in fits if any(f.startswith(dataset) for f in fit[1])] or fits
        paths = [path for path, _ in fits]
        # Where a corpus ships both, the labels count the frames.
        found.append([path for path in paths if path.is_dir()] or paths)
    names = ["/".join(filter(None, item)) for item in items]
    paths = media.one_each(names, found, "video file or frame folder")
    if repeated := [path for path, times in Counter(paths).items() if times > 1]:
        raise InputError(f"{repeated[0]} fits several items. Use <dataset>/<subject>/<video>.")
    return paths


def _frame_files(folder: Path) -> list[Path]:
    """A file for each frame, in the order of their numbers. A lost frame repeats the one before."""
    paths = [p for p in folder.iterdir() if p.suffix.lower() in IMAGES and not is_litter(p.name)]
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
    # Numbers that mostly skip are time stamps, not frame numbers.
    if (steps < 1).any() or steps.sum() > 1.5 * len(paths):
        return paths
    return [path for path, times in zip(paths, [*steps, 1], strict=True) for _ in range(times)]


def _image(path: Path) -> np.ndarray:
    # cv2.imread cannot open a path with Chinese characters on Windows.
    content = np.fromfile(path, np.uint8)
    image = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE) if content.size else None
    if image is None:
        raise InputError(f"{path} cannot be read as an image. Copy it again from the corpus.")
    return image


def _decoded(path: Path, stride: int) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        for number in count():
            if not capture.grab():
                break
            if number % stride == 0:
                decoded, frame = capture.retrieve()
                if not decoded:
                    raise InputError(f"{path} is damaged at frame {number:,}. Copy it again.")
                yield cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        if not number:
            raise InputError(f"{path} cannot be read as a video. Copy it again from the corpus.")
        # Some containers only estimate their length.
        if number < 0.9 * (stated := capture.get(cv2.CAP_PROP_FRAME_COUNT)) - 2:
            raise InputError(
                f"{path} ends after {number:,} of {stated:,.0f} frames. Copy it again."
            )
    finally:
        capture.release()


def frame_count(path: Path) -> int:
    """About how many frames a video has; 0 if its file does not say."""
    if path.is_dir():
        return len(_frame_files(path))
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    stated = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    capture.release()
    return max(int(stated), 0)


def frames(path: Path, stride: int = 1) -> Iterator[np.ndarray]:
    """Every `stride`-th frame in grey, one at a time, all at the size of the first."""
    images = map(_image, _frame_files(path)[::stride]) if path.is_dir() else _decoded(path, stride)
    size = None
    for image in images:
        size = size or image.shape[::-1]
        yield image if image.shape[::-1] == size else cv2.resize(image, size)
