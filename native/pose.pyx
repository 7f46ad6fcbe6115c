"""The few numbers of one silhouette from which gait is read."""

from libc.math cimport sqrt, sqrtf
from libc.string cimport memset

from edgegait._native.shapes cimport MAX_SIDE, height_of

cdef enum:
    CHEST, HIPS, SHINS, FEET, BANDS


cdef struct Band:
    double area, moment, second_moment


cdef inline double middle_of(Band band, double otherwise) noexcept nogil:
    return band.moment / band.area if band.area > 0 else otherwise


cdef void measure_pose(const Run* runs, int count, Rect box, Pose* pose) noexcept nogil:
    cdef double height = height_of(box), length, middle, share, depth
    cdef double[BANDS + 1] limits = [0, 0.5 * height, 0.7 * height, 0.92 * height, height]
    cdef Band[BANDS] bands
    cdef int i, band = 0, k
    memset(bands, 0, sizeof(bands))
    for i in range(count):
        length = runs[i].x1 - runs[i].x0
        middle = 0.5 * (runs[i].x0 + runs[i].x1) - box.x0
        depth = runs[i].y - box.y0
        while depth >= limits[band + 1]:
            band += 1
        # A row on the border of two bands is shared, or a small walker's signals would jump.
        for k in range(band, min(band + 2, BANDS)):
            share = length * max(min(limits[k + 1], depth + 1) - max(limits[k], depth), 0)
            bands[k].area += share
            bands[k].moment += share * middle
            bands[k].second_moment += share * (middle * middle + length * length / 12)

    cdef double chest = middle_of(bands[CHEST], 0), shins = middle_of(bands[SHINS], chest)
    cdef double spread = bands[SHINS].second_moment / max(bands[SHINS].area, 1) - shins * shins
    pose.x, pose.top, pose.height = box.x0 + chest, box.y0, height
    pose.size = sqrtf(bands[CHEST].area + bands[HIPS].area)
    pose.chest_width = bands[CHEST].area / (0.5 * height * height)
    pose.signals[SPREAD] = sqrt(max(spread, 0)) / height
    pose.signals[FOOTING] = 3 * bands[FEET].area / (height * height)
    pose.signals[BOB] = box.y0
    pose.signals[ARMS] = (middle_of(bands[HIPS], chest) - chest) / height
    pose.signals[LEAD] = 0.6 * (middle_of(bands[FEET], shins) - shins) / height


cdef bint is_cut_off(const Run* runs, int count, Rect box, int width, int height) noexcept nogil:
    """Whether the picture's edge cuts the body. One that only grazes it tapers toward it."""
    cdef int inset = max(height_of(box) // 30, 2), i, side, length
    cdef int[4] on_edge = [0, 0, 0, 0], inside = [0, 0, 0, 0]
    cdef Run run
    if box.x0 > 0 and box.y0 > 0 and box.x1 < width and box.y1 < height:
        return False
    for i in range(count):
        run = runs[i]
        length = run.x1 - run.x0
        on_edge[0] += run.x0 == 0
        on_edge[1] += run.x1 == width
        on_edge[2] += length * (run.y == 0)
        on_edge[3] += length * (run.y == height - 1)
        inside[2] += length * (run.y == inset)
        inside[3] += length * (run.y == height - 1 - inset)
    # At the sides, a toe or a hand may be lost, but no more.
    if max(on_edge[0], on_edge[1]) > 0.1 * height_of(box):
        return True
    for side in range(2, 4):
        if on_edge[side] > 0.85 * inside[side] and on_edge[side] > 0.05 * height_of(box):
            return True
    return False


cdef bint is_hollow(const Run* runs, int count, Rect box) noexcept nogil:
    """Whether much of the chest is missing, as when a pole hides it or it matches the wall."""
    cdef int top = box.y0 + height_of(box) // 5, bottom = box.y0 + 2 * height_of(box) // 5
    cdef int i, left = MAX_SIDE, right = 0, filled = 0, spanned = 0
    for i in range(count):
        if top <= runs[i].y < bottom:
            left, right = min(left, runs[i].x0), max(right, runs[i].x1)
            filled += runs[i].x1 - runs[i].x0
            if i + 1 == count or runs[i + 1].y > runs[i].y:
                spanned += right - left
                left, right = MAX_SIDE, 0
    return 4 * filled <= 3 * spanned
