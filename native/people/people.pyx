"""From the networks' outputs to boxes and silhouettes, and from boxes to one id a visit."""

cimport cython
from libc.math cimport (
    INFINITY, NAN, ceil, expf, fabsf, fmaxf, fminf, hypotf, isfinite, logf, lrintf, rint, sqrtf
)
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from edgegait._native.common cimport Arena, Blobs, gather_body, lowest_bit, new_blobs
from edgegait._native.shapes cimport (
    BANDS, COLOURS, Box, Run, area_of, common_area, overlap_of, share_inside
)

include "assignment.pxi"
include "motion.pxi"
include "track.pxi"
include "attention.pxi"
include "tracker.pxi"
include "windows.pxi"
include "outputs.pxi"
include "quiet.pxi"
