"""Dense and sparse matrices in the layout that the kernels need."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from kgembed.core.arrays import Floats, Ids, Integers, Longs
from kgembed.training._step import BLOCK_COLUMNS

_CACHE_LINE_BYTES = 64


@dataclass(frozen=True)
class Edges:
    """A square CSR matrix: row `r` has the neighbours `neighbours[offsets[r]:offsets[r + 1]]`."""

    offsets: Longs
    neighbours: Ids
    weights: Floats

    @classmethod
    def from_csr(cls, matrix: sparse.csr_array) -> Edges:
        offsets = matrix.indptr.astype(np.int64)
        return cls(offsets, matrix.indices.astype(np.int32, copy=False), matrix.data)

    def to_csr(self, weights: Floats | None = None) -> sparse.csr_array:
        """A SciPy matrix of the edges, optionally with other `weights`."""
        data, row_count = self.weights if weights is None else weights, len(self.offsets) - 1
        # With int64 offsets, SciPy would copy the neighbours to int64 too.
        offsets = self.offsets.astype(sparse.get_index_dtype(maxval=len(self.neighbours)))
        return sparse.csr_array((data, self.neighbours, offsets), (row_count, row_count))


def build_edges(rows: Integers, neighbours: Integers, weights: Floats, row_count: int) -> Edges:
    """Group pairs by row, summing duplicates and dropping self-loops and missing ends (-1)."""
    is_valid = (rows != neighbours) & (rows >= 0) & (neighbours >= 0) & (weights != 0)
    entries = weights[is_valid].astype(np.float32), (rows[is_valid], neighbours[is_valid])
    return Edges.from_csr(sparse.csr_array(entries, (row_count, row_count)))


def allocate_padded(row_count: int, dimensions: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A zero matrix that starts at a cache line. Columns past `dimensions` stay zero."""
    width = -(-dimensions // BLOCK_COLUMNS) * BLOCK_COLUMNS
    memory = np.zeros(row_count * width + _CACHE_LINE_BYTES, dtype)
    offset = -memory.ctypes.data % _CACHE_LINE_BYTES // memory.itemsize
    return memory[offset : offset + row_count * width].reshape(row_count, width)
