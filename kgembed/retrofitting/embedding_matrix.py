"""The embedding matrix in 16 bits, and the observed vectors on disk."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock

import numpy as np
from scipy import sparse

from kgembed.core.arrays import CACHED_ROWS, Floats, Integers, Mask, iter_blocks, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.io.matrix_file import MatrixFile
from kgembed.parallel.threads import run_in_threads
from kgembed.retrofitting._packed_rows import PackedRows
from kgembed.training.matrices import allocate_padded

SPARE_ROWS = 1 << 17  # for the results of propagation, until they replace their nodes' rows


class EmbeddingMatrix:
    """A vector for each node, indexed like a float32 array. The first `frozen_count` never change.

    A node in `is_streamed` takes no memory and is not for kernels: `read_init` computes it. The
    weighted observed vectors are appended to `scratch_file`.
    """

    def __init__(
        self, init: MatrixFile, is_streamed: Mask, frozen_count: int, scratch_file: Path, seed: int
    ) -> None:
        self.is_streamed, self.frozen_count = is_streamed, frozen_count
        self._init, self.dimensions = init, init.dimensions
        self._transforms: list[Callable[[Floats], Floats]] = []
        has_slot = np.r_[~is_streamed, np.ones(min(len(self), SPARE_ROWS), bool)]
        self._slots = np.cumsum(has_slot, dtype=np.int32) * has_slot
        self._norms = (~has_slot).astype(np.float32)
        self.norms = self._norms[: len(self)]
        self._directions = allocate_padded(int(has_slot.sum()) + 1, self.dimensions, np.int16)
        self.rows = PackedRows(self._directions, self._slots, self._norms, seed)

        self._observed = np.zeros(len(self), np.int32), np.zeros(len(self), np.float32)
        self._path, self._lock = scratch_file, Lock()
        scratch_file.write_bytes(self._directions[0].data)  # an empty file cannot be mapped

    def __len__(self) -> int:
        return len(self.is_streamed)

    def __getitem__(self, nodes: Integers) -> Floats:
        vectors = self.rows.load(nodes.astype(np.int32))[:, : self.dimensions]
        if (is_streamed := self.is_streamed[nodes]).any():
            vectors[is_streamed] = self.read_init(nodes[is_streamed])
        return vectors

    def __setitem__(self, nodes: Integers, vectors: Floats) -> None:
        self.rows.store(nodes.astype(np.int32), np.ascontiguousarray(vectors, np.float32))

    def set_normalised(self, nodes: Integers, vectors: Floats) -> None:
        """Set the rows of `nodes` to `normalise_rows(vectors)`."""
        self[nodes] = vectors
        self.norms[nodes] = self.norms[nodes] > 0

    def read_init(self, nodes: Integers) -> Floats:
        """The init's rows of `nodes`, after all transforms so far. A zero vector stays zero."""
        vectors = self._init[nodes]
        is_zero = np.einsum("ij,ij->i", vectors, vectors) == 0
        for transform in self._transforms:
            vectors = transform(normalise_rows(vectors))
        vectors[is_zero] = 0
        return normalise_rows(vectors)

    def transform_vectors(self, transform: Callable[[Floats], Floats]) -> None:
        """Replace each unit vector by its normalised `transform`, which may work in place."""
        nodes = np.flatnonzero((self.norms > 0) & ~self.is_streamed)
        batches = (nodes[block] for block in iter_blocks(len(nodes), CACHED_ROWS))
        run_in_threads(lambda batch: self.set_normalised(batch, transform(self[batch])), batches)
        self._transforms.append(transform)

    def map_observed(self) -> PackedRows:
        """A new mapping, so that the pages that are read stay resident only during its use."""
        with self._lock:
            values = np.memmap(self._path, np.int16, "r")
        return PackedRows(values.reshape(-1, self._directions.shape[1]), *self._observed)

    def observe_vectors(self, nodes: Integers, weighted: Floats) -> None:
        """Add `weighted` to the observed vectors, and update `nodes` as if they had no edges."""
        slots, norms = self._observed
        if not (is_movable := nodes >= self.frozen_count).all():
            nodes, weighted = nodes[is_movable], weighted[is_movable]
        if norms[nodes].any():
            earlier = self.map_observed().load(nodes.astype(np.int32))
            weighted = weighted + earlier[:, : self.dimensions]
        self[nodes] = weighted
        with self._lock, self._path.open("ab") as file:
            slots[nodes] = file.tell() // self._directions.strides[0] + np.arange(len(nodes))
            file.write(self._directions[self._slots[nodes]].data)
        norms[nodes] = self.norms[nodes]
        self.norms[nodes] /= norms[nodes] + BUILD.norm_smoothing

    def commit_spare_rows(self, nodes: Integers) -> None:
        """Replace each node's row by the spare row of the same position, unless that is zero."""
        positions = np.flatnonzero(self._norms[len(self) :][: len(nodes)])
        nodes, spares, slots = nodes[positions], len(self) + positions, self._slots
        slots[nodes], slots[spares] = slots[spares], slots[nodes]
        self._norms[nodes] = self._norms[spares]

    def normalise_vectors(self) -> Mask:
        """Scale the vectors to unit norm, and return a mask of the nonzero ones."""
        self.norms[:] = self.norms > 0
        return np.asarray(self.norms, bool)


def combine_rows(weights: sparse.csr_array, get_rows: Callable[[Integers], Floats]) -> Floats:
    """The product of `weights` and the matrix that `get_rows` reads, of which few rows are used."""
    used, columns = np.unique(weights.indices, return_inverse=True)
    shape = weights.shape[0], len(used)
    compact = sparse.csr_array((weights.data, columns, weights.indptr), shape)
    blocks = iter_blocks(max(len(used), 1))
    return np.asarray(sum(compact[:, block] @ get_rows(used[block]) for block in blocks))
