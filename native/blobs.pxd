from edgegait._native.arena cimport Arena
from edgegait._native.bitmask cimport Bits
from edgegait._native.shapes cimport Rect, Run


cdef struct Blob:
    Rect box
    int area
    # Its runs, in row order.
    Run* runs
    int run_count


cdef struct Blobs:
    Blob* items
    int count
    Run* found
    int* labels
    int* parents
    Run* grouped
    int grouped_count


cdef Blobs new_blobs(Arena arena, int width, int height) except *
cdef void find_blobs(const Bits* mask, Blobs* blobs) noexcept nogil
cdef void find_remains(const Bits* mask, Blobs* blobs, Blob* blob) noexcept nogil
