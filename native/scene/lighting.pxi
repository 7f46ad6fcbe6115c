# The camera's noise and changes of light, read from a sparse grid of pixels.

cdef enum:
    PROBE_COLUMNS = 32
    PROBE_ROWS = 24
    PROBES = 32 * 24


cdef struct Lighting:
    # Standard deviations of the camera's noise; negative until measured.
    float luma_noise, chroma_noise
    # Each probe's last level, or 0 if it was not read.
    unsigned char[PROBE_ROWS][PROBE_COLUMNS] before
    # The probes that nobody covers in this frame.
    int count
    # How many of them changed colour just as the one before did.
    int tinted
    # For each row, how many more of them are brighter than darker.
    int[PROBE_ROWS] row_vote
    short[PROBES] column
    short[PROBES] level
    short[PROBES] change
    short[PROBES] limit


# Compression makes still pictures look cleaner than they stay, so tolerances have a minimum.
cdef float LEAST_LUMA_TOLERANCE = 11
cdef float LEAST_CHROMA_TOLERANCE = 11
cdef float NOISE_SECONDS = 0.5
cdef float CHANGED_SHARE = 0.15
cdef float TINTED_SHARE = 0.25
cdef int FEWEST_PROBES = 48


cdef float value_at(const int* histogram, float rank) noexcept nogil:
    cdef int value = 0, before = 0
    while before + histogram[value] <= rank:
        before += histogram[value]
        value += 1
    return value - 0.5 + (rank - before) / histogram[value]


cdef void set_floors(const Lighting* lighting, Planes* planes) noexcept nogil:
    planes.luma_floor = lrintf(min(max(3.3 * lighting.luma_noise, LEAST_LUMA_TOLERANCE), 200))
    planes.chroma_floor = lrintf(min(max(4 * lighting.chroma_noise, LEAST_CHROMA_TOLERANCE), 200))


cdef void forget_noise(Lighting* lighting, Background* background) noexcept nogil:
    lighting.luma_noise = lighting.chroma_noise = -1
    set_floors(lighting, &background.planes)


cdef inline float settled(float noise, const int* steps, int count, float elapsed) noexcept nogil:
    """Each step is the difference of four noisy samples, and a third are under 0.86 sigma.

    The quietest third still shows the noise alone while the camera or a crowd moves.
    """
    cdef float measured = value_at(steps, count / 3.0) / 0.86
    if noise < 0:
        return measured
    return noise + (measured - noise) * min(elapsed / NOISE_SECONDS, 1)


