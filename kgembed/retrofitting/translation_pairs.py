"""Candidate translations between each language and the pivot (default) language, with features."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist
from scipy import sparse

from kgembed.core import arrays
from kgembed.core.arrays import Floats, Ids, Longs, Mask, pack_pairs
from kgembed.core.build_constants import BUILD
from kgembed.graph.graph import Graph
from kgembed.graph.word_relations import INFLECTION, SPELLING
from kgembed.language.key_normalisation import normalise_key
from kgembed.language.normalise import make_phonetic_key
from kgembed.linalg._top_k import scan_top_k
from kgembed.parallel.threads import submit_background
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.task import KeyNodes, RetrofitTask
from kgembed.sources.records import TRANSLATION
from kgembed.store.sketches import build_tables, compute_sketches, interleave_rows, make_rotation

_SKETCH_BITS = 128  # a hard negative need not be the exact nearest neighbour
_CELL_COUNT, _MIN_CELL_SIZE = 128, 1000
_CELL_FRACTION = 0.2  # of the nodes; cells overlap, so that one probe suffices
_MIN_FREQUENCY = 1e-8
_SIGNIFICANT_CONSONANTS = 4  # shorter strings often match by chance


class Terms:
    """The terms of `language` in `is_candidate`, one for each node, the most frequent first."""

    def __init__(
        self, graph: Graph, keys: KeyNodes, is_candidate: Mask, lemmas: Ids, language: str
    ) -> None:
        is_selected = graph.kinds.get_scheme_mask("term", language) & is_candidate
        terms = np.flatnonzero(is_selected).astype(np.int32)
        # Non-negative floats have the same order as their bit patterns.
        terms = terms[arrays.argsort_stable(-keys.frequencies[terms].view(np.int32))]
        indices = np.empty(len(graph), np.int32)
        indices[keys.nodes[terms[::-1]]] = terms[::-1]  # each node's first key
        self.keys = terms[indices[keys.nodes[terms]] == terms]
        self.nodes, frequencies = keys.nodes[self.keys], keys.frequencies[self.keys]
        self.log_frequencies = np.log10(np.maximum(frequencies, _MIN_FREQUENCY))
        # The first terms are the anchors, whose rankings are trained.
        is_anchor = frequencies[: BUILD.anchor_count] >= BUILD.min_anchor_frequency
        self.anchor_count = int(is_anchor.sum())

        indices = arrays.invert_indices(self.nodes, len(graph))
        found = indices[lemmas[self.nodes]]
        self.lemmas = np.where(found < 0, indices[self.nodes], found)  # an index, maybe its own
        # These have an entry for each anchor, and a last one for all other terms.
        names = graph.facts.keys.take(self.keys[: self.anchor_count], len(f"{language}:"))
        self.consonants = np.array([*names.map_lines(make_phonetic_key), ""], object)
        self.is_ascii = np.array([*map(str.isascii, names.map_lines(normalise_key)), True])


class Rankings(NamedTuple):
    """Anchor `i` has the nodes `candidates[offsets[i]:offsets[i + 1]]`, with `targets` of sum 1."""

    anchors: Ids
    offsets: Longs
    candidates: Ids
    targets: Floats


class Candidates(NamedTuple):
    """Pairs of an anchor node and a candidate node, grouped by anchor."""

    anchors: Ids
    candidates: Ids
    features: dict[str, Floats]  # keyed by the fields of `BUILD.pair_weights`

    def compute_targets(self) -> Rankings:
        """Each anchor's target probabilities: a softmax over its candidates' weighted features."""
        logits = BUILD.target_logit_scale * _sum_features(self.features)
        starts = np.flatnonzero(arrays.mark_run_starts(self.anchors))
        groups = arrays.expand_offsets(offsets := np.append(starts, len(logits)))
        targets = np.exp(logits - np.maximum.reduceat(logits, starts)[groups])
        targets /= np.add.reduceat(targets, starts)[groups]
        return Rankings(self.anchors[starts], offsets, self.candidates, targets)


class SketchIndex:
    """An approximate nearest neighbour search among `nodes`.

    A sample of them are the centres of cells, and a query scans only the nearest centre's cell.
    """

    def __init__(self, matrix: EmbeddingMatrix, nodes: Ids) -> None:
        self._matrix, vectors = matrix, matrix[nodes]
        self._rotation = np.ascontiguousarray(make_rotation(matrix.dimensions)[:, :_SKETCH_BITS])
        self._centres = vectors[:: len(nodes) // _CELL_COUNT + 1].copy()
        size = max(int(_CELL_FRACTION * len(nodes)), _MIN_CELL_SIZE)
        self._cells = np.argsort(-self._centres @ vectors.T)[:, :size].astype(np.int32)
        sketches = compute_sketches(vectors, self._rotation)
        self._sketches = [interleave_rows(sketches[cell]) for cell in self._cells]

    def find_nearest(self, queries: Ids, count: int) -> Ids:
        """For each node in `queries`, the indices in `nodes` of its `count` nearest neighbours."""
        vectors, cell_size = self._matrix[queries], self._cells.shape[1]
        nearest = np.empty((len(queries), min(count, cell_size)), np.int32)
        cells = (vectors @ self._centres.T).argmax(axis=1) if cell_size else queries[:0]
        for cell in np.unique(cells):
            indices = np.flatnonzero(cells == cell)
            tables, found = build_tables(vectors[indices] @ self._rotation)[0], nearest[indices]
            scan_top_k(self._sketches[cell], tables, cell_size, found)
            nearest[indices] = self._cells[cell, found]
        return nearest


class PairFinder:
    """Pairs terms with the pivot's. `sense_mask` selects among `graph.senses`."""

    def __init__(
        self, matrix: EmbeddingMatrix, task: RetrofitTask, sense_mask: Mask, keys: KeyNodes
    ) -> None:
        self._matrix, graph, facts = matrix, task.graph, task.graph.facts
        get_senses = submit_background(partial(_build_sense_matrix, graph, sense_mask, keys))
        inflections = facts.select(facts.has_relation(INFLECTION))
        lemmas = np.arange(len(graph), dtype=np.int32)
        lemmas[inflections.subjects] = inflections.objects
        # A case variant is no wrong answer, so it must not be a negative for its usual spelling.
        is_candidate = keys.nodes >= 0
        is_candidate[graph.primary_keys[facts.subjects[facts.has_relation(SPELLING)]]] = False
        self._select_terms = partial(Terms, graph, keys, is_candidate, lemmas)

        self.pivot = pivot = self._select_terms(task.language)
        is_stated = facts.has_relation(TRANSLATION) & (facts.weights > 0)
        stated = facts.select(is_stated & (task.relations[TRANSLATION].weight > 0))
        ends = np.r_[stated.subjects, stated.objects], np.r_[stated.objects, stated.subjects]
        translations = sparse.csr_array((np.tile(stated.weights, 2), ends), (len(graph),) * 2)
        self._pivot_translations = translations[:, pivot.nodes].minimum(1)
        self._index = SketchIndex(matrix, pivot.nodes[: pivot.anchor_count])
        self._senses = get_senses()
        self._pivot_senses = self._senses[pivot.keys].T.tocsr()

    def build_rankings(self, language: str) -> list[Rankings]:
        return list(map(Candidates.compute_targets, self.find_candidates(language)))

    def find_candidates(self, language: str) -> Iterator[Candidates]:
        """Yield the pivot candidates for the anchors of `language`, and then the reverse direction.

        One search serves both directions: a pivot term is a candidate for the anchors near to it.
        """
        pivot, terms = self.pivot, self._select_terms(language)
        shared_senses = self._senses[terms.keys] @ self._pivot_senses
        relations = (self._pivot_translations[terms.nodes] + shared_senses).tocsr()
        relations.sort_indices()
        rows, columns = relations.tocoo().coords
        has_anchor = (rows < terms.anchor_count) | (columns < pivot.anchor_count)
        anchor_nodes = terms.nodes[: terms.anchor_count]
        nearest = self._index.find_nearest(anchor_nodes, BUILD.hard_negative_count)
        near_pairs = pack_pairs(np.arange(len(nearest))[:, None], nearest).ravel()
        pairs = np.r_[near_pairs, pack_pairs(rows, columns)[has_anchor]]
        rows, columns = arrays.unpack_pairs(arrays.sort_unique(pairs))
        if not len(rows):  # neither language has an anchor
            return

        lemmas = terms.lemmas[rows], pivot.lemmas[columns]
        weights = relations[rows, columns]
        cosines = self._matrix.rows.compute_cosines(terms.nodes[rows], pivot.nodes[columns])
        features = {
            "cosine": cosines,
            "relation": weights,
            "lemma_relation": (relations[lemmas] > 0) & (weights == 0),
            "inflection": (lemmas[0] != rows) != (lemmas[1] != columns),
            **_compare_consonants(terms, pivot, rows, columns),
        }
        odds = np.exp(_sum_features(features))
        sides = (terms, rows), (pivot, columns)
        for (source, anchors), (target, candidates) in (sides, sides[::-1]):
            order = np.flatnonzero(anchors < source.anchor_count)
            order = order[arrays.argsort_stable(anchors[order])]
            totals = np.bincount(candidates[order], odds[order]).astype(np.float32)
            anchors, candidates = anchors[order], candidates[order]
            deficits = source.log_frequencies[anchors] - target.log_frequencies[candidates]
            directed = {name: values[order] for name, values in features.items()}
            directed |= {"rarer": deficits.clip(0), "hubness": np.log(totals[candidates])}
            yield Candidates(source.nodes[anchors], target.nodes[candidates], directed)


