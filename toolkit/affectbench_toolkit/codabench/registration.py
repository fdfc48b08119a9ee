"""Registered addresses. They live in the site's own allow-list, so that there is one list."""

import re
from collections.abc import Iterable

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.site import Competition, Participant


def addresses(texts: Iterable[str]) -> set[str]:
    """The addresses in what was typed or pasted, in lower case."""
    found = {word.strip("<>\"'\ufeff").lower() for word in re.findall(r"[^\s,;]+", " ".join(texts))}
    if wrong := sorted(word for word in found if not re.fullmatch(r"[^@]+@[^@]+\.[^@.]+", word)):
        listed = ", ".join(f"'{printable(word)}'" for word in wrong[:5])
        raise OrganizerError(f"not an e-mail address: {listed}. Nothing was changed.")
    return found


def registered(competition: Competition) -> set[str]:
    """The addresses that may enter."""
    return {address.lower() for address in competition.whitelist_emails}


def replace(client: Client, competition: Competition, allowed: set[str]) -> None:
    """Make `allowed` the whole allow-list."""
    client.call("PATCH", f"/competitions/{competition.id}/", {"whitelist_emails": sorted(allowed)})


def approve(client: Client, participants: Iterable[Participant], allowed: set[str]) -> list[str]:
    """Approve those who asked to join before they were allowed; the site leaves them pending."""
    approved = []
    for participant in participants:
        if participant.status == "pending" and (participant.email or "").lower() in allowed:
            client.call(
                "PATCH", f"/participants/{participant.id}/", {"status": "approved"}, once=True
            )
            approved.append(participant.username)
    return approved
