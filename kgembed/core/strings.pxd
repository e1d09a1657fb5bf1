from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

cdef extern from *:
    """
    #ifndef __GNUC__
    #define __builtin_prefetch(address) ((void)(address))
    #endif
    """
    void prefetch "__builtin_prefetch"(const void* address) nogil


cdef class StringTable:
    cdef object _data_array, _offset_array
    cdef const uint8_t[::1] _data
    cdef const int64_t[::1] _offsets
    cdef uint64_t[::1] _slots
    cdef uint64_t _mask
    cdef Py_ssize_t _count

    cdef int32_t add_bytes(self, const char* text, Py_ssize_t length) except -1 nogil
    cdef int32_t append_bytes(self, const char* text, Py_ssize_t length) except -1 nogil
    cdef const char* get_bytes(self, Py_ssize_t index, Py_ssize_t* length) except NULL nogil
    cdef uint64_t _probe_slot(self, const char* text, Py_ssize_t length, uint32_t hash_value) noexcept nogil
    cdef int32_t _add_hashed(self, const char* text, Py_ssize_t length, uint32_t hash_value) except -1 nogil
    cdef object _find_indices(self, strings, bint should_add)
    cdef void _reserve_space(self, Py_ssize_t length) except *
    cdef void _rebuild_index(self) except *
