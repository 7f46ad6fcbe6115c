"""Finds someone who was in a model's first picture and walks toward or away from the camera.

They never uncover the background behind them, so only their outline changes. Inside such an
outline the model holds clothes, and the background is guessed from both sides instead.
"""

from libc.stdlib cimport abs

from edgegait._native.background cimport set_background
from edgegait._native.bitmask cimport bit_at
from edgegait._native.blobs cimport Blob, find_blobs
from edgegait._native.planes cimport chroma_index
from edgegait._native.shapes cimport (
    MAX_SIDE, MAX_ZONES, Rect, Run, grown, height_of, overlap_of, union_of, width_of
)

cdef int LEAST_HEIGHT = 48
# A whole body fills about a fifth of its height squared.
cdef float LEAST_UNSEEN = 0.035
cdef int MOST_BLOBS = 400


cdef void gather_outline(Blobs* blobs, Blob* first, short* lefts, short* rights) noexcept nogil:
    """Empty the blobs near `first` into its box, and note each row's ends."""
    cdef Blob* blob
    cdef Run run
    cdef bint growing = True
    cdef int i, k
    while growing:
        growing = False
        for i in range(blobs.count):
            blob = &blobs.items[i]
            if blob.area and overlap_of(blob.box, grown(first.box, height_of(first.box) // 4)):
                first.box, blob.area, growing = union_of(first.box, blob.box), 0, True
                for k in range(blob.run_count):
                    run = blob.runs[k]
                    lefts[run.y] = min(lefts[run.y], run.x0)
                    rights[run.y] = max(rights[run.y], run.x1)


cdef Run hull_at(const short* lefts, const short* rights, Rect box, int y) noexcept nogil:
    """Nearby rows bridge the gaps in an outline."""
    cdef Run hull = Run(y, MAX_SIDE, 0)
    cdef int row, reach = height_of(box) // 10
    for row in range(max(y - reach, box.y0), min(y + reach + 1, box.y1)):
        hull.x0, hull.x1 = min(hull.x0, lefts[row]), max(hull.x1, rights[row])
    if 3 * (rights[y] - lefts[y]) > 2 * (hull.x1 - hull.x0):
        return Run(y, lefts[y], rights[y])
    return hull


cdef inline void read_model(const Planes* planes, int x, int y, int* colour) noexcept nogil:
    x = min(max(x, 0), planes.width - 1)
    colour[0] = planes.expected[y * planes.stride + x]
    colour[1] = planes.expected_chroma[chroma_index(planes, x, y)]
    colour[2] = planes.expected_chroma[chroma_index(planes, x, y) + 1]


cdef bint holds_clothes(const Planes* planes, Run hull, int x) noexcept nogil:
    """Whether the model there looks like neither side of the outline."""
    cdef int[3] held, beside
    cdef int side
    read_model(planes, x, hull.y, held)
    for side in range(2):
        read_model(planes, hull.x1 + 1 if side else hull.x0 - 2, hull.y, beside)
        if 2 * planes.luma_floor >= (
            abs(held[0] - beside[0]) + abs(held[1] - beside[1]) + abs(held[2] - beside[2])
        ):
            return False
    return True


cdef bint is_hollow_body(
    const Planes* planes, const Bits* disturbed, const short* lefts, const short* rights, Rect box
) noexcept nogil:
    cdef int x, y, unseen = 0, height = height_of(box)
    cdef Run hull
    if height < LEAST_HEIGHT or width_of(box) > height:
        return False
    for y in range(box.y0, box.y1):
        hull = hull_at(lefts, rights, box, y)
        for x in range(hull.x0, hull.x1):
            unseen += not bit_at(disturbed, x, y) and holds_clothes(planes, hull, x)
    return unseen > LEAST_UNSEEN * height * height


cdef void guess_row(Planes* planes, Run hull) noexcept nogil:
    cdef int[3] beside
    cdef int x
    for x in range(hull.x0, hull.x1):
        if holds_clothes(planes, hull, x):
            read_model(
                planes, hull.x1 + 1 if 2 * x >= hull.x0 + hull.x1 else hull.x0 - 2, hull.y, beside
            )
            set_background(planes, x, hull.y, beside[0], beside[1], beside[2])


cdef void fill_hollows(
    Planes* planes, const Bits* disturbed, Blobs* blobs, Zones* guessed
) noexcept nogil:
    """`disturbed` is all that has been foreground since the model began. Adds to `guessed`."""
    cdef short[MAX_SIDE] lefts, rights
    cdef Blob* blob
    cdef int i, y
    find_blobs(disturbed, blobs)
    if blobs.count > MOST_BLOBS:
        return
    for i in range(blobs.count):
        blob = &blobs.items[i]
        if not blob.area or 3 * height_of(blob.box) < LEAST_HEIGHT:
            continue
        for y in range(planes.height):
            lefts[y], rights[y] = MAX_SIDE, 0
        gather_outline(blobs, blob, lefts, rights)
        if guessed.count == MAX_ZONES:
            return
        if is_hollow_body(planes, disturbed, lefts, rights, blob.box):
            guessed.boxes[guessed.count] = blob.box
            guessed.count += 1
            for y in range(blob.box.y0, blob.box.y1):
                guess_row(planes, hull_at(lefts, rights, blob.box, y))
