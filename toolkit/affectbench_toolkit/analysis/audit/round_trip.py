"""Send the labels through an entry's path, and say where they miss the best score.

No sentence quotes a label, so `bundle` may print them too.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from affectbench.entries.checking import check_entry
from affectbench.entries.entry_files import render
from affectbench.errors import Rejected
from affectbench.problems import printable
from affectbench.reference import LABELS, Manifest, Reference
from affectbench.reference.selection import covered
from affectbench.settings import PUBLISHED
from affectbench.stats import guesses
from affectbench.targets import ClassTarget, SetTarget
from affectbench.track import Score, Track
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.scorer import Entry, is_better, scores_without_models
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import counted, listed

MOST_ROWS = 20_000
"""Of more rows of classes and numbers, the file holds so many, and one for each class."""
_CLOSE = 1e-6


def shortfalls(reference: Reference) -> list[Alert]:
    """Why an entry that knows every label would not get the best scores. Mostly there is none."""
    found = list(_unnamed_classes(reference.track))
    for side in filter(None, (reference, reference.public)):
        rows = f"the {side.side} rows" if side.side else "the labels"
        try:
            found += _of_scores(side, rows)
        except Rejected as rejection:
            found += (
                Alert(
                    Severity.FAULT,
                    "The right answers are rejected",
                    f"An entry made of {rows} themselves is rejected: {problem.kind}.",
                    why="A team that gets these items right loses its entry.",
                    action=f"Correct {LABELS}, or let the declaration allow it.",
                )
                for problem in rejection.problems
            )
    return list(dict.fromkeys(found))


def _unnamed_classes(track: Track) -> Iterator[Alert]:
    """The labels are read as an entry is, so no score would show these."""
    for target in track.targets.values():
        if isinstance(target, ClassTarget | SetTarget) and (
            lost := [name for name in target.classes if not _can_name(target, name)]
        ):
            names = listed(f"'{printable(name)}'" for name in lost)
            yield Alert(
                Severity.FAULT,
                "A class cannot be named",
                f"{'An answer' if target.reading else 'A cell'} that names {names} is not read as "
                f"that class of {target.name}.",
                why="No team can get its items right.",
                action="Rename it, so that it reads like no other.",
            )


def _can_name(target: ClassTarget | SetTarget, name: str) -> bool:
    assert target.vocabulary
    if not target.reading:
        return target.vocabulary.code(name) == target.classes.index(name)
    meant = name if target.is_single else {name}
    return all(target.read_answer(text)[0] == meant for text in (name, f"The answer is {name}."))


def _of_scores(reference: Reference, rows: str) -> Iterator[Alert]:
    scores = scores_without_models(reference)
    known = entries.perfect(reference)
    sent, misread = _sent(reference, known)
    found = Entry.of(reference, sent).scores([score.key for score in scores])
    meant = Entry.of(reference, known).scores(list(found)) if misread else found
    beaten = _beaten_by_a_constant(reference, known, scores, meant)
    missed = defaultdict(list)
    for score in scores:
        value, own = found[score.key], meant[score.key]
        if abs(value - own) > _CLOSE and not score.formula:
            cells = listed(f"{counted(n, 'label')} of {name}" for name, n in misread.items())
            cause = (
                f"as an entry's cells, {cells} would be read as something else. Look in {LABELS} "
                "for markup, or for a separator within a name"
            )
        elif score.key in beaten:
            cause = "a constant answer does better. Check the rule, and state `better`"
        elif not (cause := _cap(reference, score, own)):
            continue
        # A cap is the same for every team, and leaves the ranking right.
        is_cap = not (np.isnan(value) or abs(value - own) > _CLOSE or score.key in beaten)
        missed[cause, is_cap].append(
            f"{value:z.4g} on {score.key}".replace("nan on", "no value on")
        )
    for (cause, is_cap), values in missed.items():
        reason, _, action = cause.rpartition(". ")
        yield Alert(
            Severity.WEAKNESS if is_cap else Severity.FAULT,
            "The right answers miss the best score",
            f"An entry made of {rows} themselves gets {listed(values)}, not the best: "
            f"{reason or cause}.",
            why="No team can reach the best score, so results look worse than they are."
            if is_cap
            else "A worse entry may rank above a better one.",
            action=f"{action}." if reason else "Add items, or change the score.",
        )


def _sent(reference: Reference, known: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """`known` after it was written, read and checked, and how many cells of a column changed."""
    track, items, rows = reference.track, reference.manifest.items, guesses.perfect(reference)
    is_small = track.kind == "intervals" or not all(
        t.is_single or t.is_wide for t in track.answered
    )
    kept = np.arange(len(items)) < (len(items) if is_small else MOST_ROWS)
    if not kept.all():
        for name in (
            t.name for t in track.answered if t.is_single and t.classes and t.name in rows
        ):
            kept |= ~rows[name].duplicated().to_numpy()
        items, rows = items[kept].reset_index(drop=True), rows[kept]
    with TemporaryDirectory(prefix="affectbench-") as folder:
        for name, content in render(track, rows, items).items():
            Path(folder, name).write_bytes(content)
        checked = check_entry([Path(folder)], {track.name: Manifest(track, items)})
    read = checked.predictions[track.name]
    if track.kind == "intervals":
        return read, {}
    is_sent = kept[known.index]
    read = read.set_axis(np.flatnonzero(kept)).loc[known.index[is_sent]]
    columns, misread = {}, {}
    for name in known:
        before, after = known[name][is_sent], read[name]
        if before.dtype.kind == "f":
            differ = ~np.isclose(before, after, rtol=1e-12, atol=0, equal_nan=True)
        else:
            differ = (before.astype(object) != after.astype(object)).to_numpy()
        if count := int(np.count_nonzero(differ & reference.truth[name][is_sent].notna())):
            misread[name], columns[name] = count, known[name].values.copy()
            columns[name][is_sent] = after.values
    return known.assign(**columns) if columns else known, misread


def _beaten_by_a_constant(
    reference: Reference, known: pd.DataFrame, scores: list[Score], meant: Mapping[str, float]
) -> set[str]:
    """The organizer's own rules have no known best, but no guess should beat the truth."""
    own = [s for s in scores if not s.metric and not s.parent and not reference.track.is_built_in]
    if not own:
        return set()
    guessed = Entry.of(reference, entries.constant(reference, known)).scores([s.key for s in own])
    return {
        score.key
        for score in own
        if is_better(score, guessed[score.key], meant[score.key])
        and abs(guessed[score.key] - meant[score.key]) > _CLOSE
    }


