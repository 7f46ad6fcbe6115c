"""What every stage works with: memory, packed masks, and their blobs."""

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from edgegait._native.shapes cimport MAX_SIDE, Rect, Run, bounds_of

include "arena.pxi"
include "bitmask.pxi"
include "blobs.pxi"
