from edgegait._native.pose cimport Pose


cdef struct Rhythm:
    # Seconds a cycle; the share of the legs' motion that it explains; that motion's size.
    float period, clarity, swing


cdef struct Line:
    double mean, slope, squares


cdef struct Course:
    # Body heights a second, to the right and toward the camera.
    float across, toward
    # How far the head and the height stray from a straight line, in body heights.
    float bounce, stretch
    # Straight lines through the poses, whose means are at time `middle`.
    double middle
    Line x, height, size


cdef Rhythm find_rhythm(
    const Pose** poses, int count, float shortest, float longest
) noexcept nogil
cdef Course find_course(const Pose** poses, int count, float focal_length) noexcept nogil
