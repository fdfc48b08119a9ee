"""What one bundle is about. It holds no label, so pages and kits made from it cannot leak one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from affectbench.reference import Manifest


@dataclass(frozen=True)
class Plan:
    """The public side of one bundle."""

    name: str
    """`all`, or the name of the one track."""
    folder: Path
    """The challenge folder, with `pages/`, `logos/` and `starting_kit/`."""
    competition: dict[str, Any]
    """The bundle's own `competition.yaml`, narrowed to its tracks and phases."""
    manifests: dict[str, dict[str, Manifest]]
    """By phase folder, in the order of `competition["phases"]`, then by track."""
    demo: bool
    code_entries: bool
    gate: bool

    @property
    def tracks(self) -> dict[str, Manifest]:
        """Each track of the bundle, with the manifest of its last phase."""
        return {name: m for phase in self.manifests.values() for name, m in phase.items()}


def model_seconds(phase: dict[str, Any]) -> int:
    """A code entry's time in a phase: the phase's limit, less what the worker needs around it."""
    limit: int = phase.get("execution_time_limit", 600)
    return limit - min(30, limit // 2)
