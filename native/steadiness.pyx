"""Tells a camera that moved from a change of light: edges shift, all over the picture."""

from libc.stdlib cimport abs
from libc.string cimport memset

from edgegait._native.bitmask cimport bit_at, count_bits

cdef enum:
    # Anchors vote in a grid of regions, so that one large walker cannot outvote the scene.
    REGION_SIDE = 4
    REGIONS = 16
    FEWEST_REGIONS = 5


cdef inline int reach_in(const Planes* planes) noexcept nogil:
    return 2 + min(planes.width, planes.height) // 700


cdef void choose_anchors(Anchors* anchors, const Planes* planes, int count) noexcept nogil:
    """Refresh the next `count` anchors from the background."""
    cdef int reach = reach_in(planes), row = planes.stride
    cdef int width = planes.width - 2 * reach, height = planes.height - 2 * reach
    cdef int _, i, cell, x, y, contrast
    cdef const unsigned char* at
    for _ in range(count):
        cell = anchors.next_refresh
        anchors.next_refresh = (cell + 1) % ANCHORS
        anchors.contrast[cell] = -1
        # Two diagonals cross nearly every edge in the cell.
        for i in range(64):
            x = reach + (cell % ANCHOR_COLUMNS * 32 + i // 2) * width // (ANCHOR_COLUMNS * 32)
            y = cell // ANCHOR_COLUMNS * 32 + (i // 2 if i % 2 else 31 - i // 2)
            y = reach + y * height // (ANCHOR_ROWS * 32)
            at = planes.expected + y * row + x
            contrast = abs(at[1] - (at - 1)[0]) + abs(at[row] - (at - row)[0])
            if contrast > anchors.contrast[cell]:
                anchors.x[cell], anchors.y[cell], anchors.contrast[cell] = x, y, contrast


cdef bint pattern_changed(const Planes* planes, int centre) noexcept nogil:
    """Whether the patch differs from the background by more than a gain and an offset."""
    cdef int reach = reach_in(planes), dx, dy, at, now, before
    cdef long nows = 0, befores = 0, now_squares = 0, before_squares = 0, products = 0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            at = centre + reach * (dy * planes.stride + dx)
            now, before = planes.luma[at], planes.expected[at]
            nows += now
            befores += before
            now_squares += now * now
            before_squares += before * before
            products += now * before
    cdef double covariance = 9 * products - nows * befores
    cdef double now_variance = 9 * now_squares - nows * nows
    cdef double before_variance = 9 * before_squares - befores * befores
    # A shift of faint texture, such as grass, makes no foreground and does no harm.
    if now_variance + before_variance - 2 * covariance < 81 * planes.luma_floor ** 2:
        return False
    return covariance <= 0 or covariance * covariance < 0.7 * now_variance * before_variance


cdef bint camera_moved(
    const Anchors* anchors, const Planes* planes, const Bits* watched, const Bits* occupied
) noexcept nogil:
    cdef int[REGIONS] voters, shifted
    cdef int cell, region, x, y, at, textured = 0, moved = 0, columns = 0, rows = 0
    memset(voters, 0, sizeof(voters))
    memset(shifted, 0, sizeof(shifted))
    for cell in range(ANCHORS):
        x, y = anchors.x[cell], anchors.y[cell]
        if anchors.contrast[cell] < 2 * planes.luma_floor:
            continue
        if bit_at(occupied, x, y) or not bit_at(watched, x, y):
            continue
        region = cell // ANCHOR_COLUMNS * REGION_SIDE // ANCHOR_ROWS * REGION_SIDE
        region += cell % ANCHOR_COLUMNS * REGION_SIDE // ANCHOR_COLUMNS
        at = y * planes.stride + x
        voters[region] += 1
        if 2 * abs(planes.luma[at] - planes.expected[at]) > planes.luma_floor:
            shifted[region] += pattern_changed(planes, at)
    for region in range(REGIONS):
        textured += voters[region] > 0
        if 3 * shifted[region] > voters[region]:
            moved += 1
            columns |= 1 << region % REGION_SIDE
            rows |= 1 << region // REGION_SIDE
    # Before a plain wall the only anchors may be on a walker, who spans two columns at most.
    if count_bits(columns) < 3 or count_bits(rows) < 2:
        return False
    return moved >= FEWEST_REGIONS and 5 * moved >= 3 * textured
