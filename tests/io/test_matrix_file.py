import numpy as np
import pytest

from kgembed.io.matrix_file import MatrixFile

MATRIX = np.arange(15, dtype=np.float32).reshape(5, 3)


@pytest.mark.parametrize("rows", [slice(None), slice(3, 9), slice(4, 2), np.array([4, 0, 4])])
def test_indexing_matches_numpy(tmp_path, rows):
    file = MatrixFile(tmp_path / "rows", 3)
    file.write([MATRIX[:2], MATRIX[2:].astype(np.float64)])
    assert len(file) == 5
    assert np.array_equal(file[rows], MATRIX[rows])


@pytest.mark.parametrize("rows", [slice(1, 4), np.array([4, 0, 4])])
def test_fixed_point_file_is_read_as_float32(tmp_path, rows):
    file = MatrixFile(tmp_path / "rows", 3, scale=4)
    file.write([np.int16(MATRIX)])
    assert file.path.stat().st_size == 2 * MATRIX.size
    np.testing.assert_array_equal(file[rows], MATRIX[rows] / 4, strict=True)
