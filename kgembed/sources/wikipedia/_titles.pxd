cpdef str parse_title(str target, str language)
