from edgegait._native.arena cimport Arena
from edgegait._native.background cimport Background
from edgegait._native.bitmask cimport Bits
from edgegait._native.blobs cimport Blobs
from edgegait._native.lighting cimport Lighting
from edgegait._native.planes cimport Evidence, Kernels
from edgegait._native.steadiness cimport Anchors


cdef struct Foreground:
    Background background
    Lighting lighting
    Anchors anchors
    Evidence evidence
    Blobs blobs
    int median_size
    # The result; the pixels outside ignored zones; and a scratch mask.
    Bits mask, watched, still
    # From the tracker: where people may be in the next frame, and what must not be learned.
    Bits occupied, frozen
    bint seeded
    # Seconds: since the search for ghosts, until the camera is at rest, and since it was.
    float since_ghosts, settling, upset


cdef void set_up_foreground(
    Foreground* foreground, Arena arena, int width, int height, int window, const Kernels* kernels
) except *
cdef void find_changes(Foreground* foreground, float elapsed) noexcept nogil
cdef void clean_mask(Foreground* foreground) noexcept nogil
cdef void find_bodies(Foreground* foreground, float elapsed) noexcept nogil
cdef void learn_scene(Foreground* foreground, float elapsed) noexcept nogil
