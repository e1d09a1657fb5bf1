"""Kernels for texts and tokens. The id -1 is a paragraph break or a missing value.

Those for tokens release the GIL, and prefetch from the tables that are too large for the CPU cache.
"""

from cpython.unicode cimport Py_UNICODE_TOLOWER, PyUnicode_DATA, PyUnicode_FindChar, PyUnicode_KIND, PyUnicode_READ
from libc.math cimport fabsf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from kgembed.core.strings cimport StringTable, prefetch

import numpy as np

cdef enum:
    PARENT, WORD, CHILD  # the columns of a trie's `edges`; CHILD is 0 in an empty row
    PREFETCH_DISTANCE = 48  # in ids
    MAX_COLUMNS = 4
    LAST_PAGE = 2  # a column of `counts`
    MAX_NUMBER_DIGITS = 8  # a date or a range of years; identifiers and phone numbers have more
    MAX_SEPARATOR_LENGTH = 3
    FIRST_NON_ASCII_DIGIT = 0x660
    LEAD_LENGTH = 600  # characters within which the lead paragraph starts
    SUBJECT_LENGTH = 80  # characters within which it names its subject,
    TITLE_LENGTH = 4  # by this many letters of the title

cdef struct Column:
    const int32_t* ids
    const int64_t* offsets
    Py_ssize_t last_index


cdef inline uint8_t* put_utf8(uint8_t* out, uint32_t code) noexcept nogil:
    cdef int tail_bytes
    if code < 0x80:
        out[0] = code
        return out + 1
    if 0xD800 <= code < 0xE000:  # a lone surrogate, as from `&#xD800;`, has no UTF-8 form
        code = 0xFFFD
    tail_bytes = 1 + (code >= 0x800) + (code >= 0x10000)
    out[0] = <uint8_t>(0xFF80 >> tail_bytes | code >> 6 * tail_bytes)
    while tail_bytes:
        tail_bytes -= 1
        out += 1
        out[0] = 0x80 | code >> 6 * tail_bytes & 0x3F
    return out + 1


def intern_spans(StringTable table not None, str text not None, const int32_t[:, :] spans):
    cdef Py_ssize_t index, position, max_length = 0
    cdef int kind = PyUnicode_KIND(text)
    cdef void* characters = PyUnicode_DATA(text)
    for index in range(spans.shape[0]):
        if not 0 <= spans[index, 0] <= spans[index, 1] <= len(text):
            raise IndexError(f"span {index} is not within the text")
        max_length = max(max_length, spans[index, 1] - spans[index, 0])
    cdef uint8_t[::1] encoded = np.empty(4 * max_length + 1, np.uint8)
    cdef int32_t[::1] ids = np.empty(spans.shape[0], np.int32)
    cdef uint8_t* end
    for index in range(spans.shape[0]):
        end = &encoded[0]
        for position in range(spans[index, 0], spans[index, 1]):
            end = put_utf8(end, PyUnicode_READ(kind, characters, position))
        ids[index] = table.add_bytes(<char*>&encoded[0], end - &encoded[0])
    return ids.base


def find_lead(str text not None, str title not None, str terminators not None):
    cdef Py_ssize_t end, start, newline = -1
    cdef str first = ""
    while (start := newline + 1) < min(len(text), LEAD_LENGTH):
        end = newline = PyUnicode_FindChar(text, "\n", start, len(text), 1)
        if newline < 0:
            end = newline = len(text)
        end -= end > start and text[end - 1] == " "
        if end > start and text[end - 1] in terminators:
            if _has_subject(text, start, min(end, start + SUBJECT_LENGTH), title):
                return text[start:end]
            first = first or text[start:end]
    return first


