"""HTTP for one Codabench site: where the token may go, time-outs, retries and paging."""

import ipaddress
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

import httpx

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench.version import __version__

TOKEN_VARIABLE = "CODABENCH_TOKEN"
TIMEOUT = httpx.Timeout(120, connect=10)
PAUSES = (1.0, 3.0, 9.0)
LONGEST_PAUSE = 60
MOST_PAGES = 2_000
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class SiteError(OrganizerError):
    """A call failed. `refused` means that it certainly changed nothing."""

    def __init__(self, message: str, *, status: int | None = None, refused: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.refused = refused

    def __str__(self) -> str:
        return self.message


class TooLarge(SiteError):
    """A download went past its limit."""


class Stored(NamedTuple):
    """A file in the site's storage. A missing one is empty."""

    size: int = 0
    written_at: datetime | None = None


class Client:
    """Calls to the site, which carry the token, and to its file storage, which do not."""

    def __init__(self, address: str, token: str, http: httpx.Client) -> None:
        self.address = address
        self._token = token
        self._http = http
        self.clock = datetime.now(UTC)
        """The site's time at its latest reply. Deadlines are on that clock."""

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: httpx.QueryParams | None = None,
        once: bool = False,
    ) -> Any:
        """The reply to an API call. With `once`, a call that may have arrived is not resent."""
        what = f"{method} {self.address}/api{path}"
        headers = {"Authorization": f"Token {self._token}", "Accept": "application/json"}
        reply = self._send(
            what,
            lambda: self._http.request(
                method, f"{self.address}/api{path}", params=query, json=body, headers=headers
            ),
            once,
        )
        try:
            self.clock = _time(reply, "Date")
            return None if reply.status_code == httpx.codes.NO_CONTENT else reply.json()
        except (KeyError, ValueError):
            raise SiteError(
                f"{what} did not answer as Codabench does. Check the address."
            ) from None

    def listing(self, path: str, **filters: str | int) -> list[Any]:
        """Every item of a list, whether or not the site pages it."""
        items: list[Any] = []
        query = httpx.QueryParams(filters)
        for _ in range(MOST_PAGES):
            page = self.call("GET", path, query=query)
            if isinstance(page, list):
                return items + page
            if not isinstance(page, dict) or not isinstance(page.get("results"), list):
                raise SiteError(f"The reply to {path} is not a list. Check the address.")
            items += page["results"]
            if not page.get("next"):
                return items
            # Only the link's query is used: behind a proxy, it names another host or scheme.
            previous, query = query, query.merge(httpx.URL(page["next"]).params)
            if query == previous:
                break
        raise SiteError(f"The pages of {path} do not end.")

    def upload(self, url: str, stream: IO[bytes], size: int) -> None:
        """Put a zip at a signed storage address."""
        headers = {
            "Content-Type": "application/zip",
            "Content-Length": str(size),
            "x-ms-blob-type": "BlockBlob",  # Azure needs it; other stores ignore it.
        }

        def put() -> httpx.Response:
            stream.seek(0)
            chunks = iter(lambda: stream.read(2**18), b"")
            return self._http.put(url, content=chunks, headers=headers)

        self._send(f"The upload to {httpx.URL(url).host}", put)

    def download(self, url: str, target: Path, most: int) -> None:
        """Save the file at a signed storage address, unless it is over `most` bytes."""

        def get() -> httpx.Response:
            with self._http.stream("GET", url) as reply, target.open("wb") as stream:
                if not reply.is_success:
                    reply.read()
                    return reply
                for chunk in reply.iter_bytes():
                    if stream.tell() + len(chunk) > most:
                        raise TooLarge(f"The file is larger than {most:,} bytes.")
                    stream.write(chunk)
            return reply

        self._send(f"The download from {httpx.URL(url).host}", get)

    def read_part(self, url: str, start: int, length: int) -> bytes:
        """Some bytes of the file at a signed storage address."""
        reply = self._range(url, start, length)[0]
        is_part = reply.status_code == httpx.codes.PARTIAL_CONTENT
        return reply.content if is_part else reply.content[start : start + length]

    def stat(self, url: str) -> Stored:
        """The size of the file at a signed storage address, and when it was last written."""
        try:
            reply, size = self._range(url, 0, 1)
        except SiteError as error:
            # An empty file has no first byte to ask for.
            if error.status not in (404, 416):
                raise
            return Stored()
        with suppress(KeyError, ValueError):
            return Stored(size, _time(reply, "Last-Modified"))
        return Stored(size)

    def _range(self, url: str, start: int, length: int) -> tuple[httpx.Response, int]:
        wanted = {"Range": f"bytes={start}-{start + length - 1}"}
        reply = self._send(
            f"The download from {httpx.URL(url).host}", lambda: self._http.get(url, headers=wanted)
        )
        size = reply.headers.get("Content-Range", "").rpartition("/")[2]
        return reply, int(size) if size.isdecimal() else len(reply.content)

    def _send(
        self, what: str, attempt: Callable[[], httpx.Response], once: bool = False
    ) -> httpx.Response:
        pauses = iter(PAUSES)
        while True:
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
            pause = next(pauses, None)
            if pause is None or (once and not failure.refused):
                raise failure
            time.sleep(max(pause, asked_pause))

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


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """A client for the site at `address`, with the token from the environment."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip().removeprefix("Token ")
    # A token that is no valid header would be quoted in the HTTP library's error.
    if not re.fullmatch(r"[\w.~+/=-]+", token, re.ASCII):
        raise OrganizerError(
            f"set {TOKEN_VARIABLE} to your API token, and nothing else. The site gives it in "
            "exchange for your username and password at /api/api-token-auth/."
        )
    agent = {"User-Agent": f"affectbench/{__version__}"}
    address = site_address(address)
    # A proxy would read the token of an http:// call.
    direct = {address: None} if address.startswith("http:") else None
    with httpx.Client(timeout=TIMEOUT, headers=agent, mounts=direct) as http:
        yield Client(address, token, http)
