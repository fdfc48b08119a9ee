"""How the labels are distributed, by type of target."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.reference import Reference
from affectbench.targets import ClassTarget, Target
from affectbench.track import DATASET, ONSET
from affectbench_toolkit.analysis.audit.entries import example, yes_or_no
from affectbench_toolkit.analysis.audit.report import Histogram, Section
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

_RARE, _MOST_WORDS, _WELL_COVERED = 5, 20, 0.8
_Counts = tuple[list[tuple[str, ...]], Alert | None]
"""Rows of the table, and the alert about rare classes, if there is one."""


def balance(reference: Reference) -> list[Section]:
    """Counts of classes, summaries of numbers, and lengths of texts."""
    counts = list(_counts(reference))
    rows, alerts = [row for of, _ in counts for row in of], [a for _, a in counts if a]
    classes = Section("Class balance", "", ("Label", "Class", "Items", "Share"), rows, alerts, 2, 1)
    sections = (classes, _numbers(reference), _texts(reference), _emotions(reference))
    return [section for section in sections if section.rows]


def _labelled(reference: Reference) -> dict[str, Target]:
    """The targets that have labels, by title. One stands for all that share a column."""
    found: dict[str, Target] = {}
    for target in reference.track.targets.values():
        if target.reading:
            found[f"the {target.name} question"] = target
        elif target.columns[0].name in reference.truth:
            title = target.name if target.is_text else target.truth
            found[title] = min(found.get(title, target), target, key=lambda of: len(of.ignore))
    return found


def _shares(
    reference: Reference,
    title: str,
    rows: Mapping[str, np.ndarray],
    total: int | Mapping[str, int],
    unscored: int = 0,
    called: str = "(not scored)",
) -> _Counts:
    """How many of `total` rows have each class, label or word. `rows` are places in the truth."""
    ordered = sorted(((name, len(at)) for name, at in rows.items()), key=lambda p: (-p[1], p[0]))
    rare = [f"{name} ({n})" for name, n in ordered if n < _RARE]
    examples = (f"{example(reference, rows[c][0])}, {c}" for c, n in ordered if 0 < n < _RARE)
    alert = (
        Alert(
            Severity.WEAKNESS,
            "Rare classes",
            f"Classes of {title} with under {_RARE} items: {listed(rare)}.",
            why="Where a score weighs all classes alike, luck on one or two items can change the "
            "ranking.",
            action="Add items of these classes, or merge or drop them in the declaration.",
            example=next(examples, ""),
        )
        if rare
        else None
    )
    ordered += [(called, unscored)] * bool(unscored)
    of = total if isinstance(total, Mapping) else {name: total for name, _ in ordered}
    return [(title, name, f"{n:,}", f"{n / max(of[name], 1):.1%}") for name, n in ordered], alert


def _of_classes(
    reference: Reference, title: str, target: ClassTarget, column: pd.Series
) -> _Counts:
    places = reference.truth.index.get_indexer(column.index)
    unscored = 0 if target.reading else int(column.isna().sum())
    scored = {name: places[column.array == name] for name in target.scored_classes}
    return _shares(reference, title, scored, column.count() + unscored, unscored)


def _counts(reference: Reference) -> Iterator[_Counts]:
    track, truth = reference.track, reference.truth
    if track.kind == "intervals":
        events = reference.labels.rows.dropna(subset=[ONSET.name])
        parts = {f"{name} ": events[events[DATASET] == name] for name in track.datasets_in(truth)}
        for target in (target for target in track.answered if isinstance(target, ClassTarget)):
            for name, part in (parts or {"": events}).items():
                yield _of_classes(reference, f"{name}events", target, part[target.name])
    for title, each in _labelled(reference).items():
        if isinstance(each, ClassTarget):
            yield _of_classes(reference, title, each, truth[each.name])
        elif each.has_classes:
            words = each.rows_by_class(truth)
            if each.is_continuous:
                rest = len(truth) - sum(map(len, words.values()))
                yield _shares(reference, title, words, len(truth), rest, "(tied or not scored)")
                continue
            if each.is_wide:
                # A dataset may lack some of the columns.
                yield _shares(reference, title, words, dict(truth[list(words)].count()))
                continue
            names = each.classes or sorted(words, key=lambda word: -len(words[word]))[:_MOST_WORDS]
            shown = {name: words.get(name, np.arange(0)) for name in names}
            note = f" ({len(shown)} of {len(words):,} words)" * (len(shown) < len(words))
            rows, alert = _shares(reference, title + note, shown, truth[each.name].count())
            # In an open vocabulary, most words are rare.
            yield rows, alert if each.classes else None
        elif answers := yes_or_no(reference, each):
            yield _shares(
                reference, "yes-or-no questions", answers, sum(map(len, answers.values()))
            )


def _numbers(reference: Reference) -> Section:
    columns = {
        column.name if target.is_wide else title: reference.truth[column.name].dropna()
        for title, target in _labelled(reference).items()
        for column in target.columns
        if target.is_continuous
    }
    if reference.track.kind == "intervals":
        rows, track = reference.labels.rows, reference.track
        lengths = (rows["offset"] - rows["onset"] + track.last_frame).dropna()
        columns[f"{track.counts_in} per event"] = lengths
        columns[f"events per {track.item_name}"] = rows["onset"].groupby(level=0).count()
    summaries = []
    for title, of in ((title, of) for title, of in columns.items() if len(of)):
        form = "z,.2f" if of.abs().max() >= 0.5 else "z.3g"
        values = (format(x, form) for x in (of.mean(), of.std(ddof=0), of.min(), of.max()))
        summaries.append((title, *values))
    plots = [Histogram.of(title, of.to_numpy(float)) for title, of in columns.items() if len(of)]
    header = ("Label", "Mean", "SD", "Lowest", "Highest")
    return Section("Values", "", header, summaries, histograms=plots)


def _texts(reference: Reference) -> Section:
    rows = []
    for title, target in _labelled(reference).items():
        if target.is_text and len(items := reference.truth[target.name].dropna()):
            texts = Counter(chain.from_iterable(items))
            length = np.average([len(tokenize(t)) for t in texts], weights=list(texts.values()))
            counts = (len(items), texts.total(), len(texts))
            rows.append((title, *(f"{count:,}" for count in counts), f"{length:.1f}"))
    return Section("Texts", "", ("Label", "Items", "References", "Distinct", "Mean tokens"), rows)


def _emotions(reference: Reference) -> Section:
    rows, alerts = [], []
    scores = (score for score in reference.scores if score.words is not None)
    for words, name in dict.fromkeys((s.words or "", name) for s in scores for name in s.targets):
        emotions, items = reference.track.emotions[words], reference.truth[name].dropna()
        cells, title = [], words or "built-in"
        for units in ([[text] for texts in items for text in texts], items):
            found = sum(map(emotions.covers, units))
            cells.append(f"{found:,} of {len(units):,} ({found / max(len(units), 1):.0%})")
        rows.append((name, title, *cells))
        if found < _WELL_COVERED * len(items):
            alerts.append(
                Alert(
                    Severity.WEAKNESS,
                    "Few listed words of emotion",
                    f"The {title} word list covers only {cells[1]} items of {name}.",
                    why="Emotion overlap leaves out the other items.",
                    action="Name a fuller table as the score's `words`, or rely on other scores.",
                )
            )
    about = "Those with a listed word that is not denied. Emotion overlap counts only these items."
    return Section(
        "Words of emotion", about, ("Label", "List", "References", "Items"), rows, alerts, 2
    )
