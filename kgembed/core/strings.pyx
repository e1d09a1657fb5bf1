"""A string interning table. Tens of millions of strings take a fifth of the memory of a dict."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcmp, memcpy

from itertools import accumulate

import numpy as np

cdef enum:
    LOOKUP_BATCH_SIZE = 32
    PREFETCH_DISTANCE = 16
    MAP_BATCH_SIZE = 256  # small, so one rare character sends few strings down a slow path


cdef inline uint32_t hash_bytes(const char* text, Py_ssize_t length) noexcept nogil:
    cdef uint64_t state = length, word
    while length >= 8:
        memcpy(&word, text, 8)
        state = (state ^ word) * 0x9E3779B97F4A7C15ULL
        state ^= state >> 29
        text += 8
        length -= 8
    word = 0
    while length:
        length -= 1
        word = word << 8 | <uint8_t>text[length]
    state = (state ^ word) * 0x9E3779B97F4A7C15ULL
    return ((state ^ state >> 29) * 0xBF58476D1CE4E5B9ULL) >> 32


cdef class StringTable:
    # The strings are concatenated in `_data`. A slot of the open-addressing index holds a string's
    # hash in its high half and its index plus one in the low half. The slots are built on the
    # first search, so a table that is mapped from disk and only read needs no memory.

    def __init__(self, strings=()):
        self._data = self._data_array = np.zeros(64, np.uint8)
        self._offsets = self._offset_array = np.zeros(16, np.int64)
        for text in strings:
            self.add(text)

    @staticmethod
    def from_arrays(data, offsets):
        cdef StringTable table = StringTable()
        if len(offsets) > 1:
            table._data = table._data_array = data if len(data) else np.zeros(1, np.uint8)
            table._offsets = table._offset_array = offsets
            table._count = len(offsets) - 1
        return table

    def to_arrays(self):
        return self._data_array[:self._offsets[self._count]], self._offset_array[:self._count + 1]

    def __reduce__(self):
        return StringTable.from_arrays, self.to_arrays()

    def __len__(self):
        return self._count

    def __getitem__(self, Py_ssize_t index):
        cdef Py_ssize_t length
        cdef const char* text = self.get_bytes(index, &length)
        return PyUnicode_DecodeUTF8(text, length, NULL)

    def __iter__(self):
        return map(self.__getitem__, range(self._count))

    def __contains__(self, str text not None):
        return self.find(text) >= 0

    def add(self, str text not None):
        cdef Py_ssize_t length
        cdef const char* encoded = PyUnicode_AsUTF8AndSize(text, &length)
        return self.add_bytes(encoded, length)

    def find(self, str text not None):
        cdef Py_ssize_t length
        cdef const char* encoded = PyUnicode_AsUTF8AndSize(text, &length)
        if not self._mask:
            self._rebuild_index()
        return <int32_t>self._slots[self._probe_slot(encoded, length, hash_bytes(encoded, length))] - 1

    def add_all(self, strings):
        return self._find_indices(strings, True)

    def find_all(self, strings):
        return self._find_indices(strings, False)

    def get_all(self, indices):
        return list(map(self.__getitem__, np.asarray(indices, np.int64).tolist()))

    def take(self, indices, Py_ssize_t skipped=0, str prefix=""):
        return gather_strings([self], [indices], skipped, prefix)

    def add_prefix(self, str prefix not None):
        return self.take(np.arange(self._count, dtype=np.int32), 0, prefix)

    def get_lengths(self):
        return np.diff(self._offset_array[:self._count + 1])

    def has_prefix(self, str prefix not None):
        cdef Py_ssize_t index, length, prefix_length
        cdef const char* prefix_bytes = PyUnicode_AsUTF8AndSize(prefix, &prefix_length)
        cdef uint8_t[::1] matches = np.empty(self._count, np.uint8)
        with nogil:
            for index in range(self._count):
                text = self.get_bytes(index, &length)
                matches[index] = length >= prefix_length and not memcmp(text, prefix_bytes, prefix_length)
        return matches.base.view(bool)

    def has_byte(self, int value):
        cdef uint8_t[::1] matches = np.empty(self._count, np.uint8)
        cdef Py_ssize_t index, length
        with nogil:
            for index in range(self._count):
                text = self.get_bytes(index, &length)
                matches[index] = memchr(text, value, length) != NULL
        return matches.base.view(bool)

    def split(self, bytes separators):
        cdef uint8_t[256] is_separator = [value in separators for value in range(256)]
        cdef int32_t[::1] word_counts = np.zeros(self._count, np.int32)
        cdef StringTable words = StringTable()
        cdef Py_ssize_t index, start, end, length
        with nogil:
            for index in range(self._count):
                text, start = self.get_bytes(index, &length), 0
                for end in range(length + 1):
                    if end == length or is_separator[<uint8_t>text[end]]:
                        if end > start:
                            words.append_bytes(text + start, end - start)
                            word_counts[index] += 1
                        start = end + 1
        return words, word_counts.base

    def map_lines(self, convert):
        cdef StringTable result = StringTable()
        cdef Py_ssize_t first, stop, index, i, length
        cdef char* cursor
        cdef const char* text
        cdef const char* end
        for first in range(0, self._count, MAP_BATCH_SIZE):
            stop = min(first + MAP_BATCH_SIZE, self._count)
            lines = bytearray(self._offsets[stop] - self._offsets[first] + stop - first)
            cursor = <char*>lines
            for index in range(first, stop):
                text = self.get_bytes(index, &length)
                for i in range(length):
                    cursor[i] = 32 if text[i] == 10 else text[i]
                cursor[length], cursor = 10, cursor + length + 1
            converted = convert(lines.decode())
            text = PyUnicode_AsUTF8AndSize(converted, &length)
            while (end := <const char*>memchr(text, 10, length)) != NULL:
                result.append_bytes(text, end - text)
                text, length = end + 1, length - (end + 1 - text)
            if result._count != stop:
                raise ValueError(f"convert adds or drops a line break: {result._count} for {stop} strings")
        return result

    cdef const char* get_bytes(self, Py_ssize_t index, Py_ssize_t* length) except NULL nogil:
        if not 0 <= index < self._count:
            with gil:
                raise IndexError(f"index {index} is out of range for {self._count} strings")
        length[0] = self._offsets[index + 1] - self._offsets[index]
        return <const char*>&self._data[0] + self._offsets[index]

    cdef int32_t add_bytes(self, const char* text, Py_ssize_t length) except -1 nogil:
        return self._add_hashed(text, length, hash_bytes(text, length))

    cdef int32_t append_bytes(self, const char* text, Py_ssize_t length) except -1 nogil:
        """Store `text` without indexing it, even if it is a duplicate, and return its index."""
        cdef int64_t start = self._offsets[self._count]
        if self._count + 1 >= self._offsets.shape[0] or start + length > self._data.shape[0]:
            with gil:
                self._reserve_space(length)
        memcpy(<char*>&self._data[0] + start, text, length)
        self._count += 1
        (<int64_t*>&self._offsets[self._count])[0] = start + length
        return self._count - 1

    cdef object _find_indices(self, strings, bint should_add):
        """Look up `strings` in prefetched batches, since each look-up has three cache misses."""
        cdef StringTable other = strings if isinstance(strings, StringTable) else pack_strings(strings)
        cdef int32_t[::1] indices = np.empty(other._count, np.int32)
        cdef uint32_t[LOOKUP_BATCH_SIZE] hash_values
        cdef Py_ssize_t i, count, length, first = 0
        cdef uint64_t slot
        if not self._mask:
            self._rebuild_index()
        with nogil:
            while first < other._count:
                count = min(<Py_ssize_t>LOOKUP_BATCH_SIZE, other._count - first)
                for i in range(count):
                    text = other.get_bytes(first + i, &length)
                    hash_values[i] = hash_bytes(text, length)
                    prefetch(&self._slots[hash_values[i] & self._mask])
                for i in range(count):
                    slot = hash_values[i] & self._mask
                    while self._slots[slot] and self._slots[slot] >> 32 != hash_values[i]:
                        slot = (slot + 1) & self._mask
                    indices[first + i] = max(<int32_t>self._slots[slot] - 1, 0)  # a candidate
                    prefetch(&self._offsets[indices[first + i]])
                for i in range(count):
                    prefetch(&self._data[0] + self._offsets[indices[first + i]])
                for i in range(count):
                    text = other.get_bytes(first + i, &length)
                    if should_add:
                        indices[first + i] = self._add_hashed(text, length, hash_values[i])
                    else:
                        slot = self._probe_slot(text, length, hash_values[i])
                        indices[first + i] = <int32_t>self._slots[slot] - 1
                first += count
        return indices.base

    cdef int32_t _add_hashed(self, const char* text, Py_ssize_t length, uint32_t hash_value) except -1 nogil:
        if 3 * <uint64_t>self._count >= 2 * self._mask:
            with gil:
                self._rebuild_index()
        cdef uint64_t slot = self._probe_slot(text, length, hash_value)
        if not self._slots[slot]:
            self._slots[slot] = <uint64_t>hash_value << 32 | self.append_bytes(text, length) + 1
        return <int32_t>self._slots[slot] - 1

    cdef uint64_t _probe_slot(self, const char* text, Py_ssize_t length, uint32_t hash_value) noexcept nogil:
        """Find the slot that holds `text`, or the empty slot where it belongs."""
        cdef uint64_t slot = hash_value & self._mask
        cdef const int64_t* bounds
        while self._slots[slot]:
            if self._slots[slot] >> 32 == hash_value:
                bounds = &self._offsets[<int32_t>self._slots[slot] - 1]
                if bounds[1] - bounds[0] == length and not memcmp(&self._data[0] + bounds[0], text, length):
                    break
            slot = (slot + 1) & self._mask
        return slot

    cdef void _rebuild_index(self) except *:
        """Rehash in slot order, which is nearly the new order and so stays in the CPU cache."""
        cdef Py_ssize_t index, length
        cdef uint64_t slot, mask = max(63, (1 << int(3 * self._count // 2 + 3).bit_length()) - 1)
        cdef uint64_t[::1] slots = np.zeros(mask + 1, np.uint64)
        cdef bint is_indexed = self._mask != 0
        cdef uint64_t[::1] entries = self._slots if is_indexed else np.empty(self._count, np.uint64)
        with nogil:
            for index in range(0 if is_indexed else self._count):
                text = self.get_bytes(index, &length)
                entries[index] = <uint64_t>hash_bytes(text, length) << 32 | index + 1
            for index in range(entries.shape[0]):
                if entries[index]:
                    slot = entries[index] >> 32 & mask
                    while slots[slot]:
                        slot = (slot + 1) & mask
                    slots[slot] = entries[index]
        if mask > self._mask:  # or else another thread has built the index, and is reading it
            self._slots, self._mask = slots, mask

    cdef void _reserve_space(self, Py_ssize_t length) except *:
        """Grow the arrays for `length` more bytes. Borrowed ones are full, so they get copied."""
        if self._count >= 2**31 - 2:
            raise OverflowError("a string table holds at most 2**31 - 2 strings")
        data, offsets = self.to_arrays()
        self._data = self._data_array = np.empty(2 * (len(data) + length) + 64, np.uint8)
        self._offsets = self._offset_array = np.empty(2 * self._count + 16, np.int64)
        self._data_array[:len(data)], self._offset_array[:len(offsets)] = data, offsets


def gather_strings(tables, selections, Py_ssize_t skipped=0, str prefix="", map_tables=map):
    selections = [np.ascontiguousarray(indices, np.int32) for indices in selections]
    starts = list(accumulate(map(len, selections), initial=0))
    offsets, encoded_prefix = np.zeros(starts[len(tables)] + 1, np.int64), prefix.encode()

    def measure_strings(Py_ssize_t index):
        cdef StringTable table = tables[index]
        cdef const int32_t[::1] selected = selections[index]
        cdef int64_t[::1] lengths = offsets[starts[index] + 1:]
        cdef Py_ssize_t i, length, prefix_length = len(encoded_prefix)
        with nogil:
            for i in range(selected.shape[0]):
                prefetch(&table._offsets[0] + selected[min(i + PREFETCH_DISTANCE, selected.shape[0] - 1)])
                table.get_bytes(selected[i], &length)
                lengths[i] = prefix_length + max(length - skipped, 0)

    list(map_tables(measure_strings, range(len(tables))))
    cdef int64_t[::1] ends = offsets
    cdef Py_ssize_t position, count = len(offsets) - 1
    with nogil:
        for position in range(count):
            ends[position + 1] += ends[position]
    data = np.empty(ends[count] + 1, np.uint8)

    def copy_strings(Py_ssize_t index):
        cdef StringTable table = tables[index]
        cdef const int32_t[::1] selected = selections[index]
        cdef uint8_t[::1] output = data[offsets[starts[index]]:]
        cdef uint8_t* cursor = &output[0]
        cdef const char* prefix_bytes = encoded_prefix
        cdef Py_ssize_t i, length, prefix_length = len(encoded_prefix)
        with nogil:
            for i in range(selected.shape[0]):
                if i + 2 * PREFETCH_DISTANCE < selected.shape[0]:
                    prefetch(&table._offsets[selected[i + 2 * PREFETCH_DISTANCE]])
                    prefetch(table.get_bytes(selected[i + PREFETCH_DISTANCE], &length))
                text = table.get_bytes(selected[i], &length)
                memcpy(cursor, prefix_bytes, prefix_length)
                memcpy(cursor + prefix_length, text + skipped, max(length - skipped, 0))
                cursor += prefix_length + max(length - skipped, 0)

    list(map_tables(copy_strings, range(len(tables))))
    return StringTable.from_arrays(data[:ends[count]], offsets)


cpdef StringTable pack_strings(strings):
    cdef StringTable table = StringTable()
    cdef Py_ssize_t length
    for text in strings:
        encoded = PyUnicode_AsUTF8AndSize(text, &length)
        table.append_bytes(encoded, length)
    return table
