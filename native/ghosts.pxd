from edgegait._native.bitmask cimport Bits
from edgegait._native.blobs cimport Blobs
from edgegait._native.planes cimport Evidence, Planes

cdef bint clear_ghosts(
    Planes* planes, Evidence* evidence, Bits* mask, Bits* still, Blobs* blobs
) noexcept nogil
