cimport cython
from libc.stdint cimport int16_t, int32_t, uint32_t, uint64_t


cdef extern from "simd.h" nogil:
    enum:
        KG_BLOCK
        KG_OUTPUTS
        KG_TARGETS
        KG_INPUTS

    ctypedef struct kg_inputs:
        int count
        int16_t* rows[KG_INPUTS]
        float weights[KG_INPUTS]
        int targets[KG_INPUTS]

    ctypedef struct kg_outputs:
        int16_t* rows[KG_OUTPUTS]
        float labels[KG_OUTPUTS]
        int targets[KG_OUTPUTS]

    ctypedef struct kg_primitives:
        void (*train)(const kg_inputs*, const kg_outputs*, size_t, float, float, int, uint32_t, const kg_inputs*, const kg_outputs*) noexcept nogil
        void (*add_row)(float*, const int16_t*, float, size_t, const int16_t*) noexcept nogil
        void (*store_row)(int16_t*, const float*, float, size_t, uint64_t) noexcept nogil
        float (*dot_rows)(const int16_t*, const int16_t*, size_t) noexcept nogil
        float (*dot)(const float*, const float*, size_t) noexcept nogil

    const kg_primitives* kg_get_primitives(int path)
    int kg_detect_widest_path()
    void KG_PREFETCH(const void* address)
    void KG_PREFETCH_READ(const void* address)


cdef enum:
    MAX_NEGATIVES = 64
    MAX_GROUPS = 9  # of KG_OUTPUTS rows each; enough for the targets and MAX_NEGATIVES


cdef struct Step:
    kg_inputs inputs
    kg_outputs groups[MAX_GROUPS]
    int group_count


@cython.final
cdef class Stepper:
    cdef int16_t[:, ::1] inputs, outputs
    cdef int16_t[::1] zero_row  # pads the unused slots of an output group
    cdef const uint32_t[:, ::1] alias_table
    cdef const kg_primitives* simd
    cdef uint64_t state, negative_index
    cdef readonly uint64_t product_count
    cdef float rate, scale
    cdef int first_negative, negative_count, shift
    cdef Step steps[2]
    cdef Step* current
    cdef Step* pending

    cdef void step(self, const int32_t* targets, int count) noexcept nogil
    cdef void train_pending(self) noexcept nogil
    cdef void set_output(self, int index, int32_t row, float label, int targets) noexcept nogil


cdef inline uint64_t draw_bits(Stepper stepper) noexcept nogil:
    """SplitMix64."""
    stepper.state += 0x9E3779B97F4A7C15ULL
    return mix_bits(stepper.state)


cdef inline uint64_t mix_bits(uint64_t bits) noexcept nogil:
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


cdef inline uint32_t draw_below(Stepper stepper, uint32_t bound) noexcept nogil:
    return (draw_bits(stepper) >> 32) * bound >> 32


cdef inline float draw_uniform(Stepper stepper) noexcept nogil:
    return <int32_t>(draw_bits(stepper) >> 40) * <float>(1.0 / (1 << 24))


cdef inline void add_input(Stepper stepper, int32_t row, float weight, int targets) noexcept nogil:
    """`targets` has a bit for each of the current step's targets that this row predicts."""
    cdef kg_inputs* inputs = &stepper.current.inputs
    if targets and inputs.count < KG_INPUTS:
        inputs.rows[inputs.count] = &stepper.inputs[row, 0]
        inputs.weights[inputs.count] = weight
        inputs.targets[inputs.count] = targets
        inputs.count += 1
