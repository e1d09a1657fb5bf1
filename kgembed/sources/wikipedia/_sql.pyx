"""Splits the rows of an SQL INSERT statement into columns, and builds language links' keys."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport strncmp

from kgembed.core.strings cimport StringTable
from kgembed.sources.wikipedia._titles cimport parse_title

import numpy as np

cdef int MAX_ID_DIGITS = 18
cdef bytes UNESCAPED = bytes.maketrans(b"0bnrtZ", b"\0\b\n\r\t\x1a")


def split_rows(bytearray line not None, list columns not None, Py_ssize_t id_column):
    cdef char* text = line  # zero-terminated
    cdef Py_ssize_t column, start, size, index = 0, length = len(line)
    cdef int64_t number
    while index < length:
        for column, values in enumerate(columns):
            if text[index] != (c"," if column else c"("):
                return False
            index += 1 + (column and text[index + 1] == c" ")
            index += len("_binary ") * (text[index] == c"_" and not strncmp(text + index, "_binary '", 9))
            start, number = index, 0
            if column == id_column:
                while c"0" <= text[index] <= c"9" and index - start < MAX_ID_DIGITS:
                    number, index = 10 * number + text[index] - c"0", index + 1
                values.append(number)
            elif text[index] == c"'":
                index = _unescape_string(text, start, length, &size)
                if values is not None:
                    (<StringTable?>values).append_bytes(text + start, size)
            elif values is None:
                while text[index] not in b",'()\0":
                    index += 1
            if not start < index < length:
                return False
        if text[index] != c")" or index + 1 < length and text[index + 1] not in b",;":
            return False
        index += 2
        while index < length and text[index] in b" \t":
            index += 1
    return True


cdef Py_ssize_t _unescape_string(char* text, Py_ssize_t start, Py_ssize_t length, Py_ssize_t* size) noexcept:
    """Overwrite the literal at `start` with its value of `size` bytes; return the index after it."""
    cdef Py_ssize_t index = start + 1, end = start
    while index < length and (text[index] != c"'" or text[index + 1] == c"'"):
        text[end] = text[index]
        if text[index] in b"\\'":
            index += 1
            text[end] = UNESCAPED[<uint8_t>text[index]]
        index, end = index + 1, end + 1
    size[0] = end - start
    return index + 1


def make_link_keys(StringTable titles not None, const int32_t[::1] wiki_ids, list wikis not None):
    cdef StringTable keys = StringTable()
    cdef uint8_t[::1] is_kept = np.zeros(len(titles), np.uint8)
    cdef Py_ssize_t index, length
    cdef str language, prefix, title
    for index in range(wiki_ids.shape[0]):
        language, prefix = wikis[wiki_ids[index]]
        text = titles.get_bytes(index, &length)
        title = PyUnicode_DecodeUTF8(text, length, NULL) if language else ""
        # A link to a section does not mean that the two articles have the same subject.
        if "#" not in title and "\ufffd" not in title and (title := parse_title(title, language)):
            title, is_kept[index] = prefix + title, True
            text = PyUnicode_AsUTF8AndSize(title, &length)
            keys.append_bytes(text, length)
    return is_kept.base.view(bool), keys