def _build_sense_matrix(graph: Graph, sense_mask: Mask, keys: KeyNodes) -> sparse.csr_array:
    """A boolean (keys, nodes) matrix of the selected senses whose entity has a vector."""
    entities = keys.nodes[graph.primary_keys[graph.senses.entities]]
    sense_mask = sense_mask & (entities >= 0)
    coordinates = graph.senses.terms[sense_mask], entities[sense_mask]
    entries = np.ones(sense_mask.sum(), bool), coordinates
    return sparse.csr_array(entries, (len(keys.nodes), len(graph)))


def _sum_features(features: dict[str, Floats]) -> Floats:
    """Each pair's logit under `BUILD.pair_weights`."""
    weights = vars(BUILD.pair_weights)
    return np.sum([np.float32(weights[name]) * values for name, values in features.items()], axis=0)


def _compare_consonants(first: Terms, second: Terms, rows: Ids, columns: Ids) -> dict[str, Floats]:
    """The string similarity of pairs of anchors, which is stronger evidence between scripts."""
    rows, columns = np.minimum(rows, first.anchor_count), np.minimum(columns, second.anchor_count)
    lengths = np.fromiter(map(len, first.consonants), np.float32)
    strings = first.consonants[rows], second.consonants[columns]
    similarity = cpdist(*strings, scorer=Indel.normalized_similarity) ** 3
    similarity *= np.minimum(lengths / _SIGNIFICANT_CONSONANTS, 1)[rows]
    is_transliterated = first.is_ascii[rows] != second.is_ascii[columns]
    return {"consonants": similarity, "transliteration": similarity * is_transliterated}
