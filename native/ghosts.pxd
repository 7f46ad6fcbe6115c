from edgegait._native.bitmask cimport Bits
from edgegait._native.blobs cimport Blobs
from edgegait._native.planes cimport Evidence, Planes

cdef void clear_ghosts(
    Planes* planes,
    Evidence* evidence,
    Bits* mask,
    const Bits* people,
    bint early,
    Bits* still,
    Blobs* blobs,
) noexcept nogil
