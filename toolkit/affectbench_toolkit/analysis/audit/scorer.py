"""Score the audit's own entries with the scorer's code, quickly and without any model."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Findings
from affectbench.reference import Reference
from affectbench.stats.statistics import Statistics
from affectbench.stats.tally.counter import tally
from affectbench.stats.tally.texts import TextScores
from affectbench.track import Score


def scores_without_models(reference: Reference) -> list[Score]:
    """The scores that need no model, and of which no part does."""
    return [
        score
        for score in reference.scores
        if not any(part.definition.model for part in reference.behind([score.key]))
    ]


def audited_scores(reference: Reference) -> list[Score]:
    """The headline and the scores that are part of no other, less those that need a model."""
    return [s for s in scores_without_models(reference) if not s.parent or s is reference.scores[0]]


@dataclass(frozen=True)
class Entry:
    """Predictions, with each text's scores kept: they cost far more than the rest."""

    reference: Reference
    predictions: pd.DataFrame
    text_scores: Callable[[Score, str], np.ndarray]

    @classmethod
    def of(cls, reference: Reference, predictions: pd.DataFrame) -> "Entry":
        """Nothing is scored yet."""
        return cls(reference, predictions, TextScores(reference, predictions, Findings()).of)

    def statistics(self, keys: Collection[str], *, intervals: bool = True) -> Statistics:
        """Of these scores. Raises `OrganizerError` if an organizer's function fails."""
        return tally(
            self.predictions,
            self.reference,
            Findings(),
            intervals=intervals,
            keys=keys,
            text_scores=self.text_scores,
        )[0]

    def scores(self, keys: Collection[str]) -> dict[str, float]:
        """A score that cannot be computed is NaN."""
        try:
            found = self.statistics(keys, intervals=False).scores()
        except OrganizerError:
            if len(keys) == 1:
                return dict.fromkeys(keys, np.nan)
            return {key: self.scores([key])[key] for key in keys}
        return {key: found[key] if np.isfinite(found[key]) else np.nan for key in keys}

    def blend(
        self, other: "Entry", units: np.ndarray, share: float, rng: np.random.Generator
    ) -> "Entry":
        """This entry in a random share of the units, and the other in the rest."""
        rows = (rng.random(units.max() + 1) < share)[units]
        both = pd.concat([self.predictions, other.predictions])
        return Entry(
            self.reference,
            both.take(np.arange(len(rows)) + len(rows) * ~rows),
            lambda *asked: np.where(rows, self.text_scores(*asked), other.text_scores(*asked)),
        )

    def mixed(self, other: "Entry", rows: Mapping[str, np.ndarray]) -> "Entry":
        """This entry in the rows given for each answered target, and the other in the rest."""
        columns = {}
        for target in self.reference.track.targets.values():
            if (own := rows.get(target.reading.source if target.reading else target.name)) is None:
                continue
            for name in (column.name for column in target.columns):
                columns[name] = other.predictions[name].values.copy()
                columns[name][own] = self.predictions[name].values[own]
        return Entry(
            self.reference,
            pd.DataFrame(columns, self.predictions.index, copy=False),
            lambda score, name: np.where(
                rows[name], self.text_scores(score, name), other.text_scores(score, name)
            ),
        )


def share_gained(value: float, start: float, best: float) -> float:
    """How much of the way from `start` to the perfect entry's score a value has come."""
    return (value - start) / (best - start) if abs(best - start) > 1e-9 else 0.0


def is_better(score: Score, one: float, other: float) -> bool:
    """In the score's own direction."""
    return one > other if score.better == "higher" else one < other


def titles_of_scores(scores: Iterable[Score]) -> dict[str, str]:
    """What a table calls them, by key."""
    return {s.key: s.key + " (lower is better)" * (s.better == "lower") for s in scores}


def shown(value: float) -> str:
    """A score in a table."""
    return "none" if np.isnan(value) else f"{value:z.4f}"
