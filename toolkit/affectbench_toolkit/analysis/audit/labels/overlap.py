"""Items and subjects that are in several phases of a track."""

from itertools import combinations

import pandas as pd

from affectbench.kinds.ids import names_of, numbered_name
from affectbench.kinds.intervals import INTERVAL
from affectbench.reference import Reference
from affectbench.track import DATASET
from affectbench_toolkit.analysis.audit.labels.further_columns import SUBJECT
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.importers.corpora import audit_hooks
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

_MOSTLY = 0.9
Phases = dict[str, tuple[Reference, pd.DataFrame]]
"""A track's labels in each phase, with what `further_columns` gives for them."""


def _shared_items(one: Reference, other: Reference) -> tuple[list[str], bool]:
    """The ids that both score, and whether their labels agree, as those of one item would."""
    track, ids = one.track, list(one.track.id)
    sides = [of.labels.rows.drop_duplicates(ids) for of in (one, other)]
    labels = [column.name for target in track.targets.values() for column in target.columns]
    compared = [
        name
        for name in dict.fromkeys([*track.public, *labels, *INTERVAL])
        if name not in ids and all(name in of for of in sides)
    ]
    both = sides[0][ids + compared].merge(sides[1][ids + compared], on=ids, suffixes=("", " "))
    x, y = (both[[name + end for name in compared]].to_numpy(object) for end in ("", " "))
    is_same = ((x == y) | (pd.isna(x) & pd.isna(y))).all(axis=1)
    return names_of(both, ids), is_same.sum() >= _MOSTLY * len(is_same)


def _subjects(reference: Reference, further: pd.DataFrame) -> set[str]:
    if SUBJECT.name not in further:
        return set(audit_hooks(reference.track).subjects(reference))
    if not reference.track.datasets:
        return set(map(numbered_name, further[SUBJECT.name].unique())) - {""}
    # Each dataset numbers its own subjects.
    pairs = further[[DATASET, SUBJECT.name]].drop_duplicates().to_numpy()
    return {f"{of.casefold()} {numbered_name(name)}" for of, name in pairs if name}


def _of_items(what: str, example: str, are_same: bool) -> Alert:
    if are_same:
        return Alert(
            Severity.LEAK,
            "Items are in two phases",
            what,
            why="What a team learns of their labels in one phase, it can use in the other.",
            action="Keep each item in one phase.",
            example=example,
        )
    return Alert(
        Severity.WEAKNESS,
        "Two phases use the same ids",
        f"{what} Their labels differ.",
        why="If these are other items, an entry for the wrong phase may be accepted and score "
        "badly. If they are the same, it is a leak.",
        action="Give each item an id of its own, and keep it in one phase.",
        example=example,
    )


def overlap(by_track: dict[str, Phases]) -> Section:
    """A row for each two phases of a track."""
    rows, alerts = [], []
    for name, phases in by_track.items():
        for (first, one), (second, other) in combinations(phases.items(), 2):
            both, noun = f"in both {first} and {second}", audit_hooks(one[0].track).subjects_name
            items, are_same = _shared_items(one[0], other[0])
            if items:
                alerts.append(
                    _of_items(f"{name}: items {both}: {len(items):,}.", items[0], are_same)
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
