"""Rule-based word scanner, which delegates text that its rules do not cover to a segmenter."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

import numpy as np


cpdef enum Role:
    SPACE = 1
    PUNCTUATION
    LETTER
    DIGIT
    JOINS_LETTERS
    JOINS_DIGITS
    JOINS_EITHER
    NEEDS_SEGMENTER
    MODIFIES_EMOJI


cdef enum State:
    OUTSIDE, IN_WORD, AT_JOINER, IN_SEGMENTER_RUN


cdef State _classify(int before, int role, int after) noexcept:
    """Apply rules WB5 to WB12 of Unicode text segmentation (UAX #29) to three adjacent roles."""
    if role == LETTER or role == DIGIT:
        return IN_WORD
    if role == NEEDS_SEGMENTER:
        return IN_SEGMENTER_RUN
    if before == after == LETTER and role in (JOINS_LETTERS, JOINS_EITHER):
        return AT_JOINER
    if before == after == DIGIT and role in (JOINS_DIGITS, JOINS_EITHER):
        return AT_JOINER
    return OUTSIDE


# A lookup table of `_classify`, which avoids a branch misprediction at the end of each word.
cdef uint8_t[4096] STATES = [_classify(key >> 8, key >> 4 & 15, key & 15) for key in range(4096)]


cdef inline int _get_state(const uint8_t* roles, Py_ssize_t position) noexcept:
    return STATES[roles[position - 1] << 8 | roles[position] << 4 | roles[position + 1]]


cdef class Scanner:
    cdef object _get_role, _segment, _split_clitics
    cdef uint8_t[::1] _role_cache

    def __init__(self, get_role, segment, split_clitics):
        self._get_role, self._segment, self._split_clitics = get_role, segment, split_clitics
        self._role_cache = np.zeros(0x110000, np.uint8)

    def scan(self, str text not None):
        cdef uint8_t[::1] padded_roles = self._get_padded_roles(text)
        cdef const uint8_t* roles = &padded_roles[1]
        # Alternating start and end offsets, so `count` is odd inside a word.
        cdef int32_t[::1] bounds = np.empty(2 * len(text) + 1, np.int32)
        cdef Py_ssize_t start, count = 0, position = 0, length = len(text)
        cdef int state
        while position <= length:
            state = _get_state(roles, position)
            if state <= IN_WORD:
                bounds[count] = position
                count += state != (count & 1)
                position += 1
            elif state == AT_JOINER:
                while _get_state(roles, position) in (IN_WORD, AT_JOINER):
                    position += 1
                count = self._add_word(text, bounds[count - 1], position, bounds, count - 1)
            else:  # the whole whitespace-delimited run goes to the segmenter
                start = position
                while roles[start - 1] != SPACE:
                    start -= 1
                while count and bounds[count - 1] >= start:
                    count -= 1
                position = _find_run_end(text, roles, position)
                for word_start, end in self._segment(text[start:position]):
                    count = self._add_word(text, start + word_start, start + end, bounds, count)
        for start in range(0, count, 2):
            position = bounds[start + 1]
            if position < length and text[position] in "+＋#＃♯♭":
                bounds[start + 1] += _count_signs(text[bounds[start]:position], text[position:position + 3])
        return bounds.base[:count].reshape(-1, 2)

    cdef uint8_t[::1] _get_padded_roles(self, str text):
        """Return each character's role, with one SPACE sentinel before and two after."""
        cdef uint8_t[::1] roles = np.full(len(text) + 3, SPACE, np.uint8)
        cdef uint8_t[::1] role_cache = self._role_cache
        cdef Py_UCS4 character
        cdef uint8_t role
        cdef Py_ssize_t position
        for position, character in enumerate(text):
            if not role_cache[character]:
                role_cache[character] = self._get_role(character)
            role = role_cache[character]
            if role == MODIFIES_EMOJI:  # outside an emoji, it may be part of a word
                role = PUNCTUATION if roles[position] == PUNCTUATION else NEEDS_SEGMENTER
            roles[position + 1] = role
        return roles

    cdef Py_ssize_t _add_word(
        self, str text, Py_ssize_t start, Py_ssize_t end, int32_t[::1] bounds, Py_ssize_t count
    ) except -1:
        """Write a word, split at its clitics, to `bounds[count:]`; return the new count."""
        cdef Py_ssize_t position
        bounds[count] = start
        for position in range(start, end):
            if text[position] in "'’":
                for split in self._split_clitics(text[start:end]):
                    bounds[count + 1] = bounds[count + 2] = start + split
                    count += 2
                break
        bounds[count + 1] = end
        return count + 2


cdef int _count_signs(str word, str following) except -1:
    """Count the signs in `following` that end a name (`C++`, `Na+`, `F#`); 0 for `a+b`, `item#`."""
    cdef int count = 2 if following[:2] in ("++", "＋＋") else 1
    sign, after = following[0], following[count:count + 1]
    last = word[len(word) - 1]
    # In caseless scripts a word may directly follow a name: `C++和C#`.
    if not (last.islower() or last.isupper()) or after.islower() or after.isupper() or after == sign:
        return 0
    if sign not in "+＋":
        return len(word) == 1
    return 0 if count == 1 and (after.isdigit() or after in ("(", "[", "{")) else count  # a sum, unlike `C++11`


cdef Py_ssize_t _find_run_end(str text, const uint8_t* roles, Py_ssize_t position) noexcept:
    """Return the end of the consecutive space-separated runs that all need the segmenter."""
    cdef Py_ssize_t end = position
    cdef bint needs_segmenter
    while True:
        needs_segmenter = False
        while roles[position] != SPACE:
            needs_segmenter |= roles[position] == NEEDS_SEGMENTER
            position += 1
        if not needs_segmenter:
            return end
        end = position
        if end == len(text) or text[end] != " ":
            return end
        position += 1


cdef class WordIndex:
    cdef uint64_t[:, ::1] _slots  # open addressing: a word's digest or 0, and its index
    cdef readonly Py_ssize_t count

    def __init__(self, Py_ssize_t capacity):
        self._slots = np.zeros((capacity + capacity // 2 + 1, 2), np.uint64)

    def add_words(self, str text not None, const int32_t[:, ::1] spans, int64_t seed):
        cdef int kind = PyUnicode_KIND(text)
        cdef void* characters = PyUnicode_DATA(text)
        cdef int32_t[::1] indices = np.empty(spans.shape[0], np.int32)
        cdef uint64_t[::1] digests = np.empty(spans.shape[0], np.uint64)
        cdef uint64_t[:, ::1] slots = self._slots
        cdef uint64_t digest, slot, size = slots.shape[0]
        cdef Py_ssize_t i, position
        cdef list new_words = []
        for i in range(spans.shape[0]):  # a separate loop lets the probes' cache misses overlap
            digest = seed
            for position in range(spans[i, 0], spans[i, 1]):
                digest ^= <uint32_t>PyUnicode_READ(kind, characters, position) ^ digest >> 32
                digest *= 0x9E3779B97F4A7C15ULL
            digests[i] = digest or 1
        for i in range(spans.shape[0]):
            slot = (digests[i] >> 32) * size >> 32
            while slots[slot, 0] != digests[i] and slots[slot, 0]:
                slot = (slot + 1) % size
            if not slots[slot, 0]:
                slots[slot, 0], slots[slot, 1] = digests[i], self.count
                new_words.append(text[spans[i, 0]:spans[i, 1]])
                self.count += 1
            indices[i] = slots[slot, 1]
        return indices.base, new_words
