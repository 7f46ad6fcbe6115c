/* The one vector operation that compilers do not find by themselves. */
#include <stdint.h>
#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* 64 bytes, each 0 or 255, become 64 bits; the first byte is the lowest bit. */
static inline uint64_t pack_flags(const uint8_t *flags) {
    uint64_t bits = 0;
#if defined(__AVX512BW__)
    bits = _mm512_movepi8_mask(_mm512_loadu_si512(flags));
#elif defined(__AVX2__)
    for (int i = 0; i < 64; i += 32)
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)(flags + i))) << i;
#elif defined(__SSE2__)
    for (int i = 0; i < 64; i += 16)
        bits |= (uint64_t)_mm_movemask_epi8(_mm_loadu_si128((const void *)(flags + i))) << i;
#elif defined(__aarch64__)
    const uint8x16_t place = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(vld1q_u8(flags) & place, vld1q_u8(flags + 16) & place),
                                vpaddq_u8(vld1q_u8(flags + 32) & place, vld1q_u8(flags + 48) & place));
    bits = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
    for (int i = 0; i < 64; i++) bits |= (uint64_t)(flags[i] & 1) << i;
#endif
    return bits;
}
