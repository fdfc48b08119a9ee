"""Write zips whose bytes depend only on the names and contents of their files."""

import io
import shutil
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

Files = dict[str, bytes | Path]
"""Contents by name in the zip. A path stays on disk until it is written."""

_COMPRESSED = (".zip", ".png", ".jpg", ".jpeg", ".mp4", ".mkv", ".webm", ".mp3", ".flac", ".ogg")
# On tables this is about four times as fast as the default level, for zips about a fifth larger.
_LEVEL = 1
_STREAMED_BYTES = 100_000_000


def under(folder: str, files: Mapping[str, bytes | Path]) -> Files:
    """The same files, inside `folder`."""
    return {f"{folder}/{name}": content for name, content in files.items()}


@dataclass(frozen=True)
class Member:
    """A file in another zip."""

    archive: zipfile.ZipFile
    info: zipfile.ZipInfo


def write(target: Path | IO[bytes], files: Mapping[str, bytes | Path | Member]) -> None:
    """Write `files`, sorted by name. Wrap a path in `atomic.replacing` to write all or nothing."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            if not name.lower().endswith(_COMPRESSED):
                member.compress_type = zipfile.ZIP_DEFLATED
            # zipfile needs the size beforehand to write a file of over 2 GB.
            member.file_size, stream = _opened(content)
            with stream:
                if member.file_size < _STREAMED_BYTES:
                    archive.writestr(member, stream.read(), compresslevel=_LEVEL)
                    continue
                with archive.open(member, "w") as copy:
                    shutil.copyfileobj(stream, copy)


def _opened(content: bytes | Path | Member) -> tuple[int, IO[bytes]]:
    if isinstance(content, Member):
        return content.info.file_size, content.archive.open(content.info)
    if isinstance(content, Path):
        return content.stat().st_size, content.open("rb")
    return len(content), io.BytesIO(content)
