"""Put a zip into the site's storage, and read one there without downloading all of it."""

import io
import uuid
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from rich.console import Console
from rich.progress import wrap_file

from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import Client

_READ_AHEAD = 2**16
_LONGEST_FILE_NAME = 64


class _Slot(BaseModel):
    key: str
    sassy_url: str


class _Numbered(BaseModel):
    id: int


def upload(client: Client, path: Path, kind: str, description: str | None = None) -> str:
    """Store a zip as a dataset of that kind, and return its key. Then call `complete`."""
    size = path.stat().st_size
    request = {
        "type": kind,
        "request_sassy_file_name": path.name,
        "file_name": path.name[-_LONGEST_FILE_NAME:],
        "file_size": size,
    }
    if description:
        # Names must be unique, also after an upload that was interrupted.
        name = f"{kind} @ {client.clock:%Y-%m-%d %H:%M} ({uuid.uuid4().hex[:8]})"
        request |= {"name": name, "description": description}
    slot = site.parse(_Slot, client.call("POST", "/datasets/", request))
    console = Console(stderr=True)
    with (
        path.open("rb") as file,
        wrap_file(
            file, size, description="Uploading", console=console, disable=not console.is_terminal
        ) as stream,
    ):
        client.upload(slot.sassy_url, stream, size)
    return slot.key


def complete(client: Client, key: str, *, once: bool = False) -> Any:
    """Tell the site that an upload has ended, and return its reply."""
    return client.call("PUT", f"/datasets/completed/{key}/", once=once)


def number(client: Client, key: str) -> int:
    """A dataset's number. Tasks name their datasets by key, and phases by number."""
    found = client.listing("/datasets/", key=key)
    return site.parse(_Numbered, found[0] if found else None).id


def open_stored(client: Client, url: str) -> io.BufferedReader:
    """The file at a signed storage address. Only the parts that are read are downloaded."""
    return io.BufferedReader(_StoredFile(client, url), _READ_AHEAD)


class _StoredFile(io.RawIOBase):
    def __init__(self, client: Client, url: str) -> None:
        self._client, self._url = client, url
        self._position = 0
        self._size = client.read_part(url, 0, 1)[1]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        part = self._client.read_part(self._url, self._position, len(buffer))[0]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)
