"""Selects the case variant that a title names, where a cased init has `Apple` and `apple`."""

from dataclasses import replace

import numpy as np

from kgembed.core.arrays import Floats, Ids, Mask, mark_indices
from kgembed.core.build_constants import BUILD
from kgembed.graph.graph import Graph
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.propagation import propagate
from kgembed.training.matrices import Edges


def select_case_by_links(graph: Graph) -> tuple[Mask, Mask]:
    """Select variants by the case of anchor texts.

    Returns a mask of the remaining senses, and a mask of the variant pairs that are undecided.
    """
    (capitalised, lowered), links = graph.case_variants, graph.senses.links
    margin = links[capitalised] - 1 - links[lowered]  # a title counts as a link
    is_decided = (margin > 0) | (links[lowered] > 0)
    dropped = np.where(margin > 0, lowered, capitalised)[is_decided]
    return ~mark_indices(len(links), dropped), ~is_decided


def select_case_by_vectors(
    matrix: EmbeddingMatrix, graph: Graph, edges: Edges, undecided: Mask, frequencies: Floats
) -> Ids:
    """Return the sense to drop from each `undecided` pair: the variant farther from the entity.

    It propagates to them without those senses, which would bias the entity.
    """
    pairs = graph.case_variants[:, undecided]
    senses: Ids = pairs.ravel()
    if not len(senses):
        return senses
    entities, terms = graph.senses.entities[senses], graph.key_nodes[graph.senses.terms[senses]]
    other_edges = drop_sense_edges(graph, edges, senses)
    propagate(matrix, other_edges, BUILD.case_iterations, np.r_[entities, terms])
    priors = 0.01 * np.log10(frequencies[terms] + 1e-9)
    capitalised, lowered = np.split(matrix.rows.compute_cosines(entities, terms) + priors, 2)
    return np.asarray(np.where(capitalised >= lowered, pairs[1], pairs[0]), np.int32)


def drop_sense_edges(graph: Graph, edges: Edges, senses: Ids) -> Edges:
    """`edges` with zero weights between the term and the entity of each of `senses`."""
    if not len(senses):
        return edges
    entities, terms = graph.senses.entities[senses], graph.key_nodes[graph.senses.terms[senses]]
    ends, weights = np.c_[[entities, terms], [terms, entities]], edges.to_csr(edges.weights.copy())
    weights[*ends[:, weights[*ends] != 0]] = 0
    return replace(edges, weights=weights.data)
