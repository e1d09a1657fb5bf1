/* Sums look-up table entries for the sketches of 32 rows at a time.
 *
 * Each nibble of a row's byte b selects one of 16 entries, from tables[32 * b] and from
 * tables[32 * b + 16]. Entries are below 128, and a row's sum fits 16 bits. */
#ifndef KGEMBED_SKETCH_SCAN_H
#define KGEMBED_SKETCH_SCAN_H

#include <stddef.h>
#include <stdint.h>

static void kg_scan_portable(const uint8_t *codes, size_t groups, size_t bytes,
                             const uint8_t *tables, uint16_t *sums) {
    for (size_t group = 0; group < groups; group++, sums += 32) {
        for (int lane = 0; lane < 32; lane++) sums[lane] = 0;
        for (const uint8_t *table = tables; table < tables + 32 * bytes; table += 32, codes += 32)
            for (int lane = 0; lane < 32; lane++)
                sums[lane] += table[codes[lane] & 15] + table[16 + (codes[lane] >> 4)];
    }
}

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>

#if defined(__GNUC__)
__attribute__((target("avx2")))
#endif
static void kg_scan_simd(const uint8_t *codes, size_t groups, size_t bytes, const uint8_t *tables,
                         uint16_t *sums) {
    const __m256i nibble = _mm256_set1_epi8(15), zero = _mm256_setzero_si256();
    for (size_t group = 0; group < groups; group++, sums += 32) {
        __m256i first = zero, second = zero;
        for (const uint8_t *table = tables; table < tables + 32 * bytes; table += 32, codes += 32) {
            _mm_prefetch((const char *)codes + 2048, _MM_HINT_T0);
            __m256i code = _mm256_loadu_si256((const __m256i *)codes);
            __m256i low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
            __m256i high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table + 1));
            low = _mm256_shuffle_epi8(low, _mm256_and_si256(code, nibble));
            high = _mm256_shuffle_epi8(high, _mm256_and_si256(_mm256_srli_epi16(code, 4), nibble));
            __m256i both = _mm256_add_epi8(low, high);
            first = _mm256_add_epi16(first, _mm256_unpacklo_epi8(both, zero));
            second = _mm256_add_epi16(second, _mm256_unpackhi_epi8(both, zero));
        }
        /* Unpacking works within each half of a register; this puts the rows back in order. */
        _mm256_storeu_si256((__m256i *)sums, _mm256_permute2x128_si256(first, second, 0x20));
        _mm256_storeu_si256((__m256i *)sums + 1, _mm256_permute2x128_si256(first, second, 0x31));
    }
}

#if defined(_WIN32)
#include <windows.h>
static int kg_has_simd(void) { return IsProcessorFeaturePresent(40 /* AVX2 */); }
#else
static int kg_has_simd(void) { return __builtin_cpu_supports("avx2"); }
#endif

#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>

static void kg_scan_simd(const uint8_t *codes, size_t groups, size_t bytes, const uint8_t *tables,
                         uint16_t *sums) {
    for (size_t half = 0; half < 2 * groups; half++, sums += 16) {
        const uint8_t *column = codes + half / 2 * bytes * 32 + half % 2 * 16;
        uint16x8_t first = vdupq_n_u16(0), second = first;
        for (size_t i = 0; i < 32 * bytes; i += 32) {
            uint8x16_t code = vld1q_u8(column + i);
            uint8x16_t low = vqtbl1q_u8(vld1q_u8(tables + i), vandq_u8(code, vdupq_n_u8(15)));
            uint8x16_t high = vqtbl1q_u8(vld1q_u8(tables + i + 16), vshrq_n_u8(code, 4));
            uint8x16_t both = vaddq_u8(low, high);
            first = vaddw_u8(first, vget_low_u8(both));
            second = vaddw_u8(second, vget_high_u8(both));
        }
        vst1q_u16(sums, first);
        vst1q_u16(sums + 8, second);
    }
}

static int kg_has_simd(void) { return 1; }

#else
#define kg_scan_simd kg_scan_portable
static int kg_has_simd(void) { return 0; }
#endif

#endif
