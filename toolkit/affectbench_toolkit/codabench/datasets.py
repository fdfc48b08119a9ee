"""The zips in the site's storage: upload, list, delete, and read without a whole download."""

import io
import uuid
import zipfile
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel

from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import Client, SiteError

_READ_AHEAD = 2**16
_LONGEST_FILE_NAME = 64


class _Slot(BaseModel):
    key: str
    sassy_url: str


class Owned(BaseModel):
    """One of the account's datasets."""

    id: int
    key: str
    type: str
    name: str
    description: str | None
    created_when: AwareDatetime
    in_use: list[Any]


def create(
    client: Client, kind: str, file: str, size: int, name: str, description: str | None = None
) -> _Slot:
    """Make an empty dataset, whose name starts with `name`."""
    request = {
        "type": kind,
        "request_sassy_file_name": file,
        "file_name": file[-_LONGEST_FILE_NAME:],
        "file_size": size,
        # Names must be unique, also after an upload that was interrupted.
        "name": f"{name} @ {client.clock:%Y-%m-%d %H:%M} ({uuid.uuid4().hex[:8]})",
        "description": description,
    }
    return site.parse(_Slot, client.call("POST", "/datasets/", request))


def upload(client: Client, path: Path, kind: str, name: str, description: str | None = None) -> str:
    """Store a zip as a dataset of that kind, and return its key. The caller marks it completed."""
    slot = create(client, kind, path.name, path.stat().st_size, name, description)
    client.upload(slot.sassy_url, path)
    return slot.key


def owned(client: Client, **filters: str) -> list[Owned]:
    """The account's datasets of a `_type`, or that with a `key`. Oldest first."""
    return sorted(site.listing(client, Owned, "/datasets/", filters), key=lambda found: found.id)


def delete(client: Client, dataset: Owned) -> None:
    """Delete a dataset and its file. The site refuses if a competition uses it."""
    try:
        client.call("DELETE", f"/datasets/{dataset.id}/")
    except SiteError as error:
        # A call whose reply was lost is sent again.
        if error.status != 404:
            raise


def open_zip(client: Client, url: str) -> zipfile.ZipFile:
    """The zip at a signed storage address. Of a large one, only what is read is downloaded."""
    size = client.peek(url).size
    if 0 < size <= _READ_AHEAD:
        return zipfile.ZipFile(io.BytesIO(client.peek(url, 0, size).part))
    return zipfile.ZipFile(io.BufferedReader(_StoredFile(client, url, size), _READ_AHEAD))


class _StoredFile(io.RawIOBase):
    def __init__(self, client: Client, url: str, size: int) -> None:
        self._client, self._url, self._size, self._position = client, url, size, 0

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
        part = self._client.peek(self._url, self._position, len(buffer)).part
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)
