from edgegait._native.foreground cimport Foreground
from edgegait._native.tracks cimport Track

cdef void guard(
    const Track* tracks, int count, Foreground* foreground, float elapsed
) noexcept nogil