cdef bint _has_subject(str text, Py_ssize_t start, Py_ssize_t end, str title) noexcept:
    cdef Py_ssize_t offset, i, length = min(len(title), TITLE_LENGTH)
    cdef Py_UCS4 initial = title[0] if length else 0, lower = Py_UNICODE_TOLOWER(initial)
    cdef int kind = PyUnicode_KIND(text)
    cdef void* characters = PyUnicode_DATA(text)
    for offset in range(start, end - length + 1):
        if PyUnicode_READ(kind, characters, offset) in (initial, lower):
            for i in range(1, length):
                if Py_UNICODE_TOLOWER(text[offset + i]) != Py_UNICODE_TOLOWER(title[i]):
                    break
            else:
                return True
    return False


def has_long_number(str text not None):
    cdef Py_ssize_t end = 0
    return _find_long_number(text, &end) < len(text)


def drop_long_numbers(str text not None, const int32_t[:, :] spans):
    cdef int32_t[:, ::1] kept = np.empty((spans.shape[0], 2), np.int32)
    cdef Py_ssize_t index, count = 0, start = 0, end = 0
    for index in range(spans.shape[0]):
        while end <= spans[index, 0] < len(text):
            start = _find_long_number(text, &end)
        kept[count, 0], kept[count, 1] = spans[index, 0], spans[index, 1]
        count += spans[index, 1] <= start
    return kept.base[:count]


cdef Py_ssize_t _find_long_number(str text, Py_ssize_t* end) noexcept:
    """Return the start of the first long number from `end` on, and move `end` past it.

    Both are `len(text)` if there is none.
    """
    cdef int kind = PyUnicode_KIND(text)
    cdef void* characters = PyUnicode_DATA(text)  # zero-terminated
    cdef Py_ssize_t start, digit_count, index = end[0], length = len(text)
    while index < length:
        while index < length and not _is_digit(PyUnicode_READ(kind, characters, index)):
            index += 1
        start, digit_count = index, 0
        while _is_digit(PyUnicode_READ(kind, characters, index)):
            digit_count += 1
            end[0] = index + 1
            index = _skip_separator(kind, characters, index + 1)
        if digit_count > MAX_NUMBER_DIGITS:
            return start
    end[0] = length
    return length


cdef inline Py_ssize_t _skip_separator(int kind, void* characters, Py_ssize_t start) noexcept:
    """The index after a few spaces and dashes, or after one other punctuation character."""
    cdef Py_ssize_t end = start
    cdef Py_UCS4 character = PyUnicode_READ(kind, characters, end)
    while end - start < MAX_SEPARATOR_LENGTH and character in " \t\xa0\u2009\u202f\u3000-‐‑‒–—－":
        end += 1
        character = PyUnicode_READ(kind, characters, end)
    return end + (end == start and character > " " and not character.isalnum())


cdef inline bint _is_digit(Py_UCS4 character) noexcept:
    if <int>character < FIRST_NON_ASCII_DIGIT:
        return "0" <= character <= "9"
    return character.isdecimal()


def remap_ids(ids, const int32_t[::1] mapping):
    cdef const int32_t[:] old_ids = np.asarray(ids, np.int32)
    cdef int32_t[::1] new_ids = np.empty(old_ids.shape[0], np.int32)
    cdef Py_ssize_t index, last_index = old_ids.shape[0] - 1
    cdef const int32_t* first = &mapping[0] if mapping.shape[0] else NULL
    with nogil:
        for index in range(old_ids.shape[0]):
            prefetch(first + old_ids[min(index + PREFETCH_DISTANCE, last_index)])
            if old_ids[index] >= mapping.shape[0]:
                raise IndexError(f"mapping has no entry for id {old_ids[index]}")
            new_ids[index] = mapping[old_ids[index]] if old_ids[index] >= 0 else -1
    return new_ids.base


def add_counts(int64_t[::1] counts, const int32_t[:] ids):
    cdef Py_ssize_t index
    with nogil:
        for index in range(ids.shape[0]):
            if ids[index] >= 0:
                prefetch(&counts[max(ids[min(index + PREFETCH_DISTANCE, ids.shape[0] - 1)], 0)])
                counts[ids[index]] += 1


