"""Finds each model's seed pairs, aligns the model with the target space, and checks the result."""

import logging
from dataclasses import asdict
from typing import Any

import numpy as np

from kgembed.core import arrays, progress
from kgembed.core.arrays import CACHED_ROWS, Floats, Integers, iter_blocks, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import BuildError
from kgembed.graph.graph import Graph
from kgembed.graph.identity import find_components
from kgembed.language.key_normalisation import normalise_key
from kgembed.parallel.threads import run_in_threads
from kgembed.retrofitting import alignment
from kgembed.retrofitting.alignment import AlignmentCheck, SeedPairs, WordList, fit_alignment
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.propagation import propagate
from kgembed.retrofitting.task import MonolingualModel, RetrofitTask
from kgembed.store.contents import Origin
from kgembed.training.matrices import Edges

log = logging.getLogger(__name__)

SEED_WORDS, SEED_ENTITIES = 30_000, 20_000
_MIN_WORDS = 5000  # a smaller model's frequencies do not identify function words
MIN_SEEDS = 20
MIN_SIGMAS = 3.0
MIN_PRECISION_AT_10 = 0.1  # required where nearly all seeds are spelling matches
WEAK_PRECISION = 1 / 6
MAX_UNSEEDED_FRACTION = 0.02  # of the frequent rows; up to it, a weak alignment gives no warning

type _TargetWords = tuple[Integers, WordList]  # nodes, and their spellings and vectors


def check_seeds(graph: Graph, model_index: int, name: str) -> None:
    """Raise `BuildError` before training if model `model_index` cannot get `MIN_SEEDS` pairs."""
    nodes = graph.get_model_nodes(model_index)
    if (homograph_count := (nodes.homographs >= 0).sum()) >= MIN_SEEDS:
        return
    left, right = np.hstack(graph.get_links())
    labels = find_components(left, right, len(graph))
    earlier_rows = [graph.get_model_nodes(earlier).rows for earlier in range(model_index)]
    earlier_labels = labels[np.concatenate([np.arange(graph.pretrained_count), *earlier_rows])]
    count = int(homograph_count + np.isin(labels[nodes.rows], earlier_labels).sum())
    _require_seeds(count >= MIN_SEEDS, name, f"at most {count}")


def align_models(
    matrix: EmbeddingMatrix, task: RetrofitTask, edges: Edges, frequencies: Floats
) -> dict[str, Any]:
    """Align each model and add its rows as observed vectors. Returns the self-checks by name.

    Seeds are found by propagating along `edges` to the models' rows and the target words.
    """
    models, checks = list(task.models), {}
    if not task.graph.pretrained_count:  # without an init, the first text is the target space
        _observe_model(matrix, models.pop(0), np.eye(matrix.dimensions, dtype=np.float32))
    graph, targets = task.graph, None
    observed_keys = graph.primary_keys[: graph.observed_count]
    terms = np.flatnonzero(graph.kinds.get_scheme_mask("term", task.language)[observed_keys])
    terms = terms[np.argsort(-frequencies[terms], kind="stable")[: 2 * BUILD.target_word_count]]
    candidates = [model.nodes.rows[_list_candidate_rows(model)] for model in models]
    for index, model in enumerate(models):
        # An earlier model may yield more seeds, so propagate again if there are few.
        seed_count = (matrix.norms[model.nodes.words[:SEED_WORDS]] >= BUILD.min_seed_norm).sum()
        if targets is None or seed_count < BUILD.sufficient_seed_count:
            needed = np.concatenate([terms, *candidates[index:]])
            propagate(matrix, edges, BUILD.seed_iterations, needed)
            arrays.release_pages()  # of the edges, before the model's rows take memory
            targets = _select_target_words(graph, matrix, terms)
        checks[model.name] = _align_model(matrix, task, model, targets)
    return checks


def _list_candidate_rows(model: MonolingualModel) -> Integers:
    """The rows that may be seeds: the most frequent words and entities."""
    word_count, entity_count = len(model.nodes.words), min(len(model.nodes.entities), SEED_ENTITIES)
    return np.append(np.arange(min(word_count, SEED_WORDS)), word_count + np.arange(entity_count))


