from edgegait._native.bitmask cimport Bits
from edgegait._native.planes cimport Planes

cdef enum:
    LOOK_ROWS = 14
    LOOK_COLUMNS = 6


cdef struct Place:
    # The middle of the body, the lowest row of the feet, and the height.
    float x, foot, height


cdef struct Look:
    # How often each cell of a grid over the body is foreground, and each row's mean Y, U and V.
    float[LOOK_ROWS][LOOK_COLUMNS] presence
    float[LOOK_ROWS][3] colour
    float[LOOK_ROWS] coloured


cdef struct Scene:
    const Planes* planes
    const Bits* mask


cdef void sample_look(Scene scene, Place place, Look* look) noexcept nogil
cdef void blend_look(Look* look, const Look* seen, float rate) noexcept nogil
cdef float look_distance(const Look* a, const Look* b) noexcept nogil
cdef float locate(
    Scene scene, const Look* look, Place* place, const Place* others, int other_count
) noexcept nogil
