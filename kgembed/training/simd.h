/* Vector primitives, compiled once for each instruction set and chosen at run time.
 *
 * A row is `width` numbers, and `width` is a multiple of KG_BLOCK. Stored rows are 16-bit fixed
 * point, in units that the caller chooses. Scores and gradients have a row for each input and
 * KG_OUTPUTS columns. The rows in `prefetch` are needed next, and load during the arithmetic. */
#ifndef KGEMBED_SIMD_H
#define KGEMBED_SIMD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { KG_BLOCK = 16, KG_OUTPUTS = 8, KG_TARGETS = 3, KG_INPUTS = 256 };
enum { KG_PORTABLE, KG_AVX2, KG_AVX512 };

/* An input's `targets` has a bit for each target that it predicts. */
typedef struct {
    int count;
    int16_t *rows[KG_INPUTS];
    float weights[KG_INPUTS];
    int targets[KG_INPUTS];
} kg_inputs;

/* An output's `targets` has its own bit, or those of the targets for which it is a negative. */
typedef struct {
    int16_t *rows[KG_OUTPUTS];
    float labels[KG_OUTPUTS];
    int targets[KG_OUTPUTS];
} kg_outputs;

typedef struct {
    void (*train)(const kg_inputs *inputs, const kg_outputs *outputs, size_t width, float rate,
                  float scale, int shift, uint32_t bits, const kg_inputs *prefetch_inputs,
                  const kg_outputs *prefetch_outputs);
    void (*add_row)(float *sum, const int16_t *row, float factor, size_t width, const int16_t *prefetch);
    void (*store_row)(int16_t *row, const float *values, float factor, size_t width, uint64_t bits);
    float (*dot_rows)(const int16_t *a, const int16_t *b, size_t width);
    float (*dot)(const float *a, const float *b, size_t width);
} kg_primitives;

/* Compilers unroll the first, and keep the arrays that it indexes in registers. */
#define KG_EACH_OUTPUT(j) for (int j = 0; j < KG_OUTPUTS; j++)
#define KG_EACH_COLUMN(c) KG_NOT_UNROLLED for (int c = 0; c < KG_BLOCK; c++)

#if defined(__GNUC__)
#define KG_PREFETCH(address) __builtin_prefetch(address, 1, 3)
#define KG_PREFETCH_READ(address) __builtin_prefetch(address, 0, 3) /* other cores keep it */
#define KG_TARGET_FEATURES(features) __attribute__((target(features)))
#define KG_INLINE static inline __attribute__((always_inline))
#define KG_NOT_UNROLLED _Pragma("GCC unroll 1") /* unrolled, it would stay scalar or spill */
#define KG_KEEP_IN_REGISTER(x) __asm__("" : "+x"(x)) /* else GCC delays the sum, and spills */
#else
#define KG_KEEP_IN_REGISTER(x)
#define KG_INLINE static inline
#define KG_NOT_UNROLLED
#define KG_PREFETCH(address) ((void)(address))
#define KG_PREFETCH_READ KG_PREFETCH
#define KG_TARGET_FEATURES(features)
#endif

KG_INLINE void kg_prefetch_row(const int16_t *row, size_t width) {
    for (size_t k = 0; k < width; k += 2 * KG_BLOCK) KG_PREFETCH(row + k);
}

KG_INLINE int16_t kg_saturate(int32_t x) {
    x = x < INT16_MAX ? x : INT16_MAX;
    return x > INT16_MIN ? x : INT16_MIN;
}

/* Adding 1.5 * 2^23 leaves the nearest integer in the low bits of the mantissa. */
KG_INLINE int16_t kg_round(float x) {
    union { float value; uint32_t bits; } shifted = {x + 0x1.8p23f};
    return kg_saturate(shifted.bits - 0x4B400000);
}

/* scores = row x outputs'. Integer products are exact and need no conversion. */
KG_INLINE void kg_portable_score(const int16_t *row, const kg_outputs *outputs, size_t width, float *scores) {
    uint32_t sums[KG_OUTPUTS] = {0};
    for (size_t k = 0; k < width; k++) KG_EACH_OUTPUT(j) sums[j] += row[k] * outputs->rows[j][k];
    KG_EACH_OUTPUT(j) scores[j] = (int32_t)sums[j];
}

/* inputs += gradients x outputs and outputs += gradients' x inputs, in the block at column `k`.
 * A gradient is a 15-bit fraction, held in both halves of an int32. The products are in units of
 * 2^-shift, and noise from `hashes` in their `shift` low bits makes the rounding stochastic. An
 * input's sum has few terms, and overflows only if training has diverged. */
KG_INLINE void kg_portable_update(const kg_inputs *inputs, const kg_outputs *outputs, size_t k,
                                  const int32_t *gradients, const uint16_t *hashes, int shift) {
#define KG_MULTIPLY(a, b) (int16_t)((((a) * (b) >> 14) + 1) >> 1)
    int32_t output_sums[KG_OUTPUTS][KG_BLOCK];
    int16_t u[KG_OUTPUTS][KG_BLOCK], noise[KG_BLOCK];
    KG_EACH_COLUMN(c) noise[c] = hashes[c] >> (16 - shift);
    KG_EACH_OUTPUT(j) memcpy(u[j], outputs->rows[j] + k, sizeof *u);
    KG_EACH_OUTPUT(j) KG_EACH_COLUMN(c) output_sums[j][c] = noise[c];
    for (int i = 0; i < inputs->count; i++, gradients += KG_OUTPUTS) {
        int16_t *x = inputs->rows[i] + k, g[KG_OUTPUTS];
        KG_EACH_OUTPUT(j) g[j] = gradients[j];
        KG_EACH_COLUMN(c) {
            int16_t sum = noise[c];
            KG_EACH_OUTPUT(j) sum += KG_MULTIPLY(g[j], u[j][c]), output_sums[j][c] += KG_MULTIPLY(g[j], x[c]);
            x[c] = kg_saturate(x[c] + (sum >> shift));
        }
    }
    KG_EACH_OUTPUT(j) {
        int16_t *row = outputs->rows[j] + k;
        KG_EACH_COLUMN(c) row[c] = kg_saturate(row[c] + (kg_saturate(output_sums[j][c]) >> shift));
    }
}

