"""What the audit tells an organizer about one thing that it found."""

from dataclasses import KW_ONLY, dataclass
from enum import IntEnum


class Severity(IntEnum):
    """Worst first."""

    LEAK = 1
    """A participant can score without solving the task."""
    FAULT = 2
    """Scores would be wrong, or missing."""
    WEAKNESS = 3
    """Scores are right, but say less than they seem to."""
    NOTE = 4

    @property
    def stops_launch(self) -> bool:
        """Whether the challenge is not ready while there is one."""
        return self <= Severity.FAULT


@dataclass(frozen=True)
class Alert:
    """One finding. Those that differ only in `what` and `example` are shown together."""

    severity: Severity
    title: str
    what: str
    _: KW_ONLY
    why: str
    action: str
    example: str = ""
    """An item to look at, unless `what` names some or concerns none. It may quote a label."""

    def __post_init__(self) -> None:
        if not (self.title and self.what and self.why and self.action):
            raise ValueError("An alert says what is wrong, why it matters and what to do.")

    def __str__(self) -> str:
        """For `bundle`, whose output others may see: without the example."""
        return f"{self.what} {self.action}"
