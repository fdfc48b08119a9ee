"""Upload a bundle and wait for the site to make a competition of it."""

import zipfile
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel
from rich.console import Console

from affectbench.declarations.resolver import COMPETITION
from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.problems import printable
from affectbench.reading.sources import READ_ERRORS
from affectbench_toolkit.codabench import built_bundle, datasets, site
from affectbench_toolkit.codabench.client import Client, SiteError, turns


class _Ticket(BaseModel):
    status_id: int


class _Unpacking(BaseModel):
    status: str | None
    details: str | None
    resulting_competition: int | None


def risks(bundle: Path) -> list[str]:
    """What the upload would give away. Raises for what the site would refuse only after it."""
    atomic.check_finished(bundle)
    with suppress(OrganizerError), built_bundle.opened(bundle) as built:
        return built.risks()
    with suppress(*READ_ERRORS), zipfile.ZipFile(bundle) as archive:
        if COMPETITION in archive.namelist():
            return [f"`affectbench bundle` did not make {bundle}, so it may hold the final labels."]
    raise OrganizerError(
        f"{bundle} is not a zip with {COMPETITION} at its root. "
        "Give one of the zips that `affectbench bundle` writes."
    )


def publish(client: Client, bundle: Path, patience: float) -> site.Competition:
    """Make a new, private competition, waiting `patience` seconds at most for the unpacking."""
    key = datasets.upload(client, bundle, "competition_bundle", "affectbench bundle")
    try:
        # Sent twice, this call would make two competitions.
        reply = client.call("PUT", f"/datasets/completed/{key}/", once=True)
        path = f"/competitions/{site.parse(_Ticket, reply).status_id}/creation_status/"
        with Console(stderr=True).status("Unpacking"):
            for is_late in turns(patience):
                state = site.parse(_Unpacking, client.call("GET", path))
                if state.status == site.FINISHED and state.resulting_competition is not None:
                    client.competition = state.resulting_competition
                    break
                if state.status == site.FAILED:
                    lines = (state.details or "It gave no reason.").strip().splitlines()
                    said = "\n".join(" ".join(map(printable, line.split())) for line in lines)
                    raise OrganizerError(f"the site could not unpack the bundle.\n{said}")
                if is_late:
                    raise SiteError(f"The site is still unpacking after {patience:g} s.")
        return site.competition(client, site.Competition)
    except SiteError as error:
        raise SiteError(
            f"{error}\nThe bundle is uploaded and may yet become a competition. "
            f"Look at {client.address}/competitions/ before you publish it again."
        ) from None
