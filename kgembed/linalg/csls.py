"""Exact nearest neighbours, and cross-domain similarity local scaling (Conneau et al. 2018)."""

import numpy as np

from kgembed.core.arrays import Floats, Ids, iter_blocks
from kgembed.linalg._top_k import merge_top_k
from kgembed.parallel.threads import run_in_threads

NEIGHBOUR_COUNT = 10
SAMPLE_SIZE = 6000  # frequent words of the other language
_TILE_SIZE = 1024  # queries and targets, whose scores stay in the CPU cache


def find_nearest(queries: Floats, targets: Floats, count: int) -> tuple[Ids, Floats]:
    """Find each query's `count` `targets` of highest dot product: their indices and products."""
    shape = (len(queries), min(count, len(targets)))
    columns, values = np.zeros(shape, np.int32), np.full(shape, -1e30, np.float32)

    def search_block(block: slice) -> None:
        for tile in iter_blocks(len(targets), _TILE_SIZE):
            merge_top_k(queries[block] @ targets[tile].T, tile.start, columns[block], values[block])

    run_in_threads(search_block, iter_blocks(len(queries), _TILE_SIZE // 2))
    return columns, values


def compute_hubness(vectors: Floats, others: Floats) -> Floats:
    """Compute the CSLS penalty: the mean cosine of each of `vectors` to its nearest `others`.

    Both hold unit vectors. `others` is the other language, most frequent words first.
    """
    if len(others) <= NEIGHBOUR_COUNT:
        return np.zeros(len(vectors), np.float32)
    return np.asarray(find_nearest(vectors, others[:SAMPLE_SIZE], NEIGHBOUR_COUNT)[1].mean(axis=1))
