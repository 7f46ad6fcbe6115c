# Any window of the picture and its background, at any scale, as the networks' five planes.

cdef enum:
    # Weights of rows add up to this, and at most four columns are summed, so 16 bits are enough.
    ROW_WEIGHT = 64
    MOST_TAPS = 4


cdef struct Columns:
    # `taps` source pixels, `gap` bytes apart, are summed from each of `count` bytes from `first`.
    int first, count, taps, gap
    float unit
    # Each output lies between two such sums.
    int[MOST_SAMPLES] left
    float[MOST_SAMPLES] toward_right


cdef void plan_columns(
    Columns* plan, float start, float scale, int count, int width, int channels
) noexcept nogil:
    cdef int taps = min(max(<int>(scale + <float>0.3), 1), <int>MOST_TAPS)
    cdef int gap = max(<int>(scale / taps + <float>0.3), 1), span = (taps - 1) * gap, x
    cdef float at
    if span > width - 2:
        taps, span = 1, 0
    for x in range(count):
        at = start + (x + <float>0.5) * scale - <float>0.5 * (1 + span)
        at = min(max(at, 0), width - 1 - span - <float>0.01)
        plan.left[x], plan.toward_right[x] = <int>at * channels, at - <int>at
    plan.first, plan.taps, plan.gap = plan.left[0], taps, gap * channels
    plan.count, plan.unit = plan.left[count - 1] - plan.first + 2 * channels, 1.0 / ROW_WEIGHT / taps
    for x in range(count):
        plan.left[x] -= plan.first


cdef inline void blend_rows(
    const uint8_t* plane, int stride, int height, float centre, float scale,
    const Columns* plan, uint16_t* out,
) noexcept nogil:
    """The mean of the rows within half of `scale` of `centre`, summed over each column's taps."""
    cdef uint16_t[MAX_SIDE + TILE] line
    cdef float reach = max(scale, 1) / 2
    cdef float top = min(max(centre - reach, 0), height - 1)
    cdef float bottom = min(max(centre + reach, top + 1), height)
    cdef int step = 1 + <int>(scale / 5), y = <int>top, spent = 0, share, tap
    cdef ptrdiff_t x, count = plan.count + (plan.taps - 1) * plan.gap, gap = plan.gap
    cdef const uint8_t* row
    cdef uint16_t weight
    memset(line, 0, 2 * count)
    while spent < ROW_WEIGHT:
        share = <int>((min(<float>(y + step), bottom) - top) / (bottom - top) * ROW_WEIGHT + 0.5)
        row, weight = plane + y * stride + plan.first, share - spent
        for x in range(count):
            line[x] += <uint16_t>(row[x] * weight)
        y, spent = y + step, share
    memcpy(out, line, 2 * plan.count)
    for tap in range(1, plan.taps):
        for x in range(plan.count):
            out[x] += line[x + tap * gap]


cdef inline void interpolate(
    const uint16_t* sums, const Columns* plan, int count, float* out
) noexcept nogil:
    # Both neighbours come in one load.
    cdef uint32_t[MOST_SAMPLES] pairs
    cdef float left, right, unit = plan.unit
    cdef ptrdiff_t x
    for x in range(count):
        memcpy(&pairs[x], sums + plan.left[x], 4)
    for x in range(count):
        left, right = <int>(pairs[x] & 65535), <int>(pairs[x] >> 16)
        out[x] = (left + plan.toward_right[x] * (right - left)) * unit


cdef inline void interpolate_chroma(
    const uint16_t* sums, const Columns* plan, int count, float* u, float* v
) noexcept nogil:
    cdef uint32_t[2 * MOST_SAMPLES] pairs
    cdef float left, right, unit = plan.unit
    cdef ptrdiff_t x
    for x in range(count):
        memcpy(&pairs[2 * x], sums + plan.left[x], 8)
    for x in range(count):
        left, right = <int>(pairs[2 * x] & 65535), <int>(pairs[2 * x + 1] & 65535)
        u[x] = (left + plan.toward_right[x] * (right - left)) * unit
        left, right = <int>(pairs[2 * x] >> 16), <int>(pairs[2 * x + 1] >> 16)
        v[x] = (left + plan.toward_right[x] * (right - left)) * unit


cdef void sample(const Planes* planes, Box window, int rows, int columns, float* out) noexcept nogil:
    """Write (5, rows, columns) floats. What lies outside the picture is 0."""
    cdef float across = (window.x1 - window.x0) / columns, down = (window.y1 - window.y0) / rows
    cdef int first = <int>min(max(<float>0.5 - window.x0 / across, 0), columns)
    cdef int end = <int>min(max(<float>0.5 + (planes.width - window.x0) / across, 0), columns)
    cdef int count = end - first, pairs = (planes.height + 1) // 2, y, k
    cdef float start = window.x0 + first * across, centre
    cdef const uint8_t* lumas[2]
    cdef const uint8_t* chromas[2]
    cdef Columns luma_plan, chroma_plan
    cdef uint16_t[MAX_SIDE + TILE] sums
    cdef float[2][3][MOST_SAMPLES] yuv
    cdef float[5][MOST_SAMPLES] line
    cdef ptrdiff_t x
    if window.y0 < 0 or window.y1 > planes.height or count < columns:
        memset(out, 0, 5 * rows * columns * sizeof(float))
    if count <= 0:
        return
    lumas[0], lumas[1] = planes.luma, planes.expected
    chromas[0], chromas[1] = planes.chroma, planes.expected_chroma
    plan_columns(&luma_plan, start, across, count, planes.width, 1)
    plan_columns(&chroma_plan, start / 2, across / 2, count, (planes.width + 1) // 2, 2)
    for x in range(count):
        yuv[0][1][x] = yuv[0][2][x] = yuv[1][1][x] = yuv[1][2][x] = 128
    for y in range(rows):
        centre = window.y0 + (y + <float>0.5) * down
        if not 0 <= centre < planes.height:
            continue
        for k in range(2):
            blend_rows(lumas[k], planes.stride, planes.height, centre, down, &luma_plan, sums)
            interpolate(sums, &luma_plan, count, yuv[k][0])
            if planes.coloured:
                blend_rows(chromas[k], planes.stride, pairs, centre / 2, down / 2, &chroma_plan, sums)
                interpolate_chroma(sums, &chroma_plan, count, yuv[k][1], yuv[k][2])
        for x in range(count):
            describe(
                yuv[0][0][x], yuv[0][1][x], yuv[0][2][x], yuv[0][0][x] - yuv[1][0][x],
                yuv[0][1][x] - yuv[1][1][x], yuv[0][2][x] - yuv[1][2][x], &line[0][x], MOST_SAMPLES,
            )
        for k in range(5):
            memcpy(out + (k * rows + y) * columns + first, line[k], count * sizeof(float))
