"""Audit every phase of a data folder, and what the phases share."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.reference import LABELS, track_folders
from affectbench.tracks import all_tracks
from affectbench_toolkit.audit.chapter import audit_track
from affectbench_toolkit.audit.parts import Chapter, Labelled, Section, listed, load, particular


@dataclass(frozen=True)
class Audit:
    """The whole report. It quotes labels, so it is the organizer's alone."""

    chapters: list[Chapter]
    overlap: Section
    overlap_alerts: list[str]

    @property
    def alerts(self) -> dict[str, list[str]]:
        """What to look at before launch, under the phase and track that it concerns."""
        found = {f"{chapter.phase}/{chapter.track}": chapter.alerts for chapter in self.chapters}
        found["Across phases"] = self.overlap_alerts
        return {place: alerts for place, alerts in found.items() if alerts}


def audit(data: Path) -> Audit:
    """Audit `data/<phase>/<track>/labels.csv`."""
    found = {path.parents[1] for path in data.glob(f"*/*/{LABELS}")}
    phases = sorted(folder for folder in found if not folder.name.startswith("."))
    if not phases:
        hint = " Give the folder above the phase." * any(data.glob(f"*/{LABELS}"))
        raise OrganizerError(f"{data} holds no <phase>/<track>/{LABELS}.{hint}")
    folders = {phase.name: track_folders(phase) for phase in phases}
    chapters, rows, alerts = [], [], []
    for name, track in all_tracks().items():
        loaded = {phase: load(track, of[name]) for phase, of in folders.items() if name in of}
        chapters += [audit_track(phase, labels) for phase, labels in loaded.items()]
        word = particular(track, "SUBJECTS", "subjects")
        for (first, one), (second, other) in combinations(loaded.items(), 2):
            both = f"in both {first} and {second}"
            items = len(_items(one).merge(_items(other)))
            subjects = [_subjects(one), _subjects(other)]
            shared = sorted(subjects[0] & subjects[1])
            if items:
                alerts.append(f"{name}: items {both}: {items:,}.")
            if shared:
                alerts.append(f"{name}: {word} {both}: {listed(shared)}.")
            count = f"{len(shared):,} {word}" if all(subjects) else "not known"
            rows.append((name, f"{first}, {second}", f"{items:,}", count))
    header = ("Track", "Phases", "Items", "Subjects")
    about = "" if rows else "No track has two phases."
    return Audit(chapters, Section("Shared between phases", about, header, rows), alerts)


def _items(labels: Labelled) -> pd.DataFrame:
    return labels.reference.manifest.items[list(labels.track.key)]


def _subjects(labels: Labelled) -> set[str]:
    if own := particular(labels.track, "subjects"):
        return set(own(labels).dropna()) - {""}
    return set(labels.stated.get("subject", ())) - {""}