def count_pages(int32_t[:, ::1] counts, int32_t first_page, const int64_t[::1] pages, list links, list mentions):
    cdef Column[MAX_COLUMNS] columns
    cdef Column column
    cdef const int32_t[::1] ids
    cdef const int64_t[::1] offsets
    cdef Py_ssize_t page, number, index, link_count = len(links), count = link_count + len(mentions)
    cdef int32_t* row
    if count > MAX_COLUMNS:
        raise ValueError(f"links and mentions have {count} columns; the limit is {MAX_COLUMNS}")
    for number, (ids, offsets) in enumerate(links + mentions):
        columns[number].ids = &ids[0] if ids.shape[0] else NULL
        columns[number].offsets, columns[number].last_index = &offsets[0], ids.shape[0] - 1
    with nogil:
        for page in range(pages.shape[0]):
            for number in range(count):
                column = columns[number]
                for index in range(column.offsets[pages[page]], column.offsets[pages[page] + 1]):
                    if column.ids[index] >= 0:
                        prefetch(&counts[max(column.ids[min(index + PREFETCH_DISTANCE, column.last_index)], 0), 0])
                        row = &counts[column.ids[index], 0]
                        row[number >= link_count] += row[LAST_PAGE] <= first_page + page
                        row[LAST_PAGE] = first_page + page + 1


cdef inline uint64_t _hash_edge(uint32_t parent, uint32_t word, uint64_t size) noexcept nogil:
    """Return the edge's first row times 8, plus its bit in that row's byte of the Bloom filter."""
    cdef uint64_t state = (<uint64_t>parent << 32 | word) * 0x9E3779B97F4A7C15ULL
    return ((state ^ state >> 32) * 0xBF58476D1CE4E5B9ULL >> 32) * size >> 29


