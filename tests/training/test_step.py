import numpy as np
import pytest
from scipy.special import expit

from kgembed.retrofitting._packed_rows import PackedRows
from kgembed.training._pairs import train_neighbours
from kgembed.training._step import PATHS, Stepper
from kgembed.training.matrices import allocate_padded
from kgembed.training.text_model import NegativeSampler, compute_keep_probabilities

ROW_COUNT, RATE, SCALE = 500, 5e-3, 2**12


def make_matrices(dimensions, seed=0):
    random = np.random.default_rng(seed)
    pair = allocate_padded(ROW_COUNT, dimensions), allocate_padded(ROW_COUNT, dimensions)
    for matrix in pair:
        matrix[:, :dimensions] = (
            random.normal(size=(ROW_COUNT, dimensions)) * 1.5 / dimensions**0.25
        )
    return pair


def make_fixed_point_matrices(dimensions):
    return np.int16(SCALE * np.stack(make_matrices(dimensions)))


def run_step(stepper, target, rows, weights):
    offsets = np.array([0] * (target + 1) + [len(rows)])
    train_neighbours(stepper, offsets, np.int32(rows), np.float32(weights), np.int32([target]))


def assert_moved_by(matrix, before, change):
    """Each of a step's two groups of outputs rounds once."""
    np.testing.assert_allclose(matrix - before, change, atol=2 + 0.02 * np.abs(change).max())


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("dimensions", [5, 64, 300])
@pytest.mark.parametrize(("count", "negatives"), [(1, 0), (3, 2), (8, 5), (5, 13)])
def test_a_step_is_the_gradient_of_the_loss(path, dimensions, count, negatives):
    inputs, outputs = matrices = make_fixed_point_matrices(dimensions)
    x, u = matrices.astype(float)
    weights = np.linspace(1.5, -1, count)
    sampler = NegativeSampler(np.ones(ROW_COUNT - 100), negatives, first_row=100)
    stepper = Stepper(inputs, outputs, sampler, rate=RATE, seed=4, scale=SCALE**-2, path=path)
    run_step(stepper, 7, range(count), weights)

    moved = (outputs != u).any(axis=1)
    assert moved[100:].sum() == negatives
    labels = np.outer(weights > 0, np.arange(ROW_COUNT) == 7)
    gradient = np.zeros((ROW_COUNT, ROW_COUNT))
    gradient[:count] = labels - expit(x[:count] @ u.T / SCALE**2)
    gradient[:count] *= RATE * np.outer(np.abs(weights), moved)
    assert_moved_by(inputs, x, gradient @ u)
    assert_moved_by(outputs, u, gradient.T @ x)
    assert not inputs[:, dimensions:].any()


@pytest.mark.parametrize("path", PATHS[1:])
def test_each_simd_path_agrees_with_the_portable_one(path):
    random = np.random.default_rng(1)
    offsets, neighbours = (
        np.arange(0, 5001, 25),
        random.integers(ROW_COUNT, size=5000, dtype=np.int32),
    )
    results = []
    for name in ("portable", path):
        inputs, outputs = make_fixed_point_matrices(100)
        stepper = Stepper(
            inputs,
            outputs,
            NegativeSampler(np.ones(ROW_COUNT), 5),
            rate=0.02,
            seed=1,
            scale=SCALE**-2,
            path=name,
        )
        train_neighbours(stepper, offsets, neighbours, None, np.arange(200, dtype="i4"))
        assert stepper.product_count == 5000 * 6
        results.append(np.stack([inputs, outputs]))
    # The paths draw the same noise, but a fused multiply-add can change a rounding.
    np.testing.assert_allclose(*results, atol=8)
    assert np.abs(results[0] - results[1]).mean() < 0.3


@pytest.mark.parametrize("path", PATHS)
def test_updates_below_one_unit_accumulate_without_bias(path):
    inputs, outputs = np.zeros((2, 4001, 48), np.int16)
    outputs[0] = 30_000 * np.linspace(-1, 1, 48)
    expected = 1e-5 * outputs[0]  # at most 0.3, which rounding to the nearest would discard
    sampler = NegativeSampler([1], 0)
    stepper = Stepper(inputs, outputs, sampler, rate=2e-5, seed=0, scale=0, path=path)
    for _ in range(10):
        run_step(stepper, 0, range(1, 4001), np.ones(4000))
    np.testing.assert_allclose(inputs[1:].mean(axis=0) / 10, expected, atol=0.025)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("rate", [0.025, 0.0005])
