# Any window of the picture and its background, at any scale, as the networks' five planes.

cdef enum:
    # Weights of rows add up to this, and at most four columns are summed, so 16 bits are enough.
    ROW_WEIGHT = 64
    MOST_TAPS = 4
    MOST_ROWS = 10
    HALF_ROOM = MAX_SIDE + 2 * TILE
    LINE_ROOM = 2 * HALF_ROOM


cdef inline ptrdiff_t whole_vectors(ptrdiff_t count) noexcept nogil:
    """Rows are short, so the odd pixels at their ends would cost more than all the rest."""
    return (count + HALF_TILE - 1) // HALF_TILE * HALF_TILE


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
    plan.count = plan.left[count - 1] - plan.first + 2 * channels
    plan.unit = 1.0 / ROW_WEIGHT / taps
    for x in range(count):
        plan.left[x] -= plan.first
    for x in range(count, whole_vectors(count)):
        plan.left[x], plan.toward_right[x] = 0, 0


cdef struct Rows:
    # An even number of rows, as offsets into a plane, and their weights.
    int count
    int[MOST_ROWS] offset
    uint16_t[MOST_ROWS] weight


cdef inline void plan_rows(
    Rows* rows, int stride, int height, float centre, float scale
) noexcept nogil:
    """The mean of the rows within half of `scale` of `centre`."""
    cdef float reach = max(scale, 1) / 2
    cdef float top = min(max(centre - reach, 0), height - 1)
    cdef float bottom = min(max(centre + reach, top + 1), height)
    cdef int step = 1 + <int>min(scale / 5, <int>MAX_SIDE), y = <int>top
    cdef int spent = 0, count = 0, share
    while spent < ROW_WEIGHT and count < MOST_ROWS - 1:
        share = <int>((min(<float>(y + step), bottom) - top) / (bottom - top) * ROW_WEIGHT + 0.5)
        rows.offset[count], rows.weight[count] = y * stride, share - spent
        y, spent, count = y + step, share, count + 1
    rows.offset[count], rows.weight[count] = rows.offset[0], 0
    rows.count = count + count % 2


cdef inline const uint16_t* blend_rows(
    const uint8_t* plane, const Rows* rows, const Columns* plan, uint16_t* line
) noexcept nogil:
    """Those rows' mean, summed over each column's taps. `line` has room for two rows."""
    cdef ptrdiff_t x, k, gap = plan.gap, summed = whole_vectors(plan.count)
    cdef ptrdiff_t count = whole_vectors(summed + (plan.taps - 1) * gap)
    cdef uint16_t* sums = line + HALF_ROOM
    cdef const uint8_t* upper
    cdef const uint8_t* lower
    cdef uint16_t above, below
    for k in range(0, rows.count, 2):
        upper, lower = plane + plan.first + rows.offset[k], plane + plan.first + rows.offset[k + 1]
        above, below = rows.weight[k], rows.weight[k + 1]
        for x in range(count):
            line[x] = <uint16_t>(upper[x] * above + lower[x] * below) + (line[x] if k else 0)
    if plan.taps == 1:
        return line
    for x in range(summed):
        sums[x] = line[x] + line[x + gap]
    for k in range(2, plan.taps):
        for x in range(summed):
            sums[x] += line[x + k * gap]
    return sums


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


cdef void sample_luma(
    const Planes* planes, const Columns* plan, int count, float centre, float scale,
    int8_t* level, int8_t* change,
) noexcept nogil:
    cdef uint16_t[LINE_ROOM] line
    cdef float[2][MOST_SAMPLES] y
    cdef const uint16_t* sums
    cdef Rows rows
    cdef ptrdiff_t x
    count = whole_vectors(count)
    plan_rows(&rows, planes.stride, planes.height, centre, scale)
    for x in range(2):
        sums = blend_rows(planes.expected if x else planes.luma, &rows, plan, line)
        interpolate(sums, plan, count, y[x])
    for x in range(count):
        level[x], change[x] = level_of(y[0][x]), luma_change(y[0][x] - y[1][x])


