"""The preprocessing transform, its inverse, and whitening, on rows with a dominant direction."""

import numpy as np
import pytest

from kgembed.core.arrays import normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.io.matrix_file import MatrixFile
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.preprocessing import PreprocessingTransform, whiten_vectors


def make_rows(count=4000, dimensions=64):
    """Unit rows that vary most along axis 0, and share an offset along axis 1."""
    rows = np.random.default_rng(0).normal(size=(count, dimensions))
    rows[:, 0] *= 4
    rows[:, 1] += 4
    return normalise_rows(rows.astype("f4"))


def measure_anisotropy(rows):
    return rows[:, 0].std() / np.median(rows.std(axis=0))


@pytest.fixture
def run_preprocessing(tmp_path):
    def stream_rows(sample, rows, drop_top):
        (init := MatrixFile(tmp_path / "init", rows.shape[1])).write([rows])
        matrix = EmbeddingMatrix(init, np.ones(len(rows), bool), 0, tmp_path / "observed", 0)
        matrix.transform_vectors(PreprocessingTransform(sample, drop_top).apply)
        return matrix[np.arange(len(rows))]

    return stream_rows


@pytest.fixture
def run_whitening(make_matrix):
    def whiten_rows(rows, unaveraged_count=0, frozen_count=0):
        matrix = make_matrix(rows, frozen_count)
        whiten_vectors(matrix, rows.any(axis=1), unaveraged_count)
        return matrix[np.arange(len(rows))]

    return whiten_rows


def test_transform_centres_rows_and_drops_top_component(run_preprocessing):
    rows = make_rows()
    transformed = run_preprocessing(rows, rows, drop_top=True)
    assert np.abs(transformed.mean(axis=0)).max() < 0.03 < rows[:, 1].mean()
    assert measure_anisotropy(transformed) < 0.1
    np.testing.assert_allclose(np.linalg.norm(transformed, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    "count, dimensions, drop_top", [(4000, 64, False), (1000, 64, True), (4000, 32, True)]
)
def test_top_component_is_kept_on_request_or_for_small_init(
    count, dimensions, drop_top, run_preprocessing
):
    rows = make_rows(count, dimensions)
    assert measure_anisotropy(run_preprocessing(rows, rows, drop_top)) > 3


def test_transform_ignores_norm_and_preserves_zero(run_preprocessing):
    rows = make_rows()
    short, long, zero = run_preprocessing(rows, rows[0] * np.float32([[1], [50], [0]]), True)
    np.testing.assert_allclose(short, long, atol=1e-6)
    assert not zero.any()


def test_inverse_restores_mean_and_norm(run_preprocessing):
    rows = 3 * make_rows()
    transform = PreprocessingTransform(rows, drop_top=False)
    restored = transform.invert(run_preprocessing(rows, rows, drop_top=False))
    np.testing.assert_allclose(np.linalg.norm(restored, axis=1), 3, rtol=1e-5)
    assert (restored * rows).sum(axis=1).mean() / 9 > 0.995


@pytest.mark.parametrize(
    "observed_count, power",
    [(4000, BUILD.observed_whitening_power), (0, BUILD.averaged_whitening_power)],
)
def test_whitening_shrinks_dominant_direction_by_its_power(observed_count, power, run_whitening):
    rows = make_rows()
    result = run_whitening(rows, observed_count)
    # Renormalising the rows restores a little of the anisotropy.
    assert measure_anisotropy(result) == pytest.approx(
        measure_anisotropy(rows) ** (1 - 2 * power), rel=0.13
    )
    assert np.abs(result.mean(axis=0)).max() < 0.01


def test_whitening_preserves_zero_rows(run_whitening):
    rows = make_rows()
    rows[::10] = 0
    np.testing.assert_array_equal(run_whitening(rows).any(axis=1), rows.any(axis=1))


@pytest.mark.parametrize("count, frozen_count", [(500, 0), (4000, 1)])
def test_a_small_or_frozen_space_is_not_whitened(count, frozen_count, run_whitening, make_matrix):
    rows = make_rows(count)
    expected = make_matrix(rows)[np.arange(count)]
    np.testing.assert_array_equal(run_whitening(rows, frozen_count=frozen_count), expected)


def test_duplicate_rows_do_not_bias_whitening(run_whitening):
    rows = make_rows()
    with_duplicates = np.r_[rows, rows[:1].repeat(6000, axis=0)]
    assert (run_whitening(with_duplicates)[:4000] * run_whitening(rows)).sum(axis=1).min() > 0.999
