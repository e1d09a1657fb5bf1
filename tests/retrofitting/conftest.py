import numpy as np
import pytest

from kgembed.io.matrix_file import MatrixFile
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix


@pytest.fixture
def make_matrix(tmp_path):
    def make_resident_matrix(vectors, frozen_count=0, seed=0):
        is_streamed = np.zeros(len(vectors), bool)
        path = tmp_path / f"observed-{len(list(tmp_path.iterdir()))}"
        init = MatrixFile(tmp_path / "unused", vectors.shape[1])
        matrix = EmbeddingMatrix(init, is_streamed, frozen_count, path, seed)
        matrix[np.arange(len(vectors))] = vectors
        return matrix

    return make_resident_matrix
