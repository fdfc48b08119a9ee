"""Find what differs between a live competition and a rebuilt bundle, and how to change it.

Each change is one call that the site takes whole or not at all, and is found by looking at the
site alone. So an update that was killed is finished by running it again.
"""

import base64
import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic_core import to_jsonable_python

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench_toolkit.codabench import datasets, differences, site
from affectbench_toolkit.codabench.built_bundle import (
    DEMO,
    PHASE_DATASETS,
    TASK_DATASETS,
    BuiltBundle,
)
from affectbench_toolkit.codabench.client import SiteError
from affectbench_toolkit.codabench.differences import LOGO, PAGE, PAGE_ORDER, Field, Values
from affectbench_toolkit.codabench.history import BLIND_FILE, History

_LARGEST_LOGO = 2**26
_GATE_OFF = (
    "This turns the gate off: new entries will run at once. To keep it, build with "
    "`affectbench: {gate: true}`."
)


@dataclass(frozen=True)
class Change:
    """One step of an update. `lines` say what it changes, and `risks` need a yes."""

    lines: list[str]
    make: Callable[[], object]
    rescores: str | None = None
    """The phase whose scores it outdates."""
    risks: Sequence[str] = ()
    undoes: Sequence[Field] = ()
    """What it overwrites of the edits made on the site."""


