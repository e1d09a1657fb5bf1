"""Reads simplemma's front-coded dictionaries. Its own reader needs a second to index German."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp, memcpy

from bisect import bisect_right

cdef enum:
    BLOCK_SIZE = 32  # records between restart points
    MAX_BYTES = 1024
    PREVIOUS_LEMMA = 254
    LITERAL_LEMMA = 255

cdef struct Cursor:  # a decoded record, and the offset of the next one
    Py_ssize_t offset, form_length, lemma_length
    char[MAX_BYTES] form
    char[MAX_BYTES] lemma


@cython.final
cdef class LemmaDictionary:
    cdef const uint8_t[::1] _data
    cdef list _forms, _restart_points
    cdef int _byte_order  # -1 if forms and lemmas are stored reversed

    def __init__(self, bytes data):
        cdef Cursor cursor
        cdef Py_ssize_t index
        if not data.startswith(b"SMFC1"):
            raise ValueError("unknown dictionary format; install simplemma 2.0")
        self._data, self._byte_order = data, -1 if data[5] & 1 else 1
        self._forms, self._restart_points = [], []
        cursor.offset, cursor.form_length, cursor.lemma_length = 6, 0, 0
        for index in range(self._read_varint(&cursor)):
            self._read_record(&cursor)
            if index % BLOCK_SIZE == 0:
                self._forms.append(cursor.form[:cursor.form_length])
                self._restart_points.append((cursor.offset, cursor.lemma[:cursor.lemma_length]))

    def get(self, str form):
        cdef bytes query = form.encode("utf-8", "surrogatepass")[::self._byte_order], first, lemma
        cdef Cursor cursor
        cdef Py_ssize_t length = len(query), block = bisect_right(self._forms, query) - 1
        if block < 0:
            return None
        first, (cursor.offset, lemma) = self._forms[block], self._restart_points[block]
        cursor.form_length, cursor.lemma_length = len(first), len(lemma)
        memcpy(cursor.form, <const char*>first, len(first))
        memcpy(cursor.lemma, <const char*>lemma, len(lemma))
        for _ in range(BLOCK_SIZE):
            if cursor.form_length == length and memcmp(cursor.form, <const char*>query, length) == 0:
                return (<bytes>cursor.lemma[:cursor.lemma_length])[::self._byte_order].decode()
            if cursor.offset == self._data.shape[0]:
                break
            self._read_record(&cursor)
        return None

    cdef int _read_record(self, Cursor* cursor) except -1:
        """A record extends a prefix of the previous form, then edits that form into its lemma."""
        cursor.form_length = self._append_bytes(cursor, cursor.form, self._read_varint(cursor))
        cdef Py_ssize_t kept, trimmed = self._read_byte(cursor)
        if trimmed != PREVIOUS_LEMMA:
            kept = 0 if trimmed == LITERAL_LEMMA else max(cursor.form_length - trimmed, 0)
            memcpy(cursor.lemma, cursor.form, kept)
            cursor.lemma_length = self._append_bytes(cursor, cursor.lemma, kept)
        return 0

    cdef inline Py_ssize_t _append_bytes(self, Cursor* cursor, char* text, Py_ssize_t start) except -1:
        """Copy a length-prefixed string to `text[start:]`, and return the new length of `text`."""
        cdef Py_ssize_t i, end = start + self._read_varint(cursor)
        if end > MAX_BYTES:
            raise ValueError("damaged dictionary; reinstall simplemma")
        for i in range(start, end):
            text[i] = self._read_byte(cursor)
        return end

    cdef inline Py_ssize_t _read_varint(self, Cursor* cursor) except -1:
        cdef Py_ssize_t byte = self._read_byte(cursor)
        return byte if byte < 0x80 else byte & 0x7F | self._read_varint(cursor) << 7

    cdef inline int _read_byte(self, Cursor* cursor) except -1:
        if cursor.offset >= self._data.shape[0]:
            raise ValueError("truncated dictionary; reinstall simplemma")
        cursor.offset += 1
        return self._data[cursor.offset - 1]
