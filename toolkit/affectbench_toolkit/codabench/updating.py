"""The plan of one `update`: the changes, the entries to score again, and what needs a yes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from affectbench_toolkit.codabench import exposure, replaced, site
from affectbench_toolkit.codabench.built_bundle import BuiltBundle
from affectbench_toolkit.codabench.changes import BundleDiff, Change
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.history import Given, History
from affectbench_toolkit.codabench.ledger import Record
from affectbench_toolkit.codabench.rescoring import PhaseEntries
from affectbench_toolkit.codabench.site import LiveCompetition


@dataclass
class Update:
    """Looks at the site, and changes nothing until `make` is called."""

    client: Client
    live: LiveCompetition
    bundle: BuiltBundle
    ledger: Mapping[int, Record]
    rescore: bool
    public: bool
    patience: float

    def __post_init__(self) -> None:
        client, live, bundle = self.client, self.live, self.bundle
        self._history = History(client)
        diff = BundleDiff(live, bundle, self._history)
        self.changes = diff.changes()
        self._outdated = {change.rescores for change in self.changes if change.rescores}
        self.changes += replaced.deletions(
            self._history, live.dataset_keys, bundle, bool(self._outdated), self.patience
        )
        if self.public and not live.published:
            make = partial(site.change_competition, client, {"published": True})
            risks = exposure.of_bundle(bundle) + [exposure.QUEUE] * bool(live.queue)
            risks += replaced.kept(self._history, bundle)
            self.changes.append(Change(["Competition: private -> public"], make, risks=risks))
        # Entries count by the new dates: the same update may move the deadline.
        self.phases = {
            p.name: PhaseEntries(client, p, bundle, self.ledger, p.name in self._outdated)
            for p in map(diff.afterwards, live.phases)
            if self.rescore or p.name in self._outdated
        }

    @property
    def lines(self) -> list[str]:
        """What will be done, a line for each thing."""
        lines = [line for change in self.changes for line in change.lines]
        if self.rescore:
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
            if self.rescore:
                risks += phase.locked_out()
        return list(dict.fromkeys(risks))

    def make(self) -> None:
        """Change the site."""
        given = Given.of(self.bundle)
        if self.changes or self._history.given[-1:] != [given]:
            self._history.begin(given, self.live.dataset_keys)
        for change in self.changes:
            change.make()
        self._history.end()
        for name in self._outdated:
            self.phases[name].note_change()
