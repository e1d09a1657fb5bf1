"""Decodes names in simplified wikitext, and normalises titles, most of which are already clean."""

from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_AsUCS4Copy, PyUnicode_FromKindAndData

from kgembed.sources._names cimport is_clean_title, is_clean_title_start
from kgembed.sources.wikipedia._placeholders cimport EMPTY, GAP, decode_char

from functools import cache

from kgembed.core.keys import clean_title

cdef int MAX_TITLE = 255  # MediaWiki's limit
cdef bint[128] IS_INVALID = [code < 32 or chr(code) in "<>[]{}|" for code in range(128)]

cdef object to_upper = cache(clean_title)


cpdef str parse_title(str target, str language):
    if not 0 < len(target) <= 4 * MAX_TITLE:
        return ""
    if _is_valid(target) and is_clean_title(target, 0):
        if is_clean_title_start(target[0]):
            return target
        return to_upper(target[0], language) + target[1:]
    cdef str title = clean_title(decode_text(target), language)
    return title if _is_valid(title) else ""


cpdef str decode_text(str text):
    cdef Py_UCS4* characters = PyUnicode_AsUCS4Copy(text)
    cdef Py_ssize_t i, size = 0, depth = 0
    for i in range(len(text)):
        if characters[i] in "[]{}":
            depth += 1 if characters[i] in "[{" else -1
        elif not depth and <int>characters[i] not in (GAP, EMPTY):
            characters[size] = decode_char(characters[i])
            size += 1
    try:
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, characters, size)
    finally:
        PyMem_Free(characters)


cdef bint _is_valid(str title) noexcept:
    cdef Py_UCS4 c
    for c in title:
        if c < 128 and IS_INVALID[<int>c]:
            return False
    return len(title) <= MAX_TITLE
