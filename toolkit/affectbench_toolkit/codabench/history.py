"""What we last gave a competition, so that an edit made on the site can be told from our own.

At first the published bundle says it. `update` then keeps a record in the description of an
empty, private dataset. It writes the new one before any change and deletes the old ones after the
last, so after a kill the values of both count as ours.
"""

import json
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from affectbench.declarations.resolver import resolve
from affectbench.reference import bundles
from affectbench.track import Track
from affectbench_toolkit.codabench import datasets, differences, site
from affectbench_toolkit.codabench.built_bundle import BuiltBundle
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.differences import Field

BLIND_FILE = "manifests.zip"
"""The name under which `update` uploads a blind phase's reference data."""


class PhaseGiven(BaseModel):
    """A bundle's phase, without its items or labels."""

    blind: bool
    private: list[str]
    """The tracks with private rows."""
    fingerprints: dict[str, str]
    declarations: dict[str, dict[Literal["track.yaml", "settings.yaml"], str]]

    def track(self, name: str) -> Track:
        """One of its tracks."""
        with tempfile.TemporaryDirectory() as folder:
            for file, text in self.declarations[name].items():
                Path(folder, file).write_bytes(text.encode())
            return resolve(name, Path(folder))


class Given(BaseModel):
    """What is remembered of one bundle."""

    phases: dict[str, PhaseGiven]
    digests: dict[str, str]

    @classmethod
    def of(cls, bundle: BuiltBundle) -> Self:
        """A bundle's."""
        phases = {
            name: {
                "blind": name in bundle.content.blind,
                "private": bundle.content.private.get(name, []),
                "fingerprints": {k: bundle.fingerprint(p, k) for p, k in bundle.paths if p == name},
                "declarations": bundle.declarations(name),
            }
            for name in bundle.phases
        }
        values = differences.of_bundle(bundle).items()
        digests = {json.dumps(field): differences.digest(value) for field, value in values}
        return cls.model_validate({"phases": phases, "digests": digests})

    @property
    def tracks(self) -> dict[str, PhaseGiven]:
        """Each track's name, with its last phase."""
        return {name: phase for phase in self.phases.values() for name in phase.declarations}

    def has(self, field: Field, value: Any) -> bool:
        """Whether the bundle gave the field that value."""
        absent = differences.digest(None)
        return self.digests.get(json.dumps(field), absent) == differences.digest(value)


class _Record(BaseModel):
    format: Literal[1] = 1
    given: Given
    held: list[str] = []
    """The keys of the competition's datasets when the record was written."""
    has_past: bool = True
    """False if nothing told what the site held then, so that `given` may not describe it."""


class History:
    """The bundles that one competition was given since the last update that ended."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.prefix = f"affectbench competition {client.competition}: "
        """Starts the name of each dataset that `update` makes."""

    def _records(self) -> list[tuple[datasets.Owned, _Record]]:
        found = []
        for dataset in datasets.owned(self.client, _type="dataset"):
            if dataset.name.startswith(f"{self.prefix}record"):
                with suppress(ValidationError):
                    found.append((dataset, _Record.model_validate_json(dataset.description or "")))
        return found

    @cached_property
    def _recorded(self) -> list[_Record]:
        return [record for _, record in self._records()]

    @cached_property
    def _published(self) -> dict[str, str]:
        """The `name` and `url` of the first bundle, if the site still has it."""
        files = self.client.call("GET", f"/competitions/{self.client.competition}/get_files/")
        return files.get("bundle") or {}

    @cached_property
    def first(self) -> BuiltBundle | None:
        """What that states, if it is one of ours."""
        if "url" not in self._published:
            return None
        try:
            return BuiltBundle(datasets.open_zip(self.client, self._published["url"]))
        except (SiteError, OSError):
            raise
        except bundles.DAMAGED:
            return None

    def own_copy(self) -> datasets.Owned | None:
        """That bundle among the account's. Uploads through the web page share one name."""
        owned = datasets.owned(self.client, _type="bundle")
        named = [found for found in owned if found.name == self._published.get("name")]
        if len(named) > 1 and (began := site.upload_began(self._published["url"])):
            named = [found for found in named if abs(found.created_when - began) <= site.CLOCK_STEP]
        return named[0] if len(named) == 1 else None

    @cached_property
    def given(self) -> list[Given]:
        """Oldest first. Empty if the records and the published bundle were deleted."""
        if self._recorded:
            return [record.given for record in self._recorded]
        return [Given.of(self.first)] if self.first else []

    @property
    def held(self) -> set[str]:
        """The keys of the datasets that the competition had before those updates."""
        return {key for record in self._recorded for key in record.held}

    def phase(self, name: str, at: int = -1) -> PhaseGiven | None:
        """A phase as the latest bundle had it, or the one at that position."""
        return self.given[at].phases.get(name) if self.given else None

    def _as_published(self, phase: str) -> PhaseGiven | None:
        """Describes the datasets that came with `publish`: those have never differed since."""
        return self.phase(phase, 0) if all(r.has_past for r in self._recorded[:1]) else None

    def fingerprint(self, phase: str, kind: str, held: site.Dataset) -> str | None:
        """That of a dataset on the site. Our own uploads carry theirs."""
        if not held.was_created_by_competition:
            return held.description
        oldest = self._as_published(phase)
        return oldest.fingerprints.get(kind) if oldest else None

    def is_blind(self, phase: site.LivePhase) -> bool | None:
        """Whether the phase's task has no labels. None if nothing tells."""
        reference = phase.datasets.get("reference_data")
        if reference and not reference.was_created_by_competition:
            return reference.file_name == BLIND_FILE
        oldest = self._as_published(phase.name)
        return oldest.blind if oldest else None

    def begin(self, given: Given, held: set[str]) -> None:
        """Record a bundle before the site is changed to match it."""
        earlier = [] if self._recorded else [_Record(given=first) for first in self.given]
        new = _Record(given=given, held=sorted(held), has_past=bool(self.given))
        for record in (*earlier, new):
            name = f"{self.prefix}record"
            datasets.create(
                self.client, "public_data", "record.zip", 1, name, record.model_dump_json()
            )

    def end(self) -> None:
        """Keep the latest record alone. The oldest goes last, since `fingerprint` trusts it."""
        for dataset, _ in reversed(self._records()[:-1]):
            datasets.delete(self.client, dataset)
