"""What all metrics do with arrays: take them from a training loop, number and divide them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_LONG_RUN = 8


def as_array(values: Any) -> np.ndarray:
    """A numpy array, also of a torch tensor that has gradients, is on a GPU or is bf16."""
    if isinstance(values, list | tuple) and len(values) and hasattr(values[0], "detach"):
        return np.array([as_array(value) for value in values])
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.double() if values.is_floating_point() else values
    array = np.asarray(values)
    # JAX's bf16 reaches numpy as a type that it cannot compute with.
    return array.astype(float) if array.dtype.name == "bfloat16" else array


def flat_pair(truth: Any, prediction: Any) -> tuple[np.ndarray, np.ndarray]:
    """Two flat arrays of one length. A single column counts as flat."""
    arrays = as_array(truth), as_array(prediction)
    x, y = (array[:, 0] if array.shape[1:] == (1,) else array for array in arrays)
    if x.ndim != 1 or x.shape != y.shape or not len(x):
        hint = "; of scores for each class, take the argmax" * (x.ndim == 1 < y.ndim)
        raise ValueError(
            f"expected two flat arrays of one length, got {x.shape} and {y.shape}{hint}"
        )
    return x, y


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> np.ndarray:
    """The quotient, or 0 where the denominator is 0."""
    above, below = np.asarray(numerator), np.asarray(denominator)
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.asarray(np.divide(above, below, dtype=float))
    if not below.all():
        np.copyto(quotient, 0, where=below == 0)
    return quotient


def run_starts(values: np.ndarray) -> np.ndarray | None:
    """Where each run of equal values starts. None unless runs are long, and so save work."""
    is_new = values[1:] != values[:-1]
    is_rare = (np.count_nonzero(is_new) + 1) * _LONG_RUN <= len(values)
    return np.append(0, np.flatnonzero(is_new) + 1) if is_rare else None


def renumbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers as codes from 0, in the order in which they first occur; and each code's."""
    if (starts := run_starts(keys)) is None:
        codes, distinct = pd.factorize(keys, size_hint=2**13)
        return codes, distinct
    codes, distinct = pd.factorize(keys[starts])
    return codes.repeat(np.diff(starts, append=len(keys))), distinct
