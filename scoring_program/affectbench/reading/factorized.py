"""A column of text as a code for each row, so that each distinct text is handled once."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from affectbench.metrics.arrays import renumbered

_SAMPLE = 10_000


@dataclass(frozen=True)
class Factorized:
    """The cells, a code for each, and the stripped text of each code."""

    cells: np.ndarray
    codes: np.ndarray
    texts: list[str]


def factorize(cells: np.ndarray) -> Factorized:
    """Cells of any type. A missing one has an empty text."""
    if isinstance(cells, pd.Categorical):
        codes, used = renumbered(cells.codes)
        return Factorized(cells, codes, list(map(str.strip, cells.categories[used].tolist())))
    if cells.dtype.kind == "S":
        codes = _by_bytes(cells)
        decoded = map(bytes.decode, _one_of_each(cells, codes).tolist())
        return Factorized(cells, codes, list(map(str.strip, decoded)))
    sample = [*cells[: _SAMPLE // 2], *cells[_SAMPLE // 2 :: len(cells) // _SAMPLE + 1]]
    if len(cells) > _SAMPLE and len(set(sample)) == len(sample):
        # Texts that hardly repeat are not worth a hash table.
        with suppress(TypeError):
            return Factorized(cells, np.arange(len(cells)), list(map(str.strip, cells)))
    codes, objects = np.arange(len(cells)), cells
    if cells.dtype == object:
        # A parser reuses one object for a repeated text, and addresses hash far faster than texts.
        codes = renumbered(np.frombuffer(cells.tobytes(), np.intp))[0]
        objects = _one_of_each(cells, codes)
    merged, values = pd.factorize(objects)
    texts = list(map(str.strip, map(str, values)))
    if (missing := merged < 0).any():
        merged[missing] = len(texts)
        texts.append("")
    return Factorized(cells, merged[codes], texts)


def _by_bytes(cells: np.ndarray) -> np.ndarray:
    """Codes for texts whose width is a multiple of 8, hashed as numbers, piece by piece."""
    codes = renumbered(cells.view(np.uint64)[:: cells.itemsize // 8])[0]
    for piece in cells.view(np.uint32).reshape(len(cells), cells.itemsize // 4).T[2:]:
        if piece.any():
            codes = renumbered(codes << 32 | piece)[0]
    return codes


def _one_of_each(cells: np.ndarray, codes: np.ndarray) -> np.ndarray:
    rows = np.empty(codes.max(initial=-1) + 1, np.intp)
    rows[codes] = np.arange(len(cells))
    return cells[rows]
