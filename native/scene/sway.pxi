# Undoes a sway of a few pixels and rolling bands, so that the picture fits its background again.

cdef enum:
    MOST_SWAY = 8
    BAND_PROBES = 31

cdef float DEEPEST_BAND = 0.16


cdef int misfit(
    const Planes* planes, const int* points, int count, int shift, int give_up
) noexcept nogil:
    cdef int i, k, at, own, total = 0, row = planes.stride
    cdef int[5] around = [0, -1, 1, -row, row]
    for i in range(count):
        own = 0
        for k in range(5):
            at = points[i] + around[k]
            own += abs(planes.luma[at + shift] - planes.expected[at])
        # A point that someone covers must not outvote the rest.
        total += min(own, 150)
        if total >= give_up:
            break
    return total


cdef void shift_plane(uint8_t* plane, int stride, int height, int shift) noexcept nogil:
    """Move every byte back by `shift`. A few at the edges come from the wrong side."""
    if shift > 0:
        memmove(plane, plane + shift, stride * height - shift)
    elif shift < 0:
        memmove(plane - shift, plane, stride * height + shift)


cdef void steady(
    Planes* planes, const Anchors* anchors, const Bits* watched, const Bits* occupied
) noexcept nogil:
    """Shift the picture by whole pixels to where its sharpest points were."""
    cdef int reach = min(2 + min(planes.width, planes.height) // 140, <int>MOST_SWAY)
    cdef int[ANCHORS] points
    cdef int cell, x, y, dx, dy, cost, count = 0, unlike = 0, right = 0, down = 0
    for cell in range(ANCHORS):
        x, y = anchors.x[cell], anchors.y[cell]
        if reach < x < planes.width - reach - 1 and reach < y < planes.height - reach - 1:
            if is_usable(anchors, cell, planes, watched, occupied):
                points[count] = y * planes.stride + x
                unlike += is_unlike(planes, points[count])
                count += 1
    if count < 12 or 5 * unlike < count:
        return
    cdef int best = misfit(planes, points, count, 0, 1 << 30) * 3 // 4
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            cost = misfit(planes, points, count, dy * planes.stride + dx, best)
            if cost < best:
                best, right, down = cost, dx, dy
    if not (right or down):
        return
    shift_plane(planes.luma, planes.stride, planes.height, down * planes.stride + right)
    shift_plane(
        planes.chroma, planes.stride, (planes.height + 1) // 2,
        down // 2 * planes.stride + right // 2 * 2,
    )
    # The rim that the sway brought into view is unknown, so it shows the background.
    for y in range(planes.height):
        x = y * planes.stride
        if not 0 <= y + down < planes.height:
            memcpy(planes.luma + x, planes.expected + x, planes.width)
        x += planes.width - right if right > 0 else 0
        memcpy(planes.luma + x, planes.expected + x, abs(right))


cdef float row_gain(const Planes* planes, const Bits* occupied, int y) noexcept nogil:
    """The median of how much brighter than its background a row is, if nearly all of it agrees."""
    cdef float[BAND_PROBES] gains
    cdef float gain
    cdef int i, k, x, count = 0
    for i in range(BAND_PROBES):
        x = (2 * i + 1) * planes.width // (2 * BAND_PROBES)
        if not bit_at(occupied, x, y):
            x += y * planes.stride
            gain = <float>(planes.luma[x] - planes.expected[x]) / (planes.expected[x] + 4)
            k, count = count, count + 1
            while k and gains[k - 1] > gain:
                gains[k], k = gains[k - 1], k - 1
            gains[k] = gain
    if count < 8 or fabsf(gains[count // 2]) > 1.5 * DEEPEST_BAND:
        return 0
    return gains[count // 2]


cdef bint is_banded(const Lighting* lighting) noexcept nogil:
    """Whether whole rows of probes are brighter and darker by turns, as under mains light."""
    cdef int row, sign, last = 0, turns = 0
    for row in range(PROBE_ROWS):
        sign = (lighting.row_vote[row] > PROBE_COLUMNS // 2) - (
            lighting.row_vote[row] < -PROBE_COLUMNS // 2
        )
        turns += sign * last < 0
        last = sign or last
    return turns >= 2


cdef void flatten_bands(Planes* planes, const Bits* occupied) noexcept nogil:
    cdef uint8_t* row
    cdef uint16_t scale = 128
    cdef int x, y, width = planes.width
    for y in range(planes.height):
        if y % (1 + planes.height // 150) == 0:
            scale = lrintf(128 / (1 + row_gain(planes, occupied, y)))
        row = planes.luma + y * planes.stride
        for x in range(width):
            row[x] = min(<uint16_t>(row[x] * scale + 64) >> 7, 255)