def test_many_updates_of_few_rows_follow_float_arithmetic(path, rate):
    inputs, outputs = matrices = make_fixed_point_matrices(300)
    x, u = expected = (before := matrices.astype(float)).copy()
    sampler = NegativeSampler([1], 1, first_row=9)
    stepper = Stepper(inputs, outputs, sampler, rate=rate, seed=0, scale=SCALE**-2, path=path)
    for _ in range(300):
        run_step(stepper, 8, range(8), np.ones(8))
        gradient = rate * ([1, 0] - expit(x[:8] @ u[8:10].T / SCALE**2))
        x[:8], u[8:10] = x[:8] + gradient @ u[8:10], u[8:10] + gradient.T @ x[:8]
    is_moved = expected != before
    changes, errors = (expected - before)[is_moved], (matrices - expected)[is_moved]
    assert errors.std() < 0.5 * 300**0.5  # the bound for stochastic rounding
    assert abs(errors @ changes) < 0.01 * changes @ changes


@pytest.mark.parametrize("path", PATHS)
def test_stochastic_rounding_is_unbiased_and_uncorrelated(path):
    values = np.r_[np.linspace(-2.05, 2.05, 29), -20_000.25, 0.01, 20_000.75]
    rows, indices = np.zeros((100_000, 32), np.int16), np.arange(100_000, dtype=np.int32)
    packed = PackedRows(rows, indices, np.zeros(len(rows), np.float32), path=path)
    packed.store(indices, np.tile(np.float32(values), (len(rows), 1)))
    errors = rows - values * 32767 / np.linalg.norm(values)
    assert np.abs(errors).max() < 1
    np.testing.assert_allclose(errors.mean(axis=0), 0, atol=0.006)  # four standard errors
    assert np.abs(np.triu(np.cov(errors.T), 1)).max() < 0.004


@pytest.mark.parametrize("path", PATHS)
def test_rows_saturate(path):
    inputs, outputs = np.tile(np.int16([32767, -32768, 7, 0]), (2, 2, 4))
    sampler = NegativeSampler([1], 0)
    run_step(Stepper(inputs, outputs, sampler, rate=2, seed=0, scale=0, path=path), 0, [1], [1])
    assert inputs[1].tolist() == outputs[0].tolist() == [32767, -32768, 14, 0] * 4


def test_negatives_follow_their_weights():
    weights = np.array([8, 0, 4, 2, 1, 1.0])
    inputs, outputs = np.zeros((2, 16, 16), np.int16)
    sampler = NegativeSampler(weights, 50, 10)
    stepper, counts = Stepper(inputs, outputs, sampler, rate=2**-13, seed=0, scale=0), np.zeros(6)
    for _ in range(400):
        inputs[0, 0], outputs[:] = 2**14, 0
        run_step(stepper, 1, [0], [1])
        counts -= outputs[10:, 0]
    np.testing.assert_allclose(counts / (400 * 50), weights / 16, atol=0.012)
    assert counts[1] == 0


def test_neighbours_of_hub_are_sampled_uniformly():
    inputs, outputs = np.zeros((2, 31, 16), np.int16)
    outputs[0, 0] = 2**15 - 1  # saturated, and so constant
    stepper = Stepper(inputs, outputs, NegativeSampler([1], 0), rate=2**-14, seed=0, scale=0)
    hub = np.array([0, 30]), np.arange(1, 31, dtype="i4"), None
    train_neighbours(stepper, *hub, np.zeros(6000, "i4"), max_neighbours=10)
    assert stepper.product_count == 60_000
    np.testing.assert_allclose(inputs[1:, 0], 2000, rtol=0.1)


def test_subsampling_keeps_rare_words_and_drops_frequent_ones():
    probabilities = compute_keep_probabilities(np.array([100_000, 100]), 1_000_000, 1e-4)
    np.testing.assert_allclose(probabilities, [0.001**0.5 + 0.001, 1], rtol=1e-5)
