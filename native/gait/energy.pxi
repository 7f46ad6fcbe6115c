# GEIs from summed silhouettes, and the sum of masks that are read from files.

cdef enum:
    MAX_SILHOUETTES = 1 << 23
    # A mask that is nowhere this bright may be a blank frame and its noise.
    FAINT = 128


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
    cdef const Kernels* kernels

    def __cinit__(self, kernels):
        self.kernels = kernels_in(kernels)

    def __dealloc__(self):
        free(self.runs)

    @property
    def count(self):
        return self.energy.count

    def add(self, const uint8_t[:, ::1] mask not None, uint8_t[:, ::1] body=None):
        """Add the pixels above half the mask's brightest, and return their height.

        A blank mask adds nothing. Otherwise `body` becomes the aligned mask, less its specks.
        """
        cdef uint8_t[GEI_PIXELS] aligned
        cdef size_t worst = mask.shape[0] * (mask.shape[1] // 2 + 1)
        cdef Run* grown
        cdef int count
        if mask.shape[0] > MAX_SIDE or mask.shape[1] > MAX_SIDE:
            raise ValueError(f"a mask's sides may be at most {<int>MAX_SIDE} px")
        if body is not None and (body.shape[0] != GEI_HEIGHT or body.shape[1] != GEI_WIDTH):
            raise ValueError("expected a (128, 88) array")
        if self.energy.count >= <int>MAX_SILHOUETTES:
            raise ValueError(f"a GEI may hold at most {<int>MAX_SILHOUETTES} silhouettes")
        if worst > self.capacity:
            grown = <Run*>realloc(self.runs, worst * sizeof(Run))
            if not grown:
                raise MemoryError
            self.runs, self.capacity = grown, worst
        with nogil:
            count = find_runs(&mask[0, 0], mask.shape[0], mask.shape[1], self.runs)
            if count:
                self.kernels.align(self.runs, count, 0, aligned)
                self.kernels.accumulate(&self.energy, aligned)
        if count and body is not None:
            count = drop_specks(self.runs, count)
            self.kernels.align(self.runs, count, 0, &body[0, 0])
        return height_of(bounds_of(self.runs, count)) if count else 0

    def mean(self, float threshold, float[:, ::1] out):
        if out.shape[0] != GEI_HEIGHT or out.shape[1] != GEI_WIDTH or not self.energy.count:
            raise ValueError("a mean needs a silhouette and a (128, 88) array")
        average(&self.energy, NULL, threshold, &out[0, 0])


cdef int drop_specks(Run* runs, int count) except -1:
    cdef Arena arena = Arena()
    cdef Blobs blobs = Blobs(
        items=<Blob*>arena.take(sizeof(Blob) * count),
        count=0,
        found=runs,
        labels=<int*>arena.take(sizeof(int) * count),
        parents=<int*>arena.take(sizeof(int) * count),
        grouped=<Run*>arena.take(sizeof(Run) * count),
    )
    return gather_body(&blobs, count)


cdef bint is_noise(
    const uint8_t* mask, int pixels, uint8_t peak, const Run* runs, int count
) noexcept nogil:
    """Whether a faint mask is speckled, has no two levels, or has no black ground."""
    cdef int i, area = 0, lit = 0
    for i in range(count):
        area += runs[i].x1 - runs[i].x0
    if count > 8 and 2 * area < 3 * count:
        return True
    if peak == 1:
        return False
    for i in range(pixels):
        lit += mask[i] > 0
    return 2 * (lit - area) > area or lit > 0.95 * pixels


cdef int find_runs(const uint8_t* mask, int height, int width, Run* runs) noexcept nogil:
    cdef uint8_t[MAX_SIDE] brightest
    cdef uint8_t peak, level, highest = 0
    cdef uint64_t eight
    cdef const uint8_t* row
    cdef int x, y, start, count = 0
    for y in range(height):
        peak = 0
        for x in range(width):
            peak = max(peak, mask[y * width + x])
        brightest[y] = peak
        highest = max(highest, peak)
    level = highest // 2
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
    if highest < FAINT and is_noise(mask, height * width, highest, runs, count):
        return 0
    return count
