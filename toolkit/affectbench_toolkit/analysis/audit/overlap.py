"""Items and subjects that are in several phases of a track."""

from itertools import combinations

import pandas as pd

from affectbench.kinds.ids import numbered_name
from affectbench.reference import Reference
from affectbench.track import DATASET
from affectbench_toolkit.analysis.audit.further_columns import SUBJECT
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.importers.corpora import audit_hooks
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

Phases = dict[str, tuple[Reference, pd.DataFrame]]
"""A track's labels in each phase, with what `further_columns` gives for them."""


def _items(reference: Reference) -> set[tuple[str, ...]]:
    ids = reference.manifest.items[list(reference.track.id)].drop_duplicates()
    return set(map(tuple, ids.to_numpy().tolist()))


def _subjects(reference: Reference, further: pd.DataFrame) -> set[str]:
    if SUBJECT.name not in further:
        return set(audit_hooks(reference.track).subjects(reference))
    if not reference.track.datasets:
        return set(map(numbered_name, further[SUBJECT.name].unique())) - {""}
    # Each dataset numbers its own subjects.
    pairs = further[[DATASET, SUBJECT.name]].drop_duplicates().to_numpy()
    return {f"{of.casefold()} {numbered_name(name)}" for of, name in pairs if name}


def overlap(by_track: dict[str, Phases]) -> Section:
    """A row for each two phases of a track."""
    rows, alerts = [], []
    for name, phases in by_track.items():
        for (first, one), (second, other) in combinations(phases.items(), 2):
            both, noun = f"in both {first} and {second}", audit_hooks(one[0].track).subjects_name
            if items := _items(one[0]) & _items(other[0]):
                alerts.append(
                    Alert(
                        Severity.LEAK,
                        "Items are in two phases",
                        f"{name}: items {both}: {len(items):,}.",
                        why="What a team learns of their labels in one phase, it can use in the "
                        "other.",
                        action="Keep each item in one phase. If different items merely share an "
                        "id, rename them.",
                        example="/".join(min(items)),
                    )
                )
            known = _subjects(*one), _subjects(*other)
            if subjects := sorted(known[0] & known[1]):
                alerts.append(
                    Alert(
                        Severity.WEAKNESS,
                        "The same people are in two phases",
                        f"{name}: {noun} {both}: {listed(subjects)}.",
                        why="A system tuned to them in one phase scores better in the other than "
                        "it would on new people.",
                        action="Move each to one phase, or say in your paper that the phases share "
                        "them.",
                    )
                )
            count = f"{len(subjects):,} {noun}" if all(known) else "not known"
            rows.append((name, f"{first}, {second}", f"{len(items):,}", count))
    header, about = ("Track", "Phases", "Items", "Subjects"), "No track has two phases."
    return Section("Shared between phases", "" if rows else about, header, rows, alerts, 2)
