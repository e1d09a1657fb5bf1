"""Extracts an article's visible text and link offsets from simplified wikitext."""

from cpython cimport array
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_AsUCS4Copy, PyUnicode_FromKindAndData

from kgembed.sources.wikipedia._placeholders cimport COLON, GAP, EMPTY, NEWLINE, OPEN_BRACE, decode_char
from kgembed.sources.wikipedia._titles cimport parse_title

import array

# Lookup tables, since a chain of comparisons causes a branch misprediction at every space.
cdef bint[256] ENDS_RUN = [chr(code) in "[{\0" or code == NEWLINE for code in range(256)]
cdef bint[256] IS_PLAIN = [chr(code).isprintable() and chr(code) not in "[]{})" for code in range(256)]


cdef class TextWriter:
    """A text buffer that collapses whitespace. While `is_muted`, it keeps only link titles.

    It renders text and plain links. A subclass defines `render_link` and `expand_template`.
    """

    cdef readonly array.array link_offsets  # the start and end of each
    cdef readonly list link_titles, other_links
    cdef public bint is_muted
    cdef str language
    cdef frozenset link_trail
    cdef array.array buffer
    cdef Py_UCS4* out  # the data of `buffer`
    cdef Py_ssize_t size
    cdef Py_ssize_t link_end  # of the last link; the output before it is never removed
    cdef bint in_gap, in_trail

    def __init__(self, str language, frozenset link_trail):
        self.language, self.link_trail = language, link_trail
        self.link_offsets, self.link_titles, self.other_links = array.array("i"), [], []
        self.buffer = array.array("I")

    def __len__(self):
        return self.size

    def render(self, str text, bint is_page=False):
        """Append the simplified wikitext `text`. With `is_page`, the lines of tables are muted."""
        cdef Py_UCS4* source = PyUnicode_AsUCS4Copy(text)
        cdef Py_ssize_t end, i = 0, length = len(text)
        cdef bint in_table = False
        try:
            while i < length:
                if is_page and (i == 0 or <int>source[i - 1] == NEWLINE):
                    self.is_muted = _is_table_line(source + i) or _has_cells(source + i, in_table)
                    if <int>source[i] != NEWLINE:
                        in_table = self.is_muted and not _is_table_end(source + i)
                end = i
                while source[end] >= 256 or not ENDS_RUN[<int>source[end]]:
                    end += 1
                if end > i or <int>source[end] == NEWLINE:
                    end += <int>source[end] == NEWLINE
                    self.put(source + i, end - i)
                else:
                    end = self.read_brackets(text, source, i)
                i = end
        finally:
            PyMem_Free(source)

    cdef Py_ssize_t read_brackets(self, str text, Py_UCS4* source, Py_ssize_t i) except -1:
        """Render the link or template at offset `i`, and return the offset after it."""
        cdef Py_ssize_t start = self.size, end = i + 2, depth = 0, pipe = 0
        cdef bint is_plain = True
        while source[end] != "\0" and (depth or source[end] not in "]}"):
            if source[end] in "[]{}":
                if source[end] == "[" and not (depth or pipe):  # a link makes a name invalid
                    self.add_gap()
                    return i + 2
                depth, is_plain = depth + (1 if source[end] in "[{" else -1), False
            elif not (depth or pipe):
                pipe = end if source[end] == "|" else 0
                is_plain &= <int>source[end] != COLON
            end += 1
        name = text[i + 2 : pipe or end]
        if source[i] == "{":
            self.expand_template(name, text[pipe or end : end], text, end + 2)
        elif not is_plain or pipe == end - 1:
            self.render_link(name, text[pipe + 1 : end] if pipe else None)
        else:
            i = pipe + 1 if pipe else i + 2
            self.put(source + i, end - i)
            self.add_link(start, parse_title(name, self.language))
        return end + 2

    cpdef write(self, str text):
        """Append `text`, in which brackets are no markup."""
        cdef Py_UCS4* characters = PyUnicode_AsUCS4Copy(text)
        try:
            self.put(characters, len(text))
        finally:
            PyMem_Free(characters)

    cpdef add_gap(self):
        """Mark removed markup, so that the words around it stay separate."""
        self.in_gap, self.in_trail = True, False

    def is_before_word(self):
        """Whether the position is inside a line, where a word is expected, not a footnote."""
        if self.size > 1 and self.out[self.size - 1] in '"“«':  # which also close quotations
            return self.out[self.size - 2] in " ("
        return self.size and self.out[self.size - 1] in " (/„（「『：、"

    def is_before_sentence(self):
        """Whether a line or a sentence has just ended."""
        if not self.size or self.out[self.size - 1] == "\n":
            return True
        return self.size > 1 and self.out[self.size - 1] == " " and self.out[self.size - 2] in ".!?"

    cpdef add_link(self, Py_ssize_t start, str title):
        """Record the output since `start` as a link to `title`, unless empty or nested."""
        cdef Py_ssize_t end = self.size
        cdef int[2] offsets
        if not title:
            return
        while start < end and self.out[start] <= " ":
            start += 1
        while start < end and self.out[end - 1] <= " ":
            end -= 1
        if self.link_end <= start < end:
            offsets = [start, end]
            array.extend_buffer(self.link_offsets, <char*>offsets, 2)
            self.link_titles.append(title)
            self.link_end, self.in_trail = end, end == self.size
        else:
            self.other_links.append(title)

    @property
    def has_possible_accents(self):
        """False if the text is certainly in NFC. This is far faster than `unicodedata`."""
        cdef Py_ssize_t i
        cdef bint has_accent = False
        for i in range(self.size):
            has_accent |= (self.out[i] >= "\u0300") & ((self.out[i] < "‐") | (self.out[i] > "…"))
        return has_accent

    def get_text(self):
        cdef Py_ssize_t end = self.size
        while end and self.out[end - 1] <= " ":
            end -= 1
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.out, end) if end else ""

    cdef int put(self, Py_UCS4* source, Py_ssize_t count) except -1:
        cdef Py_ssize_t i = 0, size
        cdef Py_UCS4* out
        cdef Py_UCS4 c, last
        if self.is_muted:
            return 0
        if self.size + 2 * count > len(self.buffer):
            array.resize(self.buffer, 2 * (self.size + 2 * count))
            self.out = <Py_UCS4*>self.buffer.data.as_uints
        if self.in_trail and count:
            self.extend_link(source, count)
        out = self.out
        while i < count:
            self.put_char(source[i])
            i += 1
            if self.in_gap or not self.size:
                continue
            size, last = self.size, out[self.size - 1]
            while i < count:  # fast path for characters that are copied unchanged
                c = source[i]
                if not _is_plain(c) or max(c, last) <= " ":
                    break
                out[size] = last = c
                size, i = size + 1, i + 1
            self.size = size
        return 0

    cdef int extend_link(self, Py_UCS4* source, Py_ssize_t count) except -1:
        cdef Py_ssize_t length = 0
        while length < count and source[length] >= "A" and source[length] in self.link_trail:
            length += 1
        self.in_trail = False
        if length and not self.in_gap:
            self.link_end += length
            self.link_offsets.data.as_ints[len(self.link_offsets) - 1] = self.link_end
        return 0

    cdef inline void put_char(self, Py_UCS4 c) noexcept:
        cdef Py_UCS4 last = self.out[self.size - 1] if self.size else "\n"
        if <int>c == GAP or c in "[]{}":  # brackets around an invalid name
            self.in_gap = True
            return
        if <int>c == EMPTY or c in "\xad\u200e\u200f\ufeff":  # invisible inside words
            return
        c = decode_char(c)
        if c == "\n":
            self.size -= last == " "
            if last == "\n":
                return
        elif c.isspace():
            if last <= " ":
                return
            c = " "
        elif c in ")）" and self.drop_empty_parentheses():
            return
        elif self.in_gap and _is_in_word(c) and last > " " and last not in "([“„«-'’/":
            self.out[self.size] = " "
            self.size += 1
        self.out[self.size] = c
        self.size += 1
        self.in_gap = False

    cdef bint drop_empty_parentheses(self) noexcept:
        """Remove a trailing `(; `, which remains of a dropped pronunciation."""
        cdef Py_ssize_t start = self.size
        while start > self.link_end and self.out[start - 1] in " ,;:":
            start -= 1
        if start == self.link_end or self.out[start - 1] not in "(（":
            return False
        self.size, self.in_gap = start - 1, True
        return True


