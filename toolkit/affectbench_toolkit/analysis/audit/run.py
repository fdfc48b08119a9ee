"""Audit every phase of a data folder, and what the phases share."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.api.loading import load_references
from affectbench.declarations.catalogue import position
from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.reference import LABELS, Reference
from affectbench.stats.statistics import FEW_GROUPS, SEED
from affectbench.track import Track
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.labels.balance import balance
from affectbench_toolkit.analysis.audit.labels.further_columns import agreement, further_columns
from affectbench_toolkit.analysis.audit.labels.oddities import oddities
from affectbench_toolkit.analysis.audit.labels.overlap import Phases, overlap
from affectbench_toolkit.analysis.audit.report import Audit, Chapter, Section
from affectbench_toolkit.analysis.audit.round_trip import shortfalls
from affectbench_toolkit.analysis.audit.scorer import Entry, audited_scores
from affectbench_toolkit.analysis.audit.trials.chance import chance_scores
from affectbench_toolkit.analysis.audit.trials.gap import gaps
from affectbench_toolkit.analysis.audit.trials.hedging import hedges
from affectbench_toolkit.analysis.audit.trials.manifest_leaks import manifest_leaks
from affectbench_toolkit.analysis.audit.trials.probing import Board, probing
from affectbench_toolkit.importers.corpora import audit_hooks
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import counted

MOST_DRAWS, _ROWS_OF_ALL_DRAWS = 20, 3_000
"""One draw of the prior says little about a small test set, and many cost much on a large one."""


def audit(data: Path, boards_of: Callable[[Path, Track], Sequence[Board]] = lambda *_: ()) -> Audit:
    """Audit `data/<phase>/<track>/labels.csv`. `boards_of` takes a phase's folder."""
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
        boards = boards_of(data / phase, reference.track)
        chapters.append(audit_track(phase, reference, further, boards))
        by_track[reference.track.name][phase] = reference.whole, further
    return Audit(chapters, overlap(by_track))


def audit_track(
    phase: str, reference: Reference, further: pd.DataFrame, boards: Sequence[Board]
) -> Chapter:
    """Everything that needs no other phase. `further` is what `further_columns` gives."""
    sides = [reference, reference.public] if reference.public else []
    alerts = [*_of_loading(sides or [reference]), *shortfalls(reference)]
    probed = probing(reference, boards)
    track, reference = reference.track, reference.whole
    alerts += [*audit_hooks(track).oddities(reference), *oddities(reference)]
    sections = [*balance(reference), *agreement(reference, further), *_simulated(reference), probed]
    if sides:
        sizes = f"Private: {_size(sides[0])}. Public: {_size(sides[1])}."
        sections.insert(
            0, Section("Private rows", f"{sizes} All but the probing covers both together.")
        )
    alerts += [alert for section in sections for alert in section.alerts]
    return Chapter(phase, track.name, _size(reference), alerts, sections)


def _of_loading(sides: list[Reference]) -> Iterator[Alert]:
    if sides[0].track.settings["demo"]:
        yield Alert(
            Severity.FAULT,
            "Demo labels",
            "DEMO: these labels are synthetic.",
            why="Anyone can draw the same ones, and scores on them mean nothing.",
            action="Bring your own with `affectbench import`.",
        )
    for kind, warning in {w.kind: w for side in sides for w in side.warnings}.items():
        yield Alert(
            Severity.WEAKNESS,
            "A warning about the labels",
            f"{LABELS}: {kind.removesuffix('.')}.",
            why="The scores may not cover what you meant them to.",
            action=warning.examples[0].fix,
            example=warning.examples[0].place,
        )
    for side in (side for side in sides if side.group_count < FEW_GROUPS):
        few = counted(side.group_count, f"{side.side} group" if len(sides) > 1 else "group")
        yield Alert(
            Severity.WEAKNESS,
            "Few groups",
            f"With {few}, under {FEW_GROUPS}, intervals, tests and gaps are rough.",
            why="The ranking will seldom be able to call a winner clear.",
            action="Add items from more people or recordings. More items of the same ones help "
            "little.",
        )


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
    return [
        chance_scores(perfect, priors),
        *hedges(perfect, priors),
        manifest_leaks(reference),
        gaps(perfect, priors, rng),
    ]
