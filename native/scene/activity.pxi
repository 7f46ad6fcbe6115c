# Where the picture differs from its background, and for how long that has lain still, in cells.

cdef enum:
    CELL = 8
    # Fewer changed pixels in a cell are noise, or the shimmer of an edge.
    LEAST_CHANGED = 10
    LEAST_STIRRED = 4

# What has not stirred for this long, and is no person, is background.
cdef float REJECTED_SECONDS = 0.5
# A cell that differs this often with nobody in it, as leaves do, is restless.
cdef float RESTLESS_SHARE = 0.3
cdef float RESTLESS_SECONDS = 4


cdef struct Activity:
    # Pixels in each cell. A row holds eight cells for each word of a mask.
    uint8_t* changed
    uint8_t* stirred
    float* still_seconds
    float* restlessness
    int stride
    Bits active
    bint is_empty
    Blobs regions


cdef Activity new_activity(Arena arena, int width, int height) except *:
    cdef int stride = (width + 63) // 64 * 8, rows = (height + CELL - 1) // CELL
    cdef int columns = (width + CELL - 1) // CELL
    return Activity(
        <uint8_t*>arena.take(stride * rows),
        <uint8_t*>arena.take(stride * rows),
        <float*>arena.take(sizeof(float) * stride * rows),
        <float*>arena.take(sizeof(float) * stride * rows),
        stride,
        new_bits(arena, columns, rows),
        True,
        new_blobs(arena, columns, rows),
    )


cdef inline uint64_t count_by_byte(uint64_t bits) noexcept nogil:
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL


cdef void count_cells(const Bits* bits, uint8_t* cells) noexcept nogil:
    cdef uint64_t* counts
    cdef const uint64_t* row
    cdef Py_ssize_t y, word, stride = bits.stride
    memset(cells, 0, 8 * stride * ((bits.height + CELL - 1) // CELL))
    for y in range(bits.height):
        counts, row = <uint64_t*>cells + y // CELL * stride, bits.words + y * stride
        for word in range(stride):
            counts[word] += count_by_byte(row[word])


cdef void note_activity(Activity* activity, const Changes* changes, float elapsed) noexcept nogil:
    cdef const uint8_t* changed = activity.changed
    cdef const uint8_t* stirred = activity.stirred
    cdef float* still_seconds = activity.still_seconds
    cdef uint8_t most = 0
    cdef int at
    count_cells(&changes.changed, activity.changed)
    count_cells(&changes.stirred, activity.stirred)
    for at in range(activity.stride * activity.active.height):
        most = max(most, changed[at])
        still_seconds[at] = (still_seconds[at] + elapsed) * (
            (stirred[at] < LEAST_STIRRED) & (changed[at] > 0)
        )
    activity.is_empty = most < LEAST_CHANGED


cdef inline int next_changed(const Activity* activity, int x, int y) noexcept nogil:
    """The first cell after `x` in a row that has any change, or -1. Eight are tested at once."""
    cdef const uint64_t* row = <const uint64_t*>(activity.changed + y * activity.stride)
    cdef uint64_t cells
    x += 1
    while x < activity.stride:
        if cells := row[x >> 3] >> 8 * (x & 7):
            return x + lowest_bit(cells) // 8
        x = (x | 7) + 1
    return -1


cdef void find_regions(
    Activity* activity, const Bits* occupied, float elapsed, bint restless_too
) noexcept nogil:
    cdef float rate = min(elapsed / RESTLESS_SECONDS, 0.1), fade = expf(-elapsed / RESTLESS_SECONDS)
    cdef int x, y, at
    cdef float* restlessness = activity.restlessness
    for at in range(activity.stride * activity.active.height if elapsed else 0):
        restlessness[at] *= fade * (restlessness[at] > <float>0.01)
    clear(&activity.active)
    for y in range(activity.active.height):
        x = -1
        while (x := next_changed(activity, x, y)) >= 0:
            at = y * activity.stride + x
            if activity.changed[at] < LEAST_CHANGED // 3:
                continue
            if elapsed and not bit_at(occupied, CELL * x, CELL * y):
                activity.restlessness[at] += rate
            if activity.changed[at] >= LEAST_CHANGED and (
                restless_too or activity.restlessness[at] < RESTLESS_SHARE
            ):
                activity.active.words[y * activity.active.stride + (x >> 6)] |= 1ULL << (x & 63)
    find_blobs(&activity.active, &activity.regions)


cdef bint is_rejected(const Activity* activity, int x, int y) noexcept nogil:
    """The plain middle of a moving body is still too, so the cells around must agree."""
    cdef int near_x, near_y, at
    for near_y in range(max(y - 1, 0), min(y + 2, activity.active.height)):
        for near_x in range(max(x - 1, 0), min(x + 2, activity.active.width)):
            at = near_y * activity.stride + near_x
            if activity.changed[at] >= LEAST_CHANGED // 2:
                if activity.still_seconds[at] < REJECTED_SECONDS:
                    return False
    return True


cdef void absorb_rejected(Activity* activity, Planes* planes, const Bits* occupied) noexcept nogil:
    cdef int x, y, row, at
    cdef Run run
    for y in range(activity.active.height):
        x = -1
        while (x := next_changed(activity, x, y)) >= 0:
            at = y * activity.stride + x
            if activity.still_seconds[at] < REJECTED_SECONDS:
                continue
            if not bit_at(occupied, CELL * x, CELL * y) and is_rejected(activity, x, y):
                activity.still_seconds[at] = 0
                for row in range(CELL * y, min(CELL * (y + 1), planes.height)):
                    run = Run(row, CELL * x, min(CELL * (x + 1), planes.width))
                    if not count_in_run(occupied, run):
                        absorb(planes, run)


cdef void measure_box(const Activity* activity, Box box, float* out) noexcept nogil:
    """The middle of the changes about an upper body; its shares changed, stirred and restless."""
    cdef float height = box.y1 - box.y0, total = 0, moment = 0, changed = 0, stirred = 0, inside
    cdef float left = box.x0 - 0.1 * height, right = box.x1 + 0.1 * height, near
    cdef Rect cells = rect_in(
        Box(left / CELL - 0.5, box.y0 / CELL, right / CELL + 0.5, box.y1 / CELL),
        activity.active.width,
        activity.active.height,
    )
    cdef int x, y, at
    out[3] = 0
    for y in range(cells.y0, cells.y1):
        for x in range(cells.x0, cells.x1):
            at = y * activity.stride + x
            inside = max(min(box.x1, CELL * (x + 1)) - max(box.x0, CELL * x), 0) / CELL
            changed += inside * activity.changed[at]
            stirred += inside * activity.stirred[at]
            out[3] += inside * activity.restlessness[at] * CELL * CELL / max(area_of(box), 1)
            if CELL * y < box.y0 + 0.55 * height:
                near = activity.changed[at] * (min(right, CELL * (x + 1)) - max(left, CELL * x))
                total += max(near, 0)
                moment += max(near, 0) * CELL * (x + 0.5)
    out[0] = moment / total if total > 0 else (box.x0 + box.x1) / 2
    out[1], out[2] = changed / max(area_of(box), 1), stirred / max(area_of(box), 1)


cdef void measure_colours(const Planes* planes, Box box, float* out) noexcept nogil:
    """The mean colour of each band of a strip, from a grid of points that favours the changed."""
    cdef int band, row, column, x, y, at, chroma_at, u = 128, v = 128, change
    cdef float weight, total
    for band in range(BANDS):
        total = out[3 * band] = out[3 * band + 1] = out[3 * band + 2] = 0
        for row in range(4):
            y = <int>(box.y0 + (box.y1 - box.y0) * (0.04 + 0.75 * (4 * band + row + 0.5) / 24))
            y = min(max(y, 0), planes.height - 1)
            for column in range(6):
                x = <int>(box.x0 + (box.x1 - box.x0) * (column + 0.5) / 6)
                x = min(max(x, 0), planes.width - 1)
                at, chroma_at = y * planes.stride + x, chroma_index(planes, x, y)
                change = abs(planes.luma[at] - planes.expected[at])
                if planes.coloured:
                    u, v = planes.chroma[chroma_at], planes.chroma[chroma_at + 1]
                    change += abs(u - planes.expected_chroma[chroma_at])
                    change += abs(v - planes.expected_chroma[chroma_at + 1])
                weight = 2 + min(change, 14)
                total += weight
                out[3 * band] += weight * planes.luma[at]
                out[3 * band + 1] += weight * u
                out[3 * band + 2] += weight * v
        for column in range(3):
            out[3 * band + column] /= total
