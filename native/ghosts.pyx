"""Finds foreground that is only uncovered background, where someone or something used to be.

A real object's outline is in the picture; a ghost's outline is in the background model.
"""

from libc.stdlib cimport abs

from edgegait._native.background cimport absorb
from edgegait._native.bitmask cimport bit_at, count_in_run, erase_run
from edgegait._native.blobs cimport Blob, find_blobs
from edgegait._native.planes cimport chroma_index
from edgegait._native.shapes cimport Run


cdef struct Outline:
    # Sums of the steps across the outline: in the picture, the model and their difference.
    int seen, remembered, difference
    # How many steps were measured, and how many led into other foreground instead.
    int count, blocked


cdef inline void cross(
    Outline* outline, const Planes* planes, const Bits* mask, int x, int y, int dx, int dy
) noexcept nogil:
    """Measure the step from a pixel to the background two pixels on, if that is background."""
    cdef int far_x = x + 2 * dx, far_y = y + 2 * dy
    if not (0 <= far_x < planes.width and 0 <= far_y < planes.height):
        return
    if bit_at(mask, x + dx, y + dy) or bit_at(mask, far_x, far_y):
        outline.blocked += dy == 0
        return
    cdef int inside = y * planes.stride + x, outside = far_y * planes.stride + far_x
    cdef int seen = planes.luma[inside] - planes.luma[outside]
    cdef int remembered = planes.expected[inside] - planes.expected[outside]
    outline.count += 1
    add_step(outline, seen, remembered)
    inside, outside = chroma_index(planes, x, y), chroma_index(planes, far_x, far_y)
    for dx in range(2):
        seen = planes.chroma[inside + dx] - planes.chroma[outside + dx]
        remembered = planes.expected_chroma[inside + dx] - planes.expected_chroma[outside + dx]
        add_step(outline, seen, remembered)


cdef inline void add_step(Outline* outline, int seen, int remembered) noexcept nogil:
    outline.seen += abs(seen)
    outline.remembered += abs(remembered)
    outline.difference += abs(seen - remembered)


cdef bint is_ghost(
    const Planes* planes, const Bits* mask, const Bits* people, bint early, const Blob* blob
) noexcept nogil:
    cdef Outline outline = Outline(0, 0, 0, 0, 0)
    cdef Run run
    cdef int i, on_person = 0
    for i in range(blob.run_count):
        run = blob.runs[i]
        on_person += count_in_run(people, run)
        cross(&outline, planes, mask, run.x0, run.y, -1, 0)
        cross(&outline, planes, mask, run.x1 - 1, run.y, 1, 0)
        cross(&outline, planes, mask, (run.x0 + run.x1) // 2, run.y, 0, -1)
        cross(&outline, planes, mask, (run.x0 + run.x1) // 2, run.y, 0, 1)
    if outline.count < 4 or 3 * outline.count < blob.run_count:
        return False
    # Part of a standing person must not be taken for a ghost: the error would eat inward.
    if 2 * on_person > blob.area:
        if early or 4 * outline.blocked < outline.count:
            return outline.remembered > 2 * outline.seen
        return outline.count > 40 and outline.remembered > 6 * outline.seen
    # A patch of light or shade has no outline at all: it fades into its surroundings.
    return (
        2 * outline.remembered > 3 * outline.seen
        or outline.difference < outline.count * planes.luma_floor
    )


cdef void clear_ghosts(
    Planes* planes,
    Evidence* evidence,
    Bits* mask,
    const Bits* people,
    bint early,
    Bits* still,
    Blobs* blobs,
) noexcept nogil:
    """Absorb the ghosts among the parts of `mask` that have not stirred.

    Only an `early` model is expected to hold ghosts that touch `people`.
    """
    cdef Blob* blob
    cdef Run run
    cdef int i, k
    for i in range(mask.stride * mask.height):
        still.words[i] = mask.words[i] & ~evidence.stirred.words[i]
    find_blobs(still, blobs)
    for i in range(blobs.count):
        blob = &blobs.items[i]
        if blob.area < 6 or not is_ghost(planes, mask, people, early, blob):
            blob.run_count = 0
    for i in range(blobs.count):
        blob = &blobs.items[i]
        for k in range(blob.run_count):
            run = blob.runs[k]
            erase_run(mask, run)
            # The blurred rim is part of the ghost, though the mask leaves it out.
            run.x0 -= run.x0 > 0 and not bit_at(mask, run.x0 - 1, run.y)
            run.x1 += run.x1 < planes.width and not bit_at(mask, run.x1, run.y)
            absorb(planes, run)
