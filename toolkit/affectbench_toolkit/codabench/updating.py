"""The plan of one `update`: the changes, the entries to score again, and what to warn of."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from affectbench_toolkit.codabench import exposure, site
from affectbench_toolkit.codabench.built_bundle import BuiltBundle
from affectbench_toolkit.codabench.changes import BundleDiff, Change
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.ledger import Record
from affectbench_toolkit.codabench.live import LiveCompetition
from affectbench_toolkit.codabench.rescoring import PhaseEntries


class Update:
    """Looks at the site, and changes nothing until each of its `changes` is made."""

    def __init__(
        self,
        client: Client,
        live: LiveCompetition,
        bundle: BuiltBundle,
        ledger: Mapping[int, Record],
        *,
        rescore: bool,
        public: bool,
    ) -> None:
        self._client, self._live, self._bundle, self._rescore = client, live, bundle, rescore
        self.changes = BundleDiff(client, live, bundle).changes()
        self._outdated = {change.rescores for change in self.changes if change.rescores}
        self._goes_public = public and not live.published
        if self._goes_public:
            make = partial(site.change_competition, client, live.id, {"published": True})
            self.changes.append(Change(["Competition: private -> public"], make))
        self.phases = {
            p.name: PhaseEntries(
                client, live.id, p, bundle, ledger, changes=p.name in self._outdated
            )
            for p in live.phases
            if rescore or p.name in self._outdated
        }

    @property
    def lines(self) -> list[str]:
        """What will be done, a line for each thing."""
        lines = [line for change in self.changes for line in change.lines]
        if self._rescore:
            lines += [line for phase in self.phases.values() for line in phase.lines()]
        return lines

    def warnings(self, bundle_path: Path) -> list[str]:
        """What the organizer should know before anything is done."""
        warnings = [warning for change in self.changes for warning in change.warnings]
        for name, phase in self.phases.items():
            if name in self._outdated:
                warnings += phase.invalid_entries(bundle_path)
            if self._rescore:
                warnings += phase.quota_warnings()
        new_labels = any(change.adds_labels for change in self.changes)
        if self._bundle.has_labels and (self._goes_public or (self._live.published and new_labels)):
            warnings += exposure.warnings(self._client)
        return warnings
