"""How well raters or judges agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np


def krippendorff_alpha(
    items: Iterable[Sequence[Any]], level: Literal["nominal", "interval"]
) -> float | None:
    """Alpha from each item's ratings, which are classes or numbers.

    It is 1 less the ratio of two mean distances: between ratings of the same item, and between any
    two ratings. Only items with two or more ratings count. None if no two of those ratings differ.
    """

    def distances(ratings: Sequence[Any]) -> float:
        """The sum of each rating's mean distance to the others."""
        if level == "interval":
            return float(2 * len(ratings) * np.var(ratings, ddof=1))
        equal_pairs = sum(count**2 for count in Counter(ratings).values())
        return (len(ratings) ** 2 - equal_pairs) / (len(ratings) - 1)

    shared = [ratings for ratings in items if len(ratings) > 1]
    everything = [rating for ratings in shared for rating in ratings]
    if len(set(everything)) < 2:
        return None
    return 1 - sum(map(distances, shared)) / distances(everything)
