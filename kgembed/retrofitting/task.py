"""The inputs of retrofitting: the graph, the init and the monolingual models."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from kgembed.core.arrays import Floats, Ids, Mask, load_arrays
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import StringTable
from kgembed.corpus.text_corpus import TextCorpus
from kgembed.graph import edge_weights
from kgembed.graph.edge_weights import Relation, RelationFacts
from kgembed.graph.graph import Graph
from kgembed.graph.model_keys import ModelKeys
from kgembed.graph.pretrained import VECTORS, AdditionalInit, Pretrained
from kgembed.io.matrix_file import MatrixFile
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.sources.facts import Facts
from kgembed.sources.records import ALIGNED
from kgembed.store.contents import Origin
from kgembed.training.matrices import Edges, build_edges


def boost_function_words(frequencies: Floats) -> Floats:
    """A factor for observed vectors: about 1, but far larger for function words.

    Their listed senses are their rare ones: French `est` hardly ever means "east".
    """
    return 1 + (frequencies / BUILD.function_word_frequency) ** 2


@dataclass(frozen=True)
class MonolingualModel:
    """One language's vectors before alignment: an additional init, or a trained text.

    `vectors` has unit rows for the words, most frequent first, and then for the entities.
    """

    name: str
    language: str
    origin: Origin
    words: StringTable
    nodes: ModelKeys
    vectors: MatrixFile
    frequencies: Floats
    weights: Floats  # of each row as an observed vector
    has_page: Mask  # for each entity
    credits: Sequence[str] = ()  # for third-party data in `frequencies`

    @classmethod
    def load_init(cls, directory: Path, nodes: ModelKeys) -> Self:
        init = load_arrays(AdditionalInit, directory)
        vectors = MatrixFile(directory / VECTORS, init.dimensions)
        weights = BUILD.additional_init_weight * boost_function_words(init.frequencies)
        return cls(
            f"{init.language} ({init.file})", init.language, Origin.PRETRAINED, init.words, nodes,
            vectors, init.frequencies, weights.astype(np.float32),
            has_page=np.ones(len(init.entities), bool), credits=init.credits,
        )  # fmt: skip

    @classmethod
    def from_text(cls, text: TextCorpus, nodes: ModelKeys, vectors: MatrixFile) -> Self:
        counts, has_page = text.vocabulary.counts, text.entities.has_page
        frequencies = np.concatenate([counts, text.anchor_counts + 1]) / counts.sum()
        entity_counts = text.anchor_counts + BUILD.article_pseudo_count * has_page
        support = np.concatenate([counts, entity_counts]) + 1
        weights = support / (support + BUILD.text_half_count) * boost_function_words(frequencies)
        return cls(
            text.language, text.language, Origin.TEXT, text.vocabulary.words, nodes,
            vectors, frequencies.astype(np.float32), weights.astype(np.float32), has_page,
        )  # fmt: skip


class KeyNodes(NamedTuple):
    """For each key: the node whose vector it uses, or -1 if it has none, and its frequency."""

    nodes: Ids
    frequencies: Floats


@dataclass(frozen=True)
class EdgeSets:
    """All edges of a build."""

    attracting: Edges
    exact: Edges  # the attracting edges of the relations that are not vague
    repelling: Edges


@dataclass(frozen=True)
class RetrofitTask:
    """The inputs and options of `retrofit_vectors`."""

    graph: Graph
    pretrained: Pretrained
    init: MatrixFile
    models: Sequence[MonolingualModel]
    relations: Mapping[str, Relation]
    language: str  # the default language
    named_languages: set[str]  # the build fails if one of these gets no vectors
    freeze: bool
    is_linear: bool
    categories: bool
    seed: int
    # Returns a function that computes the self-check.
    train_sentences: Callable[[RetrofitTask, EmbeddingMatrix, KeyNodes], Callable[[], object]]

    @cached_property
    def parallel_words(self) -> Facts:
        """A loop for each frequent word of parallel sentences, weighted by its frequency there."""
        facts = self.graph.facts
        return facts.select(facts.has_relation(ALIGNED) & (facts.subjects == facts.objects))

    def iter_facts(self, sense_mask: Mask) -> Iterator[RelationFacts]:
        """The graph's facts by relation, with the senses that `sense_mask` selects."""
        graph = self.graph
        if self.pretrained.is_space:  # its rows were already retrofitted to their senses
            ends = np.maximum(graph.key_nodes[graph.senses.terms], graph.senses.entities)
            sense_mask = sense_mask & (ends >= graph.pretrained_count)
        return edge_weights.iter_relation_facts(graph, self.relations, sense_mask)

    def build_edge_sets(self, sense_mask: Mask) -> EdgeSets:
        """Weight the facts, and the senses that `sense_mask` selects."""
        relations = list(self.iter_facts(sense_mask))

        def build_set(sign: int, is_vague: Container[bool] = (False, True)) -> Edges:
            parts = (part for part in relations if part.relation.vague in is_vague)
            selected = (part.select(sign * part.signs > 0) for part in parts)
            weighted = edge_weights.compute_edge_weights(self.graph, selected)
            return build_edges(*weighted, len(self.graph))

        exact, vague = build_set(1, is_vague=[False]), build_set(1, is_vague=[True])
        attracting = Edges.from_csr(exact.to_csr() + vague.to_csr())
        return EdgeSets(attracting, exact, build_set(-1))
