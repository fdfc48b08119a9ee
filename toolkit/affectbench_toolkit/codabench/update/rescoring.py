"""What new labels mean for the entries already made, and how those are scored again."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from affectbench.api.loading import load_manifests, load_references
from affectbench.errors import Rejected
from affectbench.problems import printable
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.built_bundle import PHASE_SETTINGS, BuiltBundle
from affectbench_toolkit.codabench.client import Client, SiteError, turns
from affectbench_toolkit.codabench.entries.counting import Counting, ScoredEntry
from affectbench_toolkit.codabench.entries.ledger import Ledger
from affectbench_toolkit.codabench.entries.posting import Poster
from affectbench_toolkit.terminal import warn


@dataclass
class PhaseEntries:
    """One phase's entries during an update. With `changes`, the update outdates all so far."""

    client: Client
    phase: site.LivePhase
    bundle: BuiltBundle
    ledger: Ledger
    changes: bool

    def __post_init__(self) -> None:
        name, stated = self.phase.name, self.bundle.content
        self.name, self._path = printable(name), Path(str(self.bundle.archive.filename))
        is_decided = bool(stated.private.get(name)) and self.phase.is_over(self.client.clock)
        self._is_posted = name in stated.blind or is_decided
        """Whether its scores come from `post`, so that the site's own would undo them."""
        self._read()
        self._last_outdated = max((e.id for e in self._entries), default=0) if self.changes else 0

    def _list(self) -> None:
        self._entries = [e for e in site.entries(self.client).values() if e.phase == self.phase.id]

    def _read(self) -> None:
        self._list()
        # `collect` and `post` tell why an entry does not count.
        counting = Counting(self.client, self.phase, self.ledger, lambda _: None)
        self._counting = list({f.entry.owner: f for f in counting.scored(self._entries)}.values())

    def note_change(self) -> None:
        """Look again after the task was changed: entries went on arriving until then."""
        phases = site.competition(self.client, site.LiveCompetition).phases
        self.phase = next(phase for phase in phases if phase.id == self.phase.id)
        self._read()
        until = self.phase.tasks[0].changed_at + site.CLOCK_STEP
        earlier = [entry.id for entry in self._entries if entry.created_when <= until]
        self._last_outdated = max([self._last_outdated, *earlier])

    def outdated(self) -> list[ScoredEntry]:
        """Each account's counting entry, unless the board shows it as it is scored now."""
        # `post` can use any row of the team.
        is_current = self._shown if self._is_posted else self._is_current
        return [found for found in self._counting if not is_current(found)]

    def due(self) -> list[ScoredEntry]:
        """Those to run again. A re-run reads the upload, so that must be what was sent."""
        return [found for found in self.outdated() if not found.upload.has_changed]

    def _overwritten(self) -> list[ScoredEntry]:
        return [f for f in self._counting if not self._is_posted and f.upload.has_changed]

    @cached_property
    def _poster(self) -> Poster:
        references = load_references(self._path, phase=self.phase.name)
        return Poster(self.client, self.bundle.board, references)

    def _shown(self, found: ScoredEntry) -> list[site.Entry]:
        return [e for e in self._entries if e.on_leaderboard and e.owner == found.entry.owner]

    def _is_current(self, found: ScoredEntry) -> bool:
        entry = found.entry
        return entry.on_leaderboard and not entry.is_unscored and self._is_since_change(entry)

    def _is_since_change(self, entry: site.Entry) -> bool:
        # Participants can set an entry's date, so one in the future proves nothing.
        return (
            entry.id > self._last_outdated
            and all(task.changed_at <= entry.created_when for task in self.phase.tasks)
            and entry.created_when <= self.client.clock + site.CLOCK_STEP
        )

    def _under_way(self) -> dict[str, int]:
        """By account, a run that will bring the board up to date, such as an earlier update's."""
        return {e.owner: e.id for e in self._entries if e.is_running and self._is_since_change(e)}

    def lines(self) -> Iterator[str]:
        """What `rescore` will do."""
        under_way = self._under_way()
        for found in self.due():
            if run := under_way.get(found.entry.owner):
                yield f"{self.name}: wait for entry {run} of '{found.team}'"
            else:
                yield f"{self.name}: run entry {found.entry.id} of '{found.team}' again"
        for found in self._overwritten():
            if self._poster.post(self._poster.scores(found), self._shown(found), dry_run=True):
                yield f"{self.name}: score entry {found.entry.id} of '{found.team}' as it was sent"

    def invalid_entries(self) -> Iterator[str]:
        """Messages that name the counting entries which the bundle rejects, by cause."""
        manifests = load_manifests(self._path, phase=self.phase.name) if self._counting else {}
        rejected = {}
        for found in self._counting:
            try:
                found.checked(manifests)
            except SiteError as error:
                yield f"An entry could not be checked against the bundle. {error}"
            except Rejected as rejection:
                rejected[f"{found.entry.id} of '{found.team}'"] = rejection.problems[0].kind
        if rejected:
            causes = ". ".join(sorted(set(rejected.values())))
            yield (
                f"Entries in {self.name} would become invalid: {', '.join(rejected)}. {causes}. To "
                "withdraw an item, keep its row in labels.csv and set its column `scored` to no."
            )

    def locked_out(self) -> Iterator[str]:
        """Whom one more run would lock out, and how to make room."""
        used = [entry for entry in self._entries if entry.status != site.FAILED]
        today = [entry for entry in used if entry.created_when.date() == self.client.clock.date()]
        under_way = self._under_way()
        due = [found for found in self.due() if found.entry.owner not in under_way]
        for key, entries, span in (
            ("max_submissions_per_person", used, "for good"),
            ("max_submissions_per_day", today, "until 00:00 UTC"),
        ):
            limit = self.phase.model_dump()[key]
            owners = [entry.owner for entry in entries]
            locked = [f"'{f.team}'" for f in due if owners.count(f.entry.owner) + 1 == limit]
            if limit and locked and not self.phase.is_over(self.client.clock):
                yield (
                    "The site counts a re-run against the team's quota. That would lock "
                    f"{', '.join(locked)} out of {self.name} {span}. To make room, set "
                    f"{PHASE_SETTINGS[key]} to {limit + 1} in competition.yaml and build again."
                )

    def rescore(self, patience: float) -> None:
        """Run the due entries again, wait for them, and tell what is still wrong on the board."""
        owners = {found.entry.owner for found in self.due()}
        if not self._is_posted:
            # A run that began before the change will end with an outdated score.
            running = (e for e in self._entries if e.is_under_way(self.client.clock))
            owners |= {entry.owner for entry in running if not self._is_since_change(entry)}
        waiting, busy = set(owners), set(owners)
        runs: dict[int, ScoredEntry] = {}
        for is_late in turns(patience) if owners else ():
            # The run that ends last takes the board, so an account's other runs must end first.
            # They are "Finished" a moment before their scores are stored: hence two idle polls.
            self._list()
            was_busy, busy = busy, owners & {e.owner for e in self._entries if e.is_running}
            if ready := waiting - busy - was_busy:
                self._read()
                for found in (found for found in self.due() if found.entry.owner in ready):
                    path = f"/submissions/{found.entry.id}/re_run_submission/"
                    runs[self.client.call("POST", path, once=True)["id"]] = found
                waiting, busy = waiting - ready, busy | ready
            elif not busy and not was_busy:
                break
            elif busy and is_late:
                raise SiteError(
                    f"Entries of {', '.join(sorted(busy))} are still running in {self.name}. "
                    "Run the same command again to finish: it scores no entry twice."
                )

        scored = {entry.id for entry in self._entries if entry.scores}
        for run, found in runs.items():
            if run in scored:
                click.echo(f"{found} in {self.name} was scored again, as entry {run}.")
            else:
                warn(
                    f"{found} failed when it was run again, as entry {run}: see its log on the "
                    "site. The leaderboard still shows its old score."
                )
        if runs:
            # An upload may have changed while its run was waiting.
            self._read()
        for found in self._overwritten():
            self._poster.post(self._poster.scores(found), self._shown(found))
            warn(
                f"{found} had its upload changed after it was sent. What was sent counts: it was "
                "scored on this machine."
            )
        counted = {found.entry.owner for found in self._counting}
        for entry in self._entries:
            if entry.on_leaderboard and entry.owner not in counted:
                warn(
                    f"Entry {entry.id} of {entry.owner} is on the leaderboard of {self.name} but "
                    "does not count (`collect` says why). Delete it on the site."
                )
