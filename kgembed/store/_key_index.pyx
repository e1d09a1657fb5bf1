"""Finds keys in the mapped file: exactly by hash, and by normalised name by binary search."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

from kgembed.store._checked_array cimport CheckedArray
from kgembed.core.strings cimport StringTable, prefetch

import unicodedata

import numpy as np

from kgembed.language.key_normalisation import normalise_key

cdef enum:
    ENTRY_BYTES = 16
    MAX_NAME_BYTES = 512  # names with a common prefix of this length compare equal
    INSERTION_SORT_LIMIT = 48
    PREFETCH_DISTANCE = 32
    COLLECTION_KEYS = 1024  # as in `key_heap.py`
    HEAP_STRIDE = 8  # `key_offsets` locates every eighth key
    CONTEXT_DEPENDENT = 255

# Per code point: 0 if not cached, else the length of its normalised form plus one, then that form.
cdef uint8_t[0x10000][ENTRY_BYTES] CHARACTER_CACHE

cdef struct Entry:
    uint64_t sort_key  # the `pack_sort_key` of a part of the key's normalised name
    int32_t key


cdef inline uint64_t hash_to_slot(const char* text, int64_t length, uint64_t slot_count) noexcept nogil:
    """FNV-1a, scaled to the table. It is part of the file format."""
    cdef uint64_t state = 0xCBF29CE484222325ULL
    cdef int64_t i
    for i in range(length):
        state = (state ^ <uint8_t>text[i]) * 0x100000001B3ULL
    return <uint32_t>(state ^ state >> 32) * slot_count >> 32


cdef inline uint64_t pack_sort_key(const uint8_t* text, int64_t length) noexcept nogil:
    """Pack the first eight bytes of `text` into a big-endian integer, which sorts like them."""
    cdef uint64_t sort_key = 0
    cdef int i
    for i in range(8):
        sort_key = sort_key << 8 | (text[i] if i < length else 0)
    return sort_key


cdef bytes normalise_name(str name):
    """Normalise `name`, truncated to `MAX_NAME_BYTES`."""
    cdef bytes encoded = name.encode("utf-8", "surrogatepass")
    cdef uint8_t[MAX_NAME_BYTES + ENTRY_BYTES] buffer
    return (<char*>buffer)[:write_normalised(encoded, len(encoded), buffer)]


cdef int write_normalised(
    const char* text, int64_t length, uint8_t* buffer, int limit=MAX_NAME_BYTES
) except -1 nogil:
    """Normalise `text` into `limit` bytes: per character, unless combining marks need reordering."""
    cdef const uint8_t* cursor = <const uint8_t*>text
    cdef const uint8_t* end = cursor + length
    cdef const uint8_t* entry
    cdef int character, size = 0
    while cursor < end:
        if cursor[0] < 0x80:
            character, cursor = cursor[0], cursor + 1
        elif cursor[0] < 0xE0 and cursor + 2 <= end:
            character, cursor = (cursor[0] & 0x1F) << 6 | cursor[1] & 0x3F, cursor + 2
        elif cursor[0] < 0xF0 and cursor + 3 <= end:
            character, cursor = (cursor[0] & 0xF) << 12 | (cursor[1] & 0x3F) << 6 | cursor[2] & 0x3F, cursor + 3
        else:
            break
        entry = CHARACTER_CACHE[character]
        if not entry[0]:
            with gil:
                cache_character(character)
        if entry[0] == CONTEXT_DEPENDENT:
            break
        memcpy(buffer + size, entry + 1, ENTRY_BYTES - 1)
        size += entry[0] - 1
        if cursor == end or size >= limit:
            return min(size, limit)
    return write_whole_name(text, length, buffer, limit)


cdef int write_whole_name(const char* text, int64_t length, uint8_t* buffer, int limit) except -1 with gil:
    """Separate, because a nogil function with Python variables takes the GIL on every return."""
    name = PyUnicode_DecodeUTF8(text, length, "surrogatepass")
    normalised = normalise_key(name).encode("utf-8", "surrogatepass")[:limit]
    memcpy(buffer, <const char*>normalised, len(normalised))
    return len(normalised)


cdef void cache_character(Py_UCS4 character) except *:
    cdef bytes buffer = normalise_key(character).encode("utf-8", "surrogatepass")
    cdef uint8_t* entry = CHARACTER_CACHE[<int>character]
    if unicodedata.combining(unicodedata.normalize("NFKD", character)[0]) or len(buffer) >= ENTRY_BYTES:
        entry[0] = CONTEXT_DEPENDENT
    else:
        memcpy(entry + 1, <const char*>buffer, len(buffer))
        entry[0] = len(buffer) + 1


def index_prefixes(StringTable keys):
    cdef StringTable prefixes = StringTable()
    cdef int32_t[::1] indices = np.empty(len(keys), np.int32)
    cdef Py_ssize_t key, length, end, last_end = -1
    cdef const char* last = NULL
    with nogil:
        for key in range(indices.shape[0]):
            text = keys.get_bytes(key, &length)
            colon = <const char*>memchr(text, c":", length)
            end = colon - text + 1 if colon else 0
            if end and end + 2 <= length and memcmp(text + end, b"//", 2) == 0:
                end += 2
            if end == last_end and memcmp(text, last, end) == 0:
                indices[key] = indices[key - 1]
            else:
                indices[key], last, last_end = prefixes.add_bytes(text, end), text, end
    return list(prefixes), indices.base


def build_hash_slots(StringTable keys, Py_ssize_t slot_count):
    cdef int32_t[::1] slots = np.full(slot_count, -1, np.int32)
    cdef Py_ssize_t key, length, slot
    cdef Py_ssize_t[PREFETCH_DISTANCE] pending  # a ring buffer of the next keys' slots
    with nogil:
        for key in range(keys._count + PREFETCH_DISTANCE):
            if key >= PREFETCH_DISTANCE:
                slot = pending[key % PREFETCH_DISTANCE]
                while slots[slot] >= 0:
                    slot = slot + 1 if slot + 1 < slot_count else 0
                slots[slot] = key - PREFETCH_DISTANCE
            if key < keys._count:
                text = keys.get_bytes(key, &length)
                pending[key % PREFETCH_DISTANCE] = slot = hash_to_slot(text, length, slot_count)
                prefetch(&slots[slot])
    return slots.base


def encode_heap(StringTable keys, Py_ssize_t first, Py_ssize_t stop, const int64_t[::1] bounds, int64_t address):
    cdef uint64_t[::1] words = np.zeros(bounds[bounds.shape[0] - 1], np.uint64)
    cdef uint32_t[:, ::1] references = np.empty((stop - first, 4), np.uint32)
    cdef int64_t[::1] starts = np.empty(stop - first, np.int64)
    cdef Py_ssize_t collection, i, count, length, offset, key = 0
    with nogil:
        for collection in range(bounds.shape[0] - 1):
            offset, count = bounds[collection], min(<Py_ssize_t>COLLECTION_KEYS, stop - first - key)
            memcpy(&words[offset], b"GCOL\1", 5)
            words[offset + 1], offset = 8 * (bounds[collection + 1] - offset), offset + 2
            for i in range(1, count + 1):
                text = keys.get_bytes(first + key, &length)
                words[offset], words[offset + 1], starts[key] = i, length, offset + 2
                memcpy(&words[offset + 2], text, length)
                references[key, 0], references[key, 3] = length, i
                memcpy(&references[key, 1], &address, 8)
                offset, key = offset + 2 + (length + 7) // 8, key + 1
            # An unused object fills the rest, since HDF5 would write into free space.
            words[offset], words[offset + 1] = count + 1, 8 * (bounds[collection + 1] - offset - 2)
            address += words[bounds[collection] + 1]
    return words.base, references.base, starts.base[::HEAP_STRIDE]


def pack_name_heads(StringTable keys, const int32_t[::1] indices, const int32_t[::1] name_starts):
    cdef Py_ssize_t i, length
    cdef uint8_t[MAX_NAME_BYTES + ENTRY_BYTES] buffer
    cdef uint64_t[::1] heads = np.empty(indices.shape[0], np.uint64)
    with nogil:
        for i in range(indices.shape[0]):
            text = keys.get_bytes(indices[i], &length) + name_starts[i]
            heads[i] = pack_sort_key(buffer, write_normalised(text, length - name_starts[i], buffer, 8))
    return heads.base


def sort_by_name(StringTable keys, const int32_t[::1] name_starts, indices):
    cdef Py_ssize_t key, length
    cdef uint8_t[MAX_NAME_BYTES + ENTRY_BYTES] buffer
    cdef StringTable names = StringTable.from_arrays(*map(np.zeros_like, keys.to_arrays()))
    table = np.empty(len(keys) + 1, np.dtype([("sort_key", np.uint64), ("key", np.int32)], align=True))
    cdef Entry[::1] entries = table, scratch = np.empty_like(table)
    names._count = 0
    with nogil:
        for key in range(keys._count):
            text = keys.get_bytes(key, &length) + name_starts[key]
            length = write_normalised(text, length - name_starts[key], buffer)
            entries[key].key = names.append_bytes(<char*>buffer, length)
        sort_from_depth(&entries[0], &scratch[0], keys._count, names, 0)
    indices[:] = indices[table["key"][:len(keys)]]


cdef void sort_from_depth(Entry* entries, Entry* scratch, int64_t count, StringTable names, int depth) noexcept nogil:
    """Sort names equal up to byte `depth` by their next eight bytes, then recurse on ties."""
    cdef int64_t i, start, end, run = 0
    for i in range(count):
        start, end = names._offsets[entries[i].key] + depth, names._offsets[entries[i].key + 1]
        entries[i].sort_key = pack_sort_key(&names._data[0] + start, end - start)
    radix_sort(entries, scratch, count)
    for i in range(1, count + 1):
        if i == count or entries[i].sort_key != entries[run].sort_key:
            if i - run > 1 and entries[run].sort_key & 0xFF and depth + 8 < MAX_NAME_BYTES:
                sort_from_depth(entries + run, scratch, i - run, names, depth + 8)
            run = i


cdef void radix_sort(Entry* entries, Entry* scratch, int64_t count) noexcept nogil:
    """Stable MSD radix sort from the first byte that varies, with insertion sort for short ranges."""
    cdef int64_t[257] ends
    cdef int64_t i, index, shift = 56
    cdef uint64_t varying_bits = 0
    cdef Entry entry
    if count <= INSERTION_SORT_LIMIT:
        for i in range(1, count):
            entry, index = entries[i], i
            while index and entries[index - 1].sort_key > entry.sort_key:
                entries[index] = entries[index - 1]
                index -= 1
            entries[index] = entry
        return
    for i in range(count):
        varying_bits |= entries[i].sort_key ^ entries[0].sort_key
    if not varying_bits:
        return
    while not varying_bits >> shift:
        shift -= 8
    memset(ends, 0, sizeof(ends))
    for i in range(count):
        ends[(entries[i].sort_key >> shift & 0xFF) + 1] += 1
    for i in range(256):
        ends[i + 1] += ends[i]
    for i in range(count):
        index = entries[i].sort_key >> shift & 0xFF
        scratch[ends[index]] = entries[i]
        ends[index] += 1
    memcpy(entries, scratch, count * sizeof(Entry))
    for i in range(256 if shift else 0):
        index = ends[i - 1] if i else 0
        if ends[i] - index > 1:
            radix_sort(entries + index, scratch, ends[i] - index)


cdef class KeyIndex:
    cdef CheckedArray _bytes, _offsets, _slots, _by_name, _groups
    cdef const int32_t[::1] _name_starts
    cdef uint64_t[::1] _sort_keys  # by position in the sorted order; 0 until the name is first read
    cdef int64_t _count, _slot_count, _stride

    def __init__(self, key_bytes, offsets, slots, by_name, groups, prefixes):
        self._bytes, self._offsets, self._slots = key_bytes, offsets, slots
        self._by_name, self._groups = by_name, groups
        self._name_starts = np.array(list(map(len, prefixes)), np.int32)
        self._count, self._slot_count = len(groups), len(slots)
        self._stride = HEAP_STRIDE if len(offsets) < self._count else 1  # 1 up to format 3
        self._sort_keys = np.zeros(self._count, np.uint64)

    def __len__(self):
        return self._count

    def __getitem__(self, int64_t index):
        cdef int64_t length
        text = self._get_key(index, &length)
        return PyUnicode_DecodeUTF8(text, length, NULL)

    def get_all(self, indices):
        return [self[index] for index in np.asarray(indices).tolist()]

    def take(self, indices):
        cdef const int32_t[::1] selected = np.ascontiguousarray(indices, np.int32)
        cdef StringTable table = StringTable()
        cdef int64_t i, length
        for i in range(selected.shape[0]):
            text = self._get_key(selected[i], &length)
            table.append_bytes(text, length)
        return table

    cpdef int32_t find(self, str key) except -2:
        cdef bytes query = key.encode("utf-8", "surrogatepass")
        cdef int64_t length, slot = hash_to_slot(query, len(query), self._slot_count)
        for _ in range(self._slot_count):
            index = (<const int32_t*>self._slots.get_pointer(slot, 1))[0]
            if index < 0:
                break
            text = self._get_key(index, &length)
            if length == len(query) and memcmp(text, <const char*>query, length) == 0:
                return index
            slot = (slot + 1) % self._slot_count
        return self.find(key.replace("\0", "␀")) if memchr(<const char*>query, 0, len(query)) else -1

    def find_all(self, keys):
        return np.array([self.find(key) for key in keys], np.int32)

    def find_by_name(self, str name, bint prefix=False):
        start, end = self._find_range(name, prefix)
        return self._by_name[start:end]

    def find_in_group(self, str name, int group):
        start, end = self._find_range(name, False)
        cdef const int32_t* indices = <const int32_t*>self._by_name.get_pointer(start, end - start)
        return [indices[i] for i in range(end - start) if self._get_group(indices[i]) == group]

    def narrow_range(self, str name, int64_t low, int64_t high):
        cdef bytes first = normalise_name(name), upper_bound = first + b"\xff"
        high = min(high, self._count)
        low = self._bisect(first, max(low, 0), high)
        if low >= high or not self._is_below(low, upper_bound):
            return low, low, False
        return low, self._bisect(upper_bound, low + 1, high), self._is_below(low, first + b"\0")

    def match_prefix_length(self, str name):
        cdef uint8_t[MAX_NAME_BYTES + ENTRY_BYTES] stored
        cdef bytes query = normalise_name(name)
        cdef int64_t position, shared, longest = 0, rank = self._bisect(query, 0, self._count)
        for position in range(max(rank - 1, 0), min(rank + 1, self._count)):
            length, shared = min(self._write_name(position, stored), len(query)), 0
            while shared < length and stored[shared] == query[shared]:
                shared += 1
            longest = max(longest, shared)
        return longest

    cdef (int64_t, int64_t) _find_range(self, str name, bint prefix):
        """Find the range of sorted positions whose names equal `name`, or start with it."""
        cdef bytes first = normalise_name(name)
        cdef bytes upper_bound = first + (b"\xff" if prefix else b"\0")
        cdef int64_t start = self._bisect(first, 0, self._count), step = 1
        # Most ranges are short, so their end is found by exponential search from their start.
        while start + step <= self._count and self._is_below(start + step - 1, upper_bound):
            step *= 2
        return start, self._bisect(upper_bound, start + step // 2, min(start + step - 1, self._count))

    cdef int64_t _bisect(self, bytes name, int64_t low, int64_t high) except -1:
        """Find the first sorted position in `low:high` whose name is not less than `name`."""
        cdef int64_t middle
        while low < high:
            middle = (low + high) // 2
            if self._is_below(middle, name):
                low = middle + 1
            else:
                high = middle
        return low

    cdef bint _is_below(self, int64_t position, bytes name) except -1:
        cdef uint64_t sort_key = pack_sort_key(name, len(name))
        if self._sort_keys[position] and self._sort_keys[position] != sort_key:
            return self._sort_keys[position] < sort_key
        cdef uint8_t[MAX_NAME_BYTES + ENTRY_BYTES] buffer
        cdef int length = self._write_name(position, buffer)
        cdef int order = memcmp(buffer, <const char*>name, min(length, len(name)))
        self._sort_keys[position] = pack_sort_key(buffer, length)
        return order < 0 if order else length < len(name)

    cdef int _write_name(self, int64_t position, uint8_t* buffer) except -1:
        cdef int64_t length, index = (<const int32_t*>self._by_name.get_pointer(position, 1))[0]
        cdef const char* text = self._get_key(index, &length)
        cdef int64_t start = self._name_starts[self._get_group(index)]
        return write_normalised(text + start, length - start, buffer)

    cdef int _get_group(self, int64_t index) except -1:
        return (<const uint16_t*>self._groups.get_pointer(index, 1))[0]

    cdef const char* _get_key(self, int64_t index, int64_t* length) except NULL:
        cdef const int64_t* bounds
        if self._bytes._item_bytes == 1:  # concatenated, as in memory and in formats 1 and 2
            bounds = <const int64_t*>self._offsets.get_pointer(index, 2)
            length[0] = bounds[1] - bounds[0]
            return <const char*>self._bytes.get_pointer(bounds[0], length[0])
        if not 0 <= index < self._count:
            raise self._bytes._make_error()
        cdef int64_t i, skipped = index & (self._stride - 1)
        entry = self._offsets.get_pointer(index // HEAP_STRIDE if self._stride > 1 else index, 1)
        cdef int64_t start = (<const uint32_t*>entry)[0] if self._offsets._item_bytes == 4 else (<const int64_t*>entry)[0]
        for i in range(skipped + 1):  # in the heap, each key follows its index and its length
            start += 2 + (length[0] + 7) // 8 if i else 0
            length[0] = (<const int64_t*>self._bytes.get_pointer(start - 1, 1))[0]
        return <const char*>self._bytes.get_pointer(start, (length[0] + 7) // 8)
