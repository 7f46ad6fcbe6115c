# The few numbers of one silhouette from which gait is read.

cdef enum:
    # Gait signals. Those before LEAD repeat mainly with each step, the rest with each cycle.
    SPREAD = 0
    FOOTING = 1
    BOB = 2
    LEAD = 3
    ARMS = 4
    SIGNALS = 5


cdef struct Placement:
    # Where a silhouette's origin lies in the picture, and the picture's pixels to one of its own.
    float x, y, scale


cdef struct Pose:
    double time
    long frame
    # In pixels: the middle of the upper body, the top, the height and the root of the area.
    float x, top, height, size
    # In body heights.
    float chest_width
    float[SIGNALS] signals


cdef enum:
    CHEST, HIPS, SHINS, FEET, PARTS


cdef struct Band:
    double area, moment, second_moment


cdef inline double middle_of(Band band, double otherwise) noexcept nogil:
    return band.moment / band.area if band.area > 0 else otherwise


cdef void measure_pose(const Run* runs, int count, Placement placement, Pose* pose) noexcept nogil:
    cdef Rect box = bounds_of(runs, count)
    cdef double height = height_of(box), length, middle, share, depth
    cdef double[PARTS + 1] limits = [0, 0.5 * height, 0.7 * height, 0.92 * height, height]
    cdef Band[PARTS] bands
    cdef int i, band = 0, k
    memset(bands, 0, sizeof(bands))
    for i in range(count):
        length = runs[i].x1 - runs[i].x0
        middle = 0.5 * (runs[i].x0 + runs[i].x1) - box.x0
        depth = runs[i].y - box.y0
        while depth >= limits[band + 1]:
            band += 1
        # A row on the border of two bands is shared, or a small walker's signals would jump.
        for k in range(band, min(band + 2, PARTS)):
            share = length * max(min(limits[k + 1], depth + 1) - max(limits[k], depth), 0)
            bands[k].area += share
            bands[k].moment += share * middle
            bands[k].second_moment += share * (middle * middle + length * length / 12)

    cdef double chest = middle_of(bands[CHEST], 0), shins = middle_of(bands[SHINS], chest)
    cdef double spread = bands[SHINS].second_moment / max(bands[SHINS].area, 1) - shins * shins
    pose.x = placement.x + placement.scale * (box.x0 + chest)
    pose.top, pose.height = placement.y + placement.scale * box.y0, placement.scale * height
    pose.size = placement.scale * sqrtf(bands[CHEST].area + bands[HIPS].area)
    pose.chest_width = bands[CHEST].area / (0.5 * height * height)
    pose.signals[SPREAD] = sqrt(max(spread, 0)) / height
    pose.signals[FOOTING] = 3 * bands[FEET].area / (height * height)
    pose.signals[BOB] = pose.top
    pose.signals[ARMS] = (middle_of(bands[HIPS], chest) - chest) / height
    pose.signals[LEAD] = 0.6 * (middle_of(bands[FEET], shins) - shins) / height
