"""Parses the rows of a word2vec binary or text file into words and float32 vectors."""

from cpython.conversion cimport PyOS_string_to_double
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memchr, memcpy

cdef double[23] POWERS_OF_TEN = [float(10**exponent) for exponent in range(23)]


def parse_binary_rows(bytes data, float[:, ::1] vectors, int64_t[::1] offsets):
    cdef const char* start = data
    cdef const char* end = start + len(data)
    cdef const char* row = start
    cdef const char* space
    cdef Py_ssize_t vector_bytes = vectors.shape[1] * sizeof(float)
    cdef list words = []
    while len(words) < vectors.shape[0]:
        space = <const char*>memchr(row, c' ', end - row)
        if space == NULL or end - space <= vector_bytes:
            break
        while row[0] == c'\n' or (row[0] == c'\r' and row[1] == c'\n'):
            row += 1
        memcpy(&vectors[len(words), 0], space + 1, vector_bytes)
        offsets[len(words)] = space + 1 - start
        words.append(row[:space - row])
        row = space + 1 + vector_bytes
    return words, row - start


def parse_text_rows(bytes data, float[:, ::1] vectors):
    cdef const char* start = data
    cdef const char* end = start + len(data)
    cdef const char* row = start
    cdef const char* line_end
    cdef const char* cursor
    cdef list words = []
    while len(words) < vectors.shape[0]:
        line_end = <const char*>memchr(row, c'\n', end - row)
        if line_end == NULL:
            break
        cursor = _skip_spaces_backwards(row, line_end)
        if cursor > row:
            cursor = _read_backwards(row, cursor, &vectors[len(words), 0], vectors.shape[1])
            if cursor == NULL:
                break
            words.append(row[:cursor - row])
        row = line_end + 1
    return words, row - start


cdef inline bint _is_space(char byte) noexcept:
    return byte == c' ' or byte == c'\t' or byte == c'\r'


cdef inline const char* _skip_spaces_backwards(const char* row, const char* cursor) noexcept:
    while cursor > row and _is_space((cursor - 1)[0]):
        cursor -= 1
    return cursor


cdef const char* _read_backwards(
    const char* row, const char* cursor, float* vector, Py_ssize_t dimensions
) noexcept:
    """Parse the last `dimensions` fields into `vector`. Return the word's end, or NULL on error."""
    cdef const char* field_end
    cdef Py_ssize_t column
    for column in range(dimensions - 1, -1, -1):
        field_end = cursor = _skip_spaces_backwards(row, cursor)
        while cursor > row and not _is_space((cursor - 1)[0]):
            cursor -= 1
        if cursor == row or not _read_number(cursor, field_end, vector + column):
            return NULL
    field_end = _skip_spaces_backwards(row, cursor)
    return field_end if field_end > row else cursor - 1  # the word itself may be a space


cdef inline bint _read_number(const char* start, const char* end, float* number) noexcept:
    """Fast path: one division rounds correctly if `digits` and the power of ten are exact."""
    cdef bint negative = start[0] == c'-'
    cdef const char* cursor = start + negative
    cdef const char* point = NULL
    cdef uint64_t digits = 0
    if not 2 <= end - cursor <= 16:
        return _read_any_number(start, end, number)
    while cursor < end:
        if c'0' <= cursor[0] <= c'9':
            digits = digits * 10 + (cursor[0] - c'0')
        elif cursor[0] == c'.' and point == NULL:
            point = cursor
        else:
            return _read_any_number(start, end, number)
        cursor += 1
    if point == NULL:
        return _read_any_number(start, end, number)
    number[0] = <float>(<double>digits / POWERS_OF_TEN[end - point - 1] * (1 - 2 * <int>negative))
    return True


cdef bint _read_any_number(const char* start, const char* end, float* number) noexcept:
    cdef char* stop
    try:
        number[0] = <float>PyOS_string_to_double(start, &stop, NULL)
    except ValueError:
        return False
    return stop == end
