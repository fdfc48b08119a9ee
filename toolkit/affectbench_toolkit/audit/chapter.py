"""Audit one track in one phase."""

import numpy as np
import pandas as pd

from affectbench.reference import LABELS, Reference
from affectbench.statistics import FEW_GROUPS, SEED
from affectbench_toolkit.audit import entries
from affectbench_toolkit.audit.balance import balance
from affectbench_toolkit.audit.chance import chance_scores
from affectbench_toolkit.audit.gap import gaps
from affectbench_toolkit.audit.manifest_leaks import manifest_leaks
from affectbench_toolkit.audit.oddities import oddities
from affectbench_toolkit.audit.raters import agreement
from affectbench_toolkit.audit.report import Chapter, Section
from affectbench_toolkit.audit.scorer import Entry, audited_scores
from affectbench_toolkit.corpora import audit_hooks
from affectbench_toolkit.sentences import counted

MOST_DRAWS, _ROWS_OF_ALL_DRAWS = 20, 3_000
"""One draw of the prior says little about a small test set, and many cost much on a large one."""


def audit_track(phase: str, reference: Reference, further: pd.DataFrame) -> Chapter:
    """Everything that needs no other phase. `further` is what `further_columns` gives."""
    track, groups, rows = reference.track, reference.group_count, len(reference.labels.rows)
    alerts = ["DEMO: these labels are synthetic. Import real ones before launch."]
    alerts = alerts if track.settings["demo"] else []
    alerts += [f"{LABELS}: {warning.kind.removesuffix('.')}." for warning in reference.warnings]
    alerts += [*audit_hooks(track).oddities(reference), *oddities(reference)]
    if groups < FEW_GROUPS:
        few = f"{counted(groups, 'group')}, under {FEW_GROUPS}"
        alerts.append(f"With {few}, intervals, tests and gaps are rough.")
    sections = [*balance(reference), *agreement(track, further), *_simulated(reference)]
    size = f"{counted(rows, 'row')} in {counted(groups, 'group')}"
    return Chapter(phase, track.name, size, alerts, sections)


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
