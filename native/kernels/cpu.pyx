"""What this CPU and its operating system can run."""

cdef extern from *:
    """
    #ifdef __x86_64__
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define HAS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))
    #define HAS_AVX512 (HAS("avx512bw") && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512vbmi"))
    """
    bint HAS_AVX2
    bint HAS_AVX512


def available_levels():
    """The kernel levels that run here, slowest first."""
    return ["baseline", "avx2", "avx512"][:1 + bool(HAS_AVX2) + bool(HAS_AVX2 and HAS_AVX512)]
