# Which pixels differ from the background. A cheap test passes over quiet tiles.

cdef enum:
    # Pairs of rows.
    AHEAD = 4


cdef inline uint8_t distance(uint8_t a, uint8_t b) noexcept nogil:
    return max(a, b) - min(a, b)


cdef inline uint8_t capped_sum(uint8_t a, uint8_t b) noexcept nogil:
    return a + min(b, <uint8_t>~a)


cdef inline uint8_t flag(bint condition) noexcept nogil:
    return -<uint8_t>condition


cdef inline bint is_busy(const Planes* planes, int at, int chroma_at) noexcept nogil:
    """Whether the first row of a pair differs. The second is not read, to spare memory traffic."""
    cdef const uint8_t* luma = planes.luma + at
    cdef const uint8_t* expected = planes.expected + at
    cdef const uint8_t* tolerance = planes.tolerance + at
    cdef const uint8_t* chroma = planes.chroma + chroma_at
    cdef const uint8_t* expected_chroma = planes.expected_chroma + chroma_at
    cdef uint8_t chroma_limit = planes.chroma_floor - planes.chroma_floor // 4
    cdef uint8_t[TILE] unlike
    cdef ptrdiff_t i
    for i in range(TILE):
        unlike[i] = flag(distance(luma[i], expected[i]) > tolerance[i])
        unlike[i] |= flag(distance(chroma[i], expected_chroma[i]) > chroma_limit)
    # A lone column would not survive the median filter, unless it continues in the next tile.
    cdef uint64_t columns = pack_flags(unlike)
    return count_bits(columns) + (columns & 1) + (columns >> 63) > 1


cdef inline uint64_t compare_chroma(
    const Planes* planes, int at, int chroma_at, uint8_t* change
) noexcept nogil:
    """Write each pixel's change of colour; return those that dimming alone does not explain."""
    cdef const uint8_t* luma = planes.luma + at
    cdef const uint8_t* expected = planes.expected + at
    cdef const uint8_t* chroma = planes.chroma + chroma_at
    cdef const uint8_t* expected_chroma = planes.expected_chroma + chroma_at
    cdef uint16_t[HALF_TILE] pairs
    cdef uint8_t[TILE] tinted
    cdef int16_t now, before, cross, limit = planes.chroma_floor // 4 + 1
    cdef uint16_t both
    cdef int i
    for i in range(TILE):
        (<uint8_t*>pairs)[i] = distance(chroma[i], expected_chroma[i])
        now, before = luma[i] >> 1, expected[i] >> 1
        cross = <int16_t>(chroma[i] - 128) * before - <int16_t>(expected_chroma[i] - 128) * now
        tinted[i] = flag(max(cross, <int16_t>-cross) > <int16_t>(limit * before))
    for i in range(HALF_TILE):
        both = (pairs[i] & 255) + (pairs[i] >> 8)
        pairs[i] = min(both, <uint16_t>255) * 257
    memcpy(change, pairs, TILE)
    cdef uint64_t lanes = pack_flags(tinted)
    return ((lanes | lanes >> 1) & 0x5555555555555555ULL) * 3


