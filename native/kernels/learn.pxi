# The Gaussian mixture's updates, in fixed point.

cdef enum:
    WHITE = 255 << FRACTION
    HALF = 1 << FRACTION >> 1
    # A pixel matches a Gaussian within this many spreads: about 3.2 standard deviations.
    SPREADS = 4
    FIRST_SPREAD = 3 << FRACTION
    WIDEST_SPREAD = 14 << FRACTION
    # Each visit moves a spread and a weight by 1/16.
    SPREAD_RATE = 4
    WEIGHT_RATE = 4
    PASSING_WEIGHT = FULL_WEIGHT // 10
    BACKGROUND_WEIGHT = FULL_WEIGHT * 3 // 10
    CHROMA_STEP = 4 << FRACTION

cdef uint16_t[16] BITS = [1 << bit for bit in range(16)]
cdef int16_t[TILE] ALL_LIVE = [-1 for _ in range(TILE)]


cdef inline int16_t magnitude(int16_t value) noexcept nogil:
    return max(value, <int16_t>-value)


cdef inline int16_t choose(int16_t mask, int16_t chosen, int16_t otherwise) noexcept nogil:
    return otherwise ^ ((chosen ^ otherwise) & mask)


cdef inline uint8_t as_byte(int16_t mean) noexcept nogil:
    return <int16_t>(mean + HALF) >> FRACTION


cdef inline uint8_t tolerance_of(int16_t spread, int16_t floor) noexcept nogil:
    return max(<int16_t>(<int16_t>(spread * SPREADS) >> FRACTION), floor)


cdef inline void publish(Planes* planes, int at) noexcept nogil:
    """Copy what detection needs of one tile's Gaussians into the byte planes."""
    cdef const Modes* modes = &planes.modes[at // TILE]
    cdef uint8_t[3][TILE] out
    cdef int16_t second, floor = planes.luma_floor
    cdef int i
    for i in range(TILE):
        second = max(modes.mean[1][i], <int16_t>(1 << FRACTION))
        out[0][i] = as_byte(modes.mean[0][i])
        out[1][i] = as_byte(second & -<int16_t>(modes.weight[1][i] > BACKGROUND_WEIGHT))
        out[2][i] = tolerance_of(modes.spread[0][i], floor)
    memcpy(planes.expected + at, out[0], TILE)
    memcpy(planes.alternate + at, out[1], TILE)
    memcpy(planes.tolerance + at, out[2], TILE)


cdef inline int16_t follow(
    Modes* modes, int k, int i, int16_t value, int16_t floor, int16_t free, int rate
) noexcept nogil:
    """Move Gaussian k toward a `free` value that it matches. Returns all ones if it did."""
    cdef int16_t offset = value - modes.mean[k][i], spread = modes.spread[k][i]
    cdef int16_t size = magnitude(offset)
    cdef int16_t match = free & -<int16_t>(size <= max(<int16_t>(spread * SPREADS), floor))
    modes.mean[k][i] += offset >> rate & match
    spread += <int16_t>(size - spread) >> SPREAD_RATE & match
    modes.spread[k][i] = min(spread, <int16_t>WIDEST_SPREAD)
    return match


cdef inline int16_t pull(
    Modes* modes, int k, int i, int16_t value, int16_t floor, int16_t live, int16_t free, int rate
) noexcept nogil:
    """Follow a value and reweigh. Returns all ones while it has matched no Gaussian."""
    cdef int16_t match = follow(modes, k, i, value, floor, free, rate)
    cdef int16_t gain = (match & FULL_WEIGHT) - modes.weight[k][i]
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
    cdef uint8_t[TILE] luma, mixed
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
        mixed[i] = flag(modes.weight[1][i] > PASSING_WEIGHT)
    planes.mixed[at // TILE] = pack_flags(mixed) != 0
    publish(planes, at)


cdef inline bint is_plain(const Planes* planes, int at, uint64_t held) noexcept nogil:
    """Whether a tile's first Gaussians explain it, but for a stray pixel of noise."""
    cdef const uint8_t* luma = planes.luma + at
    cdef const uint8_t* expected = planes.expected + at
    cdef const uint8_t* tolerance = planes.tolerance + at
    cdef uint8_t[TILE] unlike
    cdef int i
    for i in range(TILE):
        unlike[i] = flag(distance(luma[i], expected[i]) > tolerance[i])
    return not planes.mixed[at // TILE] and count_bits(pack_flags(unlike) & ~held) < 2


cdef inline void learn_plain(Planes* planes, int at, const int16_t* live, int rate) noexcept nogil:
    """The usual case touches a fifth of the state."""
    cdef Modes* modes = &planes.modes[at // TILE]
    cdef uint8_t[TILE] luma, tolerance
    cdef int16_t floor = planes.luma_floor
    cdef int i
    memcpy(luma, planes.luma + at, TILE)
    for i in range(TILE):
        follow(modes, 0, i, luma[i] << FRACTION, floor << FRACTION, live[i], rate)
        luma[i], tolerance[i] = as_byte(modes.mean[0][i]), tolerance_of(modes.spread[0][i], floor)
    memcpy(planes.expected + at, luma, TILE)
    memcpy(planes.tolerance + at, tolerance, TILE)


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
        chroma[i] = as_byte(mean[i])
    memcpy(planes.expected_chroma + at, chroma, TILE)


cdef inline void learn_pair(Planes* planes, const Bits* frozen, int pair, int rate) noexcept nogil:
    cdef int16_t[TILE] some
    cdef const int16_t* live
    cdef uint64_t held
    cdef const Modes* ahead
    cdef int tile, at, i, group, last_tile = frozen.stride * planes.height - 1
    for tile in range(frozen.stride):
        at = 2 * pair * planes.stride + tile * TILE
        held = frozen.words[at // TILE] | frozen.words[at // TILE + frozen.stride]
        live = ALL_LIVE
        if held:
            for group in range(TILE // 16):
                for i in range(16):
                    some[16 * group + i] = -<int16_t>(<uint16_t>(held >> 16 * group) & BITS[i] == 0)
            live = some
        for i in range(2):
            # The state is too large to stay in cache, and too scattered for the CPU to foresee.
            ahead = &planes.modes[min(at // TILE + 2 * frozen.stride, last_tile)]
            for group in range(2):
                prefetch(&ahead.mean[0][HALF_TILE * group])
                prefetch(&ahead.spread[0][HALF_TILE * group])
            if is_plain(planes, at, held):
                learn_plain(planes, at, live, rate)
            else:
                learn_luma(planes, at, live, rate)
            at += planes.stride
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
    memset(planes.mixed, 0, 2 * size // TILE)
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
    # A gain scales colour too.
    cdef uint8_t* expected = planes.expected_chroma
    mean = planes.chroma_mean
    for i in range(planes.stride * ((planes.height + 1) // 2) * planes.coloured):
        value = mean[i] + <int16_t>(<int16_t>(mean[i] - (128 << FRACTION)) * slope >> 16)
        mean[i] = min(max(value, <int16_t>0), <int16_t>WHITE)
        expected[i] = as_byte(mean[i])
