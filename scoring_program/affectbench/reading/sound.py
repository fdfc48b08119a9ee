"""Open a recording so that all of it can be read."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_BITRATE_RATIO = 64
"""No frame of an MP3 is this many times larger than another."""
_BLOCK = 2**20


@contextmanager
def open_sound(path: Path) -> Iterator[tuple[Any, int]]:
    """A `soundfile.SoundFile` and its number of frames, which the file itself may misstate."""
    import soundfile

    with soundfile.SoundFile(path) as file:
        if file.format != "MP3" or _states_its_length(path):
            yield file, file.frames
            return
    with _Overstated(path) as stream, soundfile.SoundFile(stream) as file:
        frames = sum(iter(lambda: len(file.read(_BLOCK, "int16")), 0))
        file.seek(0)
        yield file, frames


def _states_its_length(path: Path) -> bool:
    """Whether an MP3's first frame, after any ID3 tag, is a length header."""
    with path.open("rb") as stream:
        tag = stream.read(10)
        size = sum(byte << 7 * at for at, byte in enumerate(reversed(tag[6:])))
        stream.seek(10 + size if tag.startswith(b"ID3") else 0)
        first = stream.read(64)
    return b"Xing" in first or b"Info" in first


class _Overstated(io.FileIO):
    """A file that claims to be far longer than it is.

    Without a length header, libsndfile estimates an MP3's length from the file's size and its
    first frame. It reads no further than that, but it does stop at the true end.
    """

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        if whence == os.SEEK_END:
            return super().seek(_BITRATE_RATIO * super().seek(0, whence) + offset)
        return super().seek(offset, whence)

    def readinto(self, buffer: Any, /) -> int:
        # The decoder looks for a tag at the claimed end.
        if self.tell() > os.fstat(self.fileno()).st_size:
            buffer[:] = bytes(len(buffer))
            return len(buffer)
        return super().readinto(buffer)
