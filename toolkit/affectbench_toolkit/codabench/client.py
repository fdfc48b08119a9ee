"""HTTP for one Codabench site: where the token may go, time-outs, retries and polling."""

import ipaddress
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import httpx
from rich import progress
from rich.console import Console

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench.version import __version__
from affectbench_toolkit.terminal import Warn, warn

TOKEN_VARIABLE = "CODABENCH_TOKEN"
TIMEOUT = httpx.Timeout(120, connect=10)
PAUSES = (1.0, 3.0, 9.0)
LONGEST_PAUSE = 60
POLL_SECONDS = 30
WAIT_SECONDS = 3.0
TOO_LARGE = 413
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class SiteError(OrganizerError):
    """A call failed. `refused` means that it certainly changed nothing."""

    def __init__(self, message: str, *, status: int | None = None, refused: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.refused = refused

    def __str__(self) -> str:
        return self.args[0]


class Stored(NamedTuple):
    """A file in the site's storage, with some of its bytes. A missing one is empty."""

    size: int = 0
    written_at: datetime | None = None
    part: bytes = b""


class Client(httpx.Client):
    """Calls to the site, which carry the token, and to its file storage, which do not."""

    def __init__(self, address: str, competition: int = 0) -> None:
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip().removeprefix("Token ")
        # A token that is no valid header would be quoted in the HTTP library's error.
        if not re.fullmatch(r"[\w.~+/=-]+", self._token, re.ASCII):
            raise OrganizerError(
                f"set {TOKEN_VARIABLE} to your API token, and nothing else. The site gives it in "
                "exchange for your username and password at /api/api-token-auth/."
            )
        self.address = site_address(address)
        self.competition = competition
        self.clock = datetime.now(UTC)
        """The site's time at its latest reply. Deadlines are on that clock."""
        agent = {"User-Agent": f"affectbench/{__version__}"}
        # A proxy would read the token of an http:// call.
        direct = {self.address: None} if self.address.startswith("http:") else None
        super().__init__(timeout=TIMEOUT, headers=agent, mounts=direct)

    def call(self, method: str, path: str, body: object = None, *, once: bool = False) -> Any:
        """The reply to an API call. With `once`, a call that may have arrived is not resent."""
        url = f"{self.address}/api{path}"
        headers = {"Authorization": f"Token {self._token}", "Accept": "application/json"}
        send = partial(self.request, method, url, json=body, headers=headers)
        reply = self._send(f"{method} {url}", send, once)
        try:
            self.clock = _time(reply, "Date")
            return None if reply.status_code == httpx.codes.NO_CONTENT else reply.json()
        except (KeyError, ValueError):
            raise SiteError(f"{url} did not answer as Codabench does. Check the address.") from None

    def upload(self, url: str, path: Path) -> None:
        """Put a zip at a signed storage address."""
        # Azure needs the second header; other stores ignore it.
        headers = {"Content-Type": "application/zip", "x-ms-blob-type": "BlockBlob"}

        def put() -> httpx.Response:
            bar = Console(stderr=True, quiet=not sys.stderr.isatty())
            with progress.open(path, "rb", description="Uploading", console=bar) as stream:
                return self.put(url, content=stream, headers=headers)

        self._send(f"The upload to {httpx.URL(url).host}", put)

    def download(self, url: str, target: Path, most: int) -> None:
        """Save the file at a signed storage address, unless it is over `most` bytes."""

        def get() -> httpx.Response:
            with self.stream("GET", url) as reply, target.open("wb") as stream:
                if not reply.is_success:
                    reply.read()
                    return reply
                for chunk in reply.iter_bytes():
                    if stream.tell() + len(chunk) > most:
                        raise SiteError(f"The file is over {most:,} bytes.", status=TOO_LARGE)
                    stream.write(chunk)
            return reply

        self._send(f"The download from {httpx.URL(url).host}", get)

    def peek(self, url: str, start: int = 0, length: int = 1) -> Stored:
        """The file at a signed storage address, of which only those bytes are downloaded."""
        get = partial(self.get, url, headers={"Range": f"bytes={start}-{start + length - 1}"})
        try:
            reply = self._send(f"The download from {httpx.URL(url).host}", get)
        except SiteError as error:
            # An empty file has no first byte to ask for.
            if error.status not in (404, 416):
                raise
            return Stored()
        written_at = None
        with suppress(KeyError, ValueError):
            written_at = _time(reply, "Last-Modified")
        if (size := reply.headers.get("Content-Range", "").rpartition("/")[2]).isdecimal():
            return Stored(int(size), written_at, reply.content)
        return Stored(len(reply.content), written_at, reply.content[start : start + length])

    def _send(
        self, what: str, attempt: Callable[[], httpx.Response], once: bool = False
    ) -> httpx.Response:
        for pause in (*PAUSES, None):
            asked_pause = 0
            try:
                reply = attempt()
            except httpx.RequestError as error:
                cause = self._quoted(str(error) or type(error).__name__)
                failure = SiteError(
                    f"{what} failed: {cause}", refused=isinstance(error, _NEVER_SENT)
                )
            else:
                if reply.is_success:
                    return reply
                status = reply.status_code
                message = f"{what} answered {status}{self._cause(reply)}"
                failure = SiteError(message, status=status, refused=status < 500)
                if status < 500 and status != 429:
                    raise failure
                if (after := reply.headers.get("Retry-After", "")).isdecimal():
                    asked_pause = min(int(after), LONGEST_PAUSE)
            if pause is None or (once and not failure.refused):
                break
            time.sleep(max(pause, asked_pause))
        raise failure

    def _cause(self, reply: httpx.Response) -> str:
        if reply.has_redirect_location:
            target = self._quoted(reply.headers["Location"].partition("?")[0])
            return f", a redirect to {target}. Redirects are not followed: check the address."
        # Error pages are long, and a store's may repeat the signed address.
        if "json" not in reply.headers.get("Content-Type", ""):
            return f" {self._quoted(reply.reason_phrase)}."
        if "Invalid token" in reply.text:
            return f": the site does not know the token in {TOKEN_VARIABLE}."
        return f": {self._quoted(reply.text)}"

    def _quoted(self, text: str) -> str:
        return " ".join(map(printable, text.replace(self._token, "***").split()[:60]))


def _time(reply: httpx.Response, header: str) -> datetime:
    return parsedate_to_datetime(reply.headers[header]).replace(tzinfo=UTC)


def site_address(text: str) -> str:
    """The site's root, from its address or that of a competition's page."""
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise OrganizerError("the site's address must be https://HOST, without a name or password.")
    if url.scheme == "http" and not _is_loopback(url.host):
        raise OrganizerError(
            "an http:// address would send your token in clear. Use https://, or a tunnel to "
            "http://localhost."
        )
    root = re.sub(r"/(api|competitions)(/.*)?$", "", url.path).rstrip("/")
    return f"{url.scheme}://{url.netloc.decode()}{root}"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def turns(patience: float) -> Iterator[bool]:
    """The turns of a wait, with a pause between them. Each says whether the time is up."""
    give_up = time.monotonic() + patience
    while True:
        yield time.monotonic() >= give_up
        time.sleep(WAIT_SECONDS)


def watch(look: Callable[[Warn], list[str]]) -> None:
    """Repeat `look`, which returns its failures, through outages. Lasting trouble is said once."""
    said: list[str] = []
    with suppress(KeyboardInterrupt):
        while True:
            notes: list[str] = []
            try:
                notes.extend(look(notes.append))
            except SiteError as error:
                if error.status in (401, 403):
                    raise
                notes.append(f"{error} Trying again every {POLL_SECONDS} seconds.")
            for note in notes:
                if note not in said:
                    warn(note)
            said = notes
            time.sleep(POLL_SECONDS)
