from edgegait._native.bitmask cimport Bits
from edgegait._native.blobs cimport Blob, Blobs
from edgegait._native.shapes cimport Rect, Run

cdef enum:
    MAX_FIGURES = 256
    MAX_PIECES = 12
    LEAST_HEIGHT = 14


cdef struct Figure:
    # The blobs that seem to be one body, or several bodies that touch.
    Rect box
    int area
    float x
    # Cut from a wider figure, whose pieces it still lists.
    bint touching
    int piece_count
    const Blob* pieces[MAX_PIECES]


cdef struct Figures:
    int count
    Figure[MAX_FIGURES] items


cdef struct Expected:
    # Where a tracked body should be now, and how large.
    Rect box
    float area


cdef void find_figures(
    const Blobs* blobs, const Expected* bodies, int body_count, Figures* figures
) noexcept nogil
cdef int gather_runs(const Figure* figure, Run* out) noexcept nogil
cdef float share_set(const Figure* figure, const Bits* bits) noexcept nogil
