"""Top-k selection, several times as fast as `np.argpartition`: of scores, or in a sketch scan."""

from libc.stdint cimport int32_t, uint8_t, uint16_t

import numpy as np


cdef extern from "sketch_scan.h" nogil:
    void kg_scan_portable(const uint8_t*, size_t, size_t, const uint8_t*, uint16_t*)
    void kg_scan_simd(const uint8_t*, size_t, size_t, const uint8_t*, uint16_t*)
    bint kg_has_simd()

ctypedef fused score_t:
    float
    uint16_t

cdef enum:
    LANES = 32


def merge_top_k(const float[:, ::1] scores, int first_column, int32_t[:, ::1] columns, float[:, ::1] values):
    cdef Py_ssize_t row
    with nogil:
        for row in range(scores.shape[0]):
            insert_scores(&scores[row, 0], scores.shape[1], first_column, &columns[row, 0], &values[row, 0], columns.shape[1] - 1)


def scan_sketches(const uint8_t[:, :, ::1] codes, const uint8_t[:, ::1] tables, bint simd=True):
    cdef uint16_t[::1] sums = allocate_sums(codes, tables.shape[0], tables.shape[1])
    with nogil:
        (kg_scan_simd if simd and kg_has_simd() else kg_scan_portable)(&codes[0, 0, 0], codes.shape[0], codes.shape[1], &tables[0, 0], &sums[0])
    return sums.base


def scan_top_k(const uint8_t[:, :, ::1] codes, const uint8_t[:, :, ::1] tables, int row_count, int32_t[:, ::1] rows):
    cdef uint16_t[::1] sums = allocate_sums(codes, tables.shape[1], tables.shape[2])
    cdef float[::1] top_sums = np.empty(rows.shape[1], np.float32)
    cdef Py_ssize_t query
    with nogil:
        for query in range(tables.shape[0]):
            (kg_scan_simd if kg_has_simd() else kg_scan_portable)(&codes[0, 0, 0], codes.shape[0], codes.shape[1], &tables[query, 0, 0], &sums[0])
            top_sums[:] = -1
            insert_scores(&sums[0], row_count, 0, &rows[query, 0], &top_sums[0], rows.shape[1] - 1)


cdef allocate_sums(const uint8_t[:, :, ::1] codes, Py_ssize_t table_count, Py_ssize_t table_size):
    if codes.shape[2] != LANES or table_count != 2 * codes.shape[1] or table_size != 16:
        raise ValueError(f"a query's tables must have shape ({2 * codes.shape[1]}, 16) and codes 32 lanes")
    return np.empty(LANES * codes.shape[0], np.uint16)


cdef inline void insert_scores(
    const score_t* scores, Py_ssize_t count, int first_index, int32_t* indices, float* values, Py_ssize_t last
) noexcept nogil:
    """Insert `scores` into the descending `values[:last + 1]`, and their indices into `indices`."""
    cdef Py_ssize_t group, start, index, rank
    cdef score_t bound
    cdef uint16_t found
    for group in range((count + LANES - 1) // LANES):
        start = group * LANES
        if start + LANES <= count and (score_t is float or values[last] >= 0):
            bound, found = <score_t>values[last], 0
            for index in range(LANES):  # branch-free, so that the compiler vectorises it
                found |= (scores + start)[index] > bound
            if not found:
                continue
        for index in range(start, min(start + LANES, count)):
            if scores[index] > values[last]:
                rank = last
                while rank and values[rank - 1] < scores[index]:
                    values[rank], indices[rank] = values[rank - 1], indices[rank - 1]
                    rank -= 1
                values[rank], indices[rank] = scores[index], first_index + index