cdef void probe(
    Lighting* lighting,
    Background* background,
    const Bits* watched,
    const Bits* occupied,
    float elapsed,
) noexcept nogil:
    """Read the probes, and set the tolerances' floors from the noise."""
    cdef Planes* planes = &background.planes
    cdef int[64] luma_steps, chroma_steps
    cdef int row, column, x, y, at, luma, last_luma = 0
    cdef int chroma_at, u, v, chroma_step, last_u = 0, last_v = 0, tinted = 0
    cdef int below, ahead, before, count = 0, unclipped = 0
    memset(luma_steps, 0, sizeof(luma_steps))
    memset(chroma_steps, 0, sizeof(chroma_steps))
    for row in range(PROBE_ROWS):
        y = (2 * row + 1) * planes.height // (2 * PROBE_ROWS)
        # Between a camera's frames the model leaves the cache, so the next row is fetched early.
        below = min((2 * row + 3) * planes.height // (2 * PROBE_ROWS), planes.height - 1)
        ahead, lighting.row_vote[row] = (below - y) * planes.stride, 0
        for column in range(PROBE_COLUMNS):
            x = (2 * column + 1) * planes.width // (2 * PROBE_COLUMNS)
            before, lighting.before[row][column] = lighting.before[row][column], 0
            if bit_at(occupied, x, y) or not bit_at(watched, x, y):
                continue
            at = y * planes.stride + x
            prefetch(planes.expected + at + ahead)
            prefetch(planes.tolerance + at + ahead)
            prefetch(planes.expected_chroma + chroma_index(planes, x, below))
            lighting.column[count] = column
            lighting.level[count] = planes.expected[at]
            lighting.change[count] = planes.luma[at] - planes.expected[at]
            lighting.limit[count] = max(planes.tolerance[at], planes.luma_floor) * 5 // 8
            lighting.row_vote[row] += (lighting.change[count] > 2) - (lighting.change[count] < -2)
            count += 1
            chroma_at = chroma_index(planes, x, y)
            u = planes.chroma[chroma_at] - planes.expected_chroma[chroma_at]
            v = planes.chroma[chroma_at + 1] - planes.expected_chroma[chroma_at + 1]
            if 3 * (abs(u) + abs(v)) > 2 * planes.chroma_floor:
                tinted += 2 * (abs(u - last_u) + abs(v - last_v)) < abs(u) + abs(v)
            chroma_step, last_u, last_v = u - last_u, u, v
            lighting.before[row][column] = planes.luma[at]
            if not (17 < planes.luma[at] < 253 and before):
                continue
            unclipped += 1
            # Taking one probe's change from the next one's cancels a change of light.
            luma = planes.luma[at] - before
            luma_steps[min(abs(luma - last_luma), 63)] += 1
            chroma_steps[min(abs(chroma_step), 63)] += 1
            last_luma = luma
    lighting.count, lighting.tinted = count, tinted
    # A repeated frame says nothing about noise.
    if unclipped >= FEWEST_PROBES and luma_steps[0] < unclipped:
        lighting.luma_noise = settled(lighting.luma_noise, luma_steps, unclipped, elapsed)
        lighting.chroma_noise = settled(lighting.chroma_noise, chroma_steps, unclipped, elapsed)
        set_floors(lighting, planes)


cdef Light fit_light(const Lighting* lighting, bint small, bint large) noexcept nogil:
    """The mix of a gain and an offset that fits the probes of small or large change, or all."""
    cdef long count = 0, levels = 0, changes = 0, squares = 0, products = 0
    cdef int i, level, change
    for i in range(lighting.count):
        level, change = lighting.level[i], lighting.change[i]
        # Clipped highlights and blacks hide how far the light moved.
        if (large if abs(change) > lighting.limit[i] else small) and 0 < level + change < 254:
            count += 1
            levels += level
            changes += change
            squares += level * level
            products += level * change
    if count < 8:
        return Light(0, 0)
    cdef float pure_gain = <float>changes / (levels + count)
    cdef float gain = (count * products - levels * changes) / (
        count * squares - levels * levels + 25.0 * count * count
    )
    gain = min(max(gain, min(pure_gain, 0), -0.8), max(pure_gain, 0), 3)
    return Light(gain, (changes - gain * levels) / count)


cdef bint explains_all(const Lighting* lighting, Light light) noexcept nogil:
    cdef float level, relit
    cdef int i, missed = 0
    for i in range(lighting.count):
        level = lighting.level[i]
        relit = min(max(level + light.gain * level + light.offset, 0), 255)
        missed += fabsf(level + lighting.change[i] - relit) > lighting.limit[i]
    return missed < 0.5 * CHANGED_SHARE * lighting.count


cdef void follow_light(
    Lighting* lighting, Background* background, const Bits* occupied
) noexcept nogil:
    """Shift the model when the light changes everywhere alike; otherwise start it again."""
    cdef Light light
    cdef uint64_t columns = 0
    cdef int i, change, neighbour = 0, even = 0, changed = 0, drift = 0
    if lighting.count < FEWEST_PROBES:
        return
    for i in range(lighting.count):
        change = lighting.change[i]
        if abs(change) > lighting.limit[i]:
            changed += 1
            columns |= <uint64_t>1 << lighting.column[i]
            even += abs(change - neighbour) < max(lighting.limit[i], abs(change) // 2)
        else:
            drift += change
        neighbour = change
    # Light changes neighbouring probes alike, as a crowd does not, and more widely than one body.
    cdef bint wide = count_bits(columns) > 0.45 * PROBE_COLUMNS or 3 * changed > lighting.count
    if lighting.tinted > TINTED_SHARE * lighting.count:
        relight(background, occupied, fit_light(lighting, True, True))
    elif changed >= CHANGED_SHARE * lighting.count and even > 0.7 * changed and wide:
        light = fit_light(lighting, True, True)
        if explains_all(lighting, light):
            expose(background, light)
        else:
            relight(background, occupied, fit_light(lighting, False, True))
    elif abs(drift) > 1.5 * lighting.count:
        expose(background, fit_light(lighting, True, False))