def _align_model(
    matrix: EmbeddingMatrix, task: RetrofitTask, model: MonolingualModel, targets: _TargetWords
) -> dict[str, Any]:
    target_nodes, target = targets
    rows, word_count = _list_candidate_rows(model), len(model.nodes.words)
    is_seed = matrix.norms[model.nodes.rows[rows]] >= BUILD.min_seed_norm
    is_foreign, unseeded = model.language != task.language, float(np.mean(~is_seed))
    if is_foreign and word_count > _MIN_WORDS:
        is_seed &= (rows >= word_count) | (model.frequencies[rows] < BUILD.function_word_frequency)
    rows, homographs = rows[is_seed], model.nodes.homographs[:SEED_WORDS]
    matches = np.flatnonzero(np.isin(homographs, target_nodes) & is_foreign)
    vectors = normalise_rows(matrix[np.r_[model.nodes.rows[rows], homographs[matches]]])
    all_rows, is_spelling_match = np.r_[rows, matches], np.arange(len(vectors)) >= len(rows)
    seeds = SeedPairs(all_rows, model.vectors[all_rows], vectors, is_spelling_match)
    _require_seeds(len(np.unique(all_rows)) >= MIN_SEEDS, model.name, f"only {len(all_rows)} pairs")

    count = min(word_count, BUILD.source_word_count) if is_foreign and target.spellings else 0
    spellings = list(map(normalise_key, model.words.get_all(np.arange(count))))
    source = WordList(spellings, model.vectors[:count])
    linear_map, check = fit_alignment(seeds, source, target, task.seed)
    _check_quality(model, seeds, check, unseeded)

    _observe_model(matrix, model, linear_map.to_target)
    if count:
        with progress.track_task("Finding translations"):
            projected = linear_map.project(source, target)
            means = alignment.average_translations(*projected, target.vectors)
        # Induced translations are weighted by the alignment's precision.
        factors = np.where(np.isin(np.arange(count), rows), BUILD.seed_translation_factor, 1)
        weights = model.weights[:count] * factors
        weights *= BUILD.translation_weight * min(1, 3 * check.precision_at_1)
        weighted = means * weights[:, None].astype(np.float32)
        matrix.observe_vectors(model.nodes.words[:count], weighted)
    return {
        "language": model.language,
        "words": word_count,
        "words_tied": int((rows < word_count).sum()),
        "words_spelled_alike": int((model.nodes.homographs >= 0).sum()),
        "entities": len(model.nodes.entities),
        "entities_tied": int((rows >= word_count).sum()),
        **asdict(check),
    }


def _select_target_words(graph: Graph, matrix: EmbeddingMatrix, nodes: Integers) -> _TargetWords:
    """The nodes and vectors of the first single words among `nodes`, to translate into."""
    names = [key.partition(":")[2] for key in graph.facts.keys.get_all(graph.primary_keys[nodes])]
    is_usable = np.array([" " not in name for name in names], bool) & (matrix.norms[nodes] > 0)
    selected = np.flatnonzero(is_usable)[: BUILD.target_word_count]
    spellings = [normalise_key(names[index]) for index in selected]
    return nodes[selected], WordList(spellings, normalise_rows(matrix[nodes[selected]]))


def _check_quality(
    model: MonolingualModel, seeds: SeedPairs, check: AlignmentCheck, unseeded: float
) -> None:
    """Raise `BuildError` if the alignment failed; warn if it is weak and many rows depend on it."""
    name, reliable_count = model.name, int((~seeds.is_spelling_match).sum())
    has_few_seeds = reliable_count < alignment.MIN_RELIABLE_SEEDS
    is_random = check.sigmas < MIN_SIGMAS
    if is_random or (has_few_seeds and check.precision_at_10 < MIN_PRECISION_AT_10):
        detail = (
            f"{len(seeds.rows):,} pairs, which align no better than chance"
            if is_random
            else f"{reliable_count} reliable pairs; "
            f"held-out precision at 10 is {check.precision_at_10:.0%}"
        )
        is_init = model.origin == Origin.PRETRAINED
        _require_seeds(is_init and reliable_count >= MIN_SEEDS, name, detail)
        raise BuildError(
            f"{name}: its vectors do not match those of their seed words ({detail}); check that "
            "they and the first init's are trained vectors, not random or shuffled ones, and that "
            f"the sources pair the right words{', or else give more seed pairs' * has_few_seeds}"
        )
    # With few held-out pairs, a high precision may be sampling noise.
    error = np.sqrt(check.precision_at_1 * (1 - check.precision_at_1) / check.held_out)
    if check.precision_at_1 - 2 * error < WEAK_PRECISION and unseeded > MAX_UNSEEDED_FRACTION:
        log.warning(
            f"{name} has too few seed pairs or too little text for good translations: "
            "words that the sources cover are reliable, but the others are aligned only roughly"
        )


def _require_seeds(condition: bool, name: str, detail: str) -> None:
    if not condition:
        raise BuildError(
            f"{name} has too few seed pairs with the rest of the space ({detail}); add "
            "--wordnet or a --dictionary, or for a dump more articles that have language links"
        )


def _observe_model(matrix: EmbeddingMatrix, model: MonolingualModel, projection: Floats) -> None:
    """Add the model's rows, multiplied by `projection`, as observed vectors."""

    def observe_block(block: slice) -> None:
        mapped = model.vectors[block] @ projection
        norms = np.sqrt(np.einsum("ij,ij->i", mapped, mapped)).clip(1e-20)
        mapped *= (model.weights[block] / norms)[:, None]
        matrix.observe_vectors(model.nodes.rows[block], mapped)

    run_in_threads(observe_block, iter_blocks(len(model.nodes.rows), CACHED_ROWS))
