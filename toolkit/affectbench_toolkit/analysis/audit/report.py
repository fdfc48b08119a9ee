"""What an audit is made of."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    """A titled table, or a sentence in its place, with what to look at in it."""

    title: str
    about: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    alerts: Sequence[str] = ()
    text_columns: int = 1
    """So many columns come before the numbers."""


@dataclass(frozen=True)
class Chapter:
    """The audit of one track in one phase."""

    phase: str
    track: str
    size: str
    alerts: list[str]
    """All that the organizer should look at, with the sections' own."""
    sections: list[Section]


@dataclass(frozen=True)
class Audit:
    """The whole report. It quotes labels, so it is the organizer's alone."""

    chapters: list[Chapter]
    overlap: Section

    @property
    def alerts(self) -> dict[str, Sequence[str]]:
        """What to look at before launch, under the phase and track that it concerns."""
        found = {f"{chapter.phase}/{chapter.track}": chapter.alerts for chapter in self.chapters}
        places = {**found, "Across phases": self.overlap.alerts}
        return {place: alerts for place, alerts in places.items() if alerts}
