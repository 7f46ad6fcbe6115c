from edgegait._native.background cimport Background, Light
from edgegait._native.bitmask cimport Bits

cdef void relight(Background* background, const Bits* occupied, Light light) noexcept nogil
