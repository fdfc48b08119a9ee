"""A metric: how it is computed, and all else that depends on which one it is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from affectbench.metrics.counting import Bins, Counting


class Sides(NamedTuple):
    """The rows that a score covers of one target: an array for each of its columns."""

    truth: Sequence[Any]
    prediction: Sequence[Any]
    parts: Bins
    """The values of the score's `per`. The metric is computed within each."""


class ModelMetric(NamedTuple):
    """A name in `model_metrics`. The module of that name in `neural/` loads it."""

    name: str
    settings: tuple[str, ...]
    """Those that name its models."""
    seconds: float
    """A rough time for one text on two CPU cores, with an empty cache."""
    listens: bool = False
    """It needs each item's recording."""


@dataclass(frozen=True, eq=False)
class Metric:
    """What a score may name."""

    name: str
    title: str
    about: str
    """A score's default description, without a full stop."""
    countings: Mapping[str, Callable[[Any], Counting]]
    """For each type of target that it scores, what to sum of its `Sides`. Under `text` it gets the
    result of `each`, and under `intervals` the `Matches`. Metrics with one function share sums."""
    value: Callable[[Any], np.ndarray] | None = None
    """The score, from what the counting reads out of its sums. By default, `found[name]`."""
    each: Callable[..., Any] | None = None
    """For a mean over texts or sets: each item's value."""
    pools: bool = False
    """An item has no value by itself. `each` gives counts, with the items on the last axis."""
    low: float = 0.0
    high: float = 1.0
    better: Literal["higher", "lower"] = "higher"
    keys: tuple[str, ...] = ()
    """Further keys that its scores may have."""
    declared_as: str = ""
    """Its name in a declaration, if a metric of other targets has that name too."""
    ranks: bool = False
    """It takes intervals by their confidence: its counting gets a `Ranking`."""

    explained: str = ""
    """What a track's page says of it, in Markdown."""
    topic: str = ""
    """The passage of `pages/shared/metrics.md` that lists it. Else it gets a paragraph."""
    about_with_synonyms: str = ""
    """In place of `about`, if the setting `synonyms` bears on it."""

    undefined_by: str = ""
    """What a truth is like that gives it no value. `per` leaves such parts out."""
    always_defined_for: tuple[str, ...] = ()
    """The types of target for which it has a value even so."""
    best_varies: bool = False
    """What a perfect entry gets depends on the truth, and need not be an end of the range."""
    zero_because: str = ""
    """What else can make a perfect entry score 0, with the cure."""
    skips_unscored_of: tuple[str, ...] = ()
    """The types whose counting passes over cells that are not scored, so no rows are copied."""
    averages_classes: bool = False
    """A rare class counts as much as a common one, so the baselines balance them."""
    rewards_spread: bool = False
    """It punishes predictions that shrink towards the mean, so the baselines stretch theirs."""
    rewards_honesty: bool = False
    """No shares score better than those that an entry believes. Else `audit` warns."""
    truth_is: Literal["binary", "whole", None] = None
    """The numbers that it is meant for. Demo labels are such, and a binary truth is checked."""
    libraries: tuple[str, ...] = ()
    """What it imports and the stock image lacks, by the names that bundles pin."""
    model: ModelMetric | None = None

    def of(self, found: Any) -> np.ndarray:
        """The score, from what its counting reads out of the sums."""
        return np.asarray(self.value(found) if self.value else found[self.name])

    def of_arrays(self, type_: str, truth: np.ndarray, prediction: np.ndarray) -> float:
        """The score of one column of values."""
        rows = Bins.single(len(truth))
        counting = self.countings[type_](Sides([truth], [prediction], rows))
        return float(self.of(counting.read(counting.sums(rows)))[0])

    def type_for(self, *types: str, is_mapped: bool) -> str | None:
        """What it takes a target as, if anything. What a `map` gives may serve as classes too."""
        types = ("number", "class") if is_mapped else types
        return next((each for each in types if each in self.countings), None)

    def lack(self, types: Collection[str], classes: Collection[str] = ()) -> str:
        """`undefined_by`, if targets of these types can be like that, with a score's `classes`."""
        is_defined = types and not classes and {*types} <= {*self.always_defined_for}
        return "" if is_defined else self.undefined_by


OWN_RULE = Metric("", "", "", {})
"""Stands for the metric of a formula or a function, of which nothing is known."""
