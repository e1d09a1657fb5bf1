"""Retrofitting from start to end: the steps of `docs/method.md`, in order."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from kgembed.core import arrays
from kgembed.core.arrays import CACHED_ROWS, Floats, Mask, iter_blocks, release_pages
from kgembed.core.build_constants import BUILD
from kgembed.graph.nodes import Exclusion
from kgembed.graph.row_layout import RetrofittedRows
from kgembed.parallel.threads import map_in_threads, submit_background
from kgembed.retrofitting import case_variants, validation
from kgembed.retrofitting.concepts import embed_concepts
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.frequencies import find_origins
from kgembed.retrofitting.preprocessing import load_init, whiten_vectors
from kgembed.retrofitting.propagation import add_inflection_offsets, propagate
from kgembed.retrofitting.relation_training import train_linear_loss, train_relations
from kgembed.retrofitting.residuals import add_residuals, hash_unobserved_nodes
from kgembed.retrofitting.seeds import align_models
from kgembed.retrofitting.synsets import merge_synsets
from kgembed.retrofitting.task import KeyNodes, RetrofitTask
from kgembed.store.contents import Origin


def retrofit_vectors(
    task: RetrofitTask, key_frequencies: Floats, scratch_directory: Path
) -> tuple[RetrofittedRows, Iterator[Floats]]:
    """Compute a vector for each node. Returns the layout, and the stored rows in blocks.

    The iterator owns the embedding matrix, and does not need the files in `scratch_directory`.
    """
    # 0. Load the init, which defines the target space. The edges need large temporary arrays, so
    # they are built meanwhile, before the other rows take memory.
    graph, frequencies = task.graph, key_frequencies[task.graph.primary_keys]
    sense_mask, is_undecided = case_variants.select_case_by_links(graph)
    wait_for_edges = submit_background(partial(task.build_edge_sets, sense_mask))
    frozen_count = graph.pretrained_count if task.freeze else 0
    is_streamed, path = _find_isolated_rows(task, key_frequencies), scratch_directory / "observed"
    matrix = EmbeddingMatrix(task.init, is_streamed, frozen_count, path, task.seed)
    transform = load_init(matrix, task) if graph.pretrained_count else None
    validation.check_languages_aligned(task, matrix)
    origins = find_origins(task)
    edge_sets = arrays.spill_arrays(wait_for_edges(), scratch_directory)
    del wait_for_edges
    release_pages()

    # 1. Align each additional init and text with the target space. Alignment and case selection
    # each run a preliminary propagation to the rows that they read.
    alignment_checks = align_models(matrix, task, edge_sets.exact, frequencies)
    release_pages()
    edges = edge_sets.attracting
    dropped = case_variants.select_case_by_vectors(matrix, graph, edges, is_undecided, frequencies)
    sense_mask[dropped] = False

    # 2. Retrofit along the edges. Concepts are embedded first (one more propagation), then fixed.
    edges = case_variants.drop_sense_edges(graph, edges, dropped)
    concepts, edges = embed_concepts(matrix, task, sense_mask, edges, frequencies)
    add_inflection_offsets(matrix, graph, edges, frequencies)
    release_pages()
    propagate(matrix, edges, BUILD.iterations)
    has_vector = matrix.normalise_vectors()
    if task.is_linear:
        train_linear_loss(matrix, task, sense_mask)
        matrix.normalise_vectors()
    else:
        inits = [model.nodes.rows for model in task.models if model.origin == Origin.PRETRAINED]
        last_node = max((int(r.max(initial=0)) for r in inits), default=0)
        text_count = graph.observed_count - max(last_node + 1, graph.pretrained_count)
        whiten_vectors(matrix, has_vector, graph.pretrained_count + text_count)
    is_connected = has_vector | (np.arange(len(graph)) < graph.pretrained_count)

    # 3. Select the rows to store: one for each set of merged nodes.
    get_hashes = submit_background(partial(hash_unobserved_nodes, graph))
    representatives, merge_count = merge_synsets(matrix, task, sense_mask)
    is_selected = (~graph.is_category | task.categories) & (graph.exclusions == Exclusion.NONE)
    is_selected[: graph.pretrained_count] = True
    is_representative = representatives == np.arange(len(graph))
    validation.check_connected(task, is_connected)
    is_connected[task.parallel_words.subjects] = True  # their sentences give them a vector
    nodes = np.flatnonzero(is_connected & is_selected & is_representative).astype(np.int32)
    node_rows = arrays.invert_indices(nodes, len(graph))
    validation.check_not_collapsed(graph, matrix, nodes)

    # 4. Separate near duplicates. Train on parallel sentences, and then sharpen the translations.
    has_vector &= node_rows >= 0
    is_trained = has_vector | arrays.mark_indices(len(graph), task.parallel_words.subjects)
    vector_nodes = np.where(is_trained[representatives], representatives, -1)
    keys = KeyNodes(np.append(vector_nodes, np.int32(-1))[graph.key_nodes], key_frequencies)
    if not task.is_linear:
        has_vector[concepts] = False  # their names and codes already separate them
        add_residuals(matrix, graph, edges, has_vector, frequencies, get_hashes())
    del edges, vector_nodes, get_hashes
    release_pages()
    check_sentences = task.train_sentences(task, matrix, keys)
    if not task.is_linear:
        train_relations(matrix, task, edge_sets.repelling, sense_mask, keys)

    # 5. Yield the rows. Beside frozen rows, new ones are mapped back to the init's distribution.
    self_check = {
        "alignment": alignment_checks,
        "sentences": check_sentences(),
        "synsets_joined_to_articles": merge_count,
        "unconnected": int((~is_connected & is_selected).sum()),
        "deprecated": int((graph.exclusions == Exclusion.DEPRECATED).sum()),
        "undescribed": int((graph.exclusions == Exclusion.UNDESCRIBED).sum()),
    }

    def get_output_rows(block: slice) -> Floats:
        vectors = matrix[nodes[frozen_count:][block]]
        return transform.invert(vectors) if transform and frozen_count else vectors

    frozen_rows = map(task.init.__getitem__, iter_blocks(frozen_count))
    new_rows = map_in_threads(get_output_rows, iter_blocks(len(nodes) - frozen_count, CACHED_ROWS))
    rows, origins = node_rows[representatives], origins[nodes]
    layout = RetrofittedRows(nodes, rows, sense_mask, origins, key_frequencies, self_check)
    release_pages()
    return layout, chain(frozen_rows, new_rows)


def _find_isolated_rows(task: RetrofitTask, key_frequencies: Floats) -> Mask:
    """A mask of the init's nodes that no fact, sense, model or ranking involves."""
    graph, model_nodes = task.graph, (model.nodes.rows for model in task.models)
    anchors = graph.key_nodes[key_frequencies >= BUILD.min_anchor_frequency]
    is_used = arrays.mark_indices(len(graph), anchors, *chain(*graph.get_links()), *model_nodes)
    return ~is_used & (np.arange(len(graph)) < (0 if task.is_linear else graph.pretrained_count))
