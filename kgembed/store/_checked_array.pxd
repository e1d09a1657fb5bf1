from libc.stdint cimport int64_t, uint8_t


cdef class CheckedArray:
    cdef object _array, _checksums, _make_error
    cdef const uint8_t[::1] _bytes
    cdef uint8_t[::1] _is_verified
    cdef int64_t _item_bytes

    cdef const void* get_pointer(self, int64_t start, int64_t count) except NULL
