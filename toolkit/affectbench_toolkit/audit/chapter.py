"""Audit one track in one phase."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from affectbench.errors import Rejected
from affectbench.problems import Findings
from affectbench.reference import LABELS
from affectbench.scoring import ScoredTrack, score_track
from affectbench.statistics import FEW_GROUPS, SEED, Statistics
from affectbench_toolkit.audit import guesses
from affectbench_toolkit.audit.gap import blend, smallest_gap
from affectbench_toolkit.audit.parts import Chapter, Labelled, Section, listed, particular

_MOST_CLASSES = 20
_RARE = 5
_EASY = 0.75
"""A guess that gets this share of a score's maximum leaves little to compete for."""
MOST_DRAWS = 20
_SKILLS = (0.5, 0.7, 0.9)


def audit_track(phase: str, labels: Labelled) -> Chapter:
    """Everything that needs no other phase."""
    track, reference = labels.track, labels.reference
    groups = int(reference.groups.max()) + 1
    chapter = Chapter(phase, track.name, f"{len(labels.rows):,} rows in {groups:,} groups")
    if reference.manifest.settings["demo"]:
        chapter.alerts.append("DEMO: these labels are synthetic. Import real ones before launch.")
    chapter.alerts.extend(f"{LABELS}: {doubt.kind}." for doubt in reference.warnings)
    chapter.alerts.extend(particular(track, "oddities", lambda labels: [])(labels))
    perfect = guesses.truth(labels)
    _balance(labels, chapter)
    raters = particular(track, "agreement", lambda labels: None)(labels)
    chapter.sections.append(raters or Section("Rater agreement", "The labels name no raters."))
    if groups < FEW_GROUPS:
        chapter.alerts.append(
            f"With {groups} groups, under {FEW_GROUPS}, intervals, tests and gaps are rough."
        )
    if perfect is None:
        about = "They cannot be made: this track's entries and labels have different columns."
        chapter.sections.append(Section("Constant and prior answers", about))
        return chapter
    try:
        _guessing(labels, perfect, chapter)
    except Rejected as rejection:
        kinds = "; ".join(problem.kind for problem in rejection.problems)
        chapter.alerts.append(f"An entry made of the labels themselves is rejected: {kinds}.")
    return chapter


def _balance(labels: Labelled, chapter: Chapter) -> None:
    hidden = labels.rows.drop(columns=[*labels.reference.manifest.items, "item"])
    hidden = hidden.drop(columns="group", errors="ignore")
    numbers = hidden.select_dtypes("number")
    if own := particular(labels.track, "classes"):
        classes, numbers = own(labels), numbers[[]]
    else:
        texts = hidden.drop(columns=list(numbers))
        classes = {name: texts[name] for name in texts if texts[name].nunique() <= _MOST_CLASSES}
    rows = []
    for title, values in classes.items():
        counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        share = counts / max(counts.sum(), 1)
        rows += [(title, str(name), f"{n:,}", f"{share[name]:.1%}") for name, n in counts.items()]
        if rare := [f"{name} ({n})" for name, n in counts.items() if n < _RARE]:
            chapter.alerts.append(f"Classes of {title} with under {_RARE} items: {listed(rare)}.")
    if rows:
        header = ("Label", "Class", "Items", "Share")
        chapter.sections.append(Section("Class balance", "", header, rows))
    summaries = [
        (name, *(f"{x:.2f}" for x in (of.mean(), of.std(ddof=0), of.min(), of.max())))
        for name, of in numbers.items()
    ]
    if summaries:
        header_of_values = ("Label", "Mean", "SD", "Lowest", "Highest")
        chapter.sections.append(Section("Values", "", header_of_values, summaries))


def _guessing(labels: Labelled, perfect: pd.DataFrame, chapter: Chapter) -> None:
    rng = np.random.default_rng(SEED)
    # One draw says little about a small test set, and many cost much on a large one.
    draws = int(np.clip(3_000 // len(labels.rows), 2, MOST_DRAWS))
    fixed = guesses.constant(labels, perfect)
    constant = guesses.scored(labels, fixed)
    priors = [guesses.scored(labels, guesses.prior(labels, perfect, rng)) for _ in range(draws)]
    filled = perfect.fillna(fixed) if perfect.isna().any(axis=None) else perfect
    best = guesses.scored(labels, filled)

    rows = []
    for score in labels.track.scores(labels.reference.manifest.settings):
        if score.partial or score.key not in constant.scores:
            continue
        prior = float(np.mean([draw.scores[score.key] for draw in priors]))
        found = {"constant": constant.scores[score.key], "prior": prior}
        rows.append((score.key, *(f"{x:z.4f}" for x in (*found.values(), best.scores[score.key]))))
        kind = max(found, key=found.__getitem__)
        if found[kind] >= _EASY * score.high:
            value = f"{found[kind]:.1%}" if score.high == 1 else f"{found[kind]:.2f}"
            chapter.alerts.append(f"A {kind} answer scores {value} on {score.key} ({score.title}).")
    about = particular(labels.track, "GUESSES") or (
        f"Constant: {_described(labels, fixed)}. Prior: the label of another item, at random."
    )
    about += f" The prior's scores are means of {draws} draws."
    header = ("Score", "Constant", "Prior", "Perfect")
    chapter.sections.append(Section("Constant and prior answers", about, header, rows))
    chapter.sections.append(_gaps(labels, best, priors, rng))


def _described(labels: Labelled, constant: pd.DataFrame) -> str:
    answers = constant[guesses.answer_columns(labels, constant)].iloc[0].items()
    return ", ".join(f"{k} {v:.2f}" if isinstance(v, float) else f"{k} {v}" for k, v in answers)


def _gaps(
    labels: Labelled, best: ScoredTrack, priors: list[ScoredTrack], rng: np.random.Generator
) -> Section:
    track, groups = labels.track, labels.reference.groups
    title = "The smallest gap that can be told apart"
    if len(best.statistics.table) == len(best.statistics.datasets):
        return Section(title, "There is none: a single group cannot be resampled.")
    ways: dict[str, Callable[[float], Statistics]] = {}
    if own := particular(track, "simulate"):
        ways["Gap, errors scattered"] = lambda skill: (
            score_track(own(labels, skill, rng), labels.reference, Findings()).statistics
        )
    elif len(best.tally.items) > len(best.statistics.table):
        ways["Gap, errors scattered"] = partial(blend, best, priors, np.arange(len(groups)), rng)
    ways["Gap, errors by whole group" if ways else "Gap"] = partial(
        blend, best, priors, groups, rng
    )
    rows = []
    for skill in _SKILLS:
        found = [smallest_gap(simulate, skill) for simulate in ways.values()]
        rows.append((f"{skill:.0%}", f"{found[0][0]:.2f}", *(f"{gap:.3f}" for _, gap in found)))
    about = (
        f"The true gap in {track.headline.key} that the paired test of `rank` finds 4 times in 5, "
        "for a pair of simulated entries that each know a share of the answers and guess the rest."
    )
    return Section(title, about, ("Share known", "Score", *ways), rows)