cdef void sample_chroma(
    const Planes* planes, const Columns* plan, int count, float centre, float scale,
    int8_t* u_level, int8_t* v_level, int8_t* change,
) noexcept nogil:
    cdef uint16_t[LINE_ROOM] line
    cdef float[2][MOST_SAMPLES] u, v
    cdef const uint16_t* sums
    cdef Rows rows
    cdef ptrdiff_t x
    if not planes.coloured:
        for x in range(count):
            u_level[x] = v_level[x] = change[x] = 0
        return
    count = whole_vectors(count)
    plan_rows(&rows, planes.stride, (planes.height + 1) // 2, centre / 2, scale / 2)
    for x in range(2):
        sums = blend_rows(planes.expected_chroma if x else planes.chroma, &rows, plan, line)
        interpolate_chroma(sums, plan, count, u[x], v[x])
    for x in range(count):
        u_level[x], v_level[x] = level_of(u[0][x]), level_of(v[0][x])
        change[x] = chroma_change(u[0][x] - u[1][x], v[0][x] - v[1][x])


cdef void sample(
    const Planes* planes, Box window, int rows, int columns, int8_t* out
) noexcept nogil:
    """Write Y, U, V and the changes of luma and of chroma. What lies outside the picture is 0."""
    cdef float across = (window.x1 - window.x0) / columns, down = (window.y1 - window.y0) / rows
    cdef int first = <int>min(max(<float>0.5 - window.x0 / across, 0), columns)
    cdef int end = <int>min(max(<float>0.5 + (planes.width - window.x0) / across, 0), columns)
    cdef ptrdiff_t count = end - first, x, y, k
    cdef float start = window.x0 + first * across, centre
    cdef int8_t[PLANES][MOST_SAMPLES] lines
    cdef Columns luma, chroma
    memset(out, 0, PLANES * rows * columns)
    if count <= 0:
        return
    plan_columns(&luma, start, across, count, planes.width, 1)
    plan_columns(&chroma, start / 2, across / 2, count, (planes.width + 1) // 2, 2)
    for y in range(rows):
        centre = window.y0 + (y + <float>0.5) * down
        if 0 <= centre < planes.height:
            sample_luma(planes, &luma, count, centre, down, lines[0], lines[3])
            sample_chroma(planes, &chroma, count, centre, down, lines[1], lines[2], lines[4])
            for x in range(count):
                for k in range(PLANES):
                    out[(y * columns + first + x) * PLANES + k] = lines[k][x]


cdef void sample_folded(
    const Planes* planes, Box window, int rows, int columns, int8_t* out
) noexcept nogil:
    """Write each cell's 4x4 of Y and of its change, its 2x2 of U, V and their change, and zeros."""
    cdef float across = (window.x1 - window.x0) / columns, down = (window.y1 - window.y0) / rows
    cdef int8_t[8][MOST_SAMPLES] lumas
    cdef int8_t[6][MOST_SAMPLES] chromas
    cdef Columns luma, chroma
    cdef ptrdiff_t x, y, k
    cdef float centre
    plan_columns(&luma, window.x0, across / 4, 4 * columns, planes.width, 1)
    plan_columns(&chroma, window.x0 / 2, across / 4, 2 * columns, (planes.width + 1) // 2, 2)
    for y in range(rows):
        for k in range(4):
            centre = window.y0 + (4 * y + k + <float>0.5) * down / 4
            sample_luma(planes, &luma, 4 * columns, centre, down / 4, lumas[k], lumas[4 + k])
        for k in range(2):
            centre = window.y0 + (2 * y + k + <float>0.5) * down / 2
            sample_chroma(
                planes, &chroma, 2 * columns, centre, down / 2,
                chromas[k], chromas[2 + k], chromas[4 + k],
            )
        for x in range(columns):
            for k in range(8):
                memcpy(out + 4 * k, &lumas[k][4 * x], 4)
            for k in range(6):
                memcpy(out + 32 + 2 * k, &chromas[k][2 * x], 2)
            memset(out + 44, 0, 4)
            out += FOLDED_PLANES
