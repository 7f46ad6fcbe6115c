"""Plain shapes that the stages hand to each other."""

cdef enum:
    GEI_HEIGHT = 128
    GEI_WIDTH = 88
    GEI_PIXELS = 128 * 88
    MAX_SIDE = 8192
    # The colour of a body: Y, U and V in each of six bands from the head to the knees.
    BANDS = 6
    COLOURS = 18


cdef struct Run:
    # Foreground from x0 up to, not including, x1.
    short y, x0, x1


cdef struct Rect:
    # The right and bottom edges are not included.
    int x0, y0, x1, y1


cdef struct Box:
    # A Rect between pixels. In Python it is a row of four float32.
    float x0, y0, x1, y1


cdef struct EnergySum:
    # Aligned silhouettes, 0 to 255 a pixel.
    unsigned int[GEI_PIXELS] total
    int count


cdef inline Rect bounds_of(const Run* runs, int count) noexcept nogil:
    """The box round at least one run, given in row order."""
    cdef Rect box = Rect(runs[0].x0, runs[0].y, runs[0].x1, runs[count - 1].y + 1)
    cdef int i
    for i in range(count):
        box.x0 = min(box.x0, runs[i].x0)
        box.x1 = max(box.x1, runs[i].x1)
    return box


cdef inline int height_of(Rect box) noexcept nogil:
    return box.y1 - box.y0


cdef inline Rect grown(Rect box, int margin) noexcept nogil:
    return Rect(box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin)


cdef inline Rect rect_in(Box box, int width, int height) noexcept nogil:
    """The whole pixels of a box that lie in a picture; it may be empty."""
    return Rect(
        <int>(min(max(box.x0, 0), width) + 0.5),
        <int>(min(max(box.y0, 0), height) + 0.5),
        <int>(min(max(box.x1, 0), width) + 0.5),
        <int>(min(max(box.y1, 0), height) + 0.5),
    )


cdef inline float area_of(Box box) noexcept nogil:
    return max(box.x1 - box.x0, 0) * max(box.y1 - box.y0, 0)


cdef inline float common_area(Box a, Box b) noexcept nogil:
    return area_of(Box(max(a.x0, b.x0), max(a.y0, b.y0), min(a.x1, b.x1), min(a.y1, b.y1)))


cdef inline float share_inside(Box part, Box whole) noexcept nogil:
    return common_area(part, whole) / max(area_of(part), 1)


cdef inline float overlap_of(Box a, Box b) noexcept nogil:
    """The intersection over the union."""
    cdef float common = common_area(a, b)
    return common / max(area_of(a) + area_of(b) - common, 1)
