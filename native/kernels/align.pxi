# Silhouette alignment and the GEI sum, shared by the camera and training.

cdef enum:
    SUBPIXELS = 128
    # A GEI's row, padded to whole vectors.
    LINE = 96


cdef double median_column(const Run* runs, int count, Rect box) noexcept nogil:
    """The x with half the area on each side; the middle of the gap, if it falls in one."""
    cdef int[MAX_SIDE + 1] change
    cdef int i, x, area = 0, column = 0, before = 0
    cdef double first = -1
    memset(&change[box.x0], 0, (box.x1 - box.x0 + 1) * sizeof(int))
    for i in range(count):
        change[runs[i].x0] += 1
        change[runs[i].x1] -= 1
        area += runs[i].x1 - runs[i].x0
    for x in range(box.x0, box.x1):
        column += change[x]
        if first < 0 and 2 * (before + column) >= area:
            first = x + (0.5 * area - before) / column
        if 2 * (before + column) > area:
            return (first + x + (0.5 * area - before) / column) / 2
        before += column
    return first


cdef struct Lines:
    # Resamples one source row after another across the 88 columns, keeping the last two.
    const Run* run
    const Run* end
    int y
    double centre, scale
    int16_t reach
    uint16_t to_byte
    int16_t[LINE] window_start
    uint16_t[2][LINE] values


cdef inline int16_t place(const Lines* lines, int x) noexcept nogil:
    cdef long at = lrint((x - lines.centre) * lines.scale * SUBPIXELS) + GEI_WIDTH * SUBPIXELS // 2
    return min(max(at, -lines.reach), GEI_WIDTH * SUBPIXELS + lines.reach)


cdef inline void read_line(Lines* lines) noexcept nogil:
    cdef int16_t[LINE] covered
    cdef int16_t left, right, start, window = 2 * lines.reach
    cdef uint16_t to_byte = lines.to_byte
    cdef int x, parity = lines.y & 1
    for x in range(LINE):
        covered[x] = 0
    while lines.run < lines.end and lines.run.y == lines.y:
        left, right = place(lines, lines.run.x0), place(lines, lines.run.x1)
        lines.run += 1
        for x in range(LINE):
            start = lines.window_start[x]
            covered[x] += max(
                <int16_t>(min(right, <int16_t>(start + window)) - max(left, start)), <int16_t>0
            )
    for x in range(LINE):
        lines.values[parity][x] = <uint32_t><uint16_t>(2 * covered[x]) * to_byte >> 16
    lines.y += 1


cdef void align(const Run* runs, int count, int height, uint8_t* aligned) noexcept nogil:
    """Scale at least one run, in row order, so that `height` rows become 128.

    The top stays at the top and the median column goes to the middle. A `height` of 0 is their own.
    Each output pixel averages a window as wide as the larger of a source and an output pixel:
    that is bilinear when enlarging and an area mean when shrinking.
    """
    cdef Rect box = bounds_of(runs, count)
    height = height or box.y1 - box.y0
    cdef Lines lines
    lines.run, lines.end, lines.y = runs, runs + count, box.y0
    lines.centre, lines.scale = median_column(runs, count, box), <double>GEI_HEIGHT / height
    lines.reach = lrint(max(1.0, lines.scale) * SUBPIXELS / 2)
    lines.to_byte = (255 * 16384 + lines.reach - 1) // lines.reach
    memset(lines.values, 0, sizeof(lines.values))
    cdef uint16_t[LINE] blend
    cdef uint8_t[LINE] line
    cdef uint16_t[2] weights
    cdef int x, y, row, top, bottom, spent, share
    # Source rows are counted in 256ths, in which an output row is twice the height.
    cdef int half_window = max(height, 128)
    cdef float per_row

    for x in range(LINE):
        lines.window_start[x] = x * SUBPIXELS + SUBPIXELS // 2 - lines.reach
    for row in range(GEI_HEIGHT):
        top = max((2 * row + 1) * height - half_window, 0)
        bottom = min((2 * row + 1) * height + half_window, 256 * height)
        per_row = <float>256 / (bottom - top)
        spent = 0
        for x in range(LINE):
            blend[x] = 128
        # Rows go in pairs; enlarging needs just one.
        for y in range(top >> 8, (bottom + 255) >> 8, 2):
            while lines.y - box.y0 < min(y + 2, (bottom + 255) >> 8):
                read_line(&lines)
            for x in range(2):
                share = lrintf((min(256 * (y + x + 1), bottom) - top) * per_row)
                weights[(box.y0 + y + x) & 1], spent = share - spent, share
            for x in range(LINE):
                blend[x] += <uint16_t>(
                    lines.values[0][x] * weights[0] + lines.values[1][x] * weights[1]
                )
        for x in range(LINE):
            line[x] = blend[x] >> 8
        memcpy(aligned + row * GEI_WIDTH, line, GEI_WIDTH)


cdef void accumulate(EnergySum* energy, const uint8_t* aligned) noexcept nogil:
    cdef int i
    for i in range(GEI_PIXELS):
        energy.total[i] += aligned[i]
    energy.count += 1
