"""Find what differs between a live competition and a rebuilt bundle, and how to change it.

Each change is one call that the site takes whole or not at all, and is found by looking at the
site alone. So an update that was killed is finished by running it again.
"""

import base64
import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic_core import to_jsonable_python

from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench_toolkit.codabench import built_bundle, datasets, live, site
from affectbench_toolkit.codabench.built_bundle import (
    DEMO,
    PHASE_DATASETS,
    TASK_DATASETS,
    BuiltBundle,
    PhaseSettings,
)
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.differences import TITLES, changed_values, item_lines

_BLIND_FILE = "manifests.zip"
_GATE_OFF = (
    "This turns the gate off: new entries will run at once. To keep it, build with "
    "`affectbench: {gate: true}`."
)
_COLUMN_DEFAULTS = {"sorting": "desc", "hidden": False, "precision": 2}
_BOARD_DEFAULTS = {"primary_index": 0, "hidden": False}
# The API wants these in another form than the bundle has them, and they are compared apart.
_NOT_PLAIN = {"image", "terms", "pages", "phases", "leaderboards", "queue"}


@dataclass(frozen=True)
class Change:
    """One step of an update. `lines` say what it changes."""

    lines: list[str]
    make: Callable[[], object]
    rescores: str | None = None
    """The phase whose scores it outdates."""
    adds_labels: bool = False
    warnings: Sequence[str] = ()


