from edgegait._native.gait cimport Gait, Progress, Walk
from edgegait._native.planes cimport Kernels
from edgegait._native.shapes cimport Run, Zones
from edgegait._native.tracks cimport Track


cdef enum Obstacle:
    # Why a frame adds nothing to a GEI; in the order of `Engine`'s REASONS.
    TOO_BRIEF
    TOO_SMALL
    CUT_OFF
    OCCLUDED
    NOT_WALKING
    CAMERA_MOVING
    OBSTACLES


cdef struct Gate:
    int width, height, least_height
    Zones ignore
    const Kernels* kernels
    Run* runs


cdef struct Walker:
    # Seconds lost to each obstacle, and whether the last test of walking failed.
    float[<int>OBSTACLES] lost
    bint no_walk
    Walk walk
    Gait gait


cdef void start_walker(Walker* walker) noexcept nogil
cdef Progress pass_gate(
    const Gate* gate, const Track* track, Walker* walker, double time, long frame, float elapsed
) noexcept nogil
cdef Obstacle main_obstacle(const Walker* walker) noexcept nogil
