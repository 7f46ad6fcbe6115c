# Starts the background again after a change of light, without learning the people in view.

cdef struct Bridge:
    # The change of light on each side of a stretch of hidden pixels, and how far to trust it.
    float before, after, weight
    int start, end


cdef struct Relit:
    const Planes* planes
    const Bits* occupied
    # 0 for luma, then U and V; and that channel's picture and background.
    int channel
    const unsigned char* picture
    const unsigned char* expected
    # From 0, when the change is an offset, to 1, when it is a gain.
    float gain_share


cdef inline int index_of(Relit relit, int x, int y) noexcept nogil:
    if relit.channel:
        return chroma_index(relit.planes, x, y) + relit.channel - 1
    return y * relit.planes.stride + x


cdef inline float response(Relit relit, int level) noexcept nogil:
    """How strongly a grey level follows the change, beside mid-grey."""
    return max(1 + relit.gain_share * (level - 128) / 128, 0.2)


cdef inline bint is_inside(const Planes* planes, int x, int y) noexcept nogil:
    return 0 <= x < planes.width and 0 <= y < planes.height


cdef bint read_change(Relit relit, int x, int y, int dx, int dy, float* change) noexcept nogil:
    """The mean change of a few free pixels from here on; false if there are none."""
    cdef const Planes* planes = relit.planes
    cdef float total = 0, weight = 0
    cdef int _, at
    for _ in range(6):
        if not is_inside(planes, x, y) or bit_at(relit.occupied, x, y):
            break
        at = index_of(relit, x, y)
        total += relit.picture[at] - relit.expected[at]
        weight += response(relit, relit.expected[at])
        x, y = x + dx, y + dy
    change[0] = total / max(weight, 0.1)
    return weight > 0


cdef Bridge bridge_from(Relit relit, int x, int y, int dx, int dy) noexcept nogil:
    cdef Bridge bridge
    cdef bint has_before = read_change(relit, x - dx, y - dy, -dx, -dy, &bridge.before)
    bridge.start = x * dx + y * dy
    while is_inside(relit.planes, x, y) and bit_at(relit.occupied, x, y):
        x, y = x + dx, y + dy
    bridge.end = x * dx + y * dy
    cdef bint has_after = read_change(relit, x, y, dx, dy, &bridge.after)
    # Sides that agree have no border of light between them.
    cdef float doubt = 1 + fabsf(bridge.after - bridge.before)
    if not (has_before and has_after):
        bridge.before = bridge.after = bridge.before + bridge.after
        doubt = 4 if has_before or has_after else 100
    bridge.weight = 1 / (doubt * doubt * doubt)
    return bridge


cdef inline float change_at(Bridge bridge, int place) noexcept nogil:
    cdef float along = (place - bridge.start + 0.5) / (bridge.end - bridge.start)
    return bridge.weight * (bridge.before + along * (bridge.after - bridge.before))


cdef void relight_hidden(Relit relit, unsigned char* scene) noexcept nogil:
    cdef Bridge[MAX_SIDE] down
    cdef Bridge across = Bridge(0, 0, 0, 0, 0)
    cdef float change
    cdef int x, y, at
    for y in range(relit.planes.height):
        for x in range(0 if is_empty(relit.occupied, y) else relit.planes.width):
            if not bit_at(relit.occupied, x, y):
                continue
            if x == 0 or not bit_at(relit.occupied, x - 1, y):
                across = bridge_from(relit, x, y, 1, 0)
            if y == 0 or not bit_at(relit.occupied, x, y - 1):
                down[x] = bridge_from(relit, x, y, 0, 1)
            at = index_of(relit, x, y)
            change = change_at(across, x) + change_at(down[x], y)
            change *= response(relit, relit.expected[at]) / (across.weight + down[x].weight)
            scene[at] = lrintf(min(max(relit.expected[at] + change, 0), 255))


cdef void relight(Background* background, const Bits* occupied, Light light) noexcept nogil:
    """Behind people the old background stays, changed as the pixels beside and above them did."""
    cdef Planes* planes = &background.planes
    cdef Planes scene = planes[0]
    cdef float at_grey = 128 * light.gain + light.offset, gain_share = 0
    cdef int channel
    if fabsf(at_grey) > 1:
        gain_share = min(max(128 * light.gain / at_grey, 0), 1)
    scene.luma, scene.chroma = planes.previous, background.spare_chroma
    memcpy(scene.luma, planes.luma, planes.stride * planes.height)
    memcpy(scene.chroma, planes.chroma, planes.stride * ((planes.height + 1) // 2))
    relight_hidden(Relit(planes, occupied, 0, planes.luma, planes.expected, gain_share), scene.luma)
    for channel in range(1, 1 + 2 * planes.coloured):
        relight_hidden(
            Relit(planes, occupied, channel, planes.chroma, planes.expected_chroma, 0), scene.chroma
        )
    background.kernels.seed(&scene)
