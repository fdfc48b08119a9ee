"""Audit every phase of a data folder, and what the phases share."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import pandas as pd

from affectbench import atomic
from affectbench.catalogue import position
from affectbench.errors import OrganizerError
from affectbench.kinds.ids import numbered_name
from affectbench.phases import load_references
from affectbench.reference import LABELS, Reference
from affectbench.track import DATASET
from affectbench_toolkit.audit.chapter import audit_track
from affectbench_toolkit.audit.further_columns import SUBJECT, further_columns
from affectbench_toolkit.audit.report import Audit, Section
from affectbench_toolkit.corpora import audit_hooks
from affectbench_toolkit.sentences import listed

_SAME_IDS = "This goes by their ids, so it does no harm if each phase numbers its own."


@dataclass(frozen=True)
class _Members:
    """What one phase of a track holds, which no other phase should."""

    phase: str
    items: set[tuple[str, ...]]
    subjects: set[str]
    subjects_name: str


def audit(data: Path) -> Audit:
    """Audit `data/<phase>/<track>/labels.csv`."""
    atomic.check_finished(data)
    found = {path.parents[1] for path in data.glob(f"*/*/{LABELS}")}
    phases = sorted(folder for folder in found if not folder.name.startswith("."))
    if not phases:
        hint = " Give the folder above the phase." * any(data.glob(f"*/{LABELS}"))
        raise OrganizerError(f"{data} holds no <phase>/<track>/{LABELS}.{hint}")
    loaded = [(phase.name, of) for phase in phases for of in load_references(phase).values()]
    chapters, members = [], defaultdict(list)
    for phase, reference in sorted(loaded, key=lambda pair: position(pair[1].track.name)):
        further = further_columns(reference)
        chapters.append(audit_track(phase, reference, further))
        if len(phases) > 1:
            members[reference.track.name].append(_members(phase, reference, further))
    return Audit(chapters, _overlap(members))


def _members(phase: str, reference: Reference, further: pd.DataFrame) -> _Members:
    track, hooks = reference.track, audit_hooks(reference.track)
    ids = reference.manifest.items[list(track.id)].drop_duplicates()
    subjects = set(hooks.subjects(reference))
    if SUBJECT.name in further and track.datasets:
        # Each dataset numbers its own subjects.
        pairs = further[[DATASET, SUBJECT.name]].drop_duplicates().to_numpy()
        subjects = {f"{of.casefold()} {numbered_name(name)}" for of, name in pairs if name}
    elif SUBJECT.name in further:
        subjects = set(further[SUBJECT.name].unique()) - {""}
    return _Members(phase, set(map(tuple, ids.to_numpy().tolist())), subjects, hooks.subjects_name)


def _overlap(members: dict[str, list[_Members]]) -> Section:
    rows, alerts = [], []
    for name, phases in members.items():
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
