/* The primitives, as loops that compilers vectorize. simd.h includes this for each instruction set. */

/* Turns each score into rate * weight * pairs * (label - sigmoid(scale * score)), where
 * `pairs` is the number of targets that the input and the output have in common. An input with a
 * negative weight has the label 0 everywhere. sigmoid(x) = (1 + tanh(x / 2)) / 2, and this Pade
 * form of tanh is within 0.002 of it up to 3.646, where it reaches 1. */
TARGET KG_INLINE void PATH(gradient)(const kg_inputs *inputs, const kg_outputs *outputs, float rate,
                                     float scale, const float *scores, int32_t *__restrict gradients) {
    for (int i = 0; i < inputs->count; i++, scores += KG_OUTPUTS, gradients += KG_OUTPUTS) {
        float attracts = inputs->weights[i] > 0;
        float weight = rate * inputs->weights[i] * (2 * attracts - 1);
        KG_NOT_UNROLLED KG_EACH_OUTPUT(j) {
            int common = inputs->targets[i] & outputs->targets[j];
            int pairs = common - (common >> 1) - (common >> 2); /* counts three bits */
            float x = 0.5f * scale * scores[j];
            x = x > 3.646f ? 3.646f : x;
            x = x < -3.646f ? -3.646f : x;
            float square = x * x;
            float tanh = x * (945 + square * (105 + square)) / (945 + square * (420 + 15 * square));
            float gradient = weight * pairs * (attracts * outputs->labels[j] - 0.5f - 0.5f * tanh);
            gradients[j] = (uint16_t)kg_round(gradient) * 0x10001u;
        }
    }
}

/* One SGD step. The noise is a linear hash of the column, as in `store_row`. */
TARGET static void PATH(train)(const kg_inputs *inputs, const kg_outputs *outputs, size_t width, float rate,
                               float scale, int shift, uint32_t bits, const kg_inputs *prefetch_inputs,
                               const kg_outputs *prefetch_outputs) {
    float scores[KG_INPUTS * KG_OUTPUTS];
    int32_t gradients[KG_INPUTS * KG_OUTPUTS];
    uint16_t hashes[KG_BLOCK], slope = bits;
    for (int i = 0, next = prefetch_inputs->count; i < inputs->count; i++) {
        if (next) kg_prefetch_row(prefetch_inputs->rows[--next], width); /* a window's new rows are last */
        PATH(score)(inputs->rows[i], outputs, width, scores + i * KG_OUTPUTS);
    }
    PATH(gradient)(inputs, outputs, rate * (1 << (15 + shift)), scale, scores, gradients);
    KG_EACH_COLUMN(c) hashes[c] = slope * c + (bits >> 16);
    for (size_t k = 0, fetched = 0; k < width; k += KG_BLOCK) {
        /* Whole rows, evenly spaced: they transfer between cores faster than a line of each. */
        for (; fetched * width < (k + KG_BLOCK) * KG_OUTPUTS; fetched++)
            kg_prefetch_row(prefetch_outputs->rows[fetched], width);
        PATH(update)(inputs, outputs, k, gradients, hashes, shift);
        KG_EACH_COLUMN(c) hashes[c] += slope * KG_BLOCK;
    }
}

/* sum += factor * row */
TARGET static void PATH(add_row)(float *__restrict sum, const int16_t *row, float factor, size_t width,
                                 const int16_t *prefetch) {
    for (size_t k = 0; k < width; k += KG_BLOCK) {
        KG_PREFETCH_READ(prefetch + k);
        KG_EACH_COLUMN(c) sum[k + c] += factor * row[k + c];
    }
}

/* row = factor * values. Uniform noise in [-0.5, 0.5] makes the rounding stochastic and unbiased. The
 * halves of `bits` are the coefficients of a linear hash, whose values are pairwise independent. */
TARGET static void PATH(store_row)(int16_t *__restrict row, const float *values, float factor,
                                   size_t width, uint64_t bits) {
    uint32_t hash = bits >> 32;
    for (size_t k = 0; k < width; k++, hash += (uint32_t)bits)
        row[k] = kg_round(factor * values[k] + (int32_t)hash * 0x1p-32f);
}

/* The result must be below 2^31. */
TARGET static float PATH(dot_rows)(const int16_t *a, const int16_t *b, size_t width) {
    int32_t sum = 0;
    for (size_t k = 0; k < width; k++) sum += a[k] * b[k];
    return sum;
}

TARGET static float PATH(dot)(const float *a, const float *b, size_t width) {
    float sums[KG_BLOCK] = {0}, total = 0;
    for (size_t k = 0; k < width; k += KG_BLOCK) KG_EACH_COLUMN(c) sums[c] += a[k + c] * b[k + c];
    KG_EACH_COLUMN(c) total += sums[c];
    return total;
}

static const kg_primitives PATH(primitives) = {
    PATH(train), PATH(add_row), PATH(store_row), PATH(dot_rows), PATH(dot),
};

#undef PATH
#undef TARGET
