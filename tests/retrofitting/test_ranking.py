"""The SGD kernels, against numpy and on planted rankings."""

import numpy as np
import pytest
from scipy.special import expit

from kgembed.core.arrays import normalise_rows
from kgembed.core.build_constants import BuildConstants
from kgembed.retrofitting._packed_rows import train_pairs, train_rankings
from kgembed.retrofitting.translation_pairs import Rankings

SCALE, NEGATIVE_WEIGHT = 15, 0.8
ROUNDING_ERROR = 1e-4  # three units in the last place of an int16 row


def make_vectors(*cosines):
    """An anchor in row 0, and a candidate at each cosine from it."""
    vectors = np.zeros((len(cosines) + 1, 20), np.float32)
    vectors[:, 0] = [1, *cosines]
    for row, cosine in enumerate(cosines, 1):
        vectors[row, row] = (1 - cosine**2) ** 0.5
    return vectors


def train_anchor(matrix, rates, targets, max_cosine=1.0):
    candidates = np.arange(1, len(matrix), dtype="i4")
    arrays = np.int32([0]), np.array([0, len(candidates)]), candidates, np.float32(targets)
    loss = BuildConstants(
        ranking_scale=SCALE, max_translation_cosine=max_cosine, negative_weight=NEGATIVE_WEIGHT
    )
    train_rankings(matrix.rows, np.float32(rates), Rankings(*arrays), 1, loss)
    return matrix[np.arange(len(matrix))]


def test_a_step_follows_the_normalised_gradient(make_matrix):
    matrix, targets, rate = make_matrix(make_vectors(0.8, 0.7, 0.75)), np.array([0.1, 0.9, 0]), 0.1
    before = matrix[np.arange(4)]
    cosines = before[1:] @ before[0]
    errors = targets - np.exp(SCALE * cosines) / np.exp(SCALE * cosines).sum()
    errors[errors < 0] *= NEGATIVE_WEIGHT
    tangents = normalise_rows(before[0] - cosines[:, None] * before[1:])
    expected = normalise_rows(before[1:] + rate * errors[:, None] * tangents)
    vectors = train_anchor(matrix, [0, rate, rate, rate], targets)
    np.testing.assert_allclose(vectors[1:], expected, atol=ROUNDING_ERROR)
    np.testing.assert_array_equal(vectors[0], before[0])


@pytest.mark.parametrize("rates", [[0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2]])
def test_target_ranks_first_whichever_row_is_trainable(rates, make_matrix):
    matrix = make_matrix(make_vectors(0.9, 0.75))
    before = matrix[np.arange(3)]
    for _ in range(5):
        vectors = train_anchor(matrix, rates, [0, 1])
    assert vectors[2] @ vectors[0] > vectors[1] @ vectors[0]
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=ROUNDING_ERROR)
    is_fixed = np.equal(rates, 0)
    np.testing.assert_array_equal(vectors[is_fixed], before[is_fixed])


def test_attraction_ends_at_the_maximum_cosine(make_matrix):
    matrix = make_matrix(make_vectors(0.95, 0.8))
    for _ in range(30):
        vectors = train_anchor(matrix, [0, 0, 0.05], [0, 1], max_cosine=0.9)
    assert vectors[2] @ vectors[0] == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize("weight", [2, -2])
@pytest.mark.parametrize("frozen_count", [0, 1])
def test_a_pair_follows_the_logistic_gradient(make_matrix, weight, frozen_count):
    matrix = make_matrix(make_vectors(0.6) * [[1], [0.5]])
    before = matrix[np.arange(2)]
    train_pairs(matrix.rows, np.int32([[0], [1]]), np.float32([weight]), 0.1, 3, -1, frozen_count)
    step = 0.1 * abs(weight) * ((weight > 0) - expit(3 * before[0] @ before[1] - 1))
    vectors, expected = matrix[np.arange(2)], before + step * before[::-1]
    np.testing.assert_array_equal(vectors[:frozen_count], before[:frozen_count])
    np.testing.assert_allclose(vectors[frozen_count:], expected[frozen_count:], atol=ROUNDING_ERROR)
