cdef enum:
    BLOCKS = 176


# Writes block_count * coefficients values: the first zig-zag coefficients of each listed block of
# a contiguous 128x88 GEI. The caller checks that blocks are under 176 and coefficients 1 to 64.
cdef void transform(
    const float* energy, const int* blocks, int block_count, int coefficients, float* out
) noexcept nogil
