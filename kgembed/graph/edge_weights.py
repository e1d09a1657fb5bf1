"""Converts the graph's facts to weighted edges."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from kgembed.core.arrays import Floats, Ids, Mask, mark_indices
from kgembed.core.build_constants import BUILD
from kgembed.graph.graph import Graph
from kgembed.graph.term_senses import NAME_RELATIONS
from kgembed.io.streams import read_resource
from kgembed.parallel.threads import map_in_threads
from kgembed.sources.records import ALIAS, INSTANCE_OF, NAME, RELATED


@dataclass(frozen=True)
class Relation:
    """An entry of `resources/relations.toml`, which documents the fields."""

    weight: float
    back: float = 1.0
    hub: float = 100.0
    vague: bool = False
    paper_weight: float = 1.0  # for the linear loss; 1 unless the user sets a weight


class RelationFacts(NamedTuple):
    """The facts of one relation."""

    relation: Relation
    subjects: Ids
    objects: Ids
    weights: Floats

    @property
    def signs(self) -> Floats:
        """Positive where a fact attracts, negative where it repels. Two negative weights repel."""
        return np.minimum(self.weights, self.relation.weight) * (self.relation.weight != 0)

    def select(self, is_kept: Mask) -> RelationFacts:
        columns = self.subjects[is_kept], self.objects[is_kept], self.weights[is_kept]
        return RelationFacts(self.relation, *columns)


def load_relation_table(weights: Mapping[str, float]) -> dict[str, Relation]:
    """Load the default relations, and override their weights with the user's `weights`."""
    table = {name: Relation(**values) for name, values in read_resource("relations.toml").items()}
    for name, weight in weights.items():
        table[name] = replace(table.get(name, table[RELATED]), weight=weight, paper_weight=weight)
    return table


def iter_relation_facts(
    graph: Graph, table: Mapping[str, Relation], is_kept: Mask
) -> Iterator[RelationFacts]:
    """Yield each relation's facts, including the `graph.senses` that `is_kept` selects."""
    facts, senses = graph.facts, graph.senses
    for index, name in enumerate(facts.relation_names):
        stated = facts.select(np.flatnonzero(facts.relations == index).astype(np.int32))
        relation = table.get(name, table[RELATED])
        yield RelationFacts(relation, stated.subjects, stated.objects, stated.weights)

    terms, priors = graph.key_nodes[senses.terms], senses.compute_priors(is_kept)
    is_kept = is_kept & graph.is_term[terms]
    is_instance = mark_indices(len(graph), facts.subjects[facts.has_relation(INSTANCE_OF)])
    for name in NAME_RELATIONS:
        selected = np.flatnonzero(is_kept & senses.has_relation(name))
        weights = priors[selected]
        if name in (NAME, ALIAS):
            weights **= BUILD.prior_power
            # The state and the country `Georgia` have only that name in common, in many languages.
            is_shared = (priors[selected] < 1) & (terms[selected] >= graph.observed_count)
            weights[is_shared & is_instance[senses.entities[selected]]] *= BUILD.homonym_weight
        else:  # `It` is a novel, but `it` has a low link probability
            probabilities = graph.link_probabilities[senses.terms[selected]]
            ratios = probabilities / BUILD.saturation_link_probability
            weights *= np.clip(np.nan_to_num(ratios, nan=1), 0.01, 1)
        yield RelationFacts(table[name], senses.entities[selected], terms[selected], weights)


def compute_edge_weights(graph: Graph, facts: Iterable[RelationFacts]) -> tuple[Ids, Ids, Floats]:
    """Return each edge's node, neighbour and weight. A negative weight repels the node."""
    is_unobserved = np.array(graph.is_term)
    is_unobserved[: graph.pretrained_count] = False

    def weight_relation(part: RelationFacts) -> list[tuple[Ids, Ids, Floats]]:
        (relation, subjects, objects, weights), edges = part, []
        if relation.weight < 0:
            weights = -np.abs(weights)
        directions = [(subjects, objects, 1.0)]
        if relation.back == 1:  # both directions are normalised together
            directions = [(np.r_[subjects, objects], np.r_[objects, subjects], 1.0)]
            weights = np.r_[weights, weights]
        elif relation.back:
            directions.append((objects, subjects, relation.back))
        for nodes, neighbours, factor in directions:
            scaled = _normalise_by_degree(nodes, neighbours, weights, relation.hub, is_unobserved)
            scaled *= np.float32(abs(relation.weight) * factor)
            edges.append((nodes, neighbours, scaled))
        return edges

    used = (part for part in facts if part.relation.weight and len(part.weights))
    parts = [(graph.primary_keys[:0], graph.primary_keys[:0], np.zeros(0, np.float32))]
    parts += chain.from_iterable(map_in_threads(weight_relation, used))
    nodes, neighbours, weights = map(np.concatenate, zip(*parts, strict=True))
    return nodes, neighbours, weights


def _normalise_by_degree(
    nodes: Ids, neighbours: Ids, weights: Floats, hub_degree: float, is_unobserved: Mask
) -> Floats:
    """Scale `weights` by 2 / (1 + degree), so that a node's total stays below 2.

    A neighbour with `hub_degree` edges counts half. Neighbours that are `is_unobserved` are
    normalised separately and down-weighted.

    nodes 0, 1, 1, 1 with four different pretrained neighbours, each fact of weight 1
    result 1, 0.5, 0.5, 0.5
    """
    is_weak = is_unobserved[neighbours]
    magnitudes = np.abs(weights)
    degrees = np.bincount(neighbours, magnitudes).clip(1)
    specificity = (hub_degree / (hub_degree - 1 + degrees)).astype(np.float32)[neighbours]
    groups = 2 * nodes + is_weak
    node_degrees = np.bincount(groups, np.minimum(magnitudes, 1) * specificity)
    scaled: Floats = (2 / (1 + node_degrees)).astype(np.float32)[groups]
    scaled *= weights * specificity
    scaled[is_weak] *= BUILD.unobserved_neighbour_weight
    return scaled
