"""Plain shapes that the stages hand to each other."""

cdef enum:
    GEI_HEIGHT = 128
    GEI_WIDTH = 88
    GEI_PIXELS = 128 * 88
    MAX_SIDE = 8192


cdef struct Run:
    # Foreground from x0 up to, not including, x1.
    short y, x0, x1


cdef struct Rect:
    # The right and bottom edges are not included.
    int x0, y0, x1, y1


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
