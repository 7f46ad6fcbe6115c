"""The camera's noise and changes of light, read from a sparse grid of pixels."""

from libc.math cimport fabsf, lrintf
from libc.stdlib cimport abs
from libc.string cimport memset

from edgegait._native.background cimport Light, expose, relight
from edgegait._native.bitmask cimport bit_at
from edgegait._native.planes cimport Planes, chroma_index

# Compression makes still pictures look cleaner than they stay, so tolerances have a minimum.
cdef float LEAST_LUMA_TOLERANCE = 11
cdef float LEAST_CHROMA_TOLERANCE = 11
cdef float NOISE_SECONDS = 0.5
# Shares of the probes: those that one change must explain to apply to the whole model, and those
# that must change for the model to start again.
cdef float WHOLE_SHARE = 0.65
cdef float PART_SHARE = 0.15
cdef int FEWEST_PROBES = 48

from libc.stdio cimport printf
from libc.stdlib cimport getenv
cdef bint DEBUG = getenv("LIGHT_DEBUG") != NULL


cdef float median_of(const int* histogram, int count) noexcept nogil:
    cdef int value = 0, before = 0
    while 2 * (before + histogram[value]) <= count:
        before += histogram[value]
        value += 1
    return value - 0.5 + (0.5 * count - before) / histogram[value]


cdef void set_floors(const Lighting* lighting, Planes* planes) noexcept nogil:
    planes.luma_floor = lrintf(min(max(3.3 * lighting.luma_noise, LEAST_LUMA_TOLERANCE), 200))
    planes.chroma_floor = lrintf(min(max(4 * lighting.chroma_noise, LEAST_CHROMA_TOLERANCE), 200))


cdef void forget_noise(Lighting* lighting, Background* background) noexcept nogil:
    lighting.luma_noise = lighting.chroma_noise = -1
    set_floors(lighting, &background.planes)


cdef inline float settled(float noise, const int* steps, int count, float elapsed) noexcept nogil:
    """Each step is the difference of four noisy samples, whose median size is 1.35 sigma."""
    cdef float measured = median_of(steps, count) / 1.35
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
    cdef int row, column, x, y, at, luma, chroma, last_luma = 0, last_chroma = 0, count = 0
    memset(luma_steps, 0, sizeof(luma_steps))
    memset(chroma_steps, 0, sizeof(chroma_steps))
    for row in range(PROBE_ROWS):
        y = (2 * row + 1) * planes.height // (2 * PROBE_ROWS)
        for column in range(PROBE_COLUMNS):
            x = (2 * column + 1) * planes.width // (2 * PROBE_COLUMNS)
            if bit_at(occupied, x, y) or not bit_at(watched, x, y):
                continue
            at = y * planes.stride + x
            lighting.at[count] = at
            lighting.level[count] = planes.expected[at]
            lighting.change[count] = planes.luma[at] - planes.expected[at]
            lighting.limit[count] = max(planes.tolerance[at], planes.luma_floor) * 5 // 8
            count += 1
            # Taking one probe's change from the next one's cancels a change of light.
            luma = planes.luma[at] - planes.previous[at]
            at = chroma_index(planes, x, y)
            chroma = planes.chroma[at] - planes.expected_chroma[at]
            luma_steps[min(abs(luma - last_luma), 63)] += 1
            chroma_steps[min(abs(chroma - last_chroma), 63)] += 1
            last_luma, last_chroma = luma, chroma
    lighting.count = count
    # A repeated frame says nothing about noise.
    if count >= FEWEST_PROBES and luma_steps[0] < count:
        lighting.luma_noise = settled(lighting.luma_noise, luma_steps, count, elapsed)
        lighting.chroma_noise = settled(lighting.chroma_noise, chroma_steps, count, elapsed)
        set_floors(lighting, planes)


cdef inline bint explains(const Lighting* lighting, int i, Light light) noexcept nogil:
    cdef float level = lighting.level[i]
    cdef float change = min(max(light.gain * level + light.offset, -level), 255 - level)
    return fabsf(lighting.change[i] - change) <= lighting.limit[i] + 0.1 * fabsf(change)


cdef int refine(const Lighting* lighting, Light* light) noexcept nogil:
    """Refit a change of light to the probes that it explains, and count those."""
    cdef int i, level, change, explained = 0
    cdef long count = 0, levels = 0, changes = 0, squares = 0, products = 0
    for i in range(lighting.count):
        if explains(lighting, i, light[0]):
            explained += 1
            level, change = lighting.level[i], lighting.change[i]
            # Clipped highlights and blacks hide how far the light moved.
            if 0 < level + change < 254 and level < 254:
                count += 1
                levels += level
                changes += change
                squares += level * level
                products += level * change
    if count > 8:
        # The added spread keeps the first guess of gain in a scene of one brightness.
        light.gain = (count * products - levels * changes + 25.0 * count * count * light.gain) / (
            count * squares - levels * levels + 25.0 * count * count
        )
        light.offset = (changes - light.gain * levels) / count
    return explained


cdef float fit_light(const Lighting* lighting, Light* light) noexcept nogil:
    """The offset or gain that explains the most probes, and their share."""
    cdef int[512] offsets, gains
    cdef int i
    memset(offsets, 0, sizeof(offsets))
    memset(gains, 0, sizeof(gains))
    for i in range(lighting.count):
        offsets[lighting.change[i] + 255] += 1
        gains[min(128 + 128 * lighting.change[i] // max(lighting.level[i], 1), 511)] += 1
    cdef Light scaled = Light(median_of(gains, lighting.count) / 128 - 1, 0)
    light[0] = Light(0, median_of(offsets, lighting.count) - 255)
    if refine(lighting, &scaled) > refine(lighting, light):
        light[0] = scaled
    return <float>refine(lighting, light) / lighting.count


cdef void follow_light(
    Lighting* lighting, Background* background, const Bits* occupied
) noexcept nogil:
    cdef Light light
    cdef int i, changed = 0, drift = 0, count = lighting.count
    for i in range(count):
        changed += abs(lighting.change[i]) > lighting.limit[i]
        drift += min(max(lighting.change[i], -lighting.limit[i]), lighting.limit[i])
    if count < FEWEST_PROBES or (changed < PART_SHARE * count and abs(drift) < 1.5 * count):
        return

    if fit_light(lighting, &light) > WHOLE_SHARE and fabsf(light.gain) < 0.49:
        if fabsf(light.offset + 64 * light.gain) + fabsf(light.offset + 192 * light.gain) > 2:
            expose(background, light)
            if DEBUG: printf("expose %.2f %.1f\n", light.gain, light.offset)
    changed = 0
    for i in range(count):
        lighting.level[changed] = background.planes.expected[lighting.at[i]]
        lighting.change[changed] = background.planes.luma[lighting.at[i]] - lighting.level[changed]
        lighting.limit[changed] = lighting.limit[i]
        changed += abs(lighting.change[changed]) > lighting.limit[changed]
    if changed >= PART_SHARE * count:
        lighting.count = changed
        fit_light(lighting, &light)
        relight(background, occupied, light)
        if DEBUG: printf("relight %d/%d %.2f %.1f noise %.1f %.1f\n", changed, count, light.gain, light.offset, lighting.luma_noise, lighting.chroma_noise)
