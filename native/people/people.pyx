"""From the networks' outputs to boxes and silhouettes, and from boxes to one id a visit."""

cimport cython
from libc.math cimport INFINITY, NAN, expf, fabsf, hypotf, isfinite, logf, lrintf
from libc.string cimport memcpy

from edgegait._native.common cimport Arena, Blobs, gather_body, new_blobs
from edgegait._native.shapes cimport BANDS, COLOURS, Box, Run, overlap_of, share_inside

include "assignment.pxi"
include "motion.pxi"
include "track.pxi"
include "tracker.pxi"
include "outputs.pxi"
include "quiet.pxi"
