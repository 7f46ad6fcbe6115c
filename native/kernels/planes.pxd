"""The per-pixel state, and the table of kernels that work on it."""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport fabsf
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int8_t, int16_t, uint8_t

from edgegait._native.common cimport Bits
from edgegait._native.shapes cimport Box, EnergySum, Run

cdef enum:
    # Pixels that the kernels take at once: one word of a packed mask.
    TILE = 64
    HALF_TILE = 32
    MOST_TILES = 128
    # Means and spreads are grey levels with this many fraction bits.
    FRACTION = 6
    FULL_WEIGHT = 4096
    # The longest row of a network's input.
    MOST_SAMPLES = 1024
    # The bytes of a pixel, and of a folded cell, as the networks take them.
    PLANES = 5
    FOLDED_PLANES = 48


cdef struct Strided:
    # A plane or BGR picture in the caller's memory. Steps are in bytes.
    const uint8_t* data
    ptrdiff_t row_step, column_step, channel_step


cdef struct Modes:
    # Three Gaussians for each pixel of a tile, heaviest first. Spread is mean absolute deviation.
    int16_t[3][TILE] mean
    int16_t[3][TILE] spread
    int16_t[3][TILE] weight


cdef struct Planes:
    int width, height
    # Bytes a row: whole tiles. Byte planes have two spare rows above and below.
    int stride
    bint coloured
    # The picture. Chroma has half the rows, and alternates U and V.
    uint8_t* luma
    uint8_t* chroma
    # Each tile's luma when it was last busy.
    uint8_t* previous
    # The mixture, and what each frame needs of it, as bytes.
    Modes* modes
    # For each tile, whether a second Gaussian has any weight to speak of.
    uint8_t* mixed
    int16_t* chroma_mean
    uint8_t* expected
    # A second background level that recurs, or 0.
    uint8_t* alternate
    uint8_t* tolerance
    uint8_t* expected_chroma
    # The least tolerances that the camera's noise allows.
    uint8_t luma_floor, chroma_floor


cdef struct Changes:
    # Unlike the background.
    Bits changed
    # Of those: darker in the same colour, as a shadow is; and with no sharp step nearby.
    Bits shade
    Bits soft
    # Unlike the picture in which changes were last sought. With no words, it is not kept.
    Bits stirred


cdef struct Kernels:
    void (*read_grey)(Planes*, const Strided*) noexcept nogil
    void (*read_chroma)(Planes*, const Strided*, const Strided*) noexcept nogil
    void (*read_bgr)(Planes*, const Strided*) noexcept nogil
    void (*detect)(const Planes*, const Bits*, Changes*) noexcept nogil
    void (*learn)(Planes*, const Bits*, int, int) noexcept nogil
    void (*seed)(Planes*) noexcept nogil
    void (*expose)(Planes*, int, int) noexcept nogil
    void (*sample)(const Planes*, Box, int, int, int8_t*) noexcept nogil
    void (*sample_folded)(const Planes*, Box, int, int, int8_t*) noexcept nogil
    void (*align)(const Run*, int, int, uint8_t*) noexcept nogil
    void (*accumulate)(EnergySum*, const uint8_t*) noexcept nogil


cdef inline const Kernels* kernels_in(capsule) except NULL:
    return <Kernels*>PyCapsule_GetPointer(capsule, b"edgegait.kernels")


cdef inline int chroma_index(const Planes* planes, int x, int y) noexcept nogil:
    """Where a pixel's U is; its V follows."""
    return (y >> 1) * planes.stride + (x & ~1)


# Pixels as the networks take them. Changes are squashed, so that dark scenes look like others.

cdef inline int8_t signed_byte(float value) noexcept nogil:
    return <int>(value + <float>128.5) - 128


cdef inline int8_t level_of(float value) noexcept nogil:
    return signed_byte(value - 128)


cdef inline int8_t luma_change(float change) noexcept nogil:
    return signed_byte(127 * change / (fabsf(change) + 16))


cdef inline int8_t chroma_change(float u, float v) noexcept nogil:
    return signed_byte(127 * (fabsf(u) + fabsf(v)) / (fabsf(u) + fabsf(v) + 12))
