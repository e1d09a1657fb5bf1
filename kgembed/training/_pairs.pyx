"""Feeds the step with pairs: skip-gram and anchor contexts of a text, and edges of a graph."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from kgembed.training._step cimport KG_PREFETCH_READ, KG_TARGETS, Stepper, add_input, draw_below, draw_uniform

cdef enum:
    CAPACITY = 4096  # buffered words; a longer paragraph is processed in chunks
    GROUP_SIZE = 8  # neighbours per step
    ONLY_TARGET = 1  # a bit mask

# Steps overshoot once rate * window * targets nears 2, so high settings get fewer targets per step.
cdef float MAX_STEP_SIZE = 0.8


cdef struct Link:
    int32_t start, stop  # indices in `words`
    int32_t row


@cython.final
cdef class PageTrainer:
    cdef const int32_t[::1] tokens, page_entities
    cdef const int64_t[::1] token_offsets, anchor_offsets
    cdef const int32_t[:, ::1] anchors
    cdef const float[::1] keep_rates
    cdef int first_entity, window, lead_word_count
    # The words and links of the current paragraph, after subsampling.
    cdef int32_t words[CAPACITY]
    cdef Link links[CAPACITY]
    cdef int word_count, link_count

    def __init__(self, pages, keep_rates, int first_entity, int window, int lead_word_count):
        self.tokens, self.token_offsets = pages.tokens, pages.token_offsets
        self.anchors, self.anchor_offsets = pages.anchors, pages.anchor_offsets
        self.page_entities, self.keep_rates = pages.entities, keep_rates
        self.first_entity, self.window, self.lead_word_count = first_entity, window, lead_word_count

    def train(self, Stepper stepper, const int32_t[::1] order):
        cdef Py_ssize_t index
        cdef int64_t kept_count = 0
        with nogil:
            for index in range(order.shape[0]):
                kept_count += self.train_page(stepper, order[index])
            stepper.train_pending()
        return kept_count

    cdef int64_t train_page(self, Stepper stepper, int32_t page) noexcept nogil:
        cdef int64_t first = self.token_offsets[page], end = self.token_offsets[page + 1]
        cdef int64_t anchor = self.anchor_offsets[page], last_anchor = self.anchor_offsets[page + 1]
        cdef int64_t position = first, kept_count = 0, index
        cdef int32_t token, entity = self.page_entities[page]
        for index in range(anchor, last_anchor):
            KG_PREFETCH_READ(&self.keep_rates[self.first_entity + self.anchors[index, 2]])
        while position < end:
            self.word_count = self.link_count = 0
            while position < end and max(self.word_count, self.link_count) < CAPACITY:
                while anchor < last_anchor and first + self.anchors[anchor, 0] <= position:
                    self.sample_link(stepper, anchor)
                    anchor += 1
                token = self.tokens[position]
                KG_PREFETCH_READ(&self.keep_rates[max(self.tokens[min(position + 24, end - 1)], 0)])
                position += 1
                if token < 0:
                    break
                self.words[self.word_count] = token
                self.word_count += draw_uniform(stepper) < self.keep_rates[token]
            self.train_paragraph(stepper, self.first_entity + entity if entity >= 0 else -1, kept_count)
            kept_count += self.word_count
        return kept_count

    cdef void sample_link(self, Stepper stepper, int64_t anchor) noexcept nogil:
        cdef int32_t row = self.first_entity + self.anchors[anchor, 2]
        cdef int32_t length = self.anchors[anchor, 1] - self.anchors[anchor, 0]
        if self.link_count < CAPACITY and draw_uniform(stepper) < self.keep_rates[row]:
            self.links[self.link_count] = Link(self.word_count, self.word_count + length, row)
            self.link_count += 1

    cdef void train_paragraph(self, Stepper stepper, int32_t page_row, int64_t word_offset) noexcept nogil:
        """Each word is the target of its window, of the links nearby and of the page's entity."""
        cdef int first = 0, link = 0, count, radius
        cdef int max_targets = max(1, <int>min(<float>KG_TARGETS, MAX_STEP_SIZE / (stepper.rate * self.window)))
        while first < self.word_count:
            count = min(max_targets, self.word_count - first)
            radius = 1 + draw_below(stepper, self.window)
            self.add_window(stepper, first, count, radius)
            while link < self.link_count and self.links[link].stop + self.window <= first:
                link += 1
            self.add_links(stepper, link, first, count, radius)
            # The whole lead describes the entity; later words are sampled with falling probability.
            if page_row >= 0 and draw_uniform(stepper) * (word_offset + first + 1) < self.lead_word_count:
                add_input(stepper, page_row, 1, make_target_mask(0, count, count))
            stepper.step(&self.words[first], count)
            first += count

    cdef void add_window(self, Stepper stepper, int first, int count, int radius) noexcept nogil:
        """Add the words within `radius` of the `count` targets from `first` on."""
        cdef int offset, targets
        for offset in range(max(-first, -radius), min(self.word_count - first, count + radius)):
            targets = make_target_mask(offset - radius, offset + 1 + radius, count)
            targets &= ~make_target_mask(offset, offset + 1, count)
            add_input(stepper, self.words[first + offset], 1, targets)

    cdef void add_links(self, Stepper stepper, int link, int first, int count, int radius) noexcept nogil:
        """Add the links within `radius` of the targets. Those before index `link` are too distant."""
        cdef int start, stop
        while link < self.link_count and self.links[link].start - radius < first + count:
            start, stop = self.links[link].start - first, self.links[link].stop - first
            add_input(stepper, self.links[link].row, 1, make_target_mask(start - radius, stop + radius, count))
            link += 1


cdef inline int make_target_mask(int start, int stop, int count) noexcept nogil:
    """A bit mask of the indices `start:stop`, clipped to the step's `count` targets."""
    return (1 << min(max(stop, 0), count)) - (1 << min(max(start, 0), count))


def train_neighbours(
    Stepper stepper,
    const int64_t[::1] offsets,
    const int32_t[::1] neighbours,
    const float[::1] weights,
    const int32_t[::1] order,
    int first_row=0,
    int max_neighbours=2**30,
):
    cdef Py_ssize_t index
    cdef int64_t start, degree, sample, edge, shift, sample_size
    cdef int32_t node, target
    cdef float weight
    with nogil:
        for index in range(order.shape[0]):
            node = order[index]
            target = first_row + node
            start = offsets[node]
            degree = offsets[node + 1] - start
            if not degree:
                continue
            shift, sample_size = draw_below(stepper, degree), min(degree, max_neighbours)
            for sample in range(sample_size):
                # Equal strides from a random start sample each neighbour of a hub with equal probability.
                edge = start + (shift + sample * degree // sample_size) % degree
                weight = 1 if weights is None else weights[edge]
                add_input(stepper, first_row + neighbours[edge], weight, ONLY_TARGET)
                if (sample + 1) % GROUP_SIZE == 0 or sample + 1 == sample_size:
                    stepper.step(&target, 1)
        stepper.train_pending()
