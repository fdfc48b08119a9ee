"""Try to beat a track from its manifest alone: ids, their order, and the other public columns."""

from functools import cached_property

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.kinds.ids import codes_of
from affectbench.reference import Reference
from affectbench.stats.estimates import estimates, p_value
from affectbench.stats.statistics import SEED
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.clues import clues, model_inputs
from affectbench_toolkit.analysis.audit.learning import FOLDS, cross_validated
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.analysis.audit.scorer import (
    Entry,
    audited_scores,
    is_better,
    share_gained,
    shown,
)
from affectbench_toolkit.showing.sentences import listed

_TITLE = "What the manifest alone predicts"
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


class Probe:
    """Learns from each clue in a sample of the labels, as far as it is asked to."""

    def __init__(self, whole: Reference) -> None:
        self.reference = reference = sample(whole)
        self.scores = audited_scores(reference)
        self.keys = [score.key for score in self.scores]
        best = entries.perfect(reference)
        self.best = Entry.of(reference, best)
        self.constant = Entry.of(reference, entries.constant(reference, best))
        self.prior = Entry.of(
            reference, entries.prior(reference, best, np.random.default_rng(SEED))
        )
        self._clues, together = clues(reference)
        self.together = self._learned(together)

    def _learned(self, features: np.ndarray) -> Entry:
        known = self.best.predictions, self.constant.predictions
        return Entry.of(self.reference, cross_validated(self.reference, features, *known))

    @cached_property
    def by_clue(self) -> dict[str, Entry]:
        """The entries that use one clue each. One that tells no rows apart is left out."""
        useful = {name: x for name, x in self._clues.items() if (x != x[0]).any()}
        return {name: self._learned(features) for name, features in useful.items()}

    @cached_property
    def leak(self) -> tuple[str, float] | None:
        """The first key that the manifest raises well above the better guess, and its score."""
        compared = self.together, self.constant, self.prior, self.best
        learned, constant, prior, best = (entry.scores(self.keys) for entry in compared)
        for score in self.scores:
            key = score.key
            needed = _GAIN_IN_HEADLINE if score is self.scores[0] else _GAIN_IN_OTHERS
            is_prior = is_better(score, prior[key], constant[key])
            guess, guessed = (
                (self.prior, prior[key]) if is_prior else (self.constant, constant[key])
            )
            is_gain = is_better(score, learned[key], guessed)
            if (
                is_gain
                and share_gained(learned[key], guessed, best[key]) >= needed
                and self._differs(guess, key)
            ):
                return key, guessed
        return None

    def _differs(self, guess: Entry, key: str) -> bool:
        try:
            pair = [entry.statistics([key]) for entry in (self.together, guess)]
            one, other = estimates(pair, _RESAMPLES, keys={key})
        except OrganizerError:
            return False
        return p_value(one[key], other[key]) < _LEVEL

    def alerts(self) -> list[str]:
        """The leak, with the clues that give at least half as much as the best one."""
        if not self.leak:
            return []
        key, guessed = self.leak
        learned, constant, best = (
            e.scores([key])[key] for e in (self.together, self.constant, self.best)
        )
        values = {name: entry.scores([key])[key] for name, entry in self.by_clue.items()}
        gains = {name: share_gained(value, guessed, best) for name, value in values.items()}
        telling = [
            f"{name} ({values[name]:z.2f} alone)"
            for name in sorted(gains, key=lambda name: -gains[name])
            if gains[name] >= max(gains.values()) / 2 > 0
        ]
        track = self.reference.track
        alert = (
            f"An entry made from the manifest alone scores {learned:z.2f} on {key}, and a constant "
            f"{constant:z.2f}. What tells: {listed(telling or [_ALL])}. Rename, reorder or reword "
            "what participants see. If related items are merely alike, declare a group for them."
        )
        if track.public and not track.modalities:
            alert += " If systems are meant to read a public column, declare `modalities: [text]`."
        return [alert]


def _can_probe(reference: Reference) -> bool:
    is_enough = len(reference.truth) >= _FEWEST_ROWS and reference.group_count >= FOLDS
    return is_enough and bool(audited_scores(reference))


def manifest_warnings(reference: Reference) -> list[str]:
    """The audit's alert, for `bundle` to repeat. It quotes no label. Demo labels get none."""
    is_due = _can_probe(reference) and not reference.track.settings["demo"]
    return Probe(reference).alerts() if is_due else []


def manifest_leaks(reference: Reference) -> Section:
    """The headline that each clue gives, beside the constant's."""
    if not _can_probe(reference):
        return Section(_TITLE, f"It takes {_FEWEST_ROWS} rows in {FOLDS} groups to find out.")
    probe = Probe(reference)
    keys = list(dict.fromkeys([probe.keys[0], *(probe.leak[:1] if probe.leak else ())]))
    by_source = {
        "nothing: the constant": probe.constant,
        "nothing: a draw of the prior": probe.prior,
        **probe.by_clue,
        _ALL: probe.together,
    }
    rows = [(name, *map(shown, entry.scores(keys).values())) for name, entry in by_source.items()]
    about = (
        "A simple model sees only what participants see, learns from the labels of four fifths of "
        "the groups, and predicts the rest, five times over."
    )
    if (used := len(probe.reference.truth)) < len(reference.truth):
        about += f" It uses a sample of {used:,} rows."
    if inputs := model_inputs(reference):
        about += f" It leaves out {listed(inputs)}, which systems are meant to read."
    return Section(_TITLE, about, ("Predicted from", *keys), rows, probe.alerts())