class BundleDiff:
    """A competition as it is, beside the bundle that it should match."""

    def __init__(
        self, client: Client, competition: live.LiveCompetition, bundle: BuiltBundle
    ) -> None:
        self.client, self.competition, self.bundle = client, competition, bundle
        self._uploaded: dict[tuple[str, str], str] = {}

    @cached_property
    def _published(self) -> BuiltBundle | None:
        return built_bundle.published(self.client, self.competition.id)

    def changes(self) -> list[Change]:
        """All that differs. Raises if the bundle is not this competition's."""
        self._check_same_challenge()
        on_site = {phase.name: phase for phase in self.competition.phases}
        changes: list[Change] = []
        for name in self.bundle.phases:
            if name in on_site:
                changes += [*self._task(on_site[name]), *self._phase(on_site[name])]
            else:
                line, make = f"{printable(name)}: new phase", partial(self._add, name)
                changes.append(Change([line], make, adds_labels=not self.bundle.is_blind(name)))
        return [*changes, *self._board(), *self._pages_and_settings()]

    def _check_same_challenge(self) -> None:
        held, bundle = self.competition, self.bundle
        title = bundle.content.title.strip()
        names = [phase.name for phase in held.phases]
        tasks = [task.id for phase in held.phases for task in phase.tasks]
        tracks = self._published.tracks if self._published else bundle.tracks
        if set(tracks) != set(bundle.tracks):
            cause = f"has {', '.join(tracks)}, and the bundle has {', '.join(bundle.tracks)}"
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

    def _task(self, phase: live.LivePhase) -> Iterator[Change]:
        held = {found.type: found for task in phase.tasks for found in task.datasets}
        kinds = [kind for kind in TASK_DATASETS if self._differs(phase, kind, held.get(kind))]
        lines = [f"{printable(phase.name)}: {TITLES[kind]}" for kind in kinds]
        if self._new_columns:
            lines.append(f"{printable(phase.name)}: scores for {', '.join(self._new_columns)}")

        def make() -> None:
            # A key that is left out of the call becomes null.
            body = {kind: held[kind].key if kind in held else None for kind in TASK_DATASETS}
            body |= {kind: self._upload(phase, kind) for kind in kinds}
            # `--rescore` takes this date as the line between old scores and new ones.
            body["created_when"] = self.client.clock.isoformat()
            if phase.tasks:
                self.client.call("PATCH", f"/tasks/{phase.tasks[0].id}/", body)
                return
            stated = self.bundle.task(phase.name)
            body |= {"name": stated["name"], "description": stated.get("description")}
            key = self.client.call("POST", "/tasks/", body)["key"]
            self.client.call("PATCH", f"/phases/{phase.id}/", {"tasks": [key]})

        if lines:
            adds_labels = "reference_data" in kinds and not self.bundle.is_blind(phase.name)
            warnings = []
            is_over = self.bundle.phases[phase.name].is_over(self.client.clock)
            if adds_labels and not is_over and self._is_blind(phase, held.get("reference_data")):
                warnings.append(
                    f"{printable(phase.name)} is blind and not over yet, and this puts its labels "
                    "on the site."
                )
            yield Change(lines, make, phase.name, adds_labels, warnings)

    def _phase(self, phase: live.LivePhase) -> Iterator[Change]:
        wanted = self.bundle.phases[phase.name].model_dump(include=set(PhaseSettings.model_fields))
        settings, lines = changed_values(phase.model_dump(), wanted)
        held = {"starting_kit": phase.starting_kit, "public_data": phase.public_data}
        kinds = [kind for kind in PHASE_DATASETS if self._differs(phase, kind, held[kind])]
        lines += [TITLES[kind] for kind in kinds]

        def make() -> None:
            keys = {kind: self._upload(phase, kind) for kind in kinds}
            numbers = {
                kind: key and datasets.number(self.client, key) for kind, key in keys.items()
            }
            body = to_jsonable_python(settings | numbers)
            self.client.call("PATCH", f"/phases/{phase.id}/", body)

        if lines:
            yield Change([f"{printable(phase.name)}: {line}" for line in lines], make)

    def _add(self, name: str) -> None:
        """Add an empty phase, then fill it like any other."""
        phases = live.read(self.client, self.competition.id).phases
        new = self.bundle.phases[name].model_dump(include={"name", *PhaseSettings.model_fields})
        new |= {"index": len(phases), "tasks": [], "leaderboard": self._live_board.id}
        # A phase that is left out of the list is deleted, with its entries.
        listed = [*({"id": phase.id} for phase in phases), to_jsonable_python(new)]
        site.change_competition(self.client, self.competition.id, {"phases": listed}, once=True)
        phase = live.read(self.client, self.competition.id).phases[-1]
        for change in (*self._task(phase), *self._phase(phase)):
            change.make()

    @property
    def _live_board(self) -> live.LiveBoard:
        return self.competition.leaderboards[0]

    @property
    def _new_columns(self) -> list[str]:
        known = {column.key for column in self._live_board.columns}
        return [c["key"] for c in self.bundle.board["columns"] if c["key"] not in known]

    def _board(self) -> Iterator[Change]:
        held = self._live_board
        known = {column.key: column.model_dump() for column in held.columns}
        columns = [_COLUMN_DEFAULTS | column for column in self.bundle.board["columns"]]
        stated = _BOARD_DEFAULTS | self.bundle.board
        stated = {key: value for key, value in stated.items() if key not in ("columns", "index")}
        lines = changed_values(held.model_dump(), stated)[1]
        lines += item_lines("column", known, {column["key"]: column for column in columns})

        def make() -> None:
            # A column keeps its scores only if it keeps its number.
            kept = [c | {"id": known[c["key"]]["id"]} if c["key"] in known else c for c in columns]
            # With a leaderboard, the site wants every phase's kit and public data again.
            phases = [
                {"id": phase.id}
                | {"starting_kit": phase.starting_kit and {"value": phase.starting_kit.key}}
                | {"public_data": phase.public_data and {"value": phase.public_data.key}}
                for phase in live.read(self.client, self.competition.id).phases
            ]
            body = {"leaderboards": [stated | {"id": held.id, "columns": kept}], "phases": phases}
            site.change_competition(self.client, self.competition.id, body)

        if lines:
            yield Change([f"Leaderboard: {line}" for line in lines], make)

    def _pages_and_settings(self) -> Iterator[Change]:
        held, bundle = self.competition.model_dump(), self.bundle
        stated = bundle.content.model_dump(exclude=_NOT_PLAIN)
        stated = {key: value for key, value in stated.items() if key in held}
        body, lines = changed_values(held, stated | {"terms": bundle.text(bundle.content.terms)})

        pages: list[dict[str, Any]] = [
            {"title": page.title.strip(), "content": bundle.text(page.file), "index": index}
            for index, page in enumerate(bundle.content.pages)
        ]
        old = sorted(held["pages"], key=lambda page: page["index"])
        if len(old) != len(pages) or any(
            changed_values(*p)[0] for p in zip(old, pages, strict=True)
        ):
            by_title = [{page["title"]: page for page in side} for side in (old, pages)]
            lines += item_lines("page", *by_title) or ["pages"]
            numbers = {page["title"]: {"id": page["id"]} for page in old}
            body["pages"] = [numbers.pop(page["title"], {}) | page for page in pages]

        logo = bundle.archive.read(bundle.content.image)
        if logo != self._live_logo(len(logo)):
            name = PurePosixPath(bundle.content.image).name
            body["logo"] = json.dumps({"file_name": name, "data": base64.b64encode(logo).decode()})
            lines.append("logo")
        if lines:
            make = partial(site.change_competition, self.client, self.competition.id, body)
            warnings = [_GATE_OFF] if body.get("auto_run_submissions") else []
            yield Change([f"Competition: {line}" for line in lines], make, warnings=warnings)

    def _live_logo(self, most: int) -> bytes | None:
        try:
            url = self.competition.logo
            return self.client.read_part(url, 0, most + 1)[0] if url else None
        except SiteError:
            return None

    def _differs(self, phase: live.LivePhase, kind: str, held: live.Dataset | None) -> bool:
        """Our uploads carry their fingerprint. The first ones are those of the published bundle."""
        wanted = self.bundle.part(phase.name, kind)
        if not (held and wanted):
            return bool(held or wanted)
        if held.was_created_by_competition:
            first = self._published and self._published.part(phase.name, kind)
            return not first or first.fingerprint != wanted.fingerprint
        return held.description != wanted.fingerprint

    def _is_blind(self, phase: live.LivePhase, reference: live.Dataset | None) -> bool:
        if reference and reference.was_created_by_competition:
            return bool(self._published and self._published.is_blind(phase.name))
        return bool(reference and reference.file_name == _BLIND_FILE)

    def _upload(self, phase: live.LivePhase, kind: str) -> str | None:
        """The key of a new dataset with the bundle's content. Phases share equal ones."""
        if (part := self.bundle.part(phase.name, kind)) is None:
            return None
        identity = kind, part.fingerprint
        if identity not in self._uploaded:
            with tempfile.TemporaryDirectory() as folder:
                is_blind = kind == "reference_data" and self.bundle.is_blind(phase.name)
                part.write(path := Path(folder, _BLIND_FILE if is_blind else f"{kind}.zip"))
                key = datasets.upload(self.client, path, *identity)
            datasets.complete(self.client, key)
            self._uploaded[identity] = key
        return self._uploaded[identity]


def _listed(names: list[str]) -> str:
    # Not cut short, since two long titles may differ only at their ends.
    return ", ".join(map(repr, names))
