"""How well the judges agree."""

import numpy as np


def krippendorff_alpha(ratings: np.ndarray) -> float | None:
    """Alpha for interval data: a row for each answer, a column for each judge, NaN if not rated.

    It is 1 less the ratio of two mean squared differences: between ratings of the same answer,
    and between any two ratings. Only answers with two or more ratings count. None if there are no
    such answers, or all their ratings are equal.
    """
    shared = ratings[np.isfinite(ratings).sum(axis=1) > 1]
    values = shared[np.isfinite(shared)]
    if not len(values) or values.min() == values.max():
        return None
    within = np.average(np.nanvar(shared, axis=1, ddof=1), weights=np.isfinite(shared).sum(axis=1))
    return float(1 - within / values.var(ddof=1))
