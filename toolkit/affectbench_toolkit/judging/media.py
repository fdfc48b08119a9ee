"""Find the recording or clip of each sampled item, and embed it in a page."""

import base64
import io
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from PIL import Image

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench.reading import is_junk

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
# A folder of frames becomes an animation.
_FRAME_SIZE, _FRAME_MILLISECONDS, _MOST_FRAMES = (480, 480), 33, 300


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
    seen = set()
    for root, inner, files in os.walk(folder, followlinks=True):
        here = Path(root)
        if (real := here.resolve()) in seen:
            inner.clear()
            continue
        seen.add(real)
        yield from ((here, name) for name in files if _suffix(name) in _TYPES)
        if sum(_suffix(name) in _IMAGES for name in files) > 1:
            yield here.parent, here.name


def embed(paths: Sequence[Path]) -> list[str]:
    """A data URL for each file or folder of frames."""
    urls, room = [], MOST_BYTES - sum(path.stat().st_size for path in paths if path.is_file())
    for path in paths:
        if path.is_dir():
            kind, content = "image/webp", _animation(path)
            room -= len(content)
        if room < 0:
            raise OrganizerError(
                f"the sample's media are over {MOST_BYTES // 10**6} MB, too much for one page. "
                "Lower --items, or give --media with smaller files."
            )
        if path.is_file():
            kind, content = _TYPES[_suffix(path.name)], path.read_bytes()
        urls.append(f"data:{kind};base64,{base64.b64encode(content).decode()}")
    return urls


def _suffix(name: str) -> str:
    return "" if is_junk(name) else name[name.rfind(".") :].lower()


def _plain(name: str) -> str:
    """In lower case, without a media file's ending."""
    return (name.rpartition(".")[0] if _suffix(name) in _TYPES else name).casefold()


def _animation(folder: Path) -> bytes:
    paths = [path for path in folder.iterdir() if _suffix(path.name) in _IMAGES]
    paths.sort(key=lambda path: ([int(n) for n in re.findall("[0-9]+", path.stem)], path))
    step = -(-len(paths) // _MOST_FRAMES)
    frames: list[Image.Image] = []
    for path in paths[::step]:
        try:
            with Image.open(path) as image:
                image.thumbnail(_FRAME_SIZE)
                frames.append(image.convert("RGB").resize(frames[0].size if frames else image.size))
        except OSError:
            raise OrganizerError(f"{path} cannot be read as an image. Copy it again.") from None
    # The pause on the last frame shows where the loop ends.
    durations = [_FRAME_MILLISECONDS * step] * (len(frames) - 1) + [500]
    stream = io.BytesIO()
    frames[0].save(
        stream, "WEBP", save_all=True, append_images=frames[1:], duration=durations, method=0
    )
    return stream.getvalue()
