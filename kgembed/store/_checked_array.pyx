"""Memory-mapped arrays that verify each block's checksum on first access, so opening is free."""

import numpy as np
from isal.isal_zlib import crc32  # five times as fast as zlib's

cdef enum:
    BLOCK_BYTES = 1 << 14
    DENSE_INDICES_PER_BLOCK = 64  # above this, verifying the whole range is faster


def compute_checksums(array):
    data = array.reshape(-1).view(np.uint8)
    view, starts = memoryview(data), range(0, len(data), BLOCK_BYTES)
    return np.array([crc32(view[start:start + BLOCK_BYTES]) for start in starts], np.uint32)


cdef int64_t bisect(CheckedArray array, int64_t value, int64_t low, int64_t high) except -1:
    cdef int64_t middle
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if (<const int*>array.get_pointer(middle, 1))[0] < value else (low, middle)
    return low


cdef class CheckedArray:
    def __init__(self, array, checksums=None, make_error=IndexError):
        self._array, self._checksums, self._make_error = array, checksums, make_error
        self._bytes = array.reshape(-1).view(np.uint8)
        self._item_bytes = array.nbytes // max(len(array), 1)
        block_count = (array.nbytes + BLOCK_BYTES - 1) // BLOCK_BYTES
        self._is_verified = np.full(block_count, checksums is None, np.uint8)
        if checksums is not None and len(checksums) != len(self._is_verified):
            raise make_error()

    def __len__(self):
        return len(self._array)

    def __getitem__(self, index):
        cdef const int64_t[::1] indices
        cdef Py_ssize_t i
        if isinstance(index, slice):
            start, stop, _ = index.indices(len(self._array))
            self.get_pointer(start, max(stop - start, 0))
        elif isinstance(index, np.ndarray) and index.size > DENSE_INDICES_PER_BLOCK * len(self._is_verified):
            self.get_pointer(first := int(index.min()), int(index.max()) + 1 - first)
            return self._array.take(index, axis=0)
        elif isinstance(index, np.ndarray):
            indices = np.ascontiguousarray(index, np.int64).reshape(-1)
            for i in range(indices.shape[0]):
                self.get_pointer(indices[i], 1)
        else:
            self.get_pointer(index, 1)
            return self._array.item(index)
        return self._array[index]

    def find_sorted(self, int64_t value):
        cdef int64_t count = len(self._array), index = bisect(self, value, 0, count)
        return index if index < count and (<const int*>self.get_pointer(index, 1))[0] == value else -1

    def find_range(self, int64_t value, within=None):
        low, high = (0, len(self._array)) if within is None else (within.start, within.stop)
        return slice(start := bisect(self, value, low, high), bisect(self, value + 1, start, high))

    cdef const void* get_pointer(self, int64_t start, int64_t count) except NULL:
        """Get the address of `count` items from `start`, after checking bounds and checksums."""
        cdef int64_t first = start * self._item_bytes, end = first + count * self._item_bytes, block
        if not 0 <= first <= end <= self._bytes.shape[0]:
            raise self._make_error()
        if first == end:
            return <const char*>""
        for block in range(first // BLOCK_BYTES, (end - 1) // BLOCK_BYTES + 1):
            if not self._is_verified[block]:
                data = self._bytes[block * BLOCK_BYTES:(block + 1) * BLOCK_BYTES]
                if crc32(data) != self._checksums[block]:
                    raise self._make_error()
                self._is_verified[block] = True
        return &self._bytes[first]
