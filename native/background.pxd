from edgegait._native.arena cimport Arena
from edgegait._native.bitmask cimport Bits
from edgegait._native.planes cimport Kernels, Planes
from edgegait._native.shapes cimport Run


cdef struct Light:
    # A grey level v becomes v + gain * v + offset.
    float gain, offset


cdef struct Background:
    Planes planes
    const Kernels* kernels
    unsigned char* spare_chroma
    # Seconds since the mixture was seeded, and the row pairs that learning is behind by.
    float age, owed
    int next_pair


cdef Background new_background(Arena arena, int width, int height, const Kernels* kernels) except *
cdef void reseed(Background* background) noexcept nogil
cdef void learn(Background* background, const Bits* frozen, float elapsed) noexcept nogil
cdef void expose(Background* background, Light light) noexcept nogil
cdef void absorb(Planes* planes, Run run) noexcept nogil
