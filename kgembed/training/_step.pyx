"""The SGD step of skip-gram with negative sampling (SGNS), used for every kind of pair."""

# An input row x with the weight w predicts a target row, against some negative rows. With
# z = scale * x.u for each of those rows u, the loss is -|w| log sigmoid(z) if they should
# attract (u is the target and w > 0), else -|w| log sigmoid(-z). Either way the derivative by z is
# -|w| (label - sigmoid(z)).
#
# A step has up to three targets, which share their negatives and most of their inputs. An input
# that predicts n of them pairs with each negative n times; this is computed once and weighted by n.
# With G = rate * |w| * n * (label - sigmoid(Z)) for all inputs X and outputs U at once:
#
#     X += G U        U += G' X
#
# With Z, these are three small matrix products, in tiles that stay in registers. The updates are
# linear in the rows, so only `scale` depends on the unit of their 16-bit fixed-point values.

cimport cython

import numpy as np

BLOCK_COLUMNS = KG_BLOCK
PATHS = ("portable", "avx2", "avx512")[:kg_detect_widest_path() + 1]


@cython.final
cdef class Stepper:
    def __init__(self, inputs, outputs, negatives, *, rate, seed, scale, path=None):
        self.inputs, self.outputs = inputs, outputs
        width = self.inputs.shape[1]
        if width % KG_BLOCK or width != self.outputs.shape[1]:
            raise ValueError(f"inputs and outputs need one padded width, not {width} and {self.outputs.shape[1]}")
        if negatives.count > MAX_NEGATIVES:
            raise ValueError(f"negatives.count must be at most {MAX_NEGATIVES}, not {negatives.count}")
        self.zero_row = np.zeros(width, np.int16)
        self.alias_table = negatives.alias_table
        self.first_negative, self.negative_count = negatives.first_row, negatives.count
        self.rate, self.state, self.scale = rate, seed, scale
        # The largest gradient, times 2**shift, is a fraction just below 1.
        self.shift = np.clip(-np.frexp(KG_TARGETS * rate)[1], 0, 14)
        self.negative_index = draw_bits(self)
        self.simd = kg_get_primitives(PATHS.index(path or PATHS[len(PATHS) - 1]))
        self.current, self.pending = &self.steps[0], &self.steps[1]

    cdef void step(self, const int32_t* targets, int count) noexcept nogil:
        """Queue a step for `count` `targets` and the inputs added since the previous call.

        It runs in the next call, so that its rows are prefetched during the preceding step.
        """
        cdef int index, target, target_mask, total = count + self.negative_count
        cdef int32_t row
        if not self.current.inputs.count:
            return
        self.current.group_count = (total + KG_OUTPUTS - 1) // KG_OUTPUTS
        for index in range(count):
            self.set_output(index, targets[index], 1, 1 << index)
        for index in range(count, total):
            row, target_mask = draw_negative(self), 0
            for target in range(count):
                target_mask |= (row != targets[target]) << target
            self.set_output(index, row, 0, target_mask)
        for index in range(total, self.current.group_count * KG_OUTPUTS):
            self.set_output(index, 0, 0, 0)
        self.product_count += self.current.inputs.count * total
        self.train_pending()

    cdef void set_output(self, int index, int32_t row, float label, int targets) noexcept nogil:
        cdef kg_outputs* group = &self.current.groups[index // KG_OUTPUTS]
        index %= KG_OUTPUTS
        group.rows[index] = &self.outputs[row, 0] if targets else &self.zero_row[0]
        group.labels[index], group.targets[index] = label, targets

    cdef void train_pending(self) noexcept nogil:
        """Run the pending step. A kernel calls this once more before it returns."""
        cdef Step* step = self.pending
        cdef Step* prefetch = self.current
        cdef int group, index
        # A prefetch waits for its TLB miss. Issued together, the next step's misses overlap.
        for index in range(prefetch.inputs.count):
            KG_PREFETCH(prefetch.inputs.rows[index])
        for index in range(KG_OUTPUTS):
            KG_PREFETCH(prefetch.groups[0].rows[index])
        for index in range(self.negative_count if self.alias_table.shape[0] else 0):
            KG_PREFETCH_READ(&self.alias_table[get_slot(self, mix_bits(self.negative_index + index)), 0])
        for group in range(step.group_count):
            self.simd.train(
                &step.inputs, &step.groups[group], self.inputs.shape[1], self.rate, self.scale,
                self.shift, draw_bits(self), &prefetch.inputs, &prefetch.groups[group],
            )
        step.inputs.count = step.group_count = 0
        self.current, self.pending = step, prefetch


cdef inline uint32_t get_slot(Stepper stepper, uint64_t bits) noexcept nogil:
    return (bits >> 32) * stepper.alias_table.shape[0] >> 32


cdef inline int32_t draw_negative(Stepper stepper) noexcept nogil:
    """The bits are a hash of a counter, so that a later draw's slot can be prefetched."""
    cdef uint64_t bits = mix_bits(stepper.negative_index)
    cdef uint32_t slot = get_slot(stepper, bits)
    stepper.negative_index += 1
    # Branchless: a branch here is unpredictable and depends on a memory load.
    cdef uint32_t is_alias = <uint32_t>bits > stepper.alias_table[slot, 0]
    return stepper.first_negative + slot + is_alias * (stepper.alias_table[slot, 1] - slot)


def build_alias_table(const double[::1] weights):
    """Vose's alias method: slot `i` yields `i` up to its threshold, and its alias above that."""
    cdef Py_ssize_t count = weights.shape[0], index, small, large
    cdef double[::1] scaled = np.asarray(weights) / np.sum(weights) * count
    table = np.full((count, 2), 0xFFFFFFFF, np.uint32)
    cdef uint32_t[:, ::1] slots = table
    cdef list below = [], above = []
    for index in range(count):
        (below if scaled[index] < 1 else above).append(index)
    while below and above:
        small, large = below.pop(), above.pop()
        slots[small, 0], slots[small, 1] = <uint32_t>(scaled[small] * 0xFFFFFFFFU), large
        scaled[large] -= 1 - scaled[small]
        (below if scaled[large] < 1 else above).append(large)
    return table
