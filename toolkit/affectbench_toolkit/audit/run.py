"""Audit every phase of a data folder, and what the phases share."""

from collections import defaultdict
from pathlib import Path

from affectbench import atomic
from affectbench.catalogue import position
from affectbench.errors import OrganizerError
from affectbench.loading import load_references
from affectbench.reference import LABELS
from affectbench_toolkit.audit.chapter import audit_track
from affectbench_toolkit.audit.further_columns import further_columns
from affectbench_toolkit.audit.overlap import contents_of, overlap
from affectbench_toolkit.audit.report import Audit


def audit(data: Path) -> Audit:
    """Audit `data/<phase>/<track>/labels.csv`."""
    atomic.check_finished(data)
    found = {path.parents[1] for path in data.glob(f"*/*/{LABELS}")}
    phases = sorted(folder for folder in found if not folder.name.startswith("."))
    if not phases:
        hint = " Give the folder above the phase." * any(data.glob(f"*/{LABELS}"))
        raise OrganizerError(f"{data} holds no <phase>/<track>/{LABELS}.{hint}")
    loaded = [(phase.name, of) for phase in phases for of in load_references(phase).values()]
    chapters, contents = [], defaultdict(list)
    for phase, reference in sorted(loaded, key=lambda pair: position(pair[1].track.name)):
        further = further_columns(reference.whole)
        chapters.append(audit_track(phase, reference, further))
        if len(phases) > 1:
            contents[reference.track.name].append(contents_of(phase, reference.whole, further))
    return Audit(chapters, overlap(contents))