class BundleDiff:
    """A competition as it is, beside the bundle that it should match."""

    def __init__(
        self, competition: site.LiveCompetition, bundle: BuiltBundle, history: History
    ) -> None:
        self.client, self.competition, self.bundle = history.client, competition, bundle
        self._history = history
        self._uploaded: dict[tuple[str, str], str] = {}
        self._check_same_challenge()
        self._live_board = competition.leaderboards[0]
        url, logo = competition.logo, None
        with suppress(SiteError):
            logo = self.client.peek(url, 0, _LARGEST_LOGO).part if url else None
        self._held = differences.of_site(competition, logo or None)
        self._wanted = differences.of_bundle(bundle)

    def changes(self) -> list[Change]:
        """All that differs."""
        on_site = {phase.name: phase for phase in self.competition.phases}
        changes: list[Change] = []
        for name in self.bundle.phases:
            if name in on_site:
                changes += [*self._task(on_site[name]), *self._phase(on_site[name])]
            else:
                field = Field("Phase", "new phase", name)
                risks = list(self.bundle.risks_of(name, TASK_DATASETS))
                undoes = [field] if self._history.phase(name, 0) else []
                changes.append(Change([str(field)], partial(self._add, name), None, risks, undoes))
        return [*changes, *self._board(), *self._pages_and_settings()]

    def afterwards(self, phase: site.LivePhase) -> site.LivePhase:
        """A phase with the dates and quotas that it will have."""
        values = self._differing("Phase", phase.name)
        return phase.model_copy(update={field.key: value for field, value in values.items()})

    def _check_same_challenge(self) -> None:
        held, bundle = self.competition, self.bundle
        title = bundle.content.title.strip()
        names = [phase.name for phase in held.phases]
        tasks = [task.id for phase in held.phases for task in phase.tasks]
        given, tracks = self._history.given, bundle.content.tracks
        if given and set(given[-1].tracks) != set(tracks):
            cause = f"has {', '.join(given[-1].tracks)}, and the bundle has {', '.join(tracks)}"
            fix = "A bundle with other tracks is another challenge: `publish` it"
        elif (boards := [board.key for board in held.leaderboards]) != [bundle.board["key"]]:
            cause = f"has the leaderboard {_listed(boards)}, and the bundle '{bundle.board['key']}'"
            fix = "Give the zip of the same name as the one that you published"
        elif title.startswith(DEMO) and not held.title.startswith(DEMO):
            cause = "has real labels, and the bundle has demo labels"
            fix = "Build it again with --data"
        elif title.removeprefix(DEMO) != held.title.removeprefix(DEMO):
            cause = f"is {_listed([held.title])}, and the bundle is {_listed([title])}"
            fix = "If that is the same challenge, change the title on the site first"
        elif names != list(bundle.phases)[: len(names)]:
            cause = f"has the phases {_listed(names)}, the bundle {_listed(list(bundle.phases))}"
            fix = "`update` only adds phases at the end: rename or remove one on the site first"
        elif len(set(tasks)) < len(tasks) or any(len(phase.tasks) > 1 for phase in held.phases):
            cause = "has a phase with several tasks, or with another phase's task"
            fix = "Give each phase one task of its own on the site"
        else:
            return
        raise OrganizerError(f"competition {held.id} {cause}. {fix}. Nothing was changed.")

    def _differing(self, part: str, phase: str | None = None) -> Values:
        """The values to set. An edit on the site stays if the bundle does not mention it."""
        left_out = differences.left_out(self.bundle)
        return {
            field: self._wanted.get(field)
            for field in self._wanted | self._held
            if field.part == part and phase in (None, field.name)
            if differences.digest(self._held.get(field))
            != differences.digest(self._wanted.get(field))
            if field not in left_out or not self._was_edited(field)
        }

    def _was_edited(self, field: Field) -> bool:
        return not any(given.has(field, self._held.get(field)) for given in self._history.given)

    def _setting(self, values: Values, make: Callable[[], object]) -> Iterator[Change]:
        lines = [differences.line(f, self._held.get(f), new) for f, new in values.items()]
        is_gate_off = values.get(Field("Competition", "auto_run_submissions"))
        undoes = list(filter(self._was_edited, values))
        if lines:
            yield Change(lines, make, None, [_GATE_OFF] if is_gate_off else [], undoes)

    def _replacing(self, phase: site.LivePhase, kinds: Sequence[str]) -> dict[Field, bool]:
        """The datasets to replace, each with whether it was set or removed on the site."""
        found = {}
        for kind in kinds:
            held = phase.datasets.get(kind)
            mark = held and (self._history.fingerprint(phase.name, kind, held) or "unknown")
            if mark == self.bundle.fingerprint(phase.name, kind):
                continue
            if held:
                is_ours = held.was_created_by_competition or str(mark).startswith("affectbench ")
            else:
                oldest = self._history.phase(phase.name, 0)
                is_ours = not (oldest and kind in oldest.fingerprints)
            found[Field("Phase", kind, phase.name)] = not is_ours
        return found

    def _task(self, phase: site.LivePhase) -> Iterator[Change]:
        held, replacing = phase.datasets, self._replacing(phase, TASK_DATASETS)
        kinds = [field.key for field in replacing]
        lines = list(map(str, replacing))
        added = (field for field in self._wanted if field not in self._held)
        if new := [field.name for field in added if field.key == differences.COLUMN]:
            lines.append(f"{printable(phase.name)}: scores for {', '.join(new)}")

        def make() -> None:
            # A key that is left out of the call becomes null.
            body = {kind: held[kind].key if kind in held else None for kind in TASK_DATASETS}
            body |= {kind: self._upload(phase, kind) for kind in kinds}
            # `--rescore` takes this date as the line between old scores and new ones.
            body["created_when"] = self.client.clock.isoformat()
            if phase.tasks:
                self.client.call("PATCH", f"/tasks/{phase.tasks[0].id}/", body)
                return
            stated = self.bundle.tasks[phase.name]
            body |= {"name": stated["name"], "description": stated.get("description")}
            key = self.client.call("POST", "/tasks/", body)["key"]
            self.client.call("PATCH", f"/phases/{phase.id}/", {"tasks": [key]})

        if lines:
            oldest = self._history.phase(phase.name, 0)
            was_kept_home = bool(self._history.is_blind(phase) or (oldest and oldest.private))
            risks = list(self.bundle.risks_of(phase.name, kinds, was_kept_home))
            yield Change(lines, make, phase.name, risks, list(filter(replacing.get, replacing)))

    def _phase(self, phase: site.LivePhase) -> Iterator[Change]:
        def patch(body: dict[str, Any]) -> None:
            self.client.call("PATCH", f"/phases/{phase.id}/", to_jsonable_python(body))

        def replace() -> None:
            keys = {field.key: self._upload(phase, field.key) for field in replacing}
            # Tasks name their datasets by key, and phases by number.
            patch({k: v and datasets.owned(self.client, key=v)[0].id for k, v in keys.items()})

        if replacing := self._replacing(phase, PHASE_DATASETS):
            undoes = list(filter(replacing.get, replacing))
            yield Change(list(map(str, replacing)), replace, undoes=undoes)
        values = self._differing("Phase", phase.name)
        yield from self._setting(values, partial(patch, {f.key: v for f, v in values.items()}))

    def _add(self, name: str) -> None:
        """Add an empty phase, then fill it like any other."""
        phases = site.competition(self.client, site.LiveCompetition).phases
        new = self.bundle.settings(name) | {"name": self.bundle.phases[name].name}
        new |= {"index": len(phases), "tasks": [], "leaderboard": self._live_board.id}
        # A phase that is left out of the list is deleted, with its entries.
        listed = [*({"id": phase.id} for phase in phases), to_jsonable_python(new)]
        site.change_competition(self.client, {"phases": listed}, once=True)
        phase = site.competition(self.client, site.LiveCompetition).phases[-1]
        for change in (*self._task(phase), *self._phase(phase)):
            change.make()

    def _board(self) -> Iterator[Change]:
        def make() -> None:
            # A column keeps its scores only if it keeps its number.
            numbers = {column.key: {"id": column.id} for column in self._live_board.columns}
            stated = {field: v for field, v in self._wanted.items() if field.part == "Leaderboard"}
            board = {field.key: value for field, value in stated.items() if not field.name}
            board |= {"id": self._live_board.id, "key": self._live_board.key}
            board["columns"] = [
                value | {"key": field.name} | numbers.get(field.name, {})
                for field, value in stated.items()
                if field.name
            ]
            # With a leaderboard, the site wants every phase's kit and public data again.
            phases = [
                {"id": phase.id}
                | {"starting_kit": phase.starting_kit and {"value": phase.starting_kit.key}}
                | {"public_data": phase.public_data and {"value": phase.public_data.key}}
                for phase in site.competition(self.client, site.LiveCompetition).phases
            ]
            body = {"leaderboards": [board], "phases": phases}
            site.change_competition(self.client, body)

        return self._setting(self._differing("Leaderboard"), make)

    def _pages_and_settings(self) -> Iterator[Change]:
        values, content = self._differing("Competition"), self.bundle.content
        body = {f.key: value for f, value in values.items() if f.key not in (PAGE, PAGE_ORDER)}
        if len(body) < len(values):
            numbers = {page.title: {"id": page.id} for page in self.competition.pages}
            body["pages"] = [
                numbers.pop(page.title.strip(), {})
                | {"title": page.title.strip(), "content": self.bundle.text(page.file), "index": at}
                for at, page in enumerate(content.pages)
            ]
        if LOGO in body:
            logo = base64.b64encode(self.bundle.archive.read(content.image)).decode()
            body[LOGO] = json.dumps({"file_name": PurePosixPath(content.image).name, "data": logo})
        make = partial(site.change_competition, self.client, body)
        return self._setting(values, make)

    def _upload(self, phase: site.LivePhase, kind: str) -> str | None:
        """The key of a new dataset with the bundle's content. Phases share equal ones."""
        if (fingerprint := self.bundle.fingerprint(phase.name, kind)) is None:
            return None
        identity = kind, fingerprint
        if identity not in self._uploaded:
            with tempfile.TemporaryDirectory() as folder:
                is_blind = kind == "reference_data" and phase.name in self.bundle.content.blind
                path = Path(folder, BLIND_FILE if is_blind else f"{kind}.zip")
                self.bundle.write(phase.name, kind, path)
                name = self._history.prefix + kind
                key = datasets.upload(self.client, path, kind, name, fingerprint)
            self.client.call("PUT", f"/datasets/completed/{key}/")
            self._uploaded[identity] = key
        return self._uploaded[identity]


def _listed(names: list[str]) -> str:
    # Not cut short, since two long titles may differ only at their ends.
    return ", ".join(map(repr, names))
