# Tells a camera that moved from a change of light or a crowd: edges shift, and none stay put.

cdef enum:
    ANCHOR_COLUMNS = 16
    ANCHOR_ROWS = 12
    ANCHORS = 16 * 12


cdef struct Anchors:
    # The sharpest point of the background in each cell, and its contrast.
    short[ANCHORS] x
    short[ANCHORS] y
    short[ANCHORS] contrast
    int next_refresh


cdef enum:
    # Anchors vote in a grid of regions, so that one large walker cannot outvote the scene.
    REGION_SIDE = 4
    REGIONS = 16
    FEWEST_REGIONS = 5


cdef enum Verdict:
    FIRM
    DOUBTFUL
    SHIFTED


cdef inline int reach_in(const Planes* planes) noexcept nogil:
    return 2 + min(planes.width, planes.height) // 700


cdef inline int slope(const unsigned char* at, int step) noexcept nogil:
    return abs((at + step)[0] - (at - step)[0])


cdef void choose_anchors(Anchors* anchors, const Planes* planes, int count) noexcept nogil:
    """Refresh the next `count` anchors from the background."""
    cdef int reach = reach_in(planes), row = planes.stride
    cdef int width = planes.width - 2 * reach, height = planes.height - 2 * reach
    cdef int _, i, cell, x, y, contrast
    for _ in range(count):
        cell = anchors.next_refresh
        anchors.next_refresh = (cell + 1) % ANCHORS
        anchors.contrast[cell] = -1
        # Two diagonals cross nearly every edge in the cell.
        for i in range(64):
            x = reach + (cell % ANCHOR_COLUMNS * 32 + i // 2) * width // (ANCHOR_COLUMNS * 32)
            y = cell // ANCHOR_COLUMNS * 32 + (i // 2 if i % 2 else 31 - i // 2)
            y = reach + y * height // (ANCHOR_ROWS * 32)
            # Alternate cells look for upright and level edges, which see pans and tilts.
            contrast = slope(planes.expected + y * row + x, row if is_level(cell) else 1)
            if contrast > anchors.contrast[cell]:
                anchors.x[cell], anchors.y[cell], anchors.contrast[cell] = x, y, contrast


cdef inline bint is_level(int cell) noexcept nogil:
    return (cell + cell // ANCHOR_COLUMNS) % 2


cdef Verdict compare_patch(const Planes* planes, int centre) noexcept nogil:
    """Whether the patch differs from the background by more than a gain and an offset."""
    cdef int reach = reach_in(planes), dx, dy, at, now, before
    cdef long nows = 0, befores = 0, now_squares = 0, before_squares = 0, products = 0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            at = centre + reach * (dy * planes.stride + dx)
            now, before = planes.luma[at], planes.expected[at]
            # A highlight that has just clipped has lost its pattern, moved or not.
            if now >= 250 and before < 240:
                return DOUBTFUL
            nows += now
            befores += before
            now_squares += now * now
            before_squares += before * before
            products += now * before
    cdef double covariance = 9 * products - nows * befores
    cdef double now_variance = 9 * now_squares - nows * nows
    cdef double before_variance = 9 * before_squares - befores * befores
    cdef double likeness = covariance * abs(<long>covariance) / (now_variance * before_variance + 1)
    # A shift of faint texture, such as grass, makes no foreground and does no harm.
    cdef bint faint = now_variance + before_variance - 2 * covariance < 64 * planes.luma_floor ** 2
    if likeness > 0.9 and abs(planes.luma[centre] - planes.expected[centre]) < planes.luma_floor:
        return FIRM
    return DOUBTFUL if faint or likeness > 0.7 else SHIFTED


cdef inline bint is_usable(
    const Anchors* anchors, int cell, const Planes* planes, const Bits* watched,
    const Bits* occupied,
) noexcept nogil:
    return (
        2 * anchors.contrast[cell] >= 3 * planes.luma_floor
        and bit_at(watched, anchors.x[cell], anchors.y[cell])
        and not bit_at(occupied, anchors.x[cell], anchors.y[cell])
    )


cdef inline bint is_unlike(const Planes* planes, int at) noexcept nogil:
    return abs(planes.luma[at] - planes.expected[at]) > planes.luma_floor


cdef bint camera_moved(
    const Anchors* anchors, const Planes* planes, const Bits* watched, const Bits* occupied,
    bint young,
) noexcept nogil:
    cdef int[REGIONS] voters, shifted
    cdef int[2] edges = [0, 0], firm = [0, 0]
    cdef int[ANCHORS] usable
    cdef Verdict verdict
    cdef int i, cell, region, at, count = 0, unlike = 0, gone = 0, brighter = 0
    cdef int textured = 0, moved = 0, columns = 0, rows = 0
    for cell in range(ANCHORS):
        if is_usable(anchors, cell, planes, watched, occupied):
            usable[count] = cell
            count += 1
            unlike += is_unlike(planes, anchors.y[cell] * planes.stride + anchors.x[cell])
    if unlike < max(count // 8, FEWEST_REGIONS):
        return False

    memset(voters, 0, sizeof(voters))
    memset(shifted, 0, sizeof(shifted))
    for i in range(count):
        cell = usable[i]
        at = anchors.y[cell] * planes.stride + anchors.x[cell]
        verdict = compare_patch(planes, at)
        if verdict == SHIFTED:
            gone += 1
            brighter += planes.luma[at] > planes.expected[at]
        region = cell // ANCHOR_COLUMNS * REGION_SIDE // ANCHOR_ROWS * REGION_SIDE
        region += cell % ANCHOR_COLUMNS * REGION_SIDE // ANCHOR_COLUMNS
        voters[region] += 1
        shifted[region] += verdict == SHIFTED
        edges[is_level(cell)] += 1
        firm[is_level(cell)] += verdict == FIRM
    if 7 * firm[0] > edges[0] and 7 * firm[1] > edges[1]:
        return False
    # Edges that shift turn as much brighter as darker, but the streaks in a model only vanish.
    if young and 5 * brighter < gone:
        return False
    for region in range(REGIONS):
        textured += voters[region] > 0
        if 5 * shifted[region] > voters[region]:
            moved += 1
            columns |= 1 << region % REGION_SIDE
            rows |= 1 << region // REGION_SIDE
    # Before a plain wall the only anchors may be on a walker, who spans two columns at most.
    if count_bits(columns) < 3 or count_bits(rows) < 2:
        return False
    return moved >= FEWEST_REGIONS and 2 * moved >= textured
