from edgegait._native.bitmask cimport Bits
from edgegait._native.planes cimport Planes

cdef enum:
    ANCHOR_COLUMNS = 16
    ANCHOR_ROWS = 12
    ANCHORS = 16 * 12


cdef struct Anchors:
    # The sharpest point of the background in each cell, and its contrast.
    short[ANCHORS] x
    short[ANCHORS] y
    short[ANCHORS] contrast
    int next_refresh


cdef void choose_anchors(Anchors* anchors, const Planes* planes, int count) noexcept nogil
cdef bint camera_moved(
    const Anchors* anchors, const Planes* planes, const Bits* watched, const Bits* occupied
) noexcept nogil
