"""What the toolkit knows about a corpus, beyond its tracks' declarations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from affectbench_toolkit.corpora.hooks import AuditHooks
from affectbench_toolkit.corpora.synthetic import DemoData
from affectbench_toolkit.importers.declaration import Importer


@dataclass(frozen=True)
class Corpus:
    """All that is particular to one corpus. A track needs none of it."""

    importers: Sequence[Importer]
    demo: Mapping[str, DemoData]
    """By built-in track: synthetic data that looks like the corpus's."""
    audit: Mapping[str, AuditHooks] = field(default_factory=dict)
    """By built-in track."""
