from edgegait._native.shapes cimport Rect, Run

cdef enum:
    # Leg signals. The first two repeat with each step, the last with each cycle.
    SPREAD = 0
    FOOTING = 1
    LEAD = 2
    SIGNALS = 3


cdef struct Pose:
    double time
    long frame
    # In pixels: the middle of the upper body, the top, the height and the root of the area.
    float x, top, height, size
    # In body heights.
    float chest_width
    float[SIGNALS] legs


cdef void measure_pose(const Run* runs, int count, Rect box, Pose* pose) noexcept nogil
cdef bint is_cut_off(const Run* runs, int count, Rect box, int width, int height) noexcept nogil
