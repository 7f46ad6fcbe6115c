from edgegait._native.shapes cimport Rect, Run

cdef enum:
    # Gait signals. Those before LEAD repeat mainly with each step, the rest with each cycle.
    SPREAD = 0
    FOOTING = 1
    BOB = 2
    LEAD = 3
    ARMS = 4
    SIGNALS = 5


cdef struct Pose:
    double time
    long frame
    # In pixels: the middle of the upper body, the top, the height and the root of the area.
    float x, top, height, size
    # In body heights.
    float chest_width
    float[SIGNALS] signals


cdef void measure_pose(const Run* runs, int count, Rect box, Pose* pose) noexcept nogil
cdef bint is_cut_off(const Run* runs, int count, Rect box, int width, int height) noexcept nogil
cdef bint is_hollow(const Run* runs, int count, Rect box) noexcept nogil
