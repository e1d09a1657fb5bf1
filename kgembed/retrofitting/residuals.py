"""Adds a pseudo-random residual to the vector of each unobserved node.

Retrofitting makes such a node a copy of its neighbours, so a rare word with one edge would be the
nearest neighbour of a frequent one. The residual represents what is unknown about the node.
"""

from functools import cache
from zlib import crc32

import numpy as np
from scipy import sparse

from kgembed.core.arrays import CACHED_ROWS, Floats, Ids, Mask, iter_blocks, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.graph.graph import Graph
from kgembed.graph.word_relations import SPELLING
from kgembed.linalg._row_sums import add_rows
from kgembed.parallel.threads import run_in_threads
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.training.matrices import Edges

_MIN_DIMENSIONS = 200  # with fewer, a random vector is far from orthogonal to the other rows
_BUCKET_COUNT = 2048  # each hash selects two buckets, so that full collisions are rare


def hash_unobserved_nodes(graph: Graph) -> Ids:
    """For each node: the hash of its primary key, or -1 if it is observed."""
    first_node, hashes = graph.observed_count, np.full(len(graph), -1, np.int32)
    for block in iter_blocks(len(graph) - first_node):
        keys = map(str.encode, graph.facts.keys.take(graph.primary_keys[first_node:][block]))
        hashes[first_node:][block] = np.fromiter(map(crc32, keys), np.int64) % _BUCKET_COUNT**2
    return hashes


def add_residuals(
    matrix: EmbeddingMatrix,
    graph: Graph,
    edges: Edges,
    is_selected: Mask,
    frequencies: Floats,
    hashes: Ids,
) -> None:
    """Add an orthogonal residual to the unit vector of each selected node that is not observed.

    It sums random vectors for the node's key and for its unobserved neighbours' keys, so that the
    names of one entity, or a pair of rare translations, stay nearest to each other.
    """
    nodes = np.flatnonzero(is_selected & (hashes >= 0))
    weights = edges.to_csr()
    # `Monday` is as frequent as the `monday` of a lower-case init.
    frequencies = frequencies.copy()
    variants = graph.facts.select(graph.facts.has_relation(SPELLING))
    np.maximum.at(frequencies, variants.subjects, frequencies[variants.objects])
    norms = np.interp(
        np.log(np.maximum(frequencies[nodes], 1e-20)),
        np.log(BUILD.residual_frequencies),
        (BUILD.rare_residual_norm, BUILD.frequent_residual_norm),
    ).astype(np.float32)
    norms[~graph.is_term[nodes]] = BUILD.entity_residual_norm
    norms *= min(matrix.dimensions / _MIN_DIMENSIONS, 1) ** 0.5

    def add_block(block: slice) -> None:
        vectors = matrix[batch := nodes[block]]
        entries = np.ones(len(batch), np.float32), (np.arange(len(batch)), batch)
        own = sparse.csr_array(entries, (len(batch), len(hashes)))
        residuals = sum_random_vectors(own + weights[batch], hashes, matrix.dimensions)
        residuals -= np.einsum("ij,ij->i", residuals, vectors)[:, None] * vectors
        vectors += norms[block, None] * normalise_rows(residuals)
        matrix.set_normalised(batch, vectors)

    run_in_threads(add_block, iter_blocks(len(nodes), CACHED_ROWS))


def sum_random_vectors(weights: sparse.csr_array, hashes: Ids, dimensions: int) -> Floats:
    """The product of `weights` and a matrix with a random row for each of `hashes`; 0 for -1."""
    sums, used = np.zeros((weights.shape[0], dimensions), np.float32), hashes[weights.indices]
    buckets = np.where(used < 0, -1, np.stack([used, used // _BUCKET_COUNT]) % _BUCKET_COUNT)
    offsets, rows = 2 * weights.indptr.astype(np.int64), buckets.T.astype(np.int32).ravel()
    add_rows(sums, offsets, rows, _make_buckets(dimensions), weights.data.repeat(2))
    return sums


@cache
def _make_buckets(dimensions: int) -> Floats:
    return np.random.default_rng(0).standard_normal((_BUCKET_COUNT, dimensions), np.float32)
