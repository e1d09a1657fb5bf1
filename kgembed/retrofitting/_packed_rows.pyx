"""Rows stored as an int16 direction and a float32 norm, and the updates on them."""

from libc.math cimport expf, fabsf, sqrtf
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from kgembed.training._step cimport KG_PREFETCH_READ, kg_get_primitives, kg_primitives, mix_bits

import numpy as np

from kgembed.training._step import PATHS

cdef enum:
    UNIT = 32767  # the norm of a stored direction
cdef int PREFETCH_EDGES = 16
cdef float MIN_NORM = 1e-3  # so that vectors do not underflow along a chain
cdef float MIN_ERROR = 0.01  # most candidates are ranked well enough, and cost only a dot product
cdef float MIN_SINE = 0.2  # bounds the normalisation of the tangent


cdef class PackedRows:
    cdef const int16_t[:, ::1] directions
    cdef const int32_t[::1] slots
    cdef float[::1] norms
    cdef const kg_primitives* simd
    cdef size_t width
    cdef uint64_t seed

    def __init__(self, directions, slots, norms, seed=0, path=None):
        self.directions, self.slots, self.norms = directions, slots, norms
        self.width, self.seed = directions.shape[1], mix_bits(seed)
        self.simd = kg_get_primitives(PATHS.index(path or PATHS[len(PATHS) - 1]))

    def load(self, const int32_t[::1] indices):
        cdef float[:, ::1] values = np.empty((indices.shape[0], self.width), np.float32)
        cdef Py_ssize_t row
        with nogil:
            for row in range(indices.shape[0]):
                load_row(self, indices[row], 1, &values[row, 0])
        return values.base

    def store(self, const int32_t[::1] indices, const float[:, ::1] values):
        cdef float[::1] padded = np.zeros(self.width, np.float32)
        cdef Py_ssize_t row
        with nogil:
            for row in range(indices.shape[0]):
                memcpy(&padded[0], &values[row, 0], values.shape[1] * sizeof(float))
                store_row(self, indices[row], &padded[0])

    def compute_cosines(self, const int32_t[::1] left, const int32_t[::1] right):
        cdef float[::1] cosines = np.zeros(left.shape[0], np.float32)
        cdef Py_ssize_t pair
        with nogil:
            for pair in range(left.shape[0]):
                prefetch_row(self, right[min(pair + 4, left.shape[0] - 1)])
                if self.norms[left[pair]] and self.norms[right[pair]]:
                    cosines[pair] = compute_cosine(self, left[pair], right[pair])
        return cosines.base

    def update(self, PackedRows observed, edges, const int32_t[::1] nodes, Py_ssize_t first_result, float smoothing):
        cdef const int64_t[::1] offsets = edges.offsets
        cdef const int32_t[::1] neighbours = edges.neighbours
        cdef const float[::1] weights = edges.weights
        cdef float[::1] total = np.empty(self.width, np.float32)
        cdef Py_ssize_t index, node, neighbour, position, ahead
        cdef int64_t edge, next_prefetch = 0, last_edge = neighbours.shape[0] - 1
        cdef float factor, norm
        with nogil:
            for index in range(nodes.shape[0]):
                node = nodes[index]
                prefetch_row(self, first_result + index)
                load_row(observed, node, 1, &total[0])
                for edge in range(offsets[node], offsets[node + 1]):
                    if edge >= next_prefetch:  # issued together, the TLB misses overlap
                        next_prefetch = edge + PREFETCH_EDGES
                        for ahead in range(next_prefetch, min(next_prefetch + PREFETCH_EDGES, last_edge)):
                            prefetch_norm(self, neighbours[min(ahead + PREFETCH_EDGES, last_edge)])
                            KG_PREFETCH_READ(get_direction(self, neighbours[ahead]))
                    neighbour = neighbours[edge]
                    if nodes[0] <= neighbour < node:  # it may have a result from this call
                        position = search_sorted(&nodes[0], index, neighbour)
                        if nodes[position] == neighbour and self.norms[first_result + position]:
                            neighbour = first_result + position
                    factor = weights[edge] * self.norms[neighbour] / UNIT
                    if factor:
                        ahead = neighbours[min(edge + 4, last_edge)]
                        self.simd.add_row(&total[0], get_direction(self, neighbour), factor, self.width, get_direction(self, ahead))
                store_row(self, first_result + index, &total[0])
                norm = self.norms[first_result + index]
                if norm:
                    self.norms[first_result + index] = max(norm / (norm + smoothing), MIN_NORM)


