"""One `update`: say what will change, stop for what needs a yes, change it, and clear up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import click

from affectbench_toolkit.codabench import datasets, site
from affectbench_toolkit.codabench.built_bundle import HIDDEN_DATASETS, QUEUE, BuiltBundle
from affectbench_toolkit.codabench.client import Client, SiteError, turns
from affectbench_toolkit.codabench.entries.ledger import Ledger
from affectbench_toolkit.codabench.history import Given, History
from affectbench_toolkit.codabench.update.changes import BundleDiff, Change
from affectbench_toolkit.codabench.update.rescoring import PhaseEntries
from affectbench_toolkit.terminal import confirm, warn

_KEPT = (
    "The bundle that was first published holds hidden labels or media, and anyone may be able to "
    "download it. Have its owner delete it on the site, under Resources."
)


@dataclass
class Update:
    """Looks at the site, and changes nothing until `run` is called."""

    client: Client
    bundle: BuiltBundle
    ledger: Ledger
    rescore: bool
    public: bool
    wait: float
    dry_run: bool
    yes: bool

    def __post_init__(self) -> None:
        client, bundle = self.client, self.bundle
        self._live = live = site.competition(client, site.LiveCompetition)
        self._history = History(client)
        diff = BundleDiff(live, bundle, self._history)
        self._changes = diff.changes()
        self._outdated = {change.rescores for change in self._changes if change.rescores}
        self._changes += self._closing_steps()
        # Entries count by the new dates: the same update may move the deadline.
        self._phases = {
            p.name: PhaseEntries(client, p, bundle, self.ledger, p.name in self._outdated)
            for p in map(diff.afterwards, live.phases)
            if self.rescore or p.name in self._outdated
        }

    def run(self) -> None:
        """Print the plan, and carry it out."""
        number, name = self._live.id, self.bundle.archive.filename
        lines = [line for change in self._changes for line in change.lines]
        lines += [line for phase in self._phases.values() if self.rescore for line in phase.lines()]
        if lines:
            click.echo("\n  ".join([f"Changes to competition {number}:", *lines]))
        else:
            click.echo(f"Competition {number} matches {name}: nothing to change.")
        confirm(list(dict.fromkeys(self._risks())), self.yes or self.dry_run)
        if self.dry_run:
            click.echo("This was a dry run: nothing was changed.")
            return
        given = Given.of(self.bundle)
        try:
            if self._changes or self._history.given[-1:] != [given]:
                self._history.begin(given, self._live.dataset_keys)
            for change in self._changes:
                change.make()
            self._history.end()
            for outdated in self._outdated:
                self._phases[outdated].note_change()
        except SiteError as error:
            raise SiteError(f"{error}\nRun the same command again to finish.") from None
        if self._changes:
            click.echo(f"Updated: {self.client.address}/competitions/{number}/")
        for phase in self._phases.values():
            if self.rescore:
                phase.rescore(self.wait)
            elif due := len(phase.outdated()):
                warn(
                    f"The leaderboard of {phase.name} has outdated scores ({due}). "
                    "Run this again with --rescore."
                )

    def _risks(self) -> Iterator[str]:
        """What would be given away or lost, and so needs the organizer's yes."""
        yield from (risk for change in self._changes for risk in change.risks)
        if undone := [f"\n  {field}" for change in self._changes for field in change.undoes]:
            yield (
                "This undoes edits that seem to have been made on the site. To keep them, copy "
                f"them into the challenge folder and build again:{''.join(undone)}"
            )
        for name, phase in self._phases.items():
            if name in self._outdated:
                yield from phase.invalid_entries()
            if self.rescore:
                yield from phase.locked_out()

    def _closing_steps(self) -> Iterator[Change]:
        """Delete replaced labels and media, which the site would go on serving. Then go public."""
        first, bundle = self._history.first, self.bundle
        if self._outdated or self._replaced():
            yield Change(["Files: delete any labels and media that were replaced"], self._delete)
        risks = bundle.risks() + [QUEUE] * bool(self._live.queue)
        if first and any(
            first.fingerprint(phase, kind) != bundle.fingerprint(phase, kind)
            for phase in first.phases
            for kind in HIDDEN_DATASETS
            if first.has_media(phase, kind) or (kind == "reference_data" and first.labelled(phase))
        ):
            if copy := self._history.own_copy():
                line = "Files: delete the published bundle, which holds them too"
                yield Change([line], partial(datasets.delete, self.client, copy))
            elif first.risks():
                risks.append(_KEPT)
        if self.public and not self._live.published:
            make = partial(site.change_competition, self.client, {"published": True})
            yield Change(["Competition: private -> public"], make, risks=risks)

    def _replaced(self) -> list[datasets.Owned]:
        held = self._live.dataset_keys | self._history.held
        return [
            dataset
            for dataset in datasets.owned(self.client, _type="dataset")
            if dataset.type in HIDDEN_DATASETS and not dataset.in_use
            if dataset.key in held or dataset.name.startswith(self._history.prefix)
        ]

    def _delete(self) -> None:
        replaced = self._replaced()
        for is_late in turns(self.wait) if replaced else ():
            phases = site.competition(self.client, site.LiveCompetition).phases
            changed_at = {phase.id: task.changed_at for phase in phases for task in phase.tasks}
            running = {
                entry.owner
                for entry in site.entries(self.client).values()
                if entry.is_under_way(self.client.clock) and entry.phase in changed_at
                if entry.created_when <= changed_at[entry.phase] + site.CLOCK_STEP
            }
            if not running:
                break
            if is_late:
                raise SiteError(
                    f"Entries of {', '.join(sorted(running))} are still running, and may need the "
                    "replaced labels or media, so those are not deleted yet."
                )
        for dataset in replaced:
            datasets.delete(self.client, dataset)
