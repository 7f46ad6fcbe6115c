"""Learns where leaves, flags and screens keep making shapes that go nowhere."""

cdef float MEMORY_SECONDS = 15
cdef float DEAD_ENDS = 2.5


cdef inline int cell_of(int place, int size) noexcept nogil:
    return min(max(place * CELLS // size, 0), CELLS - 1)


cdef void fade_clutter(Clutter* clutter, float elapsed) noexcept nogil:
    cdef float* counts = <float*>clutter.dead_ends
    cdef float kept = MEMORY_SECONDS / (MEMORY_SECONDS + elapsed)
    cdef int i
    clutter.since_last += elapsed
    # The floor keeps counts from decaying into slow, subnormal numbers.
    for i in range(CELLS * CELLS):
        counts[i] = max(counts[i] * kept, <float>1e-6)


cdef void note_dead_end(Clutter* clutter, Rect box) noexcept nogil:
    cdef int row = cell_of((box.y0 + box.y1) // 2, clutter.height)
    cdef int column = cell_of((box.x0 + box.x1) // 2, clutter.width)
    clutter.dead_ends[row][column] += min(clutter.since_last, 1)
    clutter.since_last = 0


cdef bint is_cluttered(const Clutter* clutter, Rect box) noexcept nogil:
    cdef int left = cell_of(box.x0, clutter.width), right = cell_of(box.x1, clutter.width)
    cdef int top = cell_of(box.y0, clutter.height), bottom = cell_of(box.y1, clutter.height)
    cdef int row, column
    cdef float total = 0
    for row in range(max(top - 1, 0), min(bottom + 2, CELLS)):
        for column in range(max(left - 1, 0), min(right + 2, CELLS)):
            total += clutter.dead_ends[row][column]
    return total > DEAD_ENDS
