"""Delete the labels and media that an update has replaced: the site would go on serving them."""

import time
from collections.abc import Collection

from affectbench_toolkit.codabench import datasets, live, site
from affectbench_toolkit.codabench.built_bundle import HIDDEN_DATASETS, BuiltBundle, Published
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.history import History
from affectbench_toolkit.codabench.uploads import CLOCK_STEP

POLL_SECONDS = 3.0


def left_over(client: Client, history: History, held: Collection[str]) -> list[datasets.Owned]:
    """Labels and media that were the competition's or were uploaded for it, and are unused."""
    return [
        dataset
        for dataset in datasets.owned(client)
        if dataset.type in HIDDEN_DATASETS and not dataset.in_use
        if dataset.key in held or dataset.name.startswith(history.prefix)
    ]


def delete_left_over(
    client: Client, competition: int, history: History, held: Collection[str], patience: float
) -> None:
    """Delete them, once no run that may still download them is under way."""
    found = left_over(client, history, held)
    give_up = time.monotonic() + patience
    while found and (running := _older_runs(client, competition)):
        if time.monotonic() >= give_up:
            raise SiteError(
                f"Entries of {', '.join(running)} are still running, and may need the replaced "
                "labels or media, so those are not deleted yet."
            )
        time.sleep(POLL_SECONDS)
    for dataset in found:
        datasets.delete(client, dataset)


def _older_runs(client: Client, competition: int) -> list[str]:
    phases = live.read(client, competition).phases
    changed_at = {phase.id: task.changed_at for phase in phases for task in phase.tasks}
    return sorted(
        {
            entry.owner
            for entry in site.entries(client, competition).values()
            if entry.is_under_way(client.clock) and entry.phase in changed_at
            if entry.created_when <= changed_at[entry.phase] + CLOCK_STEP
        }
    )


def is_outdated(first: BuiltBundle, bundle: BuiltBundle) -> bool:
    """Whether the published bundle holds labels or media that the new one replaces."""
    for phase in first.phases:
        for kind in HIDDEN_DATASETS:
            old, new = first.part(phase, kind), bundle.part(phase, kind)
            has_labels = kind == "reference_data" and first.labelled(phase)
            is_hidden = has_labels or first.has_media(phase, kind)
            if old and is_hidden and not (new and new.fingerprint == old.fingerprint):
                return True
    return False


def own_copy(client: Client, published: Published) -> datasets.Owned | None:
    """The published bundle among the account's. Uploads through the web page share one name."""
    named = [found for found in datasets.owned(client, "bundle") if found.name == published.name]
    if len(named) > 1 and (began := site.upload_began(published.url)):
        named = [found for found in named if abs(found.created_when - began) <= CLOCK_STEP]
    return named[0] if len(named) == 1 else None
