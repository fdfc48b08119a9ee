"""What the toolkit knows about a corpus, beyond its tracks' declarations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from affectbench.reference import Reference
from affectbench_toolkit.corpora.synthetic import DemoData
from affectbench_toolkit.importers.importer import Importer


@dataclass(frozen=True)
class AuditHooks:
    """What the audit of a track can find only by knowing its corpus."""

    oddities: Callable[[Reference], Iterable[str]] = lambda _: ()
    """Sentences on what the organizer should look at."""
    subjects: Callable[[Reference], Iterable[str]] = lambda _: ()
    """Who was recorded, read from the ids. A column of `labels.csv` that says so comes first."""
    subjects_name: str = "subjects"


@dataclass(frozen=True)
class Corpus:
    """All that is particular to one corpus. A track needs none of it."""

    importers: Sequence[Importer]
    demo: Mapping[str, DemoData] = field(default_factory=dict)
    """By built-in track: synthetic data that looks like the corpus's."""
    audit: Mapping[str, AuditHooks] = field(default_factory=dict)
    """By built-in track."""