def _cap(reference: Reference, score: Score, value: float) -> str:
    """What keeps the truth itself from the best score, with an action. Empty if nothing does."""
    if score.formula:
        # Its parts speak for themselves.
        return "the formula fails on it. Keep it from dividing by 0" * bool(np.isnan(value))
    if not score.metric:
        best = score.high if score.better == "higher" else score.low
        is_short = np.isfinite(best) and abs(value - best) > _CLOSE
        return "the function stops short of its `range`. Check both" * bool(is_short)
    track, metric = reference.track, score.definition
    best = metric.high if metric.better == "higher" else metric.low
    is_fine = metric.better == "lower" or value > _CLOSE
    if is_fine if metric.best_varies else abs(value - best) <= _CLOSE:
        return ""
    types = [track.targets[name].type for name in score.targets]
    if not all(rows.any() for rows in covered(track, reference.truth, score)):
        return "no item counts for it. Add such items, or change or remove the score"
    if metric.zero_because:
        return metric.zero_because
    if score.classes and track.kind == "intervals" and not _has_every_class(reference, score):
        return "it averages over a class that no event has. Add events, or shorten `classes`"
    if track.settings.get("protocol") == PUBLISHED and value:
        return f"the {PUBLISHED} protocol miscounts these events. Use the strict `protocol`"
    if "labels" in types and metric.averages_classes:
        return "a column is never 1, and so counts 0. Add such items, or drop the column"
    truth = metric.lack(types, score.classes) or "a part with nothing to find"
    return f"what it covers has {truth}, which counts 0. Add items, or change the score"


def _has_every_class(reference: Reference, score: Score) -> bool:
    track, truth, events = reference.track, reference.truth, reference.labels.rows
    items = truth[covered(track, truth, score)[0]]
    parts = items.groupby(score.per, observed=True) if score.per else [(None, items)]
    present = ({*events[score.targets[0]][events.index.isin(rows.index)]} for _, rows in parts)
    return all({*score.classes} <= classes for classes in present)
