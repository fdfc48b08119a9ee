"""Chance level: the scores of the constant, the prior and the flat line."""

from collections.abc import Iterator, Sequence

import numpy as np

from affectbench.kinds.traces import recording_of
from affectbench.stats import guesses
from affectbench.track import Score
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.analysis.audit.scorer import (
    Entry,
    audited_scores,
    share_gained,
    shown,
    titles_of_scores,
)
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

_EASY, _FLAT_IS_GOOD = 0.75, 0.5
"""A guess that gets this share of a score's maximum leaves little to compete for; and so does a
flat line that comes this far from the constant towards the perfect entry."""
_CONSTANT, _PRIOR, _FLAT, _PERFECT = "Constant", "Prior", "Flat line", "Perfect"
_OF_LABELS = "Constant: the most frequent or mean answer to each question. Prior: a random one."
_OF_INTERVALS = "Constant: back-to-back intervals of the usual length. Prior: events at random."


def chance_scores(best: Entry, priors: Sequence[Entry]) -> Section:
    """The constant, the mean of the priors, for traces a flat line, and the perfect entry."""
    reference, scores = best.reference, audited_scores(best.reference)
    track, keys = reference.track, [score.key for score in scores]
    constant = Entry.of(reference, entries.constant(reference, best.predictions))
    drawn = [prior.scores(keys) for prior in priors]
    found = {
        _CONSTANT: constant.scores(keys),
        _PRIOR: {key: float(np.mean([draw[key] for draw in drawn])) for key in keys},
    }
    how = _OF_INTERVALS if track.kind == "intervals" else _OF_LABELS
    about = f"{how} The prior's scores are means of {len(priors)} draws."
    perfect, alerts = best.scores(keys), []
    if track.time:
        flat = guesses.usual(reference, recording_of(track, reference.truth))
        found[_FLAT] = Entry.of(reference, entries.of_rows(reference, flat)).scores(keys)
        about += f" Flat line: each {track.item_name}'s true mean, or its most frequent class."
        key = keys[0]
        if share_gained(found[_FLAT][key], found[_CONSTANT][key], perfect[key]) >= _FLAT_IS_GOOD:
            within = next((score.key for score in scores[1:] if score.per == track.id[-1]), None)
            within = within or f"a correlation with `per: {track.id[-1]}`"
            alerts.append(
                Alert(
                    Severity.WEAKNESS,
                    "A flat line scores high",
                    f"A flat line at each {track.item_name}'s true mean scores "
                    f"{found[_FLAT][key]:z.2f} on {key}.",
                    why="The score mostly rewards telling recordings apart, not following a "
                    "change.",
                    action=f"Report {within} beside it, or make that the `headline`.",
                )
            )
    found[_PERFECT] = perfect
    alerts = [*_easy(scores, found), *_failures(found), *alerts]
    if any(
        score.metric and score.key not in keys and not score.parent for score in reference.scores
    ):
        about += " Model-based metrics are not run."
    titles = titles_of_scores(scores)
    rows = [(titles[key], *(shown(of[key]) for of in found.values())) for key in keys]
    return Section("Constant and prior answers", about, ("Score", *found), rows, alerts)


def _easy(scores: Sequence[Score], found: dict[str, dict[str, float]]) -> Iterator[Alert]:
    for score in scores:
        values = {kind: found[kind][score.key] for kind in (_CONSTANT, _PRIOR)}
        kind = (max if score.better == "higher" else min)(values, key=values.__getitem__)
        value, best = values[kind], found[_PERFECT][score.key]
        if score.better == "lower":
            # An error has no scale of its own, so only a tie with the perfect entry stands out.
            is_easy = value <= best + 1e-9
        else:
            top = score.high if np.isfinite(score.high) else best
            is_easy = value >= _EASY * top > 0
        if is_easy:
            stated = f"{value:.1%}" if (score.low, score.high) == (0, 1) else f"{value:z.2f}"
            yield Alert(
                Severity.WEAKNESS,
                "A guess scores high",
                f"A {kind.lower()} answer scores {stated} on {score.key} ({score.title}).",
                why="Little is left to compete for, and a weak system looks good.",
                action="Publish the guess's score beside the results. Rank by a score that weighs "
                "all classes alike, such as `uar` or `macro_f1`, or balance the items.",
            )


def _failures(found: dict[str, dict[str, float]]) -> Iterator[Alert]:
    for kind, values in found.items():
        if failed := [key for key, value in values.items() if np.isnan(value)]:
            yield Alert(
                Severity.FAULT,
                "A score fails on a plain entry",
                f"The {kind.lower()} entry gets no value for {listed(failed)}.",
                why="A participant's entry like it could not be scored.",
                action="Let the formula or function give a number for it: most often it divides by "
                "0.",
            )