cdef inline Py_ssize_t search_sorted(const int32_t* values, Py_ssize_t count, Py_ssize_t value) noexcept nogil:
    """The index of the last of the `count` ascending `values` that is at most `value`."""
    cdef Py_ssize_t index = 0
    while count > 1:
        index += (values[index + count // 2] <= value) * (count // 2)
        count -= count // 2
    return index


# An anchor x has candidates u with target probabilities q. With p = softmax(scale * x.u), the loss
# is the cross-entropy -sum q log p, whose derivative by x.u is -scale * (q - p). On the sphere, u
# can move toward x only along the tangent x - (x.u) u, which vanishes for a near copy: the hardest
# negative of all. So the tangent is normalised, and a step turns u by the angle rate * (q - p).
def train_rankings(PackedRows rows, const float[::1] rate_factors, rankings, float rate, loss):
    cdef const int32_t[::1] anchors = rankings.anchors, candidates = rankings.candidates
    cdef const int64_t[::1] offsets = rankings.offsets
    cdef const float[::1] targets = rankings.targets
    cdef float scale = loss.ranking_scale, max_cosine = loss.max_translation_cosine, negative_weight = loss.negative_weight
    cdef float[:, ::1] scores = np.empty((np.diff(offsets).max(initial=0), 2), np.float32)
    cdef float[::1] anchor_sum = np.empty(rows.width, np.float32), buffer = np.empty(rows.width, np.float32)
    cdef Py_ssize_t index, entry, start, count, last = candidates.shape[0] - 1
    cdef int32_t anchor, node
    cdef float total, error, cosine, step, radial
    with nogil:
        for index in range(anchors.shape[0]):
            start, count, total = offsets[index], offsets[index + 1] - offsets[index], 0
            anchor, radial = anchors[index], 0
            prefetch_row(rows, anchors[min(index + 1, anchors.shape[0] - 1)])
            for entry in range(count):
                prefetch_norm(rows, candidates[min(start + entry + 16, last)])
                prefetch_row(rows, candidates[min(start + entry + 4, last)])
                scores[entry, 0] = compute_cosine(rows, anchor, candidates[start + entry])
                scores[entry, 1] = expf(scale * (scores[entry, 0] - 1))
                total += scores[entry, 1]
            load_row(rows, anchor, 0, &anchor_sum[0])
            for entry in range(count):
                cosine, error = scores[entry, 0], targets[start + entry] - scores[entry, 1] / total
                if error > 0:  # a translation must not become a duplicate
                    error = min(error, scale * (max_cosine - cosine))
                if fabsf(error) >= MIN_ERROR:
                    error *= rate * (negative_weight if error < 0 else 1) / sqrtf(max(1 - cosine * cosine, MIN_SINE * MIN_SINE))
                    node, step = candidates[start + entry], rate_factors[anchor] * error
                    if step:
                        add_direction(rows, node, step, &anchor_sum[0])
                        radial += step * cosine
                    if rate_factors[node]:
                        load_row(rows, anchor, rate_factors[node] * error, &buffer[0])
                        rotate_row(rows, node, &buffer[0], rate_factors[node] * error * cosine)
            if radial:
                rotate_row(rows, anchor, &anchor_sum[0], radial)


cdef inline void rotate_row(PackedRows rows, int32_t node, float* change, float radial) noexcept nogil:
    """Add `change` without its `radial` component, which is along the row, and normalise."""
    add_direction(rows, node, max(1 - radial, MIN_SINE), change)
    store_row(rows, node, change)
    rows.norms[node] = 1


def train_pairs(
    PackedRows rows, const int32_t[:, :] pairs, const float[::1] weights, float rate, float scale=0, float bias=0, int frozen_count=0
):
    cdef float[:, ::1] results = np.empty((2, rows.width), np.float32)
    cdef Py_ssize_t index, end, first, second, other
    cdef float step, product
    with nogil:
        for index in range(weights.shape[0]):
            first, second = pairs[0, index], pairs[1, index]
            product = compute_cosine(rows, first, second) * rows.norms[first] * rows.norms[second]
            step = rate * fabsf(weights[index]) * ((weights[index] > 0) - 1 / (1 + expf(-scale * product - bias)))
            for end in range(2):
                other = pairs[1 - end, index]
                load_row(rows, pairs[end, index], 1, &results[end, 0])
                add_direction(rows, other, step * rows.norms[other], &results[end, 0])
            for end in range(2):
                if pairs[end, index] >= frozen_count:
                    store_row(rows, pairs[end, index], &results[end, 0])


def sum_sentences(PackedRows rows, words, const int32_t[::1] tokens, const int64_t[:, ::1] bounds):
    cdef const int32_t[:] indices = words["row"]
    cdef const float[:] weights = words["weight"]
    cdef float[:, ::1] sums = np.zeros((bounds.shape[0], rows.width), np.float32)
    cdef int64_t index, token, last = tokens.shape[0] - 1
    with nogil:
        for index in range(bounds.shape[0]):
            for token in range(bounds[index, 0], bounds[index, 1]):
                prefetch_row(rows, indices[tokens[min(token + 2, last)]])
                add_direction(rows, indices[tokens[token]], weights[tokens[token]], &sums[index, 0])
    return sums.base


def update_rows(
    PackedRows rows, words, const int32_t[::1] tokens, const int64_t[:, ::1] bounds,
    PackedRows descents, int part_count, int part,
):
    cdef const int32_t[:] indices = words["row"]
    cdef float[:] weights = words["weight"], rates = words["rate"], squared_sums = words["squared_sum"]
    cdef int64_t[::1] uses = np.empty(np.diff(bounds).sum(), np.int64)
    cdef float[::1] total = np.zeros(rows.width, np.float32)
    cdef int64_t index, token, word, sentence, count = 0
    with nogil:
        for index in range(bounds.shape[0]):
            for token in range(bounds[index, 0], bounds[index, 1]):
                word = tokens[token]
                uses[count] = word << 32 | index
                count += (indices[word] % part_count == part) & (rates[word] > 0)
    uses.base[:count].sort()  # by word, so that each row is written once
    with nogil:
        for index in range(count):
            word, sentence = uses[index] >> 32, <int32_t>uses[index]
            add_direction(descents, sentence, descents.norms[sentence] * weights[word], &total[0])
            if index + 1 == count or uses[index + 1] >> 32 != word:
                prefetch_row(rows, indices[uses[min(index + 3, count - 1)] >> 32])
                squared_sums[word] += rows.simd.dot(&total[0], &total[0], rows.width)
                # The norm is dropped, so dividing the row by the step saves multiplying `total`.
                add_direction(rows, indices[word], sqrtf(squared_sums[word]) / rates[word], &total[0])
                store_row(rows, indices[word], &total[0])
                rows.norms[indices[word]] = 1
                load_row(rows, indices[word], 0, &total[0])


cdef inline int16_t* get_direction(PackedRows rows, Py_ssize_t index) noexcept nogil:
    return <int16_t*>&rows.directions[rows.slots[index], 0]


cdef inline float compute_cosine(PackedRows rows, Py_ssize_t first, Py_ssize_t second) noexcept nogil:
    return rows.simd.dot_rows(get_direction(rows, first), get_direction(rows, second), rows.width) / (<float>UNIT * UNIT)


cdef inline void prefetch_norm(PackedRows rows, Py_ssize_t index) noexcept nogil:
    KG_PREFETCH_READ(&rows.slots[index])
    KG_PREFETCH_READ(&rows.norms[index])


cdef inline void prefetch_row(PackedRows rows, Py_ssize_t index) noexcept nogil:
    cdef size_t column
    for column in range(0, rows.width, 32):
        KG_PREFETCH_READ(get_direction(rows, index) + column)


cdef inline void add_direction(PackedRows rows, Py_ssize_t index, float factor, float* total) noexcept nogil:
    if factor:
        rows.simd.add_row(total, get_direction(rows, index), factor / UNIT, rows.width, get_direction(rows, index))


cdef inline void load_row(PackedRows rows, Py_ssize_t index, float factor, float* values) noexcept nogil:
    """Set the padded `values` to `factor` times the row."""
    memset(values, 0, rows.width * sizeof(float))
    add_direction(rows, index, factor * rows.norms[index], values)


cdef inline void store_row(PackedRows rows, Py_ssize_t index, const float* values) noexcept nogil:
    """The rounding noise is hashed from the seed, `index` and the norm, which each update changes."""
    cdef float norm = sqrtf(rows.simd.dot(values, values, rows.width))
    cdef uint32_t norm_bits
    memcpy(&norm_bits, &norm, sizeof(float))
    rows.norms[index] = 0 if norm < 1e-15 else norm
    if rows.norms[index]:
        rows.simd.store_row(
            get_direction(rows, index), values, UNIT / norm, rows.width,
            mix_bits(rows.seed + (<uint64_t>index << 32 | norm_bits)),
        )
