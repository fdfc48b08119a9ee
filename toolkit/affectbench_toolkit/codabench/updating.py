"""The plan of one `update`: the changes, the entries to score again, and what needs a yes."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from affectbench_toolkit.codabench import datasets, exposure, replaced, site
from affectbench_toolkit.codabench.built_bundle import BuiltBundle
from affectbench_toolkit.codabench.changes import BundleDiff, Change
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.history import Given, History
from affectbench_toolkit.codabench.ledger import Record
from affectbench_toolkit.codabench.live import LiveCompetition
from affectbench_toolkit.codabench.rescoring import PhaseEntries


class Update:
    """Looks at the site, and changes nothing until `make` is called."""

    def __init__(
        self,
        client: Client,
        live: LiveCompetition,
        bundle: BuiltBundle,
        path: Path,
        ledger: Mapping[int, Record],
        *,
        rescore: bool,
        public: bool,
        patience: float,
    ) -> None:
        self._client, self._live, self._bundle, self._rescore = client, live, bundle, rescore
        self._history = History(client, live.id)
        self._held = {dataset.key for phase in live.phases for dataset in phase.datasets.values()}
        self.changes = BundleDiff(client, live, bundle, self._history).changes()
        self._outdated = {change.rescores for change in self.changes if change.rescores}
        self.changes += self._deletions(patience)
        if public and not live.published:
            make = partial(site.change_competition, client, live.id, {"published": True})
            risks = exposure.of_bundle(bundle) + [exposure.QUEUE] * bool(live.queue)
            self.changes.append(Change(["Competition: private -> public"], make, risks=risks))
        self.phases = {
            p.name: PhaseEntries(
                client, live.id, p, bundle, path, ledger, changes=p.name in self._outdated
            )
            for p in live.phases
            if rescore or p.name in self._outdated
        }

    def _deletions(self, patience: float) -> list[Change]:
        client, history, held = self._client, self._history, self._held | self._history.held
        found = []
        if self._outdated or replaced.left_over(client, history, held):
            make = partial(
                replaced.delete_left_over, client, self._live.id, history, held, patience
            )
            found.append(Change(["Files: delete any labels and media that were replaced"], make))
        first, published = history.first, history.published
        is_outdated = first and replaced.is_outdated(first, self._bundle)
        if published and is_outdated and (copy := replaced.own_copy(client, published)):
            line = "Files: delete the published bundle, which holds them too"
            found.append(Change([line], partial(datasets.delete, client, copy)))
        return found

    @property
    def lines(self) -> list[str]:
        """What will be done, a line for each thing."""
        lines = [line for change in self.changes for line in change.lines]
        if self._rescore:
            lines += [line for phase in self.phases.values() for line in phase.lines()]
        return lines

    def risks(self) -> list[str]:
        """What would be given away or lost, and so needs the organizer's yes."""
        risks = [risk for change in self.changes for risk in change.risks]
        if undone := [f"\n  {field}" for change in self.changes for field in change.undoes]:
            edits = "edits" if self._history.given else "what may be edits"
            risks.append(
                f"This undoes {edits} made on the site. To keep them, copy them into the "
                f"challenge folder and build again:{''.join(undone)}"
            )
        for name, phase in self.phases.items():
            if name in self._outdated:
                risks += phase.invalid_entries()
            if self._rescore:
                risks += phase.locked_out()
        return list(dict.fromkeys(risks))

    def make(self) -> None:
        """Change the site."""
        given = Given.of(self._bundle)
        if self.changes or self._history.given[-1:] != [given]:
            self._history.begin(given, self._held)
        for change in self.changes:
            change.make()
        self._history.end()
        for name in self._outdated:
            self.phases[name].note_change()
