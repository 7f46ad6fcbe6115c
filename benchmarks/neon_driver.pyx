# Runs each pixel kernel once on a strip of a frame, with no Python. neon.py traces it.

from libc.stdlib cimport calloc

include "pixels.pxi"

cdef extern from * nogil:
    """
    __attribute__((noipa)) void trace_mark(void) {}
    """
    void trace_mark()

cdef enum:
    WIDTH = 640
    ROWS = 8


cdef uint8_t* plane(int level) noexcept nogil:
    return <uint8_t*>memset(calloc(WIDTH, 40 * ROWS), level, WIDTH * 40 * ROWS) + 2 * WIDTH


cdef Bits bits(int level) noexcept nogil:
    cdef Bits made
    memset(&made, 0, sizeof(made))
    made.words = <uint64_t*>plane(level)
    made.width, made.height, made.stride = WIDTH, ROWS, WIDTH // TILE
    return made


cdef public int drive() noexcept nogil:
    cdef Planes planes
    cdef Evidence evidence
    cdef Bits everywhere = bits(255), nowhere = bits(0)
    cdef View luma = View(plane(100), WIDTH, 1, 0), chroma = View(plane(128), WIDTH // 2, 1, 0)
    cdef View bgr = View(plane(200), 3 * WIDTH, 3, 1)
    cdef int pair, busy
    memset(&planes, 0, sizeof(planes))
    planes.width, planes.height, planes.stride, planes.coloured = WIDTH, ROWS, WIDTH, True
    planes.luma, planes.previous, planes.chroma = plane(100), plane(100), plane(128)
    planes.modes, planes.mixed, planes.chroma_mean = <Modes*>plane(0), plane(0), <int16_t*>plane(0)
    planes.expected, planes.alternate, planes.tolerance = plane(100), plane(0), plane(8)
    planes.expected_chroma, planes.luma_floor, planes.chroma_floor = plane(128), 8, 8
    evidence.changed, evidence.shade = bits(0), bits(0)
    evidence.soft, evidence.stirred = bits(0), bits(0)
    seed(&planes)

    # The background first, then a picture that is foreground everywhere.
    for busy in range(2):
        trace_mark()
        if not busy:
            read_grey(&planes, &luma)
            read_chroma(&planes, &chroma, &chroma)
        else:
            read_bgr(&planes, &bgr)
        trace_mark()
        detect(&planes, &everywhere, &evidence)
        trace_mark()
        for pair in range(ROWS // 2):
            learn(&planes, &nowhere, pair, 3)
    trace_mark()
    return 0
