"""Audit every phase of a data folder, and what the phases share."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.api.loading import load_references
from affectbench.declarations.catalogue import position
from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.reference import LABELS, Reference
from affectbench.stats.statistics import FEW_GROUPS, SEED
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.balance import balance
from affectbench_toolkit.analysis.audit.chance import chance_scores
from affectbench_toolkit.analysis.audit.further_columns import agreement, further_columns
from affectbench_toolkit.analysis.audit.gap import gaps
from affectbench_toolkit.analysis.audit.manifest_leaks import manifest_leaks
from affectbench_toolkit.analysis.audit.oddities import oddities
from affectbench_toolkit.analysis.audit.overlap import Phases, overlap
from affectbench_toolkit.analysis.audit.report import Audit, Chapter, Section
from affectbench_toolkit.analysis.audit.round_trip import shortfalls
from affectbench_toolkit.analysis.audit.scorer import Entry, audited_scores
from affectbench_toolkit.importers.corpora import audit_hooks
from affectbench_toolkit.showing.sentences import counted

MOST_DRAWS, _ROWS_OF_ALL_DRAWS = 20, 3_000
"""One draw of the prior says little about a small test set, and many cost much on a large one."""


def audit(data: Path) -> Audit:
    """Audit `data/<phase>/<track>/labels.csv`."""
    atomic.check_finished(data)
    found = {path.parents[1] for path in data.glob(f"*/*/{LABELS}")}
    phases = sorted(folder for folder in found if not folder.name.startswith("."))
    if not phases:
        hint = " Give the folder above the phase." * any(data.glob(f"*/{LABELS}"))
        raise OrganizerError(f"{data} holds no <phase>/<track>/{LABELS}.{hint}")
    loaded = [(phase.name, of) for phase in phases for of in load_references(phase).values()]
    chapters = []
    by_track: dict[str, Phases] = defaultdict(dict)
    for phase, reference in sorted(loaded, key=lambda pair: position(pair[1].track.name)):
        further = further_columns(reference.whole)
        chapters.append(audit_track(phase, reference, further))
        by_track[reference.track.name][phase] = reference.whole, further
    return Audit(chapters, overlap(by_track))


def audit_track(phase: str, reference: Reference, further: pd.DataFrame) -> Chapter:
    """Everything that needs no other phase. `further` is what `further_columns` gives."""
    sides = [reference, reference.public] if reference.public else []
    warnings = dict.fromkeys(w.kind for of in sides or [reference] for w in of.warnings)
    missed = shortfalls(reference)
    track, reference = reference.track, reference.whole
    alerts = ["DEMO: these labels are synthetic. Import real ones before launch."]
    alerts = alerts if track.settings["demo"] else []
    alerts += [f"{LABELS}: {kind.removesuffix('.')}." for kind in warnings]
    alerts += [*missed, *audit_hooks(track).oddities(reference), *oddities(reference)]
    for part in sides or [reference]:
        if part.group_count < FEW_GROUPS:
            few = counted(part.group_count, f"{part.side} group" if sides else "group")
            alerts.append(f"With {few}, under {FEW_GROUPS}, intervals, tests and gaps are rough.")
    sections = [*balance(reference), *agreement(track, further), *_simulated(reference)]
    if sides:
        sizes = f"Private: {_size(sides[0])}. Public: {_size(sides[1])}."
        sections.insert(0, Section("Private rows", f"{sizes} All else here covers both together."))
    alerts += [alert for section in sections for alert in section.alerts]
    return Chapter(phase, track.name, _size(reference), alerts, sections)


def _size(reference: Reference) -> str:
    rows, groups = len(reference.labels.rows), reference.group_count
    return f"{counted(rows, 'row')} in {counted(groups, 'group')}"


def _simulated(reference: Reference) -> list[Section]:
    if not audited_scores(reference):
        return [
            Section("Constant and prior answers", "Every score needs a model, and none is run.")
        ]
    rng, best = np.random.default_rng(SEED), entries.perfect(reference)
    draws = np.clip(_ROWS_OF_ALL_DRAWS // len(reference.labels.rows), 2, MOST_DRAWS)
    priors = [Entry.of(reference, entries.prior(reference, best, rng)) for _ in range(draws)]
    perfect = Entry.of(reference, best)
    return [chance_scores(perfect, priors), manifest_leaks(reference), gaps(perfect, priors, rng)]
