# Simplified wikitext uses control codes, which cannot occur in XML, as markers and placeholders.
cdef enum:
    GAP = 1  # removed markup: rendered as a space if two words would otherwise merge
    EMPTY = 2  # renders as nothing, but ends a link trail
    NEWLINE = 14  # the first placeholder; each character of LITERALS has one
    COLON = 15
    OPEN_BRACE = 16
    LAST_PLACEHOLDER = 24


cdef inline Py_UCS4 decode_char(Py_UCS4 c) noexcept:
    """Return the character for the placeholder `c`, or `c` if it is no placeholder."""
    cdef const char* LITERALS = "\n:{}[]<>&|="
    if NEWLINE <= <int>c <= LAST_PLACEHOLDER:
        return <Py_UCS4>LITERALS[<int>c - NEWLINE]
    return c
