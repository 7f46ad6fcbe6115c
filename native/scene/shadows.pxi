# Tells shadows from grey clothes. Both only darken the background, so shape has to decide.

# The lowest share of a body, where its shadow on the floor joins it.
cdef float FLOOR_SHARE = 0.2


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


cdef void drop_soft_shadows(Changes* changes) noexcept nogil:
    """Remove shade that can be reached along its row from the background without a sharp step."""
    cdef int stride = changes.changed.stride, y, word
    cdef uint64_t* changed
    cdef const uint64_t* soft
    cdef uint64_t outside
    for y in range(changes.changed.height):
        if is_empty(&changes.soft, y):
            continue
        changed = changes.changed.words + y * stride
        soft = changes.soft.words + y * stride
        for word in range(stride):
            if soft[word]:
                outside = ~changed[word] << 1 | (~changed[word - 1] >> 63 if word else 0)
                changed[word] &= ~flood_right(outside, soft[word])
        for word in range(stride - 1, -1, -1):
            if soft[word]:
                outside = ~changed[word] >> 1
                outside |= ~changed[word + 1] << 63 if word + 1 < stride else 0
                changed[word] &= ~flood_left(outside, soft[word])


cdef void drop_floor_shadow(
    const Bits* shade, const Run* runs, int count, Bits* mask
) noexcept nogil:
    """Remove the shade round the feet of the body whose runs these are."""
    cdef int bottom = runs[count - 1].y + 1, height = bottom - runs[0].y
    cdef int floor_top = bottom - <int>(FLOOR_SHARE * height)
    cdef int word, at, legs = 0, shaded_legs = 0, shaded_floor = 0, area = 0
    cdef uint64_t dropped
    cdef Run run
    for run in runs[:count]:
        area += run.x1 - run.x0
        if run.y >= floor_top:
            shaded_floor += count_in_run(shade, run)
        elif run.y >= floor_top - height // 4:
            legs += run.x1 - run.x0
            shaded_legs += count_in_run(shade, run)
    # The blurred rim of a dark leg is shade too, but too little to matter.
    if 25 * shaded_floor < area or height < 24:
        return
    for run in runs[:count]:
        at = run.y * mask.stride
        for word in range(run.x0 >> 6, (run.x1 + 63) >> 6 if run.y >= floor_top else 0):
            dropped = shade.words[at + word] & span_in(word, run.x0, run.x1)
            # Legs that look like shade hang from the body above; a shadow beside them does not.
            if 5 * shaded_legs > legs:
                dropped &= ~widened(mask.words + at - mask.stride, word, mask.stride)
            mask.words[at + word] &= ~dropped
