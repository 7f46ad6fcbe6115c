"""Silhouette alignment and the GEI sum, shared by the camera and training."""

from libc.math cimport lrint, lrintf
from libc.stdint cimport int16_t, uint16_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from edgegait._native.shapes cimport GEI_HEIGHT, GEI_WIDTH, MAX_SIDE, Rect, bounds_of

cdef enum:
    SUBPIXELS = 128
    MAX_SILHOUETTES = 1 << 24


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
    int16_t[GEI_WIDTH] window_start
    uint16_t[2][GEI_WIDTH] values


cdef inline int16_t place(const Lines* lines, int x) noexcept nogil:
    cdef long at = lrint((x - lines.centre) * lines.scale * SUBPIXELS) + GEI_WIDTH * SUBPIXELS // 2
    return min(max(at, -lines.reach), GEI_WIDTH * SUBPIXELS + lines.reach)


cdef inline void read_line(Lines* lines) noexcept nogil:
    cdef int16_t[GEI_WIDTH] covered
    cdef int16_t left, right, start, window = 2 * lines.reach
    cdef uint16_t to_byte = lines.to_byte
    cdef int x, parity = lines.y & 1
    for x in range(GEI_WIDTH):
        covered[x] = 0
    while lines.run < lines.end and lines.run.y == lines.y:
        left, right = place(lines, lines.run.x0), place(lines, lines.run.x1)
        lines.run += 1
        for x in range(GEI_WIDTH):
            start = lines.window_start[x]
            covered[x] += max(
                <int16_t>(min(right, <int16_t>(start + window)) - max(left, start)), <int16_t>0
            )
    for x in range(GEI_WIDTH):
        lines.values[parity][x] = <uint32_t><uint16_t>(2 * covered[x]) * to_byte >> 16
    lines.y += 1


cdef void align(const Run* runs, int count, uint8_t* aligned) noexcept nogil:
    """Scale at least one run, in row order, to 128 high with the median column in the middle.

    Each output pixel averages a window as wide as the larger of a source and an output pixel:
    that is bilinear when enlarging and an area mean when shrinking.
    """
    cdef Rect box = bounds_of(runs, count)
    cdef int height = box.y1 - box.y0
    cdef Lines lines
    lines.run, lines.end, lines.y = runs, runs + count, box.y0
    lines.centre, lines.scale = median_column(runs, count, box), <double>GEI_HEIGHT / height
    lines.reach = lrint(max(1.0, lines.scale) * SUBPIXELS / 2)
    lines.to_byte = (255 * 16384 + lines.reach - 1) // lines.reach
    memset(lines.values, 0, sizeof(lines.values))
    cdef uint16_t[GEI_WIDTH] blend
    cdef uint16_t[2] weights
    cdef int x, y, row, top, bottom, spent, share
    # Source rows are counted in 256ths, in which an output row is twice the height.
    cdef int half_window = max(height, 128)
    cdef float per_row

    for x in range(GEI_WIDTH):
        lines.window_start[x] = x * SUBPIXELS + SUBPIXELS // 2 - lines.reach
    for row in range(GEI_HEIGHT):
        top = max((2 * row + 1) * height - half_window, 0)
        bottom = min((2 * row + 1) * height + half_window, 256 * height)
        per_row = <float>256 / (bottom - top)
        spent = 0
        for x in range(GEI_WIDTH):
            blend[x] = 128
        # Rows go in pairs; enlarging needs just one.
        for y in range(top >> 8, (bottom + 255) >> 8, 2):
            while lines.y - box.y0 < min(y + 2, (bottom + 255) >> 8):
                read_line(&lines)
            for x in range(2):
                share = lrintf((min(256 * (y + x + 1), bottom) - top) * per_row)
                weights[(box.y0 + y + x) & 1], spent = share - spent, share
            for x in range(GEI_WIDTH):
                blend[x] += <uint16_t>(
                    lines.values[0][x] * weights[0] + lines.values[1][x] * weights[1]
                )
        for x in range(GEI_WIDTH):
            aligned[row * GEI_WIDTH + x] = blend[x] >> 8


cdef void accumulate(EnergySum* energy, const uint8_t* aligned) noexcept nogil:
    cdef int i
    for i in range(GEI_PIXELS):
        energy.total[i] += aligned[i]
    energy.count += 1


cdef void average(
    const EnergySum* energy, const EnergySum* without, float threshold, float* out
) noexcept nogil:
    """The mean silhouette, less those also summed in `without`, which may be NULL."""
    cdef int i
    cdef float full = 255.0 * (energy.count - (without.count if without else 0))
    if without:
        for i in range(GEI_PIXELS):
            out[i] = <float><int>(energy.total[i] - without.total[i]) / full
    else:
        for i in range(GEI_PIXELS):
            out[i] = <float><int>energy.total[i] / full
    if threshold > 0:
        for i in range(GEI_PIXELS):
            out[i] = out[i] if out[i] >= threshold else 0


cdef class Accumulator:
    """Sums whole masks, as read from files."""

    cdef EnergySum energy
    cdef Run* runs
    cdef size_t capacity

    def __dealloc__(self):
        free(self.runs)

    @property
    def count(self):
        return self.energy.count

    def add(self, const uint8_t[:, ::1] mask):
        """Add the pixels above half the mask's brightest; an empty mask adds nothing."""
        cdef uint8_t[GEI_PIXELS] aligned
        cdef size_t worst = mask.shape[0] * (mask.shape[1] // 2 + 1)
        cdef Run* grown
        cdef int count
        if mask.shape[0] > MAX_SIDE or mask.shape[1] > MAX_SIDE:
            raise ValueError(f"a mask's sides may be at most {<int>MAX_SIDE} px")
        if self.energy.count >= MAX_SILHOUETTES // 2:
            raise ValueError(f"a GEI may hold at most {MAX_SILHOUETTES // 2} silhouettes")
        if worst > self.capacity:
            grown = <Run*>realloc(self.runs, worst * sizeof(Run))
            if not grown:
                raise MemoryError
            self.runs, self.capacity = grown, worst
        with nogil:
            count = find_runs(&mask[0, 0], mask.shape[0], mask.shape[1], self.runs)
            if count:
                align(self.runs, count, aligned)
                accumulate(&self.energy, aligned)

    def mean(self, float threshold, float[:, ::1] out):
        if out.shape[0] != GEI_HEIGHT or out.shape[1] != GEI_WIDTH or not self.energy.count:
            raise ValueError("a mean needs a silhouette and a (128, 88) array")
        average(&self.energy, NULL, threshold, &out[0, 0])


cdef int find_runs(const uint8_t* mask, int height, int width, Run* runs) noexcept nogil:
    cdef uint8_t[MAX_SIDE] brightest
    cdef uint8_t peak, level = 0
    cdef uint64_t eight
    cdef const uint8_t* row
    cdef int x, y, start, count = 0
    for y in range(height):
        peak = 0
        for x in range(width):
            peak = max(peak, mask[y * width + x])
        brightest[y] = peak
        level = max(level, <uint8_t>(peak // 2))
    for y in range(height):
        row = mask + y * width
        x = 0 if brightest[y] > level else width
        while x < width:
            if x + 8 <= width:
                memcpy(&eight, row + x, 8)
                if not eight:
                    x += 8
                    continue
            start = x
            while x < width and row[x] > level:
                x += 1
            if x > start:
                runs[count] = Run(y, start, x)
                count += 1
            x += 1
    return count
