"""What the audit can find only by knowing a corpus."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from affectbench.reference import Reference


@dataclass(frozen=True)
class AuditHooks:
    """For one track."""

    oddities: Callable[[Reference], Iterable[str]] = lambda _: ()
    """Sentences on what the organizer should look at."""
    subjects: Callable[[Reference], Iterable[str]] = lambda _: ()
    """Who was recorded, read from the ids. A column of `labels.csv` that says so comes first."""
    subjects_name: str = "subjects"
