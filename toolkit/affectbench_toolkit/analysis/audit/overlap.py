"""Items and subjects that are in several phases of a track."""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from affectbench.kinds.ids import numbered_name
from affectbench.reference import Reference
from affectbench.track import DATASET
from affectbench_toolkit.analysis.audit.further_columns import SUBJECT
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.importers.corpora import audit_hooks
from affectbench_toolkit.showing.sentences import listed

_SAME_IDS = "This goes by their ids, so it does no harm if each phase numbers its own."


@dataclass(frozen=True)
class Contents:
    """What one phase of a track holds, which no other phase should."""

    phase: str
    items: set[tuple[str, ...]]
    subjects: set[str]
    subjects_name: str


def contents_of(phase: str, reference: Reference, further: pd.DataFrame) -> Contents:
    """`further` is what `further_columns` gives."""
    track, hooks = reference.track, audit_hooks(reference.track)
    ids = reference.manifest.items[list(track.id)].drop_duplicates()
    subjects = set(hooks.subjects(reference))
    if SUBJECT.name in further and track.datasets:
        # Each dataset numbers its own subjects.
        pairs = further[[DATASET, SUBJECT.name]].drop_duplicates().to_numpy()
        subjects = {f"{of.casefold()} {numbered_name(name)}" for of, name in pairs if name}
    elif SUBJECT.name in further:
        subjects = set(map(numbered_name, further[SUBJECT.name].unique())) - {""}
    return Contents(phase, set(map(tuple, ids.to_numpy().tolist())), subjects, hooks.subjects_name)


def overlap(by_track: dict[str, list[Contents]]) -> Section:
    """A row for each two phases of a track."""
    rows, alerts = [], []
    for name, phases in by_track.items():
        for one, other in combinations(phases, 2):
            both = f"in both {one.phase} and {other.phase}"
            items, subjects = one.items & other.items, sorted(one.subjects & other.subjects)
            if items:
                alerts.append(f"{name}: items {both}: {len(items):,}. {_SAME_IDS}")
            if subjects:
                alerts.append(f"{name}: {one.subjects_name} {both}: {listed(subjects)}.")
            are_known = one.subjects and other.subjects
            count = f"{len(subjects):,} {one.subjects_name}" if are_known else "not known"
            rows.append((name, f"{one.phase}, {other.phase}", f"{len(items):,}", count))
    header, about = ("Track", "Phases", "Items", "Subjects"), "No track has two phases."
    return Section("Shared between phases", "" if rows else about, header, rows, alerts, 2)
