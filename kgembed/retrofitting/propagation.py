"""The retrofitting iteration (Faruqui et al. 2015), in an order that no thread count affects.

It sets each vector to the direction of its observed vector plus its weighted neighbours, which
minimises the weighted squared distances to them.
"""

import operator
from functools import partial
from itertools import batched, pairwise
from os.path import commonprefix

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from kgembed.core import arrays, progress
from kgembed.core.arrays import Floats, Ids, Integers
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import StringTable
from kgembed.graph.graph import Graph
from kgembed.graph.word_relations import INFLECTION
from kgembed.parallel.threads import run_in_threads
from kgembed.retrofitting.embedding_matrix import SPARE_ROWS, EmbeddingMatrix, combine_rows
from kgembed.training.matrices import Edges

_MAX_FILL_ITERATIONS = 16  # each is parallel, but may advance only one node along a chain
_MAX_BATCH_CHUNKS = 16
_MIN_BATCH_COUNT = 32  # so that nearly all edges see an update of the same iteration
_ROW_COST = 2  # in edges
_CHUNK_COST = _ROW_COST * SPARE_ROWS // _MAX_BATCH_CHUNKS
_SUFFIX_LENGTH = 3  # characters that identify a rule


def propagate(
    matrix: EmbeddingMatrix, edges: Edges, iterations: int, needed: Integers | None = None
) -> None:
    """Run `iterations` iterations, then fill the connected rows that are still zero.

    With `needed` nodes, update only the rows that can affect those within `iterations`.
    """
    is_active, weights = np.diff(edges.offsets) > 0, edges.to_csr()
    if needed is not None:
        is_reached = arrays.mark_indices(len(matrix), needed)
        for _ in range(iterations - 1):
            is_reached[weights[is_reached].indices] = True
        is_active &= is_reached
    is_active[: matrix.frozen_count] = False
    nodes = np.flatnonzero(is_active).astype(np.int32)
    for _ in progress.track_items("Propagating", range(iterations), iterations):
        _update_nodes(matrix, edges, nodes)

    for _ in range(_MAX_FILL_ITERATIONS):
        _update_nodes(matrix, edges, nodes := nodes[matrix.norms[nodes] == 0])
        if not len(filled := np.flatnonzero(matrix.norms[nodes])):
            return
    # The rest are on long chains, and are updated one at a time in breadth-first order.
    distances = dijkstra((weights[nodes][:, nodes] > 0).T, indices=filled, min_only=True)
    observed = matrix.map_observed()
    for node in nodes[np.argsort(distances)[: np.isfinite(distances).sum()], None]:
        matrix.rows.update(observed, edges, node, len(matrix), BUILD.norm_smoothing)
        matrix.commit_spare_rows(node)


def _update_nodes(matrix: EmbeddingMatrix, edges: Edges, nodes: Ids) -> None:
    """Update the ascending `nodes` in chunks of equal cost.

    The chunks of a batch run in parallel, and write to spare rows that no other chunk reads.
    """
    costs = _ROW_COST + edges.offsets[nodes + 1] - edges.offsets[nodes]
    starts = np.searchsorted(np.cumsum(costs) - costs, np.arange(0, costs.sum(), _CHUNK_COST))
    chunks = list(pairwise(arrays.sort_unique(np.append(starts, len(nodes))).tolist()))
    batch_size = min(max(len(chunks) // _MIN_BATCH_COUNT, 1), _MAX_BATCH_CHUNKS)
    # In reverse order, the pretrained rows see their neighbours' updates in the same iteration.
    for batch in batched(reversed(chunks), batch_size, strict=False):
        first, end = batch[-1][0], batch[0][1]
        update = partial(matrix.rows.update, matrix.map_observed(), edges)
        calls = [
            partial(update, nodes[start:stop], len(matrix) + start - first, BUILD.norm_smoothing)
            for start, stop in batch
        ]
        run_in_threads(operator.call, calls)
        matrix.commit_spare_rows(nodes[first:end])


def add_inflection_offsets(
    matrix: EmbeddingMatrix, graph: Graph, edges: Edges, frequencies: Floats
) -> None:
    """Make each inflection edge attract the form to `lemma + offset`, and not to the lemma itself.

    The offset is the mean over all pairs with the same suffix rule, such as `y` to `ies`. It is
    constant, so its term in each iteration is added to the observed vectors once.
    """
    facts = graph.facts
    is_observed = np.maximum(facts.subjects, facts.objects) < graph.observed_count
    facts = facts.select(facts.has_relation(INFLECTION) & is_observed)
    forms, lemmas = facts.subjects, facts.objects
    if not len(forms):
        return
    rules, ends = np.tile(_assign_rule_ids(graph, forms, lemmas), 2), np.r_[forms, lemmas]
    min_frequencies = np.minimum(frequencies[forms], frequencies[lemmas])
    confidence = min_frequencies / (min_frequencies + np.float32(BUILD.offset_half_frequency))
    differences = sparse.csr_array((np.r_[confidence, -confidence], (rules, ends)))

    def get_directions(nodes: Integers) -> Floats:
        observed = matrix.map_observed().load(nodes.astype(np.int32))[:, : matrix.dimensions]
        observed[nodes < matrix.frozen_count] = matrix[nodes[nodes < matrix.frozen_count]]
        return arrays.normalise_rows(observed)

    offsets = combine_rows(differences, get_directions)
    offsets /= np.bincount(rules[: len(forms)], confidence)[:, None] + BUILD.offset_smoothing

    nodes, indices = np.unique(ends, return_inverse=True)
    weights = edges.to_csr()
    signed_weights = np.r_[weights[forms, lemmas], -weights[lemmas, forms]]
    rule_weights = sparse.csr_array((signed_weights, (indices, rules)))
    for block in arrays.iter_blocks(len(nodes), arrays.CACHED_ROWS):
        propagated = matrix[nodes[block]]
        matrix.observe_vectors(nodes[block], rule_weights[block] @ offsets)
        matrix[nodes[block]] = propagated


def _assign_rule_ids(graph: Graph, forms: Ids, lemmas: Ids) -> Ids:
    """For each pair, the id of its rule: its language and the two suffixes in which it differs."""

    def format_rule(form: str, lemma: str) -> str:
        stem_length = len(commonprefix([form, lemma]))  # noqa: RUF071
        suffixes = (key[stem_length:][-_SUFFIX_LENGTH:] for key in (form, lemma))
        return " ".join([form.partition(":")[0], *suffixes])

    keys = (graph.facts.keys.take(graph.primary_keys[nodes]) for nodes in (forms, lemmas))
    return StringTable().add_all(map(format_rule, *(part.map_lines(str.lower) for part in keys)))
