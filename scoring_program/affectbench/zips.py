"""Write zips whose bytes depend only on the names and contents of their files."""

import shutil
import zipfile
from collections.abc import Mapping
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


def write(target: Path | IO[bytes], files: Mapping[str, bytes | Path]) -> None:
    """Write `files`, sorted by name. Wrap a path in `atomic.replacing` to write all or nothing."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            if not name.lower().endswith(_COMPRESSED):
                member.compress_type = zipfile.ZIP_DEFLATED
            if isinstance(content, bytes) or content.stat().st_size < _STREAMED_BYTES:
                data = content if isinstance(content, bytes) else content.read_bytes()
                archive.writestr(member, data, compresslevel=_LEVEL)
                continue
            # zipfile needs the size beforehand to write a file of over 2 GB.
            member.file_size = content.stat().st_size
            with content.open("rb") as stream, archive.open(member, "w") as copy:
                shutil.copyfileobj(stream, copy)
