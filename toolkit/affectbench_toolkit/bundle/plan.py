"""What one bundle is about. It holds no label, so pages and kits made from it cannot leak one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from affectbench.reference import Manifest
from affectbench.track import Score
from affectbench_toolkit.challenge.overlay import Overlay


@dataclass(frozen=True)
class PlannedPhase:
    """A phase as participants see it. Times are in UTC, and None means no limit."""

    name: str
    folder: str
    """The name of its folder of labels, which another phase may use too."""
    start: str
    end: str | None
    daily: int | None
    total: int | None
    model_seconds: int
    """How long a code entry may run."""
    manifests: dict[str, Manifest]
    blind: bool
    """The site has no labels, and only accepts or rejects entries."""
    withheld: bool
    """Neither the kit nor the site has its items yet."""
    private: list[str]
    """The tracks with private rows, of which the site scores only the others."""
    has_media: bool
    """The site has recordings that only code entries may read."""
    hides_output: bool
    """Participants see no logs and no downloads on the site."""


@dataclass(frozen=True)
class Plan:
    """The public side of one bundle."""

    name: str
    """`all`, or the name of the one track."""
    overlay: Overlay
    competition: dict[str, Any]
    """The bundle's own `competition.yaml`, narrowed to its tracks and phases."""
    phases: list[PlannedPhase]
    scores: Mapping[str, Sequence[Score]]
    """By track, the scores that the site may show in some phase."""
    demo: bool
    code_entries: bool
    gate: bool

    @property
    def folders(self) -> dict[str, PlannedPhase]:
        """One phase for each folder of labels."""
        return {phase.folder: phase for phase in self.phases}

    @property
    def primary_column(self) -> dict[str, Any]:
        """The leaderboard's column that ranks."""
        board = self.competition["leaderboards"][0]
        return board["columns"][board["primary_index"]]

    @property
    def tracks(self) -> dict[str, Manifest]:
        """Each track of the bundle, with the manifest of its last phase."""
        return {name: m for phase in self.phases for name, m in phase.manifests.items()}
