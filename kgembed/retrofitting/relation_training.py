"""Trains the node vectors on weighted relations: ranking, repulsion and de Melo's linear loss."""

from functools import partial

import numpy as np

from kgembed.core import progress
from kgembed.core.arrays import Floats, Mask, expand_offsets, iter_blocks
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import BuildError
from kgembed.graph.key_kinds import find_listed_languages
from kgembed.parallel.threads import map_in_threads, run_in_threads
from kgembed.retrofitting._packed_rows import train_pairs, train_rankings
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.task import KeyNodes, RetrofitTask
from kgembed.retrofitting.translation_pairs import PairFinder, Rankings
from kgembed.training.matrices import Edges

LINEAR_EPOCHS, LINEAR_RATE, LINEAR_DECAY = 5, 0.1, 12  # from de Melo 2017


def train_relations(
    matrix: EmbeddingMatrix, task: RetrofitTask, repelling: Edges, sense_mask: Mask, keys: KeyNodes
) -> None:
    """Train translations against hard negatives, and push apart the ends of `repelling` edges."""
    graph = task.graph
    # Entities are fixed by their text or definition, and an init space's rows are already trained.
    rate_factors = graph.is_term.astype(np.float32)
    rate_factors[: graph.pretrained_count if task.pretrained.is_space else matrix.frozen_count] = 0
    is_movable = np.append(rate_factors > 0, False)[keys.nodes]
    modelled = sorted({model.language for model in task.models})
    listed = (language for language, _ in find_listed_languages(graph.kinds, is_movable))
    rankings: dict[str, list[Rankings]] = {}
    derived_factors = rate_factors
    if languages := sorted({*modelled, *listed} - {task.language}):
        finder = PairFinder(matrix, task, sense_mask, keys)
        pivot_anchors = finder.pivot.nodes[: finder.pivot.anchor_count]
        is_rare = keys.frequencies[graph.primary_keys] < BUILD.min_anchor_frequency
        rate_factors[is_rare] *= BUILD.rare_rate_factor
        rate_factors[pivot_anchors] *= BUILD.pivot_rate_factor
        # A language without vectors of its own is derived from the pivot, and cannot correct it.
        derived_factors = rate_factors.copy()
        derived_factors[pivot_anchors] = 0
        with progress.track_task("Finding hard negatives"):
            found = map_in_threads(finder.build_rankings, languages)
            rankings.update(zip(languages, found, strict=True))
        del finder

    aligned = [part for language in modelled for part in rankings.pop(language, [])]
    derived, use_counts = list(rankings.values()), np.zeros(len(matrix), np.int16)
    for parts in filter(None, derived):
        use_counts[np.concatenate([np.r_[part.anchors, part.candidates] for part in parts])] += 1
    derived_factors[use_counts > 1] = 0  # derived languages train in parallel, on disjoint rows

    pairs = np.stack([expand_offsets(repelling.offsets), repelling.neighbours])
    has_vectors = (keys.nodes[graph.primary_keys[pairs]] >= 0).all(axis=0)
    pairs, weights = pairs[:, has_vectors], repelling.weights[has_vectors]
    random, scale = np.random.default_rng(task.seed), BUILD.repulsion_scale
    loss = BUILD.repulsion_rate, scale, -scale * BUILD.repulsion_margin  # ends near the margin
    repel = partial(train_pairs, matrix.rows, frozen_count=matrix.frozen_count)

    def train_epoch(rate: float, factors: Floats, parts: list[Rankings]) -> None:
        for part in parts:
            train_rankings(matrix.rows, factors, part, rate, BUILD)

    rates = BUILD.ranking_rates
    for rate in progress.track_items("Training relations", rates, len(rates)):
        for _ in range(BUILD.repulsion_passes):
            order = random.permutation(len(weights))
            repel(pairs[:, order], weights[order], *loss)
        matrix.norms[pairs] = 1
        train_epoch(rate, rate_factors, aligned)
        run_in_threads(partial(train_epoch, rate, derived_factors), derived)


def train_linear_loss(matrix: EmbeddingMatrix, task: RetrofitTask, sense_mask: Mask) -> None:
    """Equation 2 of de Melo 2017: each fact, then a negative sample with one end replaced."""
    # Start from the unprocessed init, and from zero for unobserved nodes.
    matrix.norms[task.graph.observed_count :] = 0
    for block in iter_blocks(task.graph.pretrained_count):
        matrix[np.r_[block]] = task.init[block]
    parts = []
    for facts in task.iter_facts(sense_mask):
        if facts.relation.weight:
            signed = np.copysign(facts.weights * facts.relation.paper_weight, facts.signs)
            parts.append((facts.subjects, facts.objects, signed))
    subjects, objects, weights = map(np.concatenate, zip(*parts, strict=True))
    weights, random = weights.astype(np.float32), np.random.default_rng(task.seed)

    with progress.track_task("Training relations", LINEAR_EPOCHS * len(weights)) as advance:
        for epoch in range(LINEAR_EPOCHS):
            order = random.permutation(len(weights))
            for indices in map(order.__getitem__, iter_blocks(len(order))):
                pairs = np.stack([subjects[indices], objects[indices]]).repeat(2, axis=1)
                replaced_ends = random.integers(2, size=len(indices))
                negatives = random.integers(len(matrix), size=len(indices))
                pairs[replaced_ends, np.arange(1, 2 * len(indices), 2)] = negatives
                pair_weights = weights[indices].repeat(2)
                pair_weights[1::2] = -1
                # With scale 0 the sigmoid is 1/2 everywhere, so the gradient is a linear loss's.
                train_pairs(matrix.rows, pairs, pair_weights, 2 * LINEAR_RATE / LINEAR_DECAY**epoch)
                advance(len(indices))
    if not np.isfinite(matrix.norms).all():
        raise BuildError("the linear loss overflowed; lower --relation-weight or use another loss")