cdef inline void classify(
    const Planes* planes,
    int at,
    const uint8_t* colour_change,
    uint64_t tinted,
    const Bits* watched,
    Changes* changes,
) noexcept nogil:
    cdef const uint8_t* luma = planes.luma + at
    cdef const uint8_t* previous = planes.previous + at
    cdef const uint8_t* expected = planes.expected + at
    cdef const uint8_t* alternate = planes.alternate + at
    cdef const uint8_t* tolerance = planes.tolerance + at
    cdef uint8_t luma_floor = planes.luma_floor, chroma_floor = planes.chroma_floor
    cdef uint8_t[TILE] changed, dimmed, faint, smooth, stirred
    cdef uint8_t limit, own, left, right, up, down, most, least, strength, unlike, recurring
    cdef ptrdiff_t i, row = planes.stride
    for i in range(TILE):
        limit = max(tolerance[i], luma_floor)
        own = distance(luma[i], expected[i])
        left = distance(luma[i - 1], expected[i - 1])
        right = distance(luma[i + 1], expected[i + 1])
        up = distance(luma[i - row], expected[i - row])
        down = distance(luma[i + row], expected[i + row])
        most = max(max(left, right), max(up, down))
        least = min(min(left, right), min(up, down))
        unlike = flag(own > limit) | flag(
            colour_change[i] > capped_sum(chroma_floor, tolerance[i] >> 2)
        )
        recurring = flag(alternate[i] != 0) & flag(distance(luma[i], alternate[i]) <= limit)
        # A blurred outline is cut at 3/8 of its step, so that contrast does not fatten a body.
        strength = capped_sum(own, colour_change[i])
        changed[i] = unlike & ~recurring & flag(
            strength >= mean_of(most >> 1, most >> 2)
        )
        dimmed[i] = flag(luma[i] < expected[i]) & flag(own <= luma[i])
        faint[i] = flag(own <= <uint8_t>(expected[i] >> 3))
        smooth[i] = flag(<uint8_t>(most - least) <= <uint8_t>(limit - (limit >> 2)))
        stirred[i] = flag(distance(luma[i], previous[i]) > limit)
    cdef int word = at // TILE
    cdef uint64_t found = pack_flags(changed) & watched.words[word]
    cdef uint64_t shade = found & pack_flags(dimmed) & ~tinted
    # Any body dims the floor and walls near it a little.
    found &= ~(shade & pack_flags(faint))
    shade &= found
    changes.changed.words[word] = found
    changes.shade.words[word] = shade
    changes.soft.words[word] = shade & pack_flags(smooth)
    if changes.stirred.words:
        changes.stirred.words[word] = found & pack_flags(stirred)
        memcpy(planes.previous + at, luma, TILE)


cdef inline void fetch_test(const Planes* planes, int at, int chroma_at) noexcept nogil:
    prefetch(planes.expected + at)
    prefetch(planes.tolerance + at)
    prefetch(planes.expected_chroma + chroma_at)


cdef inline void fetch_rest(const Planes* planes, int at) noexcept nogil:
    prefetch(planes.alternate + at)
    prefetch(planes.previous + at)
    at += planes.stride
    prefetch(planes.expected + at)
    prefetch(planes.tolerance + at)
    prefetch(planes.alternate + at)
    prefetch(planes.previous + at)


cdef void detect(const Planes* planes, const Bits* watched, Changes* changes) noexcept nogil:
    cdef uint8_t[TILE] colour_change
    cdef uint64_t tinted = 0
    cdef uint8_t[MOST_TILES] below
    cdef bint busy
    cdef int pair, tile, row, at, chroma_at, pairs = (planes.height + 1) // 2
    cdef int ahead = AHEAD * planes.stride
    cdef size_t size = 8 * watched.stride * (watched.height + 1)
    memset(colour_change, 0, TILE)
    memset(changes.changed.words, 0, size)
    memset(changes.shade.words, 0, size)
    memset(changes.soft.words, 0, size)
    if changes.stirred.words:
        memset(changes.stirred.words, 0, size)
    for pair in range(pairs):
        # An unread row may be the top of whatever is below it, so the test runs a pair ahead.
        for tile in range(watched.stride):
            chroma_at = pair * planes.stride + tile * TILE
            at = chroma_at + pair * planes.stride
            busy = below[tile] if pair else is_busy(planes, at, chroma_at)
            below[tile] = pair + 1 < pairs and is_busy(
                planes, at + 2 * planes.stride, chroma_at + planes.stride
            )
            # Rows are skipped and planes are many, so the CPU does not foresee these reads.
            if pair + AHEAD < pairs:
                fetch_test(planes, at + 2 * ahead, chroma_at + ahead)
            if below[tile]:
                fetch_rest(planes, at + 2 * planes.stride)
            if not (busy or below[tile]):
                continue
            if planes.coloured:
                tinted = compare_chroma(planes, at, chroma_at, colour_change)
            for row in range(not busy, 2):
                classify(planes, at + row * planes.stride, colour_change, tinted, watched, changes)
