# The Gaussian mixture's updates, in fixed point.

cdef enum:
    WHITE = 255 << FRACTION
    HALF = 1 << FRACTION >> 1
    # A pixel matches a Gaussian within this many spreads: about 3.2 standard deviations.
    SPREADS = 4
    FIRST_SPREAD = 3 << FRACTION
    WIDEST_SPREAD = 14 << FRACTION
    # Each visit moves a spread by 1/16 and a weight by 1/32.
    SPREAD_RATE = 4
    WEIGHT_RATE = 5
    BACKGROUND_WEIGHT = FULL_WEIGHT * 3 // 10
    CHROMA_STEP = 3 << FRACTION


cdef inline int16_t magnitude(int16_t value) noexcept nogil:
    return max(value, <int16_t>-value)


cdef inline int16_t choose(int16_t mask, int16_t chosen, int16_t otherwise) noexcept nogil:
    return otherwise ^ ((chosen ^ otherwise) & mask)


cdef inline void publish(Planes* planes, int at) noexcept nogil:
    """Copy what detection needs of one tile's Gaussians into the byte planes."""
    cdef const Modes* modes = &planes.modes[at // TILE]
    cdef uint8_t[3][TILE] out
    cdef int16_t second, floor = planes.luma_floor
    cdef int i
    for i in range(TILE):
        second = choose(
            -<int16_t>(modes.weight[1][i] > BACKGROUND_WEIGHT), modes.mean[1][i], modes.mean[0][i]
        )
        out[0][i] = <int16_t>(modes.mean[0][i] + HALF) >> FRACTION
        out[1][i] = <int16_t>(second + HALF) >> FRACTION
        out[2][i] = max(<int16_t>(<int16_t>(modes.spread[0][i] * SPREADS) >> FRACTION), floor)
    memcpy(planes.expected + at, out[0], TILE)
    memcpy(planes.alternate + at, out[1], TILE)
    memcpy(planes.tolerance + at, out[2], TILE)


cdef inline int16_t pull(
    Modes* modes, int k, int i, int16_t value, int16_t floor, int16_t live, int16_t free, int rate
) noexcept nogil:
    """Move Gaussian k toward a value that it matches. Returns all ones if it still matches none."""
    cdef int16_t offset = value - modes.mean[k][i], spread = modes.spread[k][i]
    cdef int16_t size = magnitude(offset)
    cdef int16_t match = free & -<int16_t>(size <= max(<int16_t>(spread * SPREADS), floor))
    cdef int16_t gain = (match & FULL_WEIGHT) - modes.weight[k][i]
    modes.mean[k][i] += offset >> rate & match
    spread += <int16_t>(size - spread) >> SPREAD_RATE & match
    modes.spread[k][i] = min(spread, <int16_t>WIDEST_SPREAD)
    modes.weight[k][i] += gain >> WEIGHT_RATE & live
    return free & ~match


cdef inline void exchange(int16_t* a, int16_t* b, int16_t mask) noexcept nogil:
    cdef int16_t difference = (a[0] ^ b[0]) & mask
    a[0] ^= difference
    b[0] ^= difference


cdef inline void promote(Modes* modes, int k, int i) noexcept nogil:
    cdef int16_t heavier = -<int16_t>(modes.weight[k][i] > modes.weight[k - 1][i])
    exchange(&modes.mean[k][i], &modes.mean[k - 1][i], heavier)
    exchange(&modes.spread[k][i], &modes.spread[k - 1][i], heavier)
    exchange(&modes.weight[k][i], &modes.weight[k - 1][i], heavier)


cdef inline void learn_luma(Planes* planes, int at, const int16_t* live, int rate) noexcept nogil:
    cdef Modes* modes = &planes.modes[at // TILE]
    cdef uint8_t[TILE] luma
    cdef int16_t value, free, floor = planes.luma_floor << FRACTION
    cdef int i
    memcpy(luma, planes.luma + at, TILE)
    for i in range(TILE):
        value = luma[i] << FRACTION
        free = pull(modes, 0, i, value, floor, live[i], live[i], rate)
        free = pull(modes, 1, i, value, floor, live[i], free, rate)
        free = pull(modes, 2, i, value, floor, live[i], free, rate)
        modes.mean[2][i] = choose(free, value, modes.mean[2][i])
        modes.spread[2][i] = choose(free, FIRST_SPREAD, modes.spread[2][i])
        modes.weight[2][i] = choose(free, FULL_WEIGHT >> WEIGHT_RATE, modes.weight[2][i])
        promote(modes, 2, i)
        promote(modes, 1, i)
    publish(planes, at)


cdef inline void learn_chroma(Planes* planes, int at, const int16_t* live, int rate) noexcept nogil:
    """Colour has one mean, whose capped steps make it a running median."""
    cdef int16_t* mean = planes.chroma_mean + at
    cdef uint8_t[TILE] chroma
    cdef int16_t step
    cdef int i
    memcpy(chroma, planes.chroma + at, TILE)
    for i in range(TILE):
        step = <int16_t>((chroma[i] << FRACTION) - mean[i]) >> rate
        mean[i] += min(max(step, <int16_t>-CHROMA_STEP), <int16_t>CHROMA_STEP) & live[i]
        chroma[i] = <int16_t>(mean[i] + HALF) >> FRACTION
    memcpy(planes.expected_chroma + at, chroma, TILE)


cdef inline void learn_pair(Planes* planes, const Bits* frozen, int pair, int rate) noexcept nogil:
    cdef int16_t[TILE] live
    cdef uint64_t held
    cdef int tile, at, i, group
    for tile in range(frozen.stride):
        at = 2 * pair * planes.stride + tile * TILE
        held = frozen.words[at // TILE] | frozen.words[at // TILE + frozen.stride]
        memset(live, 255, sizeof(live))
        if held:
            for group in range(HALF_TILE):
                if held >> 2 * group & 3:
                    live[2 * group] = live[2 * group + 1] = 0
        for i in range(2):
            learn_luma(planes, at + i * planes.stride, live, rate)
        if planes.coloured:
            learn_chroma(planes, pair * planes.stride + tile * TILE, live, rate)


cdef void learn(Planes* planes, const Bits* frozen, int pair, int rate) noexcept nogil:
    """Update one pair of rows, but for the frozen pixels. Means move by 1 / 2 ** rate."""
    # A constant shift keeps the lanes 16 bits wide.
    if rate == 1:
        learn_pair(planes, frozen, pair, 1)
    else:
        learn_pair(planes, frozen, pair, 3)


cdef void seed(Planes* planes) noexcept nogil:
    """Start every pixel from the picture, with more tolerance on edges, which shimmer."""
    cdef Modes* modes
    cdef const uint8_t* luma
    cdef uint8_t[TILE] value, slope
    cdef ptrdiff_t i, row = planes.stride
    cdef int tile, size = planes.stride * ((planes.height + 1) // 2)
    for tile in range(2 * size // TILE):
        modes, luma = &planes.modes[tile], planes.luma + tile * TILE
        for i in range(TILE):
            value[i] = luma[i]
            slope[i] = max(
                distance(luma[i - 1], luma[i + 1]), distance(luma[i - row], luma[i + row])
            )
        memset(modes, 0, sizeof(Modes))
        for i in range(TILE):
            modes.mean[0][i] = modes.mean[1][i] = modes.mean[2][i] = value[i] << FRACTION
            modes.spread[0][i] = FIRST_SPREAD * 2 // 3 + 2 * slope[i]
            modes.weight[0][i] = FULL_WEIGHT
        publish(planes, tile * TILE)
    memcpy(planes.expected_chroma, planes.chroma, size)
    cdef int16_t* mean = planes.chroma_mean
    cdef const uint8_t* chroma = planes.chroma
    for i in range(size):
        mean[i] = chroma[i] << FRACTION


cdef void expose(Planes* planes, int gain, int offset) noexcept nogil:
    """Add mean * gain / 65536 + offset to every mean; the gain is within a half."""
    cdef int16_t* mean
    cdef int16_t value, slope = gain, lift = offset
    cdef int tile, i
    for tile in range(planes.stride // TILE * planes.height):
        mean = <int16_t*>planes.modes[tile].mean
        for i in range(3 * TILE):
            value = mean[i] + <int16_t>(mean[i] * slope >> 16) + lift
            mean[i] = min(max(value, <int16_t>0), <int16_t>WHITE)
        publish(planes, tile * TILE)