def find_children(table, const int32_t[::1] parents, const int32_t[::1] words, int32_t new_node=0):
    cdef const int32_t[:, ::1] edges = table[0]
    cdef const uint8_t[::1] bloom = table[1]
    cdef int32_t[::1] children = np.zeros(words.shape[0], np.int32), pending = np.empty_like(children)
    cdef uint64_t code, row, size = edges.shape[0]
    cdef Py_ssize_t index, ahead, number, count = 0
    cdef int32_t* edge
    with nogil:
        # Most edges are missing. Branch-free filtering is far cheaper than probing for them.
        for index in range(words.shape[0]):
            ahead = min(index + PREFETCH_DISTANCE, words.shape[0] - 1)
            prefetch(&bloom[_hash_edge(parents[ahead], words[ahead], size) >> 3])
            code, pending[count] = _hash_edge(parents[index], words[index], size), index
            count += (bloom[code >> 3] >> (code & 7) & 1) | (new_node > 0)
        for number in range(count):
            index, ahead = pending[number], pending[min(number + PREFETCH_DISTANCE // 2, count - 1)]
            prefetch(&edges[_hash_edge(parents[ahead], words[ahead], size) >> 3, 0])
            code = _hash_edge(parents[index], words[index], size)
            row = code >> 3
            while edges[row, CHILD] and (edges[row, PARENT] != parents[index] or edges[row, WORD] != words[index]):
                row = row + 1 if row + 1 < size else 0
            if new_node and not edges[row, CHILD]:
                edge = <int32_t*>&edges[row, 0]
                edge[PARENT], edge[WORD], edge[CHILD] = parents[index], words[index], new_node
                (<uint8_t*>&bloom[code >> 3])[0] |= 1 << (code & 7)
                new_node += 1
            children[index] = edges[row, CHILD]
    return children.base


def select_spans(const int32_t[:, ::1] rows, Py_ssize_t token_count):
    cdef uint8_t[::1] is_covered = np.zeros(token_count, np.uint8)
    cdef int32_t[::1] selected = np.empty(rows.shape[0], np.int32)
    cdef Py_ssize_t index, position, count = 0
    with nogil:
        for index in range(rows.shape[0]):
            for position in range(rows[index, 0], rows[index, 1]):
                if is_covered[position]:
                    break
            else:
                selected[count] = index
                count += rows[index, 0] < rows[index, 1]
                for position in range(rows[index, 0], rows[index, 1]):
                    is_covered[position] = True
    return selected.base[:count]


def choose_senses(
    const int32_t[::1] offsets, const int32_t[::1] senses, const int32_t[::1] title_phrases,
    const int32_t[::1] subjects, page_links, page_phrases,
):
    cdef const int32_t[::1] targets = page_links[0], phrases = page_phrases[0]
    cdef const int64_t[::1] target_offsets = page_links[1], phrase_offsets = page_phrases[1]
    cdef const int32_t[::1] titles = remap_ids(subjects, title_phrases)
    cdef const int32_t[::1] firsts = remap_ids(phrases, offsets), ends = remap_ids(phrases, offsets[1:])
    cdef int32_t[::1] chosen = np.full(phrases.shape[0], -1, np.int32)
    cdef uint8_t[::1] is_linked = np.zeros(title_phrases.shape[0], np.uint8)  # by the current page
    cdef Py_ssize_t page, index, sense
    with nogil:
        for page in range(subjects.shape[0]):
            for index in range(target_offsets[page], target_offsets[page + 1]):
                is_linked[targets[index]] = True
            for index in range(phrase_offsets[page], phrase_offsets[page + 1]):
                if phrases[index] == titles[page] >= 0:
                    chosen[index] = subjects[page]
                    continue
                for sense in range(firsts[index], ends[index]):
                    if senses[sense] == subjects[page] or ends[index] - firsts[index] == 1:
                        chosen[index] = senses[sense]
                        break
                    if chosen[index] < 0 and is_linked[senses[sense]]:
                        chosen[index] = senses[sense]
                if senses.shape[0]:
                    prefetch(&senses[0] + firsts[min(index + PREFETCH_DISTANCE, phrases.shape[0] - 1)])
            for index in range(target_offsets[page], target_offsets[page + 1]):
                is_linked[targets[index]] = False
    return chosen.base


def find_best_partners(
    const int32_t[::1] tokens, const int64_t[::1] offsets, const int32_t[::1] sentences,
    const int32_t[::1] positions, const int32_t[::1] word_offsets, float position_weight,
):
    """Scores the co-occurrences of one word at a time, so that no table of word pairs is needed."""
    cdef int64_t word_count = word_offsets.shape[0] - 1
    cdef int32_t[::1] shared = np.zeros(word_count, np.int32)
    cdef int64_t[::1] last_seen = np.full(word_count, -1)
    cdef int32_t[::1] partners = np.full(tokens.shape[0], -1, np.int32)
    cdef int64_t word, index, own, other, start, end, sentence, first
    cdef int32_t candidate
    cdef float score, best, fraction, step
    with nogil:
        for word in range(word_count):
            first = word_offsets[word]
            for index in range(first, word_offsets[word + 1]):
                sentence = sentences[positions[index]] ^ 1
                for other in range(offsets[sentence], offsets[sentence + 1]):
                    candidate = tokens[other]
                    if last_seen[candidate] < first:
                        shared[candidate] = 0
                    shared[candidate] += last_seen[candidate] != index
                    last_seen[candidate] = index
            for index in range(first, word_offsets[word + 1]):
                own, best = positions[index], 0
                sentence = sentences[own]
                fraction = (own - offsets[sentence] + 0.5) / (offsets[sentence + 1] - offsets[sentence])
                start, end = offsets[sentence ^ 1], offsets[(sentence ^ 1) + 1]
                step = 1.0 / (end - start)
                for other in range(start, end):
                    candidate = tokens[other]
                    score = shared[candidate] - <float>0.5  # discounts a single co-occurrence
                    score *= score / (word_offsets[candidate + 1] - word_offsets[candidate])
                    score *= 1 - position_weight * fabsf((other - start) * step + step / 2 - fraction)
                    if score > best:
                        best, partners[own] = score, other
    return partners.base
