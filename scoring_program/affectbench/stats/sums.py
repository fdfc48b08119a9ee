"""Sums for each group, stored without the zeros that slices, classes and words would bring."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

_FEW_CELLS, _SPARSE = 100_000, 0.1
"""A block with more cells, of which a smaller share is not 0, is worth importing scipy for."""
_EXACT_COUNT = 2**24 // 256
"""Weights are under 256."""


@dataclass(frozen=True, eq=False)
class Block:
    """Some sums of some groups. In all other groups they are 0."""

    groups: np.ndarray
    """Rising."""
    values: Any
    """A row for each of the groups, in an array or a sparse matrix."""
    size: int
    """In bytes."""

    @classmethod
    def of(cls, groups: np.ndarray, values: np.ndarray) -> "Block":
        """In the form that takes less room and time."""
        if values.size > _FEW_CELLS and np.count_nonzero(values) < _SPARSE * values.size:
            from scipy.sparse import csr_array

            sparse = csr_array(values)
            return cls(groups, sparse, 2 * sparse.data.nbytes)
        return cls(groups, np.array(values, float, order="F"), values.nbytes)

    @property
    def width(self) -> int:
        """How many sums a group has."""
        return int(self.values.shape[1])

    @cached_property
    def total(self) -> np.ndarray:
        """The sums of all groups together, as one row."""
        return np.reshape(self.values.sum(axis=0), (1, -1))

    def table(self, count: int) -> np.ndarray:
        """A row for each of all `count` groups."""
        table, (places, rows) = np.zeros((count, self.width)), self.among(np.arange(count))
        table[places] = rows
        return table

    def among(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of these rising groups it has, as their places, and their rows."""
        start, stop = self.groups.searchsorted((groups[0], groups[-1] + 1))
        if start == stop:
            return groups[:0], np.zeros((0, self.width))
        places = np.searchsorted(groups, self.groups[start:stop])
        is_asked, rows = groups[places] == self.groups[start:stop], self.values[start:stop]
        rows = rows if isinstance(rows, np.ndarray) else rows.toarray(order="F")
        return places[is_asked], rows if is_asked.all() else rows[is_asked]


class Joint:
    """Weights many blocks at once.

    Those of the same groups take one product, which is much faster than one for each. A column that
    recurs, as the sums of the truth do in every entry, is kept once.
    """

    def __init__(self) -> None:
        self.size = self.width = 0
        self._columns: dict[bytes, dict[bytes, int]] = {}
        self._sparse: dict[bytes, list[tuple[Any, np.ndarray]]] = {}
        self._matrices: dict[bytes, list[tuple[Any, Sequence[int] | np.ndarray]]] = {}

    def add(self, block: Block) -> np.ndarray:
        """Where `weighted` will have the block's sums. Add all before the first weighting."""
        groups = block.groups.astype(np.intp).tobytes()
        known = self._columns.setdefault(groups, {})
        if not isinstance(block.values, np.ndarray):
            places = self.width + np.arange(block.width)
            self._sparse.setdefault(groups, []).append((block.values.T.tocsr(), places))
            self.size, self.width = self.size + block.size, self.width + block.width
            return places
        columns = [column.tobytes() for column in block.values.T]
        for column in columns:
            if column not in known:
                known[column] = self.width
                self.size, self.width = self.size + len(column), self.width + 1
        return np.array([known[column] for column in columns])

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """A row for each sum, with a column for each row of the groups' weights."""
        while self._columns:
            groups, known = self._columns.popitem()
            count = len(np.frombuffer(groups, np.intp))
            dense = np.frombuffer(b"".join(known)).reshape(len(known), count)
            # Counts are exact in single precision, which is twice as fast.
            is_counts = (dense % 1 == 0).all() and (np.abs(dense).sum(1) < _EXACT_COUNT).all()
            dense = dense.astype(np.float32) if is_counts else dense
            self._matrices[groups] = [(dense, list(known.values())), *self._sparse.get(groups, ())]
        by_group, totals = np.ascontiguousarray(weights.T), np.empty((self.width, len(weights)))
        for groups, matrices in self._matrices.items():
            own = cache(by_group[np.frombuffer(groups, np.intp)].astype)
            for matrix, places in matrices:
                totals[places] = matrix @ own(matrix.dtype)
        return totals
