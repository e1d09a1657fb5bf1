"""Builds term and article keys, with a fast path for names that are already normalised."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ

from unicodedata import category, is_normalized

from kgembed.core.keys import make_article_key, clean_name, clean_title, make_wiki_prefix
from kgembed.language.normalise import UNIFIED_LANGUAGES, normalise_spelling, unify_script
from kgembed.sources.report import count_skipped

cdef enum:
    MAX_NAME_CHARACTERS = 250  # longer labels are sentences, not lookup keys

cdef enum:  # bit flags: how normalisation may change a character
    IS_CACHED = 1
    COMPOSES = 2
    CHANGES_IN_NAME = 4
    CHANGES_IN_SCRIPT = 8
    CHANGES_IN_TITLE = 16
    CHANGES_AT_START = 32  # of a title
    SPACE = 64
    ANY_CHANGE = CHANGES_IN_NAME | CHANGES_IN_TITLE

# Flags are computed by probing each character, so the normalisation rules are not duplicated.
cdef unsigned char[0x110000] flag_cache


def make_name_key(str language, str text):
    cdef str key = f"{language}:{text}"
    cdef Py_ssize_t start = len(language) + len(":")
    if len(key) - start > MAX_NAME_CHARACTERS:
        reason = f"names above the limit of {MAX_NAME_CHARACTERS} characters"
        count_skipped(reason, key, is_expected=True)
        return None
    cdef int changes = _get_text_flags(key, start)
    if changes & CHANGES_IN_NAME:
        name = clean_name(normalise_spelling(key[start:], language))
        return f"{language}:{name}" if name and "\0" not in name else None  # HDF5 ends at a NUL
    if changes & CHANGES_IN_SCRIPT and language in UNIFIED_LANGUAGES:
        return unify_script(key, language)
    return key


def make_title_key(str language, str title):
    cdef str key = make_wiki_prefix(language) + title
    cdef Py_ssize_t start = key.find(":") + 1
    if is_clean_title(key, start) and is_clean_title_start(key[start]):
        return key
    return make_article_key(language, key[start:])


cdef bint is_clean_title(str text, Py_ssize_t start) except -1:
    """Whether `clean_title` can change at most `text[start]`, the title's first character."""
    return not _get_text_flags(text, start) & CHANGES_IN_TITLE


cdef bint is_clean_title_start(Py_UCS4 letter) except -1:
    return not _get_flags(letter) & CHANGES_AT_START


cdef int _get_text_flags(str text, Py_ssize_t start) except -1:
    """OR the flags of `text[start:]`. Stray spaces and empty text count as a change."""
    cdef int kind = PyUnicode_KIND(text), flags = 0, adjacent_flags = 0, previous = SPACE, current
    cdef void* data = PyUnicode_DATA(text)
    cdef Py_ssize_t index
    for index in range(start, len(text)):
        current = _get_flags(PyUnicode_READ(kind, data, index))
        flags |= current
        adjacent_flags |= current & previous
        previous = current
    if (adjacent_flags | previous) & SPACE or (flags & COMPOSES and not is_normalized("NFC", text)):
        return ANY_CHANGE
    return flags


cdef inline int _get_flags(Py_UCS4 letter) except -1:
    if not flag_cache[<int>letter]:
        flag_cache[<int>letter] = _probe_flags(letter)
    return flag_cache[<int>letter]


cdef int _probe_flags(str letter) except -1:
    probe = f"Ж{letter}Ж"  # Cyrillic, where stress marks are dropped too
    # Marks compose with what precedes them, as do Korean jamo and a few characters of rare scripts.
    composes = category(letter)[0] == "M" or "\u1100" <= letter <= "\u11ff" or letter > "\uffff"
    return (
        IS_CACHED
        | SPACE * (letter == " ")
        | COMPOSES * composes
        | CHANGES_IN_NAME * (letter == "\0" or clean_name(normalise_spelling(probe, "")) != probe)
        | CHANGES_IN_SCRIPT * (unify_script(unify_script(letter, "zh"), "fa") != letter)
        | CHANGES_IN_TITLE * (letter in "%&" or clean_title(probe) != probe)
        | CHANGES_AT_START * (clean_title(letter) != letter)
    )
