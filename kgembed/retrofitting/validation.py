"""Checks that raise `BuildError` for unaligned, disconnected or collapsed vectors."""

import numpy as np

from kgembed.core.arrays import Ids, Mask
from kgembed.core.errors import BuildError
from kgembed.graph.graph import Graph
from kgembed.graph.word_relations import INFLECTION
from kgembed.retrofitting.alignment import compute_z_score
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.task import RetrofitTask
from kgembed.sources.records import TRANSLATION
from kgembed.sources.vector_keys import get_tag_warning

COLLAPSED_COSINE = 0.98  # the mean cosine of two rows
_CHECKED_ROWS = 500
_CHECKED_WORDS, _MIN_PAIRS, _MIN_SIGMAS = 20_000, 30, 3.0


def check_languages_aligned(task: RetrofitTask, matrix: EmbeddingMatrix) -> None:
    """Reject a first init whose languages are not aligned with each other."""
    graph, count = task.graph, task.graph.pretrained_count
    groups, facts = graph.kinds.groups[:count], graph.facts
    is_default = graph.kinds.get_scheme_mask("term", task.language)[:count]
    if task.pretrained.is_space or not is_default.any():
        return
    is_within_init = np.maximum(facts.subjects, facts.objects) < count
    stated = facts.select(facts.has_relation(TRANSLATION) & is_within_init)
    ends = np.r_[stated.subjects, stated.objects], np.r_[stated.objects, stated.subjects]
    for group in np.unique(groups[graph.is_term[:count] & ~is_default]):
        words = np.flatnonzero(groups == group)[:_CHECKED_WORDS]
        names = (key.partition(":")[2] for key in facts.keys.get_all(words))
        homographs = facts.keys.find_all(f"{task.language}:{name}" for name in names)
        is_stated = (groups[ends[0]] == group) & is_default[ends[1]]
        pairs = np.c_[
            np.stack([words, homographs])[:, (homographs >= 0) & (homographs < count)],
            np.stack(ends)[:, is_stated],
        ]
        first, second = (matrix[nodes] for nodes in pairs[:, :_CHECKED_ROWS])
        if len(first) >= _MIN_PAIRS and compute_z_score(first, second) < _MIN_SIGMAS:
            language = graph.kinds.prefixes[group].removesuffix(":")
            raise BuildError(
                f"the init's {language} and {task.language} words are not in one space; split the "
                f"file, and give each part as an init of its own, such as --init {language}=PATH"
            )


def check_connected(task: RetrofitTask, is_connected: Mask) -> None:
    """Reject a build in which a named language, or every source, is disconnected from the init."""
    graph, facts, count = task.graph, task.graph.facts, task.graph.pretrained_count
    remedy = "add a source that links them, such as --dictionary, or check --init-lang"
    remedy = get_tag_warning(task.pretrained.keys) or remedy
    has_vector = np.append(is_connected, False)[graph.key_nodes]
    for language in sorted(task.named_languages):
        if not has_vector[graph.kinds.get_scheme_mask("term", language)].any():
            raise BuildError(f"nothing connects {language} to {task.language}; {remedy}")
    is_about_init = np.minimum(facts.subjects, facts.objects) < count
    is_about_init &= ~facts.has_relation(INFLECTION)
    if count < len(graph) and not is_connected[count:].any() and not is_about_init.any():
        raise BuildError(f"nothing connects the sources to the init; {remedy}")


def check_not_collapsed(graph: Graph, matrix: EmbeddingMatrix, stored_nodes: Ids) -> None:
    """Reject a space in which rows that should differ have collapsed into one direction.

    Nodes whose only neighbour is the same word may be similar, such as 500 instances of `book`.
    """
    observed = stored_nodes[stored_nodes < graph.observed_count]
    for nodes, min_count in (
        (observed, 10),
        (observed[graph.pretrained_count :], _CHECKED_ROWS),
        (stored_nodes[np.isin(stored_nodes, _pick_unobserved_neighbours(graph))], _CHECKED_ROWS),
    ):
        sample = matrix[nodes[:: len(nodes) // _CHECKED_ROWS + 1]]
        if len(nodes) >= min_count and np.linalg.norm(sample.mean(axis=0)) ** 2 > COLLAPSED_COSINE:
            raise BuildError(
                "the vectors collapsed into one direction; give sources with more links to the "
                "init, or use the default weights and loss"
            )


def _pick_unobserved_neighbours(graph: Graph) -> Ids:
    """For each observed node, one unobserved neighbour, or -1."""
    (facts, senses), count = graph.get_links(), graph.observed_count
    neighbours = np.full(count, -1, np.int32)
    for nodes, others in (facts, facts[::-1], senses):
        is_selected = (nodes >= 0) & (nodes < count) & (others >= count)
        neighbours[nodes[is_selected]] = others[is_selected]
    return neighbours
