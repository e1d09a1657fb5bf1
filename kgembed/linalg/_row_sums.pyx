"""Sums and dot products of selected rows, without the copies of numpy's fancy indexing."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef enum:
    LANES = 16
    BLOCK_SIZE = 256  # rows per partial sum, which bounds the float32 error of a long one


cdef inline float compute_dot(const float* a, const float* b, Py_ssize_t size) noexcept nogil:
    """Accumulates in separate lanes, so that the compiler can vectorise the loop."""
    cdef float lanes[LANES]
    cdef float total = 0
    cdef Py_ssize_t block, i
    for i in range(LANES):
        lanes[i] = 0
    for block in range(size // LANES):
        for i in range(LANES):
            lanes[i] += a[block * LANES + i] * b[block * LANES + i]
    for i in range(size - size % LANES, size):
        total += a[i] * b[i]
    for i in range(LANES):
        total += lanes[i]
    return total


def compute_damped_cosines(
    const float[:, ::1] unit_vectors,
    const int64_t[::1] indices,
    const float[:, ::1] sums,
    const int64_t[::1] sum_indices,
    float smoothing,
):
    cdef Py_ssize_t pair, size = unit_vectors.shape[1]
    cdef float[::1] cosines = np.empty(indices.shape[0], np.float32)
    cdef const float* total
    cdef float norm = 1
    for pair in range(indices.shape[0]):
        total = &sums[sum_indices[pair], 0]
        if pair == 0 or sum_indices[pair] != sum_indices[pair - 1]:
            norm = sqrtf(compute_dot(total, total, size) + smoothing * smoothing)
        cosines[pair] = compute_dot(&unit_vectors[indices[pair], 0], total, size) / norm
    return cosines.base


def add_rows(
    float[:, ::1] totals, const int64_t[::1] offsets, const int32_t[::1] rows,
    const float[:, ::1] vectors, const float[::1] weights=None,
):
    cdef bint has_weights = weights is not None, is_block_end
    cdef int64_t group, index, i, count = 0, width = totals.shape[1]
    cdef float[::1] partial = np.zeros(width, np.float32)
    cdef const float* pending[4]
    cdef float factors[4]
    with nogil:
        for group in range(totals.shape[0]):
            for index in range(offsets[group], offsets[group + 1]):
                if rows[index] >= 0:
                    pending[count] = &vectors[rows[index], 0]
                    factors[count] = weights[index] if has_weights else 1
                    count += 1
                is_block_end = index + 1 == offsets[group + 1] or (index + 1 - offsets[group]) % BLOCK_SIZE == 0
                if count == 4 or (count and is_block_end):
                    add_vectors(&partial[0], pending, factors, count, width)
                    count = 0
                if is_block_end:
                    for i in range(width):
                        totals[group, i], partial[i] = totals[group, i] + partial[i], 0


cdef inline void add_vectors(
    float* total, const float** vectors, float* weights, int64_t count, int64_t width
) noexcept nogil:
    """Add up to four vectors in one pass, so that their cache misses overlap."""
    cdef int64_t i
    for i in range(count, 4):
        vectors[i], weights[i] = vectors[0], 0
    cdef float a = weights[0], b = weights[1], c = weights[2], d = weights[3]
    for i in range(width):
        total[i] += (a * vectors[0][i] + b * vectors[1][i]) + (c * vectors[2][i] + d * vectors[3][i])
