"""Edge weights on graphs small enough to compute by hand."""

from types import SimpleNamespace

import numpy as np
import pytest

from kgembed.core.build_constants import BUILD
from kgembed.graph.edge_weights import (
    Relation,
    RelationFacts,
    compute_edge_weights,
    load_relation_table,
)


def compute_weights(relation, facts, pretrained_count=1000):
    """Return the edge weight of each (node, neighbour) pair. All nodes are terms."""
    graph = SimpleNamespace(
        is_term=np.ones(1000, bool),
        primary_keys=np.arange(1000, dtype="i4"),
        pretrained_count=pretrained_count,
    )
    columns = map(np.array, zip(*facts, strict=True), ("i4", "i4", "f4"))
    nodes, neighbours, weights = compute_edge_weights(
        graph, iter([RelationFacts(relation, *columns)])
    )
    return dict(zip(zip(nodes, neighbours, strict=True), weights, strict=True))


@pytest.mark.parametrize(
    "relation, weight, expected",
    [
        (Relation(3), 1, {(0, 1): 3, (1, 0): 3}),
        (Relation(3, back=0.5), 1, {(0, 1): 3, (1, 0): 1.5}),
        (Relation(3, back=0), 1, {(0, 1): 3}),
        (Relation(3, back=0), 0.5, {(0, 1): 2}),
        (Relation(0), 1, {}),
        (Relation(-2, back=0), 1, {(0, 1): -2}),
        (Relation(2, back=0), -1, {(0, 1): -2}),
        (Relation(-2, back=0), -1, {(0, 1): -2}),
    ],
)
def test_single_fact_weights(relation, weight, expected):
    assert compute_weights(relation, [(0, 1, weight)]) == pytest.approx(expected)


@pytest.mark.parametrize("count, total", [(1, 1), (3, 1.5), (199, 1.99)])
def test_degree_normalisation_bounds_total_weight(count, total):
    weights = compute_weights(Relation(1, back=0), [(0, n + 1, 1) for n in range(count)])
    assert list(weights.values()) == pytest.approx([total / count] * count)


def test_hub_neighbour_counts_half():
    facts = [(0, 500, 1), *((n, 501, 1) for n in range(11))]
    weights = compute_weights(Relation(1, back=0, hub=10), facts)
    assert weights[0, 501] == pytest.approx(weights[0, 500] / 2)


def test_unobserved_neighbour_is_down_weighted():
    weights = compute_weights(Relation(1), [(0, 1, 1)], pretrained_count=1)
    assert weights == pytest.approx({(1, 0): 1, (0, 1): BUILD.unobserved_neighbour_weight})


def test_weight_override_keeps_other_relation_fields():
    default, table = load_relation_table({}), load_relation_table({"title": 7, "cites": -2})
    assert (table["title"].weight, table["title"].back) == (7, default["title"].back)
    assert table["cites"].weight == -2
    assert table["name"] == default["name"]
