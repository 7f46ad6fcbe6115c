# The orthonormal DCT-II of a GEI's 8x8 blocks, computing only the coefficients that are kept.

from libc.math cimport M_PI, cos, sqrt

from edgegait._native.shapes cimport GEI_HEIGHT, GEI_WIDTH

cdef enum:
    BLOCKS = 176

ZIGZAG = tuple(sorted(
    [(row, column) for row in range(8) for column in range(8)],
    key=lambda at: (at[0] + at[1], at[0] if (at[0] + at[1]) % 2 else at[1]),
))

cdef float[8][8] basis
cdef int[64] zigzag_row
cdef int[64] zigzag_column
cdef int[64] rows_needed


cdef void fill_tables():
    cdef int k, x, deepest = 0
    for k in range(8):
        for x in range(8):
            basis[k][x] = sqrt(0.25 if k else 0.125) * cos((2 * x + 1) * k * M_PI / 16)
    for k in range(64):
        zigzag_row[k], zigzag_column[k] = ZIGZAG[k]
        deepest = max(deepest, zigzag_row[k])
        rows_needed[k] = deepest + 1


fill_tables()


cdef void transform(
    const float* energy, const int* blocks, int block_count, int coefficients, float* out
) noexcept nogil:
    """Write the first zig-zag coefficients of each listed block. The caller checks the ranges."""
    # A row of blocks goes through the vertical pass together, which vectorises.
    cdef float[8][GEI_WIDTH] vertical
    cdef const float* band
    cdef const float* weights
    cdef const float* values
    cdef float total
    cdef int i, k, x, y, ready = -1
    for i in range(block_count):
        if blocks[i] // 11 != ready:
            ready = blocks[i] // 11
            band = energy + ready * 8 * GEI_WIDTH
            for k in range(rows_needed[coefficients - 1]):
                for x in range(GEI_WIDTH):
                    total = 0
                    for y in range(8):
                        total += basis[k][y] * band[y * GEI_WIDTH + x]
                    vertical[k][x] = total
        for k in range(coefficients):
            values = &vertical[zigzag_row[k]][blocks[i] % 11 * 8]
            weights = basis[zigzag_column[k]]
            out[i * coefficients + k] = (
                (values[0] * weights[0] + values[4] * weights[4])
                + (values[2] * weights[2] + values[6] * weights[6])
            ) + (
                (values[1] * weights[1] + values[5] * weights[5])
                + (values[3] * weights[3] + values[7] * weights[7])
            )


def transform_many(
    const float[:, :, ::1] energies, const int[::1] blocks, int coefficients, float[:, ::1] out
):
    cdef Py_ssize_t i
    if energies.shape[1] != GEI_HEIGHT or energies.shape[2] != GEI_WIDTH:
        raise ValueError("energies must be (N, 128, 88)")
    if not 1 <= coefficients <= 64:
        raise ValueError("coefficients must be 1 to 64")
    if out.shape[0] != energies.shape[0] or out.shape[1] != blocks.shape[0] * coefficients:
        raise ValueError("out must be (N, blocks * coefficients)")
    for i in range(blocks.shape[0]):
        if not 0 <= blocks[i] < BLOCKS:
            raise ValueError("blocks must be 0 to 175")
    with nogil:
        for i in range(energies.shape[0]):
            transform(&energies[i, 0, 0], &blocks[0], blocks.shape[0], coefficients, &out[i, 0])
