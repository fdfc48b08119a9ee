"""Upload a bundle and wait for the site to make a competition of it."""

import time
import zipfile
from pathlib import Path

from pydantic import BaseModel
from rich.console import Console
from rich.progress import wrap_file

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench.reading.sources import READ_ERRORS
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import Client, SiteError

POLL_SECONDS = 2.0


class _Slot(BaseModel):
    key: str
    sassy_url: str


class _Ticket(BaseModel):
    status_id: int


class _Unpacking(BaseModel):
    status: str | None
    details: str | None
    resulting_competition: int | None


def check_bundle(bundle: Path) -> None:
    """Refuse what the site would refuse only after the whole upload."""
    try:
        with zipfile.ZipFile(bundle) as archive:
            is_bundle = "competition.yaml" in archive.namelist()
    except READ_ERRORS:
        is_bundle = False
    if not is_bundle:
        raise OrganizerError(
            f"{bundle} is not a zip with competition.yaml at its root. "
            "Give one of the zips that `affectbench bundle` writes."
        )


def publish(client: Client, bundle: Path, patience: float) -> site.Competition:
    """Make a new, private competition, waiting `patience` seconds at most for the unpacking."""
    size = bundle.stat().st_size
    request = {
        "type": "competition_bundle",
        "request_sassy_file_name": bundle.name,
        "file_name": bundle.name,
        "file_size": size,
    }
    slot = site.parse(_Slot, client.call("POST", "/datasets/", request))
    console = Console(stderr=True)
    with (
        bundle.open("rb") as file,
        wrap_file(
            file, size, description="Uploading", console=console, disable=not console.is_terminal
        ) as stream,
    ):
        client.upload(slot.sassy_url, stream, size)
    try:
        # Sent twice, this call would make two competitions.
        reply = client.call("PUT", f"/datasets/completed/{slot.key}/", once=True)
        with console.status("Unpacking"):
            number = _wait(client, site.parse(_Ticket, reply).status_id, patience)
        return site.competition(client, number)
    except SiteError as error:
        raise SiteError(
            f"{error}\nThe bundle is uploaded and may yet become a competition. "
            f"Look at {client.address}/competitions/ before you publish it again."
        ) from None


def _wait(client: Client, ticket: int, patience: float) -> int:
    give_up = time.monotonic() + patience
    while True:
        reply = client.call("GET", f"/competitions/{ticket}/creation_status/")
        state = site.parse(_Unpacking, reply)
        if state.status == site.FINISHED and state.resulting_competition is not None:
            return state.resulting_competition
        if state.status == site.FAILED:
            lines = (state.details or "It gave no reason.").strip().splitlines()
            said = "\n".join(" ".join(map(printable, line.split())) for line in lines)
            raise OrganizerError(f"the site could not unpack the bundle.\n{said}")
        if time.monotonic() >= give_up:
            raise SiteError(f"The site is still unpacking after {patience:g} s.")
        time.sleep(POLL_SECONDS)
