"""Plain shapes that the stages hand to each other."""

cdef enum:
    GEI_HEIGHT = 128
    GEI_WIDTH = 88
    GEI_PIXELS = 128 * 88
    MAX_SIDE = 8192
    MAX_ZONES = 64


cdef struct Run:
    # Foreground from x0 up to, not including, x1.
    short y, x0, x1


cdef struct Rect:
    # The right and bottom edges are not included.
    int x0, y0, x1, y1


cdef struct EnergySum:
    # Aligned silhouettes, 0 to 255 a pixel.
    unsigned int[GEI_PIXELS] total
    int count


cdef struct Zones:
    int count
    Rect[MAX_ZONES] boxes


cdef inline Rect union_of(Rect a, Rect b) noexcept nogil:
    return Rect(min(a.x0, b.x0), min(a.y0, b.y0), max(a.x1, b.x1), max(a.y1, b.y1))


cdef inline Rect bounds_of(const Run* runs, int count) noexcept nogil:
    """The box round at least one run, given in row order."""
    cdef Rect box = Rect(runs[0].x0, runs[0].y, runs[0].x1, runs[count - 1].y + 1)
    cdef int i
    for i in range(count):
        box.x0 = min(box.x0, runs[i].x0)
        box.x1 = max(box.x1, runs[i].x1)
    return box


cdef inline int width_of(Rect box) noexcept nogil:
    return box.x1 - box.x0


cdef inline int height_of(Rect box) noexcept nogil:
    return box.y1 - box.y0


cdef inline Rect grown(Rect box, int margin) noexcept nogil:
    return Rect(box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin)


cdef inline int overlap_of(Rect a, Rect b) noexcept nogil:
    cdef int across = min(a.x1, b.x1) - max(a.x0, b.x0), down = min(a.y1, b.y1) - max(a.y0, b.y0)
    return across * down if across > 0 and down > 0 else 0


cdef inline float share_inside(Rect part, Rect whole) noexcept nogil:
    return <float>overlap_of(part, whole) / max(width_of(part) * height_of(part), 1)


cdef inline bint touches(const Zones* zones, Rect box) noexcept nogil:
    cdef int i
    for i in range(zones.count):
        if overlap_of(zones.boxes[i], box):
            return True
    return False
