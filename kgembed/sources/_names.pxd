cdef bint is_clean_title(str text, Py_ssize_t start) except -1
cdef bint is_clean_title_start(Py_UCS4 letter) except -1
