"""Relation training on pairs of nodes, 0 with 1, 2 with 3 and so on, at a planted cosine."""

from types import SimpleNamespace

import numpy as np
import pytest

from kgembed.core.arrays import normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.graph.edge_weights import Relation, RelationFacts, compute_edge_weights
from kgembed.graph.key_kinds import KeyKinds
from kgembed.retrofitting.relation_training import train_linear_loss, train_relations
from kgembed.retrofitting.task import KeyNodes
from kgembed.training.matrices import build_edges


@pytest.fixture
def make_pairs(make_matrix):
    def make_paired_rows(cosine, frozen_count=0):
        first, other = np.random.default_rng(0).normal(size=(2, 100, 64)).astype("f4")
        first = normalise_rows(first)
        other = normalise_rows(other - first * (first * other).sum(axis=1, keepdims=True))
        second = cosine * first + (1 - cosine**2) ** 0.5 * other
        return make_matrix(np.c_[first, second].reshape(200, 64), frozen_count)

    return make_paired_rows


def read_rows(matrix):
    return matrix[np.arange(len(matrix))]


def compute_cosines(matrix):
    rows = normalise_rows(read_rows(matrix))
    return (rows[::2] * rows[1::2]).sum(axis=1)


def make_task(weight, matrix):
    nodes = np.arange(len(matrix), dtype="i4")
    facts = RelationFacts(Relation(weight), nodes[::2], nodes[1::2], np.ones(len(nodes) // 2, "f4"))
    graph = SimpleNamespace(is_term=nodes >= 0, primary_keys=nodes, pretrained_count=len(nodes))
    graph.observed_count = len(nodes)
    init = read_rows(matrix)
    return SimpleNamespace(graph=graph, iter_facts=lambda _: [facts], init=init, seed=0)


def run_training(matrix, weight=-1):
    nodes = np.arange(len(matrix), dtype="i4")
    task = make_task(weight, matrix)
    task.graph.kinds, task.models = KeyKinds(["en:"], np.zeros_like(nodes)), []
    task.pretrained, task.language = SimpleNamespace(is_space=False), "en"
    facts = (part.select(part.signs < 0) for part in task.iter_facts(None))
    repelling = build_edges(*compute_edge_weights(task.graph, facts), len(nodes))
    train_relations(matrix, task, repelling, None, KeyNodes(nodes, None))
    return matrix


def test_antonyms_are_repelled_to_the_margin(make_pairs):
    np.testing.assert_allclose(
        compute_cosines(run_training(make_pairs(0.7))), BUILD.repulsion_margin, atol=0.15
    )
    np.testing.assert_allclose(compute_cosines(run_training(make_pairs(-0.2))), -0.2, atol=0.005)
    np.testing.assert_allclose(
        compute_cosines(run_training(make_pairs(0.7), weight=1)), 0.7, atol=1e-4
    )


def test_frozen_node_repels_its_neighbour_without_moving(make_pairs):
    before = read_rows(make_pairs(0.3))
    displacements = np.linalg.norm(
        read_rows(run_training(make_pairs(0.3, frozen_count=101))) - before, axis=1
    )
    assert displacements[:101].max() < 1e-6
    assert displacements[101:].min() > 0.01


@pytest.mark.parametrize("weight", [1, -1])
def test_the_linear_loss_moves_both_ends_by_the_sum_of_its_rates(weight, make_pairs):
    matrix = make_pairs(0)
    train_linear_loss(matrix, make_task(weight, matrix), None)
    assert compute_cosines(matrix).mean() == pytest.approx(weight * 2 * 0.109, abs=0.015)
