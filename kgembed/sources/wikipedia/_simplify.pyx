"""Reduces wikitext to text, links and templates, in one linear-time pass.

mwparserfromhell makes a token of every tag, entity and list marker, and searches to the end of the
page for each unclosed opener. After this pass all [[ ]] and {{ }} are balanced, and every other
character that is special to the tokenizer is a placeholder (see _placeholders.pxd).
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_AsUCS4Copy, PyUnicode_FromKindAndData

from kgembed.sources.wikipedia._placeholders cimport EMPTY, GAP, LAST_PLACEHOLDER, NEWLINE, decode_char

import html
import re

from kgembed.sources.wikipedia.markup import TAG_ROLES

cdef int MAX_NESTING = 20  # the tokenizer's recursion limit is about 33
# The tokenizer reads a name or target again for each level that turns out to be invalid.
cdef int MAX_NAME_NESTING = 2

# The output code of each ASCII character that is not markup.
cdef dict PLACEHOLDERS = {<int>decode_char(<Py_UCS4>code): code for code in range(NEWLINE, LAST_PLACEHOLDER + 1)}
cdef int[128] LITERAL_CODES = [PLACEHOLDERS.get(code, max(code, ord(" "))) for code in range(128)]
cdef bint[128] IS_MARKUP = [code < 32 or chr(code) in "<>[]{}&'_:=|" for code in range(128)]
cdef dict CLOSING_TAGS = {name: re.compile(rf"</(?ai:{name})\s*>") for name in TAG_ROLES}
cdef object SWITCH = re.compile(r"__((?:[^\W\d_]|_(?!_)){1,37})__")


cdef enum Bracket:
    LINK, WEB_LINK, TEMPLATE, ARGUMENT


cdef struct Opener:
    Bracket kind
    Py_ssize_t position  # in the output
    int height  # of the deepest pair that was closed inside it
    bint in_name  # before its first pipe
    bint has_deep_name


def simplify_wikitext(str text):
    """Return `text` without comments, tags, footnotes, formulas, URLs, emphasis or bullets."""
    return _Simplifier(text).run()


@cython.final
cdef class _Simplifier:
    cdef str text
    cdef Py_UCS4* source  # zero-terminated, which stops every lookahead
    cdef Py_UCS4* out  # at most two codes per character
    cdef Opener* openers  # a stack
    cdef Py_ssize_t length, size, depth, open_templates
    cdef bint in_heading, in_bold, in_italics, in_table
    cdef set unclosed_tags

    def __cinit__(self, str text):
        self.text, self.length, self.unclosed_tags = text, len(text), set()
        self.source = PyUnicode_AsUCS4Copy(text)
        self.out = <Py_UCS4*>PyMem_Malloc((2 * len(text) + 1) * sizeof(Py_UCS4))
        self.openers = <Opener*>PyMem_Malloc((len(text) // 2 + 1) * sizeof(Opener))
        if not self.out or not self.openers:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.source)
        PyMem_Free(self.out)
        PyMem_Free(self.openers)

    cdef str run(self):
        cdef Py_ssize_t size, i = self.read_indent(0)
        cdef Py_UCS4* source = self.source
        cdef Py_UCS4* out = self.out
        while i < self.length:
            size = self.size
            while source[i] >= 128 or not IS_MARKUP[<int>source[i]]:
                out[size] = source[i]
                size, i = size + 1, i + 1
            self.size = size
            if i < self.length:
                i = self.read_markup(i)
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, self.size)

    # Each `read_` method consumes the markup at offset i, and returns the offset after it.

    cdef Py_ssize_t read_markup(self, Py_ssize_t i) except -1:
        cdef Py_UCS4 c = self.source[i], following = self.source[i + 1]
        cdef Py_ssize_t end = i
        if c == "\n":
            while self.is_inside(WEB_LINK):
                self.close_bracket(False)
            self.put(NEWLINE)
            return self.read_indent(i + 1)
        elif c == "|":
            self.put_pipe()
            return i + 1
        elif c in "[{":
            end = self.read_opener(i)
        elif c in "]}":
            end = self.read_closer(i)
        elif c == "<":
            end = self.read_tag(i)
        elif c == "&":
            end = self.read_entity(i)
        elif c == "'" and following == c:
            end = self.read_emphasis(i)
        elif c == "_" and following == c:
            end = self.read_switch(i)
        elif c == ":" and following == "/":
            end = self.read_bare_url(i)
        elif c == "=":
            self.put(GAP if self.in_heading and not self.open_templates else <int>c)
            return i + 1
        if end == i:
            self.put_literal(c)
            return i + 1
        return end

    cdef Py_ssize_t read_indent(self, Py_ssize_t i) noexcept:
        while self.source[i] in "*#:; \t":
            i += 1
        if self.source[i] == "-" and self.source[i + 1] == "-" and self.source[i + 2] == "-":
            while self.source[i] == "-":
                i += 1
        self.in_heading = self.source[i] == "="
        self.in_table = self.source[i] in "|!"
        self.in_bold = self.in_italics = False
        return i

    cdef Py_ssize_t read_emphasis(self, Py_ssize_t i) noexcept:
        cdef Py_ssize_t end = i
        while self.source[end] == "'":
            end += 1
        cdef Py_ssize_t count = end - i
        if count == 3 and self.is_apostrophe(i) or count == 4 or count > 5:
            self.put_literal("'")
            count = min(count - 1, 5)
        self.in_bold ^= count > 2
        self.in_italics ^= count != 3
        return end

    cdef bint is_apostrophe(self, Py_ssize_t i) noexcept:
        """Whether the three quotes at `i` are an apostrophe beside an italics delimiter."""
        cdef Py_UCS4 previous = self.source[i - 1] if i else " "
        if self.in_bold or not (previous.isalpha() or self.in_italics and previous > " "):
            return False
        i += 3
        while self.source[i] not in "\n\0" and not self.has_run(i, "'", 2):
            i += 1
        if not self.has_run(i, "'", 3):
            return True
        # The next delimiter closes bold text unless it directly precedes a word or a link.
        previous = self.source[i - 1]
        while self.source[i] == "'":
            i += 1
        return previous in " (" and (self.source[i].isalnum() or self.source[i] == "[")

    cdef Py_ssize_t read_switch(self, Py_ssize_t i) except -1:
        """Write a behaviour switch such as __NOTOC__ as a template of that name."""
        if not (switch := SWITCH.match(self.text, i)) or any(map(str.islower, switch[1])):
            return i
        self.open_bracket(TEMPLATE)
        for c in <str>switch[0]:
            self.put_literal(c)
        self.close_bracket(True)
        return switch.end()

    cdef Py_ssize_t read_entity(self, Py_ssize_t i) except -1:
        cdef Py_ssize_t end = i + 1
        while end - i < 32 and (self.source[end].isalnum() or self.source[end] == "#"):
            end += 1
        if self.source[end] != ";":
            return i
        for c in <str>html.unescape(self.text[i : end + 1]):
            self.put_literal(c)
        return end + 1

    cdef Py_ssize_t read_bare_url(self, Py_ssize_t i) noexcept:
        cdef Py_ssize_t start = self.size
        while start and self.size - start < 6 and "a" <= self.out[start - 1] <= "z":
            start -= 1
        if start == self.size or self.source[i + 2] != "/":
            return i
        self.size = start
        self.put(GAP)
        return self.skip_url(i)

    cdef Py_ssize_t skip_url(self, Py_ssize_t i) noexcept:
        while self.source[i] > " " and self.source[i] not in '[]<>{}|"\u3000、。（）':
            i += 1
        return i

    cdef bint is_url(self, Py_ssize_t i) except -1:
        cdef Py_ssize_t end = i
        while end - i < 6 and self.source[end].isalpha():
            end += 1
        if self.source[end] == ":":
            return self.has_run(end + 1, "/", 2) or end - i == 6 and self.text[i:end].lower() == "mailto"
        return self.has_run(i, "/", 2)

    cdef Py_ssize_t read_tag(self, Py_ssize_t i) except -1:
        cdef Py_ssize_t end, start = i + 1 + (self.source[i + 1] == "/")
        if self.source[i + 1] == "!" and self.has_run(i + 2, "-", 2):
            end = self.text.find("-->", i + 4)
            if end < 0:
                return self.length
            return self.read_indent(end + 3) if i == 0 or self.source[i - 1] == "\n" else end + 3
        end = start
        while self.source[end].isalnum() or self.source[end] == "-":
            end += 1
        name = self.text[start:end].lower()
        role = TAG_ROLES.get(name) if self.source[end] in "/> \t\n" else None
        while role and self.source[end] not in "<>\0":
            end += 1
        if not role or self.source[end] != ">":
            return i
        is_opening = start == i + 1 and self.source[end - 1] != "/"
        end += 1
        if role == "hidden":
            self.put(GAP)
            return self.skip_element(name, end) if is_opening else end
        if role == "verbatim":
            return self.read_verbatim(end, self.skip_element(name, end) if is_opening else end)
        if role == "break" or role == "block" and self.in_table:
            self.put_literal(" ")
        elif role in ("block", "cell", "table"):
            self.put(NEWLINE)
            self.in_table = role == "cell" and is_opening
            if self.in_table:
                self.put_literal("!")  # as a line of a wikitext table begins
        elif role == "raised" and is_opening and i and self.source[i - 1].isdigit():
            if self.source[end].isdigit():
                self.put_literal("^")
        return end

    cdef Py_ssize_t skip_element(self, str name, Py_ssize_t i) except -1:
        """Return the offset after the closing tag of `name`, or `i` if it has none (cached)."""
        if name not in self.unclosed_tags:
            if closing := CLOSING_TAGS[name].search(self.text, i):
                return closing.end()
            self.unclosed_tags.add(name)
        return i

    cdef Py_ssize_t read_verbatim(self, Py_ssize_t i, Py_ssize_t end) except -1:
        cdef Py_ssize_t after, stop = self.text.rfind("</", i, end)
        self.put(EMPTY)
        while i < stop:
            after = self.read_entity(i) if self.source[i] == "&" else i
            if after == i:
                self.put_literal(self.source[i])
            i = max(after, i + 1)
        return end

    cdef Py_ssize_t read_opener(self, Py_ssize_t i) except -1:
        if self.source[i] == "{":
            if self.has_run(i, "{", 3) and self.source[i + 3] != "{":
                self.open_bracket(ARGUMENT)
                return i + 3
            if self.source[i + 1] == "{":
                self.open_bracket(TEMPLATE)
                return self.read_function_name(i + 2)
        elif self.is_url(i + 1):
            self.open_bracket(WEB_LINK)
            return self.skip_url(i + 1)
        elif self.source[i + 1] == "[" and self.source[i + 2] != "[" and not self.is_url(i + 2):
            self.open_bracket(LINK)
            return i + 2
        return i

    cdef Py_ssize_t read_function_name(self, Py_ssize_t i) noexcept:
        """Write {{#if:a|b}} as {{#if:|a|b}}, since the tokenizer allows no link in a name."""
        cdef Py_ssize_t offset, end = i
        while self.source[end].isalpha() or self.source[end] in "# ":
            end += 1
        if self.source[end] != ":":
            return i
        for offset in range(i, end + 1):
            self.put_literal(self.source[offset])
        self.put_pipe()
        return end + 1

    cdef Py_ssize_t read_closer(self, Py_ssize_t i) noexcept:
        cdef Py_UCS4 c = self.source[i]
        cdef int width = 2
        if c == "]" and self.is_inside(WEB_LINK):
            self.close_bracket(True)
            return i + 1
        if self.source[i + 1] != c:
            return i
        if c == "]" and self.is_inside(LINK):
            self.close_bracket(True)
        elif c == "}" and self.open_templates:
            while self.is_inside(LINK) or self.is_inside(WEB_LINK):
                self.close_bracket(False)
            width += self.is_inside(ARGUMENT) and self.source[i + 2] == c
            self.close_bracket(True)
        else:
            self.put(GAP)
        return i + width

    cdef void put(self, int code) noexcept:
        self.out[self.size] = <Py_UCS4>code
        self.size += 1

    cdef void put_literal(self, Py_UCS4 c) noexcept:
        self.put(LITERAL_CODES[<int>c] if c < 128 else <int>c)

    cdef void put_pipe(self) noexcept:
        self.put(ord("|"))
        if self.depth:
            self.openers[self.depth - 1].in_name = False

    cdef void open_bracket(self, Bracket kind) noexcept:
        """Reserve two codes for the brackets, which `close_bracket` writes if they are paired."""
        self.put(EMPTY)  # keeps two openers from reading as {{{
        self.openers[self.depth] = Opener(kind, self.size, 0, True, False)
        self.depth += 1
        self.open_templates += kind in (TEMPLATE, ARGUMENT)
        self.put(GAP)
        self.put(GAP)

    cdef void close_bracket(self, bint is_paired) noexcept:
        """Pop the last opener. Beyond the nesting limit, keep its content without brackets."""
        self.depth -= 1
        cdef Opener opener = self.openers[self.depth]
        cdef Py_UCS4* reserved = self.out + opener.position
        self.open_templates -= opener.kind in (TEMPLATE, ARGUMENT)
        cdef bint is_too_deep = opener.has_deep_name or opener.height >= MAX_NESTING
        if is_paired and opener.kind != WEB_LINK and not is_too_deep:
            opener.height += 1
            reserved[0] = reserved[1] = "[" if opener.kind == LINK else "{"
            for _ in range(2):
                self.put(ord("]") if opener.kind == LINK else ord("}"))
        elif is_paired:
            self.put(GAP)
        cdef Opener* outer
        if self.depth:
            outer = &self.openers[self.depth - 1]
            outer.height = max(outer.height, opener.height)
            outer.has_deep_name |= outer.in_name and opener.height > MAX_NAME_NESTING

    cdef bint is_inside(self, Bracket kind) noexcept:
        return self.depth and self.openers[self.depth - 1].kind == kind

    cdef inline bint has_run(self, Py_ssize_t i, Py_UCS4 c, int count) noexcept:
        cdef int k
        for k in range(count):
            if self.source[i + k] != c:
                return False
        return True