#if defined(__x86_64__) || defined(_M_X64)
#define KG_X86
#define TARGET KG_TARGET_FEATURES("sse4.1") /* which numpy requires too */
#else
#define TARGET
#endif
#define PATH(name) kg_portable_##name
#include "simd_path.h"

#ifdef KG_X86
#include <immintrin.h>

#define PATH(name) kg_avx2_##name
#define TARGET KG_TARGET_FEATURES("prfchw,avx2,fma")
#define KG_LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
TARGET KG_INLINE void kg_avx2_score(const int16_t *row, const kg_outputs *outputs, size_t width, float *scores) {
    __m256i sums[KG_OUTPUTS] = {0};
    for (size_t k = 0; k < width; k += KG_BLOCK) {
        __m256i x = KG_LOAD(row + k);
        KG_EACH_OUTPUT(j) sums[j] = _mm256_add_epi32(sums[j], _mm256_madd_epi16(x, KG_LOAD(outputs->rows[j] + k)));
    }
    /* Two rounds of pairwise sums leave the halves of four totals in each of two vectors. */
    for (int j = 0; j < 4; j++) sums[j] = _mm256_hadd_epi32(sums[2 * j], sums[2 * j + 1]);
    for (int j = 0; j < 2; j++) sums[j] = _mm256_hadd_epi32(sums[2 * j], sums[2 * j + 1]);
    __m256i totals = _mm256_add_epi32(_mm256_permute2x128_si256(sums[0], sums[1], 0x20),
                                      _mm256_permute2x128_si256(sums[0], sums[1], 0x31));
    _mm256_storeu_ps(scores, _mm256_cvtepi32_ps(totals));
}

TARGET KG_INLINE void kg_avx2_add(int16_t *row, __m256i sum, int shift) {
    __m256i change = _mm256_sra_epi16(sum, _mm_cvtsi32_si128(shift));
    _mm256_storeu_si256((__m256i *)row, _mm256_adds_epi16(KG_LOAD(row), change));
}

TARGET KG_INLINE void kg_avx2_update(const kg_inputs *inputs, const kg_outputs *outputs, size_t k,
                                     const int32_t *gradients, const uint16_t *hashes, int shift) {
    const __m256i noise = _mm256_srl_epi16(KG_LOAD(hashes), _mm_cvtsi32_si128(16 - shift));
    __m256i output_sums[KG_OUTPUTS], u[KG_OUTPUTS];
    KG_EACH_OUTPUT(j) output_sums[j] = noise, u[j] = KG_LOAD(outputs->rows[j] + k);
    for (int i = 0, count = inputs->count; i < count; i++, gradients += KG_OUTPUTS) {
        __m256i x = KG_LOAD(inputs->rows[i] + k), sum = noise;
        KG_EACH_OUTPUT(j) {
            __m256i g = _mm256_set1_epi32(gradients[j]);
            output_sums[j] = _mm256_adds_epi16(output_sums[j], _mm256_mulhrs_epi16(g, x));
            KG_KEEP_IN_REGISTER(output_sums[j]);
            sum = _mm256_add_epi16(sum, _mm256_mulhrs_epi16(g, u[j]));
        }
        kg_avx2_add(inputs->rows[i] + k, sum, shift);
    }
    KG_EACH_OUTPUT(j) kg_avx2_add(outputs->rows[j] + k, output_sums[j], shift);
}
#include "simd_path.h"

#define PATH(name) kg_avx512_##name
#define TARGET KG_TARGET_FEATURES("prfchw,avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")
#define kg_avx512_score kg_avx2_score /* a block of integers fills only 256 bits */
#define kg_avx512_update kg_avx2_update
#include "simd_path.h"
#endif

static inline const kg_primitives *kg_get_primitives(int path) {
#ifdef KG_X86
    if (path == KG_AVX512) return &kg_avx512_primitives;
    if (path == KG_AVX2) return &kg_avx2_primitives;
#endif
    return &kg_portable_primitives;
}

/* The widest path that this processor and its operating system can run. */
#if defined(KG_X86) && defined(_MSC_VER)
extern int __isa_available; /* set by the C runtime: 5 is AVX2, 6 is AVX-512 */
static inline int kg_detect_widest_path(void) {
    return __isa_available >= 6 ? KG_AVX512 : __isa_available == 5 ? KG_AVX2 : KG_PORTABLE;
}
#elif defined(KG_X86)
static inline int kg_detect_widest_path(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return KG_PORTABLE;
    return __builtin_cpu_supports("avx512bw") ? KG_AVX512 : KG_AVX2; /* BW comes with DQ and VL */
}
#else
static inline int kg_detect_widest_path(void) { return KG_PORTABLE; }
#endif

#endif
