"""What the caller says about a model's output, and what is said back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from affectbench.problems import Findings

ClassOrder = Sequence[str | None] | Mapping[int, str | None]
Range = Sequence[float]
Unit = Literal["frames", "seconds", "milliseconds"]


@dataclass(frozen=True)
class Options:
    """The keywords of `write_entry`, which explains them."""

    ids: Any
    columns: Sequence[str] | None
    classes: ClassOrder | Mapping[str, ClassOrder] | None
    logits: bool
    rescale: Range | Mapping[str, Range] | None
    hop: float | None
    offset: float
    unit: Unit


@dataclass
class Notes:
    """What was changed so far, and the warnings about it."""

    changes: list[str] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)

    def say(self, change: str) -> None:
        """Record a change once, however many datasets it was made in."""
        if change not in self.changes:
            self.changes.append(change)
