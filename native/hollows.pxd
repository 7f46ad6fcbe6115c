from edgegait._native.bitmask cimport Bits
from edgegait._native.blobs cimport Blobs
from edgegait._native.planes cimport Planes
from edgegait._native.shapes cimport Zones

cdef void fill_hollows(
    Planes* planes, const Bits* disturbed, Blobs* blobs, Zones* guessed
) noexcept nogil
