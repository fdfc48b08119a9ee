"""Find the recording or clip of each sampled item, and embed it in a page."""

import base64
import io
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from affectbench.errors import OrganizerError
from affectbench.files.walking import walk
from affectbench.problems import printable
from affectbench.reading import is_junk
from affectbench_toolkit.recordings import USUAL_FRAME_RATE
from affectbench_toolkit.results.judging.video import picture

MOST_BYTES = 200_000_000
"""Of media in one page. Browsers do not open much larger files."""
_IMAGES = {
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_TYPES = {
    ".wav": "audio/wav",
    ".flac": "audio/flac",
    ".ogg": "audio/ogg",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".mov": "video/mp4",
    ".webm": "video/webm",
    **_IMAGES,
}
_FRAME_SIZE, _MOST_FRAMES = (480, 480), 300


@dataclass(frozen=True)
class Clip:
    """A recording, as the page's player takes it."""

    kind: str
    """`audio`, `video`, `image` or `frames`."""
    urls: list[str]
    """One data URL, or one for each frame."""
    rate: float = USUAL_FRAME_RATE
    """Frames a second."""
    is_common: bool = True
    """False for a video that many browsers cannot show."""


def find_media(folder: Path, names: Collection[str]) -> dict[str, Path]:
    """The file or folder of frames for each name that has one.

    A name matches at any depth and in any letter case, also as `<folder>/<name>` or
    `<folder>_<name>`. It may have a file's ending.
    """
    wanted = {_plain(name) for name in names}
    # By where a link leads, so that it is one with its file. Its own name tells the format.
    named: dict[str, dict[Path, Path]] = defaultdict(dict)
    for parent, name in _candidates(folder):
        spellings = {_plain(name), *(_plain(f"{parent.name}{joint}{name}") for joint in "/_")}
        for spelling in spellings & wanted:
            if (path := parent / name).exists():
                named[spelling][path.resolve()] = path
    found = {}
    for name in sorted(names):
        paths = sorted(named[_plain(name)].values())
        # A corpus may hold a clip both as a file and as frames.
        paths = [path for path in paths if path.is_file()] or paths
        if len(paths) > 1:
            raise OrganizerError(
                f"{paths[0]} and {paths[1]} could both be {printable(name)}. Keep one, or give a "
                "narrower --media."
            )
        if paths:
            found[name] = paths[0]
    return found


def _candidates(folder: Path) -> Iterator[tuple[Path, str]]:
    """The folder and name of each playable file, and of each folder of frames."""
    for here, files in walk(folder, strict=False):
        yield from ((here, name) for name in files if _suffix(name) in _TYPES)
        if sum(_suffix(name) in _IMAGES for name in files) > 1:
            yield here.parent, here.name


def embed(paths: Collection[Path]) -> dict[Path, Clip]:
    """Each file or folder of frames, read into data URLs."""
    clips, room = {}, MOST_BYTES - sum(path.stat().st_size for path in paths if path.is_file())
    for path in sorted(paths):
        if room >= 0 and (frames := _frames(path)):
            clips[path] = frames
            room -= sum(map(len, frames.urls)) * 3 // 4
        elif room >= 0:
            clips[path] = _file(path)
    if room < 0:
        raise OrganizerError(
            f"the sample's media are over {MOST_BYTES // 10**6} MB, too much for one page. "
            "Lower --items, or give --media with smaller files."
        )
    return clips


def _url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _file(path: Path) -> Clip:
    media_type, content = _TYPES[_suffix(path.name)], path.read_bytes()
    kind, urls = media_type.partition("/")[0], [_url(media_type, content)]
    if kind != "video":
        return Clip(kind, urls)
    if found := picture(content):
        rate, is_common = found
        return Clip(kind, urls, rate or USUAL_FRAME_RATE, is_common)
    return Clip("audio", urls)


def _suffix(name: str) -> str:
    return "" if is_junk(name) else name[name.rfind(".") :].lower()


def _plain(name: str) -> str:
    """In lower case, without a media file's ending."""
    return (name.rpartition(".")[0] if _suffix(name) in _TYPES else name).casefold()


def _frames(path: Path) -> Clip | None:
    """A folder of frames, or an animated picture. A browser could not stop or step the latter."""
    if path.is_dir():
        files = [file for file in path.iterdir() if _suffix(file.name) in _IMAGES]
        files.sort(key=lambda file: ([int(n) for n in re.findall("[0-9]+", file.stem)], file))
        step = math.ceil(len(files) / _MOST_FRAMES)
        urls = []
        for file in files[::step]:
            with _opened(file) as image:
                urls.append(_frame_url(image))
        return Clip("frames", urls, USUAL_FRAME_RATE / step)
    if _suffix(path.name) not in (".gif", ".webp"):
        return None
    with _opened(path) as image:
        if (count := getattr(image, "n_frames", 1)) == 1:
            return None
        step, urls = math.ceil(count / _MOST_FRAMES), []
        for at in range(0, count, step):
            image.seek(at)
            urls.append(_frame_url(image))
            if at == 0:
                milliseconds = image.info.get("duration") or 1000 / USUAL_FRAME_RATE
    return Clip("frames", urls, 1000 / milliseconds / step)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except OSError:
        raise OrganizerError(f"{path} cannot be read as an image. Copy it again.") from None


def _frame_url(image: Image.Image) -> str:
    frame, stream = image.convert("RGB"), io.BytesIO()
    frame.thumbnail(_FRAME_SIZE)
    frame.save(stream, "WEBP", method=0)
    return _url("image/webp", stream.getvalue())
