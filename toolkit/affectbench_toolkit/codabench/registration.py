"""Read the addresses that an organizer registers, and let their accounts in."""

import re
from collections.abc import Iterable

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.site import Participant


def addresses(texts: Iterable[str]) -> set[str]:
    """The addresses in what was typed or pasted, in lower case."""
    found = {word.strip("<>\"'\ufeff").lower() for word in re.findall(r"[^\s,;]+", " ".join(texts))}
    if wrong := sorted(word for word in found if not re.fullmatch(r"[^@]+@[^@]+\.[^@.]+", word)):
        listed = ", ".join(f"'{printable(word)}'" for word in wrong[:5])
        raise OrganizerError(f"not an e-mail address: {listed}. Nothing was changed.")
    return found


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
