"""Packed rows on each SIMD path, and the schedule of propagation."""

import numpy as np
import pytest

from kgembed.parallel.threads import use_threads
from kgembed.retrofitting import propagation
from kgembed.retrofitting._packed_rows import PackedRows
from kgembed.training._step import PATHS
from kgembed.training.matrices import Edges, allocate_padded, build_edges


def pack_rows(vectors, path):
    indices, norms = np.arange(len(vectors), dtype="i4"), np.zeros(len(vectors), "f4")
    rows = PackedRows(allocate_padded(*vectors.shape, np.int16), indices, norms, 0, path)
    rows.store(indices, vectors)
    return rows


@pytest.mark.parametrize("path", PATHS)
def test_rounding_is_unbiased_at_any_norm(path):
    vector = np.random.default_rng(0).normal(size=30).astype("f4")
    scales = np.geomspace(1e-6, 1e6, 4000, dtype="f4")[:, None]
    loaded = pack_rows(vector * scales, path).load(np.arange(4000, dtype="i4"))
    errors = (loaded[:, :30] / scales - vector) / np.linalg.norm(vector) * 32767
    assert np.abs(errors).max() < 1.01
    assert np.abs(errors.mean(axis=0)).max() < 0.05
    assert not loaded[:, 30:].any()


@pytest.mark.parametrize("path", PATHS)
def test_update_computes_weighted_mean_directions_in_order(path):
    vectors, observed = np.random.default_rng(0).normal(size=(2, 13, 30)).astype("f4")
    observed[1:] = 0
    rows = pack_rows(vectors, path)
    edges = Edges(np.array([0, 2, 3, 3]), np.int32([5, 9, 0]), np.float32([2, 0.5, 1]))
    rows.update(pack_rows(observed, path), edges, np.int32([0, 1, 2]), 10, 0.25)
    total = observed[0] + 2 * vectors[5] + 0.5 * vectors[9]
    first = total / (np.linalg.norm(total) + 0.25)
    expected = [first, first / (np.linalg.norm(first) + 0.25), np.zeros(30)]
    np.testing.assert_allclose(rows.load(np.int32([10, 11, 12]))[:, :30], expected, atol=1e-4)


def test_propagation_does_not_depend_on_the_thread_count(make_matrix, monkeypatch):
    monkeypatch.setattr(propagation, "_CHUNK_COST", 500)
    random, nodes = np.random.default_rng(0), np.arange(5000)
    observed = random.normal(size=(500, 64)).astype("f4")
    edges = build_edges(*random.integers(5000, size=(2, 60_000)), np.ones(60_000), 5000)

    def run_propagation(thread_count, seed=0):
        matrix = make_matrix(np.zeros((5000, 64)), seed=seed)
        matrix.observe_vectors(nodes[:500], observed)
        with use_threads(thread_count):
            propagation.propagate(matrix, edges, 2)
        return matrix[nodes]

    expected = run_propagation(1)
    assert expected.any(axis=1).all()
    np.testing.assert_array_equal(run_propagation(5), expected)
    assert 0 < np.abs(run_propagation(1, seed=1) - expected).max() < 1e-3


def test_only_rows_near_the_needed_nodes_are_updated(make_matrix):
    matrix, nodes = make_matrix(np.eye(6)), np.arange(6)
    propagation.propagate(matrix, build_edges(nodes[:-1], nodes[1:], np.ones(5), 6), 2, nodes[1:2])
    assert matrix[nodes].argmax(axis=1).tolist() == [0, 3, 3, 3, 4, 5]
