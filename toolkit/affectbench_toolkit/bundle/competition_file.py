"""Read `competition.yaml`, and collect the faults and notes that checks make on it."""

from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from affectbench.declarations import BUILT_IN
from affectbench.declarations.resolver import COMPETITION, Challenge
from affectbench.errors import OrganizerError
from affectbench_toolkit.bundle.schema import Competition, Place, explain, is_ignored
from affectbench_toolkit.challenge.overlay import Overlay


class CompetitionFile(Challenge):
    """A challenge that is being checked."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.faults: list[str] = []
        self.notes: list[str] = []
        self.track_names = {*BUILT_IN, *self.declarations}
        """Tracks that are declared only beside their labels are added when those are loaded."""
        if not (folder / COMPETITION).is_file():
            raise OrganizerError(
                f"there is no {COMPETITION} in {folder.resolve()}. Go to a challenge folder, or "
                "make one with `affectbench init DIR`."
            )

    @cached_property
    def content(self) -> dict[str, Any]:
        """The file as plain Python."""
        if not self.root.is_mapping:
            self.root.fail("write one `name: value` a line.")
        return self.root.value

    @cached_property
    def stated(self) -> Competition:
        """The content, if every key and value has the right form."""
        read = {key: value for key, value in self.content.items() if not is_ignored(key)}
        for key in (key for key in self.content if key not in read):
            self.note((str(key),), "neither Codabench nor affectbench reads this key")
        try:
            return Competition.model_validate(read)
        except ValidationError as invalid:
            for error in invalid.errors():
                self.fault(error["loc"], *explain(error))
        raise self._refusal()

    @cached_property
    def overlay(self) -> Overlay:
        """The files that bundles are made of."""
        return Overlay(self.folder, self.root.at("affectbench", "omit").value)

    def fault(self, place: Place, problem: str, fix: str) -> None:
        """Record what stops the build."""
        self.faults.append(f"{self.root.at(*place).where}: {problem}. Fix: {fix}.")

    def note(self, place: Place, text: str) -> None:
        """Record what works but may not be meant."""
        self.notes.append(f"{self.root.at(*place).where}: {text}.")

    def stop_at_faults(self) -> None:
        """Raise all faults so far, if there are any."""
        if self.faults:
            raise self._refusal()

    def _refusal(self) -> OrganizerError:
        return OrganizerError("\n".join(["nothing was built.", *dict.fromkeys(self.faults)]))
