"""Try to beat a track from its manifest alone: ids, their order, and the other public columns."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.kinds.ids import codes_of
from affectbench.reference import Reference
from affectbench.stats.estimates import estimates, p_value
from affectbench.stats.statistics import SEED
from affectbench.track import Track
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.analysis.audit.scorer import (
    Entry,
    audited_scores,
    is_better,
    share_gained,
    shown,
)
from affectbench_toolkit.analysis.audit.trials.clues import (
    FOLDS,
    clues,
    cross_validated,
    model_inputs,
)
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

_TITLE = "What the manifest alone predicts"
_CONSTANT, _PRIOR = "nothing: the constant", "nothing: a draw of the prior"
_ALL = "all of these together"
_FEWEST_ROWS, _MOST_ROWS, _MOST_FRAMES, _MOST_CHARACTERS = 20, 6_000, 2_000, 200_000
_GAIN_IN_HEADLINE, _GAIN_IN_OTHERS, _LEVEL = 0.15, 0.3, 0.002
"""A leak brings a score this share of the way from the better guess to the perfect entry's, and
the paired test finds it at this level."""
_RESAMPLES = 200


def sample(reference: Reference) -> Reference:
    """Few enough rows to be quick: evenly spaced frames, or whole units drawn at random."""
    track, truth = reference.track, reference.truth
    if track.time:
        return entries.part_of(reference, np.arange(0, len(truth), -(-len(truth) // _MOST_FRAMES)))
    texts = [truth[t.name].dropna() for t in entries.labelled_targets(reference) if t.is_text]
    characters = sum(len(text) for column in texts for of_item in column for text in of_item)
    share = min(_MOST_ROWS / len(truth), _MOST_CHARACTERS / max(characters, 1))
    if share >= 1:
        return reference
    units = pd.factorize(codes_of(truth, track.unit))[0]
    rank = np.random.default_rng(SEED).permutation(units.max() + 1)
    return entries.part_of(reference, np.flatnonzero(rank[units] < share * len(rank)))


def _leak(learned: Entry, constant: Entry, prior: Entry, best: Entry) -> tuple[str, float] | None:
    """The first key that the manifest raises well above the better guess, and that one's score."""
    scores = audited_scores(best.reference)
    keys = [score.key for score in scores]
    reached, of_constant, of_prior, top = (e.scores(keys) for e in (learned, constant, prior, best))
    for score, key in zip(scores, keys, strict=True):
        needed = _GAIN_IN_HEADLINE if score is scores[0] else _GAIN_IN_OTHERS
        is_prior = is_better(score, of_prior[key], of_constant[key])
        guess, guessed = (prior, of_prior[key]) if is_prior else (constant, of_constant[key])
        is_gain = is_better(score, reached[key], guessed)
        if is_gain and share_gained(reached[key], guessed, top[key]) >= needed:
            with suppress(OrganizerError):
                pair = [entry.statistics([key]) for entry in (learned, guess)]
                one, other = estimates(pair, _RESAMPLES, keys={key})
                if p_value(one[key], other[key]) < _LEVEL:
                    return key, guessed
    return None


def _alert(track: Track, key: str, values: dict[str, float], gains: dict[str, float]) -> Alert:
    """It names the clues that gain at least half as much as the best one."""
    telling = [
        f"{name} ({values[name]:z.2f} alone)"
        for name in sorted(gains, key=lambda name: -gains[name])
        if gains[name] >= max(gains.values()) / 2 > 0
    ]
    action = (
        "Rename, reorder or reword what participants see. If related items are merely alike, "
        "declare a group for them."
    )
    if track.public and not track.modalities:
        action += " If systems are meant to read a public column, declare `modalities: [text]`."
    return Alert(
        Severity.LEAK,
        "The manifest gives labels away",
        f"An entry made from the manifest alone scores {values[_ALL]:z.2f} on {key}, and a "
        f"constant {values[_CONSTANT]:z.2f}. What tells: {listed(telling or [_ALL])}.",
        why="A team can climb the ranking without opening a recording.",
        action=action,
    )


def _given_away(learned: Entry, constant: Entry, best: Entry) -> str:
    """The item on which the manifest beats the constant most clearly, if there is one."""
    if best.reference.track.kind == "intervals":
        return ""

    def misses(entry: Entry) -> np.ndarray:
        pairs = ((entry.predictions[name], true) for name, true in best.predictions.items())
        return np.nansum([abs(x - y) if y.dtype.kind == "f" else x != y for x, y in pairs], axis=0)

    gains = misses(constant) - misses(learned)
    return entries.example(best.reference, int(gains.argmax())) if gains.max() > 0 else ""


def manifest_warnings(reference: Reference) -> list[str]:
    """The audit's alert, for `bundle` to repeat. It quotes no label. Demo labels get none."""
    is_due = audited_scores(reference) and not reference.track.settings["demo"]
    return list(map(str, manifest_leaks(reference, only_alerts=True).alerts)) if is_due else []


def manifest_leaks(whole: Reference, *, only_alerts: bool = False) -> Section:
    """The headline that each clue gives in a sample of the labels, beside the constant's."""
    if len(whole.truth) < _FEWEST_ROWS or whole.group_count < FOLDS:
        return Section(_TITLE, f"It takes {_FEWEST_ROWS} rows in {FOLDS} groups to find out.")
    reference = sample(whole)
    true = entries.perfect(reference)
    usual = entries.constant(reference, true)
    drawn = entries.prior(reference, true, np.random.default_rng(SEED))
    best, constant, prior = (Entry.of(reference, rows) for rows in (true, usual, drawn))

    def learned(features: np.ndarray) -> Entry:
        return Entry.of(reference, cross_validated(reference, features, true, usual))

    apart, features = clues(reference)
    leak = _leak(together := learned(features), constant, prior, best)
    if only_alerts and not leak:
        return Section(_TITLE)
    # A clue that tells no rows apart is left out.
    by_clue = {name: learned(x) for name, x in apart.items() if (x != x[0]).any()}
    sources = {_CONSTANT: constant, _PRIOR: prior, **by_clue, _ALL: together}
    keys = list(dict.fromkeys([audited_scores(reference)[0].key, *(leak[:1] if leak else ())]))
    found = {name: entry.scores(keys) for name, entry in sources.items()}
    alerts = []
    if leak:
        key, guessed = leak
        values, top = {name: of[key] for name, of in found.items()}, best.scores([key])[key]
        gains = {name: share_gained(values[name], guessed, top) for name in by_clue}
        alerts.append(
            replace(
                _alert(whole.track, key, values, gains),
                example=_given_away(together, constant, best),
            )
        )
    about = (
        "A simple model sees only what participants see, learns from the labels of four fifths of "
        "the groups, and predicts the rest, five times over."
    )
    if (used := len(reference.truth)) < len(whole.truth):
        about += f" It uses a sample of {used:,} rows."
    if inputs := model_inputs(whole):
        about += f" It leaves out {listed(inputs)}, which systems are meant to read."
    rows = [(name, *map(shown, of.values())) for name, of in found.items()]
    return Section(_TITLE, about, ("Predicted from", *keys), rows, alerts)
