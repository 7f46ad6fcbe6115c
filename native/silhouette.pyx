"""Silhouette alignment and the GEI sum, shared by the camera and training."""

from libc.math cimport ceil, floor, lrint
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


cdef inline int16_t place(int x, double centre, double scale, int reach) noexcept nogil:
    cdef long at = lrint((x - centre) * scale * SUBPIXELS) + GEI_WIDTH * SUBPIXELS // 2
    return min(max(at, -reach), GEI_WIDTH * SUBPIXELS + reach)


cdef void align(const Run* runs, int count, uint8_t* aligned) noexcept nogil:
    """Scale at least one run, in row order, to 128 high with the median column in the middle.

    Each output pixel averages a window as wide as the larger of a source and an output pixel:
    that is bilinear when enlarging and an area mean when shrinking.
    """
    cdef Rect box = bounds_of(runs, count)
    cdef int height = box.y1 - box.y0
    cdef double centre = median_column(runs, count, box)
    cdef double scale = <double>GEI_HEIGHT / height
    cdef double half_rows = max(1.0, 1 / scale) / 2
    cdef int16_t reach = lrint(max(1.0, scale) * SUBPIXELS / 2)
    cdef uint16_t to_byte = (255 * 32768 + reach - 1) // reach >> 1
    cdef int16_t[GEI_WIDTH] window_start, window_end, covered
    cdef uint16_t[2][GEI_WIDTH] lines
    cdef uint16_t[GEI_WIDTH] blend
    cdef uint16_t weight
    cdef int16_t left, right, overlap
    cdef double top, bottom, per_row
    cdef int x, y, row, spent, next_run = 0, next_line = 0

    for x in range(GEI_WIDTH):
        window_start[x] = x * SUBPIXELS + SUBPIXELS // 2 - reach
        window_end[x] = window_start[x] + 2 * reach
    for row in range(GEI_HEIGHT):
        top = max(0.0, (row + 0.5) / scale - half_rows)
        bottom = min(<double>height, (row + 0.5) / scale + half_rows)
        per_row = 256 / (bottom - top)
        spent = 0
        memset(blend, 0, sizeof(blend))
        for y in range(<int>floor(top + 1e-6), <int>ceil(bottom - 1e-6)):
            if y == next_line:
                next_line += 1
                memset(covered, 0, sizeof(covered))
                while next_run < count and runs[next_run].y == box.y0 + y:
                    left = place(runs[next_run].x0, centre, scale, reach)
                    right = place(runs[next_run].x1, centre, scale, reach)
                    next_run += 1
                    for x in range(GEI_WIDTH):
                        overlap = min(right, window_end[x]) - max(left, window_start[x])
                        covered[x] += max(overlap, <int16_t>0)
                for x in range(GEI_WIDTH):
                    lines[y & 1][x] = <uint32_t><uint16_t>(2 * covered[x]) * to_byte >> 16
            weight = lrint((min(y + 1.0, bottom) - top) * per_row) - spent
            spent += weight
            for x in range(GEI_WIDTH):
                blend[x] += <uint16_t>(lines[y & 1][x] * weight)
        for x in range(GEI_WIDTH):
            aligned[row * GEI_WIDTH + x] = <uint16_t>(blend[x] + 128) >> 8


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
