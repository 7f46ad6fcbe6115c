from edgegait._native.shapes cimport Rect

cdef enum:
    CELLS = 16


cdef struct Clutter:
    # For each cell of the picture, how many tracks lately ended there without having gone anywhere.
    float[CELLS][CELLS] dead_ends
    # A burst, as when a door opens, counts once.
    float since_last
    int width, height


cdef void fade_clutter(Clutter* clutter, float elapsed) noexcept nogil
cdef void note_dead_end(Clutter* clutter, Rect box) noexcept nogil
cdef bint is_cluttered(const Clutter* clutter, Rect box) noexcept nogil
