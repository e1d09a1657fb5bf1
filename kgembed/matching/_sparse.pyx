"""Kernels over sparse matrices in CSR format, so that queries do not need scipy."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def select_top_products(left, right, Py_ssize_t top_k):
    cdef const int64_t[::1] offsets = left.offsets, right_offsets = right.offsets
    cdef const int32_t[::1] columns = left.columns, right_columns = right.columns
    cdef const float[::1] values = left.values, right_values = right.values
    cdef int32_t[:, ::1] best = np.full((len(offsets) - 1, top_k), -1, np.int32)
    cdef float[::1] sums = np.zeros(right.width, np.float32), scores = np.zeros(top_k, np.float32)
    cdef Py_ssize_t row, entry, right_entry, column, rank
    cdef float value, threshold
    with nogil:
        for row in range(best.shape[0]):
            if offsets[row] == offsets[row + 1]:
                continue
            for entry in range(offsets[row], offsets[row + 1]):
                column, value = columns[entry], values[entry]
                for right_entry in range(right_offsets[column], right_offsets[column + 1]):
                    sums[right_columns[right_entry]] += value * right_values[right_entry]
            threshold = 0
            scores[:] = 0
            for column in range(sums.shape[0]):
                value, sums[column] = sums[column], 0
                if value > threshold:
                    rank = top_k - 1
                    while rank and scores[rank - 1] < value:
                        scores[rank], best[row, rank] = scores[rank - 1], best[row, rank - 1]
                        rank -= 1
                    scores[rank], best[row, rank] = value, column
                    threshold = scores[top_k - 1]
    rows, ranks = np.nonzero(best.base >= 0)
    return rows << 32 | best.base[rows, ranks]


def dot_row_pairs(left, right, const int64_t[::1] rows, const int64_t[::1] right_rows):
    cdef const int64_t[::1] offsets = left.offsets, right_offsets = right.offsets
    cdef const int32_t[::1] columns = left.columns, right_columns = right.columns
    cdef const float[::1] values = left.values, right_values = right.values
    cdef float[::1] dense_row = np.zeros(left.width, np.float32)
    cdef float[::1] products = np.zeros(len(rows), np.float32)
    cdef Py_ssize_t pair, entry, row, right_row
    with nogil:
        for pair in range(rows.shape[0]):
            row, right_row = rows[pair], right_rows[pair]
            if pair == 0 or rows[pair - 1] != row:
                for entry in range(offsets[row], offsets[row + 1]):
                    dense_row[columns[entry]] += values[entry]
            for entry in range(right_offsets[right_row], right_offsets[right_row + 1]):
                products[pair] += dense_row[right_columns[entry]] * right_values[entry]
            if pair + 1 == rows.shape[0] or rows[pair + 1] != row:
                for entry in range(offsets[row], offsets[row + 1]):
                    dense_row[columns[entry]] = 0
    return products.base


def align_words(left, right, links):
    cdef const int64_t[::1] offsets = left.offsets, right_offsets = right.offsets
    cdef const int64_t[::1] link_offsets = links.offsets
    cdef const int32_t[::1] words = left.columns, right_words = right.columns
    cdef const int32_t[::1] linked_words = links.columns
    cdef const float[:, ::1] strengths = links.values
    cdef float[:, ::1] best = np.zeros((len(words), strengths.shape[1]), np.float32)
    cdef float[:, ::1] right_best = np.zeros((len(right_words), strengths.shape[1]), np.float32)
    cdef int64_t[::1] link_by_word = np.full(links.width, -1, np.int64)
    cdef Py_ssize_t pair, entry, right_entry, low, high, link, i
    with nogil:
        for pair in range(offsets.shape[0] - 1):
            for entry in range(offsets[pair], offsets[pair + 1]):
                low, high = link_offsets[words[entry]], link_offsets[words[entry] + 1]
                for link in range(low, high):
                    link_by_word[linked_words[link]] = link
                for right_entry in range(right_offsets[pair], right_offsets[pair + 1]):
                    link = link_by_word[right_words[right_entry]]
                    if low <= link < high:  # else it remains from another word
                        for i in range(strengths.shape[1]):
                            best[entry, i] = max(best[entry, i], strengths[link, i])
                            right_best[right_entry, i] = max(right_best[right_entry, i], strengths[link, i])
    return best.base, right_best.base