cdef inline bint _is_plain(Py_UCS4 c) noexcept:
    """Whether `c` is copied unchanged, unless it is a repeated space."""
    return IS_PLAIN[<int>c] if c < 256 else c < "\u1680" or "\u3000" < c < "\ufeff"


cdef inline bint _is_in_word(Py_UCS4 c) noexcept:
    return c.isalnum() and not "\u3040" <= c <= "\u9fff"  # kana and Han use no spaces


cdef inline bint _is_table_line(Py_UCS4* line) noexcept:
    # Decided per line, since unexpanded templates often open or close a table.
    return line[0] in "|!" or <int>line[0] == OPEN_BRACE and line[1] == "|"


cdef inline bint _is_table_end(Py_UCS4* line) noexcept:
    return line[0] == "|" and decode_char(line[1]) == "}"


cdef bint _has_cells(Py_UCS4* line, bint in_table) noexcept:
    """Whether `line` continues a table row without a leading pipe.

    Unless `in_table`, only the first word or an attribute list counts: prose may mention `||`.
    """
    cdef Py_ssize_t i = 0, depth = 0
    while "a" <= line[i] <= "z" or "A" <= line[i] <= "Z" or line[i] == "-":
        i += 1
    # A name of under four letters is taken for a variable.
    cdef bint has_attribute = i >= 4 and line[i + (line[i] == " ")] == "="
    if has_attribute and in_table:
        return True
    cdef bint scan_line = in_table or has_attribute
    while line[i] != "\0" and (depth or <int>line[i] != NEWLINE and (scan_line or line[i] != " ")):
        depth += (line[i] in "[{") - (line[i] in "]}")
        has_attribute |= not depth and line[i] == "="
        if not depth and line[i] == "|":
            return line[i + 1] == "|" or has_attribute
        i += 1
    return False
