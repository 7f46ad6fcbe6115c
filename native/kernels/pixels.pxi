# The loops that touch every pixel. setup.py builds this file once per instruction set.
#
# They are plain loops over one tile, in 8- and 16-bit integers and without branches, so that the
# compiler vectorises them and every CPU gives the same bits.

from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport lrint, lrintf
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int8_t, int16_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from edgegait._native.common cimport Bits, count_bits, prefetch
from edgegait._native.planes cimport (
    FOLDED_PLANES, FRACTION, FULL_WEIGHT, HALF_TILE, MOST_SAMPLES, MOST_TILES, PLANES, TILE,
    Changes, Kernels, Modes, Planes, Strided, chroma_change, level_of, luma_change
)
from edgegait._native.shapes cimport (
    GEI_HEIGHT, GEI_PIXELS, GEI_WIDTH, MAX_SIDE, Box, EnergySum, Rect, Run, bounds_of
)

cdef extern from "bits.h" nogil:
    uint64_t pack_flags(const uint8_t* flags)

include "read.pxi"
include "detect.pxi"
include "learn.pxi"
include "sample.pxi"
include "align.pxi"

cdef Kernels kernels = Kernels(
    read_grey, read_chroma, read_bgr, detect, learn, seed, expose, sample, sample_folded, align,
    accumulate
)
TABLE = PyCapsule_New(&kernels, b"edgegait.kernels", NULL)
