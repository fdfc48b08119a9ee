"""What an entry gets that gives several answers at once."""

from collections.abc import Iterator

import numpy as np

from affectbench.targets import Target
from affectbench.targets.target import Arrays
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.analysis.audit.scorer import (
    Entry,
    audited_scores,
    is_better,
    share_gained,
    shown,
)
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import counted

_MOST_WORDS, _PAYS = 20, 0.05
"""Naming every class pays if it comes this share of the way from the better guess to perfect."""
_HEDGE, _SENTENCE = '"yes no"', 'Right, as in "The answer is yes."'


def hedges(best: Entry, priors: list[Entry]) -> Iterator[Section]:
    """On yes-or-no questions, and on targets that take several classes."""
    reference, targets = best.reference, entries.labelled_targets(best.reference)
    for target in targets:
        if true := entries.yes_or_no(reference, target):
            yield _yes_and_no(best, target, true)
    if several := [t for t in targets if t.has_classes and not (t.is_single or t.is_continuous)]:
        yield _every_class(best, priors, several)


def _changed(entry: Entry, columns: Arrays) -> Entry:
    given = {name: column.values for name, column in entry.predictions.items()}
    return Entry.of(entry.reference, entries.as_entry(entry.reference, given | columns))


def _yes_and_no(best: Entry, target: Target, true: dict[str, np.ndarray]) -> Section:
    reference, scores = best.reference, audited_scores(best.reference)
    rows, first = np.concatenate(list(true.values())), scores[0]
    words = np.array([word for word, at in true.items() for _ in at], object)
    of_text = [
        score
        for score in scores
        if score.metric and score.targets == (target.name,) and not score.where
    ]
    usual = max(true, key=lambda word: len(true[word]))
    answers = {
        "Right, in one word": words,
        _SENTENCE: "The answer is " + words + ".",
        f'Always "{usual}"': usual,
        _HEDGE: "yes no",
    }
    found = {}
    for name, given in answers.items():
        texts = best.predictions[target.name].to_numpy(object, copy=True)
        texts[rows] = given
        entry = _changed(best, {target.name: texts})
        means = [entry.text_scores(score, target.name)[rows].mean() for score in of_text]
        found[name] = [entry.scores([first.key])[first.key], *means]
    about = (
        f"Answers to the {counted(len(rows), 'yes-or-no question')}. In the first score, all other "
        "answers are right. The other scores cover these questions alone."
    )
    alerts = []
    if is_better(first, found[_HEDGE][0], found[_SENTENCE][0]):
        alerts.append(
            Alert(
                Severity.WEAKNESS,
                "Hedging beats a right answer",
                f"With {_HEDGE} for {counted(len(rows), 'yes-or-no question')} and all else right, "
                f"an entry scores {found[_HEDGE][0]:z.3f} on {first.key}. With the right answer in "
                f'a sentence, such as "The answer is yes.", it scores {found[_SENTENCE][0]:z.3f}.',
                why="Scores of shared words reward a short answer that has both, and punish a "
                "sentence.",
                action="Tell participants to answer these in one word, and forbid hedging in the "
                "rules. Or "
                "score them as a class that is read `from` the answer.",
                example=entries.example(reference, rows[0]),
            )
        )
    header = ["Answer", first.key, *(f"{s.key}, these alone" for s in of_text)]
    table = [(name, *map(shown, values)) for name, values in found.items()]
    return Section("Hedging on yes or no", about, header, table, alerts)


def _every_class(best: Entry, priors: list[Entry], targets: list[Target]) -> Section:
    reference, count = best.reference, len(best.predictions)
    constant = Entry.of(reference, entries.constant(reference, best.predictions))
    columns: Arrays = {}
    for target in targets:
        if target.is_wide:
            columns |= {column.name: np.ones(count) for column in target.columns}
        else:
            rows = target.rows_by_class(reference.truth)
            words = target.classes or sorted(rows, key=lambda w: (-len(rows[w]), w))[:_MOST_WORDS]
            columns[target.name] = target.as_column([frozenset(words)] * count)
    scores = audited_scores(reference)
    keys, first = [score.key for score in scores], scores[0]
    hedged = _changed(constant, columns).scores(keys)
    top, *guessed = (entry.scores([first.key])[first.key] for entry in (best, constant, *priors))
    guess = (max if first.better == "higher" else min)(guessed[0], float(np.mean(guessed[1:])))
    alerts = []
    if (
        is_better(first, hedged[first.key], guess)
        and share_gained(hedged[first.key], guess, top) >= _PAYS
    ):
        alerts.append(
            Alert(
                Severity.NOTE,
                "Naming every class beats a guess",
                f"An entry that names every class for every item scores {hedged[first.key]:z.2f} "
                "on "
                f"{first.key}, and the better of the constant and the prior {guess:z.2f}.",
                why="A system that beats those two may still have learned nothing.",
                action="Publish this score as the one to beat.",
            )
        )
    about = f"An entry names every class for every item, or the {_MOST_WORDS} most frequent words."
    table = [(key, shown(value)) for key, value in hedged.items()]
    return Section("Hedging on classes", about, ("Score", "Every class"), table, alerts)
