"""Delete the labels and media that an update has replaced: the site would go on serving them."""

from collections.abc import Iterator
from functools import partial

from affectbench_toolkit.codabench import datasets, exposure, site
from affectbench_toolkit.codabench.built_bundle import HIDDEN_DATASETS, BuiltBundle
from affectbench_toolkit.codabench.changes import Change
from affectbench_toolkit.codabench.client import Client, SiteError, turns
from affectbench_toolkit.codabench.history import History, Published
from affectbench_toolkit.codabench.uploads import CLOCK_STEP


def deletions(
    history: History, held: set[str], bundle: BuiltBundle, is_replacing: bool, patience: float
) -> Iterator[Change]:
    """The steps that do so. `held` has the keys of the competition's datasets before the update."""
    client, first, published = history.client, history.first, history.published

    def left_over() -> list[datasets.Owned]:
        return [
            dataset
            for dataset in datasets.owned(client, _type="dataset")
            if dataset.type in HIDDEN_DATASETS and not dataset.in_use
            if dataset.key in held | history.held or dataset.name.startswith(history.prefix)
        ]

    def delete_left_over() -> None:
        if found := left_over():
            _wait_for_older_runs(client, patience)
        for dataset in found:
            datasets.delete(client, dataset)

    if is_replacing or left_over():
        yield Change(["Files: delete any labels and media that were replaced"], delete_left_over)
    if first and published and _is_outdated(first, bundle) and (copy := _own(client, published)):
        line = "Files: delete the published bundle, which holds them too"
        yield Change([line], partial(datasets.delete, client, copy))


def kept(history: History, bundle: BuiltBundle) -> Iterator[str]:
    """The risk of going public with replaced secrets that this account cannot delete."""
    first, published = history.first, history.published
    has_secrets = first and _is_outdated(first, bundle) and exposure.of_bundle(first)
    if has_secrets and published and not _own(history.client, published):
        yield (
            "The bundle that was first published holds hidden labels or media, and anyone may be "
            "able to download it. Have its owner delete it on the site, under Resources."
        )


def _wait_for_older_runs(client: Client, patience: float) -> None:
    for is_late in turns(patience):
        phases = site.competition(client, site.LiveCompetition).phases
        changed_at = {phase.id: task.changed_at for phase in phases for task in phase.tasks}
        running = {
            entry.owner
            for entry in site.entries(client).values()
            if entry.is_under_way(client.clock) and entry.phase in changed_at
            if entry.created_when <= changed_at[entry.phase] + CLOCK_STEP
        }
        if not running:
            return
        if is_late:
            raise SiteError(
                f"Entries of {', '.join(sorted(running))} are still running, and may need the "
                "replaced labels or media, so those are not deleted yet."
            )


def _is_outdated(first: BuiltBundle, bundle: BuiltBundle) -> bool:
    """Whether the published bundle holds labels or media that the new one replaces."""
    return any(
        first.fingerprints(phase).get(kind) != bundle.fingerprints(phase).get(kind)
        for phase in first.phases
        for kind in HIDDEN_DATASETS
        if first.has_media(phase, kind) or (kind == "reference_data" and first.labelled(phase))
    )


def _own(client: Client, published: Published) -> datasets.Owned | None:
    """The published bundle among the account's. Uploads through the web page share one name."""
    named = [
        found for found in datasets.owned(client, _type="bundle") if found.name == published.name
    ]
    if len(named) > 1 and (began := site.upload_began(published.url)):
        named = [found for found in named if abs(found.created_when - began) <= CLOCK_STEP]
    return named[0] if len(named) == 1 else None
