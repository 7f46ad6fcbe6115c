"""Tells shadows from grey clothes. Both only darken the background, so shape has to decide."""

from libc.stdint cimport uint64_t

from edgegait._native.bitmask cimport count_in_run, erase_run, is_empty, span_in, widened
from edgegait._native.blobs cimport Blob, find_remains
from edgegait._native.shapes cimport Run, height_of, width_of

# The lowest share of a body, where its shadow on the floor joins it.
cdef float FLOOR_SHARE = 0.2
cdef int LEAST_AREA = 8


cdef inline uint64_t flood_right(uint64_t seeds, uint64_t passable) noexcept nogil:
    """The runs of `passable` whose first bit is a seed: adding carries along them."""
    return passable & ~(passable + (seeds & passable))


cdef inline uint64_t flood_left(uint64_t seeds, uint64_t passable) noexcept nogil:
    cdef int step
    seeds &= passable
    for step in range(6):
        seeds |= passable & seeds >> (1 << step)
        passable &= passable >> (1 << step)
    return seeds


cdef void drop_soft_shadows(Evidence* evidence) noexcept nogil:
    """Remove shade that can be reached along its row from the background without a sharp step."""
    cdef int stride = evidence.changed.stride, y, word
    cdef uint64_t* changed
    cdef const uint64_t* soft
    cdef uint64_t outside
    for y in range(evidence.changed.height):
        if is_empty(&evidence.soft, y):
            continue
        changed = evidence.changed.words + y * stride
        soft = evidence.soft.words + y * stride
        for word in range(stride):
            if soft[word]:
                outside = ~changed[word] << 1 | (~changed[word - 1] >> 63 if word else 0)
                changed[word] &= ~flood_right(outside, soft[word])
        for word in range(stride - 1, -1, -1):
            if soft[word]:
                outside = ~changed[word] >> 1
                outside |= ~changed[word + 1] << 63 if word + 1 < stride else 0
                changed[word] &= ~flood_left(outside, soft[word])


cdef bint drop_floor_shadow(const Bits* shade, const Blob* blob, Bits* mask) noexcept nogil:
    cdef int height = height_of(blob.box)
    cdef int floor_top = blob.box.y1 - <int>(FLOOR_SHARE * height)
    cdef int i, word, at, legs = 0, shaded_legs = 0, shaded_floor = 0, first = blob.run_count
    cdef uint64_t dropped, any_dropped = 0
    cdef Run run
    for i in range(blob.run_count - 1, -1, -1):
        run = blob.runs[i]
        if run.y >= floor_top:
            shaded_floor += count_in_run(shade, run)
            first = i
        elif run.y >= floor_top - height // 4:
            legs += run.x1 - run.x0
            shaded_legs += count_in_run(shade, run)
        else:
            break
    # The blurred rim of a dark leg is shade too, but too little to matter.
    if 25 * shaded_floor < blob.area:
        return False
    for i in range(first, blob.run_count):
        run = blob.runs[i]
        at = run.y * mask.stride
        for word in range(run.x0 >> 6, (run.x1 + 63) >> 6):
            dropped = shade.words[at + word] & span_in(word, run.x0, run.x1)
            # Legs that look like shade hang from the body above; a shadow beside them does not.
            if 5 * shaded_legs > legs:
                dropped &= ~widened(mask.words + at - mask.stride, word, mask.stride)
            mask.words[at + word] &= ~dropped
            any_dropped |= dropped
    return any_dropped != 0


cdef void drop_floor_shadows(const Evidence* evidence, Blobs* blobs, Bits* mask) noexcept nogil:
    """Remove the shade round each blob's feet."""
    cdef Blob* blob
    cdef int i, count = blobs.count
    for i in range(count):
        blob = &blobs.items[i]
        if height_of(blob.box) >= 24 and drop_floor_shadow(&evidence.shade, blob, mask):
            find_remains(mask, blobs, blob)


cdef bint is_clutter(const Bits* shade, const Blob* blob) noexcept nogil:
    cdef int i, shaded = 0, width = width_of(blob.box)
    if blob.area < LEAST_AREA:
        return True
    if width < 2 * height_of(blob.box):
        return False
    for i in range(blob.run_count):
        shaded += count_in_run(shade, blob.runs[i])
    return 7 * blob.area < width * width or 3 * shaded > 2 * blob.area


cdef void drop_clutter(const Evidence* evidence, Blobs* blobs, Bits* mask) noexcept nogil:
    """Remove specks, and flat streaks such as a swaying tape or a shadow apart from its owner."""
    cdef int i, k, kept = 0
    for i in range(blobs.count):
        if is_clutter(&evidence.shade, &blobs.items[i]):
            for k in range(blobs.items[i].run_count):
                erase_run(mask, blobs.items[i].runs[k])
        else:
            blobs.items[kept] = blobs.items[i]
            kept += 1
    blobs.count = kept
