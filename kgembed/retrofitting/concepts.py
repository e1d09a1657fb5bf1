"""Embeds an ontology's concepts by their names, definitions and relations.

Propagation alone would give siblings nearly the same vector: most names are out of vocabulary,
which leaves only the common parent.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from zlib import crc32

import numpy as np
from scipy import sparse

from kgembed.core import progress
from kgembed.core.arrays import Floats, Ids, Integers, Mask, iter_blocks, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.core.keys import split_key
from kgembed.graph.graph import Graph
from kgembed.language.lemmas import get_lemma
from kgembed.language.normalise import fold_case
from kgembed.language.tokenizers import choose_tokenizer, get_tokenizer
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix, combine_rows
from kgembed.retrofitting.propagation import propagate
from kgembed.retrofitting.residuals import sum_random_vectors
from kgembed.retrofitting.task import RetrofitTask
from kgembed.sources.facts import GLOSS
from kgembed.sources.records import ALIAS, NAME
from kgembed.training.matrices import Edges

_BATCH_SIZE = 4096


class _Descriptions:
    """The names and definitions of the concepts `nodes`, as sparse bags of weighted words."""

    def __init__(self, task: RetrofitTask, sense_mask: Mask, frequencies: Floats) -> None:
        graph, senses, facts = task.graph, task.graph.senses, task.graph.facts
        enabled = [name for name in (NAME, ALIAS, GLOSS) if task.relations[name].weight > 0]
        groups = graph.kinds.groups
        is_name = sense_mask & graph.is_concept[senses.entities] & senses.has_relation(*enabled)
        is_name &= np.isin(groups[senses.terms], groups[graph.primary_keys[: graph.observed_count]])
        is_gloss = facts.has_relation(GLOSS) & graph.is_concept[facts.subjects] & (GLOSS in enabled)
        glosses = facts.select(is_gloss)
        self.nodes = np.union1d(senses.entities[is_name], glosses.subjects).astype(np.int32)

        rows, ones = np.searchsorted(self.nodes, glosses.subjects), np.ones_like(glosses.weights)
        self._glosses = _build_csr(ones, rows, glosses.objects, len(self.nodes), len(graph))
        words, total = self._glosses.indices, len(np.unique(rows))
        self._glosses.data = _weigh_words(frequencies[words], np.bincount(words)[words], total)

        names = [split_key(key)[1:] for key in facts.keys.get_all(senses.terms[is_name])]
        rows, words, counts, codes = np.fromiter(_iter_words(graph, names, frequencies), "4i8").T
        weights = _weigh_words(frequencies[words] * (words >= 0), counts.clip(1), len(names))
        self._words = _build_csr(weights, rows, words, len(names), len(graph))
        # A name counts by the fraction of its weight that has vectors.
        coverage = self._words.sum(axis=1) / np.bincount(rows, weights, len(names)).clip(1e-20)
        is_short = [name.isupper() and len(_split_words(code, name)) == 1 for code, name in names]
        coverage *= np.where(is_short, BUILD.abbreviation_weight, 1)
        owners = np.searchsorted(self.nodes, senses.entities[is_name])
        is_label = senses.has_relation(NAME)[is_name]

        def build_means(weights: Floats) -> sparse.csr_array:
            """A (nodes, names) matrix. Weights that sum to below 1 are not scaled up."""
            fractions = weights / np.bincount(owners, weights).clip(1)[owners]
            return _build_csr(fractions, owners, np.arange(len(names)), len(self.nodes), len(names))

        aliases = BUILD.concept_alias_weight * build_means(coverage * ~is_label)
        self._names = build_means(coverage * is_label) + aliases
        entries = np.ones_like(weights), rows, np.arange(len(rows)), len(names), len(rows)
        self.label_words = build_means(is_label.astype(np.float32)) @ _build_csr(*entries)
        self.codes = codes  # a hash for each number, abbreviation and unknown word; else -1

    def embed(self, matrix: EmbeddingMatrix, block: slice) -> Floats:
        """The weighted sum of labels, aliases and definition; of norm below 1 at low coverage."""

        def embed_bags(bags: sparse.csr_array) -> Floats:
            return normalise_rows(combine_rows(bags, matrix.__getitem__))

        total = combine_rows(self._names[block], lambda names: embed_bags(self._words[names]))
        total += BUILD.concept_definition_weight * embed_bags(self._glosses[block])
        return np.asarray(total / np.maximum(_compute_norms(total), 1))


def embed_concepts(
    matrix: EmbeddingMatrix, task: RetrofitTask, sense_mask: Mask, edges: Edges, frequencies: Floats
) -> tuple[Ids, Edges]:
    """Returns the embedded concepts, and `edges` without those that would update them."""
    graph = task.graph
    if task.is_linear or not graph.is_concept.any():
        return graph.primary_keys[:0], edges
    with progress.track_task("Embedding concepts"):
        descriptions = _Descriptions(task, sense_mask, frequencies)
        blocks = list(iter_blocks(len(nodes := descriptions.nodes), _BATCH_SIZE))
        for block in blocks:
            matrix[nodes[block]] = descriptions.embed(matrix, block)
    # Propagate to concepts without a known word, and to terms that only other sources have.
    propagate(matrix, _pin_nodes(matrix, nodes, edges)[1], BUILD.seed_iterations, nodes)

    # Add each concept's neighbours, and a random vector per code to separate `type 1` and `2`.
    is_term = graph.is_term[edges.neighbours]
    edge_sets = [edges.to_csr(edges.weights * mask) for mask in (~is_term, is_term)]
    results = []  # written afterwards, so that no concept receives a neighbour's codes
    for block in blocks:
        own = matrix[nodes[block]]
        sums = (combine_rows(part[nodes[block]], matrix.__getitem__) for part in edge_sets)
        related, named = (total / (1 + _compute_norms(total)) for total in sums)
        own += BUILD.concept_relation_weight * related + (1 - _compute_norms(own)).clip(0) * named
        words = descriptions.label_words[block]
        codes = normalise_rows(sum_random_vectors(words, descriptions.codes, matrix.dimensions))
        codes *= own.any(axis=1, keepdims=True)  # codes alone give no vector
        results.append(normalise_rows(own) + BUILD.concept_code_weight * codes)
    for block, vectors in zip(blocks, results, strict=True):
        matrix.set_normalised(nodes[block], vectors)
    return _pin_nodes(matrix, nodes, edges)


def _pin_nodes(matrix: EmbeddingMatrix, nodes: Ids, edges: Edges) -> tuple[Ids, Edges]:
    """The `nodes` that have a vector, and `edges` without those that would update them."""
    pinned, is_movable = nodes[matrix.norms[nodes] > 0], np.ones(len(matrix), bool)
    is_movable[pinned] = False
    return pinned, replace(edges, weights=edges.weights * is_movable.repeat(np.diff(edges.offsets)))


def _build_csr(
    values: Floats, rows: Integers, columns: Integers, height: int, width: int
) -> sparse.csr_array:
    """A float32 matrix without the entries whose column is -1."""
    coordinates = rows[columns >= 0], columns[columns >= 0]
    return sparse.csr_array((values[columns >= 0].astype(np.float32), coordinates), (height, width))


def _compute_norms(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=1, keepdims=True))


def _weigh_words(frequencies: Floats, text_counts: Integers, total_texts: int) -> Floats:
    """SIF weights, times the IDF of words that occur in `text_counts` of `total_texts`."""
    sif_weights = BUILD.sif_smoothing / (BUILD.sif_smoothing + frequencies)
    return np.asarray(sif_weights * np.log1p(total_texts / text_counts), np.float32)


def _iter_words(
    graph: Graph, names: list[tuple[str, str]], frequencies: Floats
) -> Iterator[tuple[int, int, int, int]]:
    """Yield each word's name index, node, number of names and code; -1 for no node or no code.

    A name that has an observed vector is one word.
    """

    def find_nodes(language: str, *forms: str) -> list[int]:
        return [node for node in graph.find_terms(language, forms) if node < graph.observed_count]

    @cache
    def find_word(language: str, word: str) -> int:
        """The most frequent case variant (case in names is arbitrary), or else the lemma."""
        cases = [word] if word.isupper() else [word, fold_case(word, language), word.title()]
        bases = get_lemma(word, language), word.replace("’", "'").partition("'")[0]
        nodes = find_nodes(language, *cases) or find_nodes(language, *bases)
        return max(nodes, key=frequencies.__getitem__, default=-1)

    tokenized = [_split_words(*name) for name in names]
    counts = Counter(word.lower() for words in tokenized for word in set(words))
    for index, ((language, name), words) in enumerate(zip(names, tokenized, strict=True)):
        others = [] if name.isupper() else [fold_case(name, language), name[:1].upper() + name[1:]]
        if nodes := find_nodes(language, name, *others):
            yield index, nodes[0], counts[name.lower()], -1
            continue
        for word in words:
            node = find_word(language, word)
            # Word vectors hardly distinguish `1` from `2`, `II` from `III` or `A` from `B`.
            is_code = node < 0 or word.isupper() or any(map(str.isdigit, word))
            yield index, node, counts[word.lower()], crc32(word.lower().encode()) if is_code else -1


def _split_words(language: str, name: str) -> list[str]:
    spans = get_tokenizer(choose_tokenizer(language), language).find_spans(name)
    return [name[start:end] for start, end in spans]
