"""Division as every score here defines it."""

import numpy as np
from numpy.typing import ArrayLike


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> np.ndarray:
    """The quotient, or 0 where the denominator is 0."""
    above, below = np.broadcast_arrays(numerator, denominator)
    quotient: np.ndarray = np.divide(above, below, out=np.zeros(above.shape), where=below != 0)
    return quotient
