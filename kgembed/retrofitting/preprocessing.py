"""Centres vectors and scales their principal directions: the init's, and the retrofitted ones."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from kgembed.core import progress
from kgembed.core.arrays import CACHED_ROWS, Floats, Mask, iter_blocks, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import InputError
from kgembed.parallel.threads import map_in_threads
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.task import RetrofitTask, boost_function_words

SAMPLE_ROWS = 50_000
_MIN_ROWS, _MIN_DIMENSIONS = 2500, 50
_MIN_ROWS_PER_DIMENSION = 30
_MAX_DUPLICATE_FRACTION = 0.05


class AxisScaling:
    """Subtracts `mean`, and scales the principal axes of `sample` by a function of their variances.

    `compute_scales` gets the variances in ascending order.
    """

    def __init__(
        self, sample: Floats, mean: Floats, compute_scales: Callable[[Floats], ArrayLike]
    ) -> None:
        self._mean, centred = mean, sample - mean
        variances, axes = np.linalg.eigh(centred.T @ centred)
        scales = np.asarray(compute_scales(variances.clip(1e-9)), np.float32)
        self._matrix = (axes * scales) @ axes.T
        self._axes, self._removed = axes[:, scales != 1], (axes * (1 - scales)).T[scales != 1]

    def apply(self, vectors: Floats) -> Floats:
        """Transform the unit `vectors`, which it overwrites."""
        vectors -= self._mean
        if len(self._removed) > 1:
            return np.asarray(vectors @ self._matrix, np.float32)
        vectors -= vectors @ self._axes @ self._removed  # far quicker, for a single axis
        return vectors


class PreprocessingTransform(AxisScaling):
    """Centres unit vectors and, with `drop_top`, removes the first principal component.

    That component mostly encodes frequency (Mu and Viswanath 2018, "All-but-the-Top").
    """

    def __init__(self, sample: Floats, drop_top: bool) -> None:
        norms = np.linalg.norm(sample, axis=1)
        sample = normalise_rows(sample[norms > 0])
        # The mean of a small sample is dominated by its rows, so it is shrunk toward zero.
        mean = sample.sum(axis=0) / np.float32(len(sample) + 100)
        self._median_norm = np.float32(np.median(norms[norms > 0]))
        self._centred_norm = np.float32(np.linalg.norm(sample - mean, axis=1).mean())
        # With few rows or dimensions, even the top component is mostly semantic.
        scales = np.ones_like(mean)
        scales[-1] = not drop_top or len(sample) < _MIN_ROWS or len(mean) < _MIN_DIMENSIONS
        super().__init__(sample, mean, lambda _: scales)

    def invert(self, vectors: Floats) -> Floats:
        """Map unit `vectors` of the target space to rows with the init's mean and norm."""
        return self._median_norm * normalise_rows(self._mean + self._centred_norm * vectors)


def load_init(matrix: EmbeddingMatrix, task: RetrofitTask) -> PreprocessingTransform:
    """Load the preprocessed init as observed vectors, and return its transform."""
    frequencies = task.pretrained.frequencies
    most_frequent = np.sort(np.argsort(-frequencies, kind="stable")[:SAMPLE_ROWS])
    if not (sample := task.init[most_frequent]).any():
        raise InputError("the init's vectors are all zero; check how the file was made")
    transform = PreprocessingTransform(sample, not (task.freeze or task.pretrained.is_space))
    matrix.transform_vectors(transform.apply)
    confidence = frequencies / (frequencies + BUILD.init_half_frequency)
    weights = np.interp(confidence, (0, 1), (BUILD.rare_init_weight, BUILD.frequent_init_weight))
    boosted = (weights * boost_function_words(frequencies)).astype(np.float32)
    resident = np.flatnonzero(~matrix.is_streamed[: len(frequencies)])

    def load_block(block: slice) -> int:
        vectors = matrix.read_init(nodes := resident[block])
        if task.freeze:
            matrix[nodes] = vectors
        else:
            matrix.observe_vectors(nodes, vectors * boosted[nodes, None])
        return len(nodes)

    with progress.track_task("Preparing the init", len(resident)) as advance:
        for row_count in map_in_threads(load_block, iter_blocks(len(resident), CACHED_ROWS)):
            advance(row_count)
    return transform


def whiten_vectors(matrix: EmbeddingMatrix, has_vector: Mask, unaveraged_count: int) -> None:
    """Centre the unit vectors and shrink the dominant directions, which averaging inflates.

    `unaveraged_count` nodes have a vector from the first init or a text. Alignment inflates those
    directions too, so the rows of additional inits count as averaged.
    """
    nodes, min_rows = np.flatnonzero(has_vector), _MIN_ROWS_PER_DIMENSION * matrix.dimensions
    if matrix.frozen_count or len(nodes) < min_rows:
        return
    sample = matrix[nodes[:: len(nodes) // SAMPLE_ROWS + 1]]
    # Large groups of equal rows, such as one class's instances, would bias the mean.
    codes = np.rint(sample[:, :16] * 100).astype(np.int8)
    _, groups, sizes = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    sample = sample[sizes[groups] <= max(_MAX_DUPLICATE_FRACTION * len(sample), 100)]
    powers = BUILD.averaged_whitening_power, BUILD.observed_whitening_power
    power = np.interp(np.mean(nodes < unaveraged_count), (0, 1), powers)

    def compute_scales(variances: Floats) -> ArrayLike:
        return np.asarray(np.maximum(variances / np.median(variances), 1) ** -power)

    if len(sample) >= min(len(groups), min_rows):
        matrix.transform_vectors(AxisScaling(sample, sample.mean(axis=0), compute_scales).apply)
