from edgegait._native.bitmask cimport Bits
from edgegait._native.blobs cimport Blobs
from edgegait._native.planes cimport Evidence

cdef void drop_soft_shadows(Evidence* evidence) noexcept nogil
cdef void drop_floor_shadows(const Evidence* evidence, Blobs* blobs, Bits* mask) noexcept nogil
cdef void drop_clutter(const Evidence* evidence, Blobs* blobs, Bits* mask) noexcept nogil
