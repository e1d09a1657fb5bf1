"""Groups indices by a small integer, without the GIL and without temporary arrays."""

from libc.stdint cimport int32_t

import numpy as np


def group_indices(const int32_t[::1] groups, Py_ssize_t group_count):
    cdef int32_t[::1] order = np.empty(groups.shape[0], np.int32), ends = np.zeros(group_count + 2, np.int32)
    cdef Py_ssize_t i
    with nogil:
        for i in range(groups.shape[0]):
            if not 0 <= groups[i] < group_count:
                raise IndexError(f"group {groups[i]} is out of range for {group_count} groups")
            ends[groups[i] + 2] += 1
        for i in range(group_count):
            ends[i + 2] += ends[i + 1]
        for i in range(groups.shape[0]):
            order[ends[groups[i] + 1]] = i
            ends[groups[i] + 1] += 1
    return order.base, ends.base[:group_count + 1]
