# What the networks give, as boxes and silhouettes.

cdef enum:
    CELL = 4
    OUTPUTS = 8
    MOST_PEAKS = 512
    CROP_ROWS = 96
    CROP_COLUMNS = 48
    # A silhouette has this many rows to each of its crop's.
    FINENESS = 2

# Two boxes are one person if they overlap this much, or their necks are this near, in heights.
cdef float SAME_PERSON = 0.55
cdef float SAME_NECK = 0.07
# A box of more of the finder's own pixels than this may end short, so it ranks this much lower.
cdef float MOST_CLEAR = 90
cdef float UNCLEAR_RANK = 0.6


def read_boxes(const float[:, :, ::1] cells not None, window, float least_score):
    """Each peak of the heat, in the picture that has `window`: its rank, its row, and a sighting.

    The rank is the score times the overlap that the box is expected to have with the true one.
    A sighting is a score, a box, the neck's x, and the share of the upper body that is in view.
    """
    cdef int rows = cells.shape[0], columns = cells.shape[1], x, y, k
    cdef float least = logf(least_score / (1 - least_score)), score, rank
    cdef float[OUTPUTS] at
    cdef Box area = box_of(window)
    if cells.shape[2] != OUTPUTS:
        raise ValueError("expected (rows, columns, 8) floats")
    cdef float wide = (area.x1 - area.x0) / columns, tall = (area.y1 - area.y0) / rows
    found = []
    for y in range(rows):
        for x in range(columns):
            if not (cells[y, x, 0] > least and read_peak(cells, x, y, at)):
                continue
            score, rank = logistic(cells[y, x, 0]), logistic(at[7])
            if CELL * (at[3] - at[1]) > MOST_CLEAR:
                rank *= UNCLEAR_RANK
            for k in range(0, 6, 2):
                at[k] = area.x0 + wide * min(max(at[k], 0), columns)
                at[k + 1] = area.y0 + tall * min(max(at[k + 1], 0), rows)
            found.append((
                score * rank,
                at[5],
                (score, (at[0], at[1], at[2], at[3]), at[4], logistic(at[6])),
            ))
    return found


cdef inline float logistic(float logit) noexcept:
    return 1 / (1 + expf(-logit))


cdef bint read_peak(const float[:, :, ::1] cells, int x, int y, float* out) noexcept:
    """If this cell is a peak, write its box and neck in cells, and its two verdicts.

    Warm neighbours saw them too.
    """
    cdef float heat = cells[y, x, 0], weight, total = 0
    cdef int top = max(y - 1, 0), bottom = min(y + 2, cells.shape[0]), k
    cdef int left = max(x - 1, 0), right = min(x + 2, cells.shape[1])
    for y in range(top, bottom):
        for x in range(left, right):
            if cells[y, x, 0] > heat:
                return False
    memset(out, 0, OUTPUTS * sizeof(float))
    for y in range(top, bottom):
        for x in range(left, right):
            if cells[y, x, 0] < heat - 2:
                continue
            weight = expf(2 * (cells[y, x, 0] - heat))
            total += weight
            for k in range(6):
                out[k] += weight * ((y if k % 2 else x) + <float>0.5)
            for k in range(4):
                out[k] += weight * (k // 2 * 2 - 1) * expf(min(cells[y, x, 1 + k], 7)) / CELL
            out[4] += weight * cells[y, x, 5]
            out[6] += weight * cells[y, x, 6]
            out[7] += weight * cells[y, x, 7]
    for k in range(OUTPUTS):
        out[k] /= total
    return True


cdef bint is_double(const Sighting* one, const Sighting* other, float below) noexcept:
    cdef float reach = SAME_NECK * max(one.box.y1 - one.box.y0, other.box.y1 - other.box.y0)
    if fabsf(one.neck - other.neck) < reach and fabsf(below) < 2.5 * reach:
        return True
    return overlap_of(one.box, other.box) > SAME_PERSON


def without_doubles(list found not None):
    """The sightings of those read, less those that repeat one of a higher rank."""
    cdef Sighting[MOST_PEAKS] seen
    cdef float[MOST_PEAKS] ys
    cdef bint[MOST_PEAKS] is_kept
    cdef int i, k, count = min(len(found), <int>MOST_PEAKS)
    found = sorted(found, reverse=True)
    for i in range(count):
        _, ys[i], sighting = found[i]
        read_sighting(sighting, &seen[i])
    for i in range(count):
        is_kept[i] = False
        for k in range(i):
            if is_kept[k] and is_double(&seen[i], &seen[k], ys[i] - ys[k]):
                break
        else:
            is_kept[i] = True
    return [found[i][2] for i in range(count) if is_kept[i]]


@cython.final
cdef class Tracer:
    """Follows the edge of the cutter's mask, between its pixels."""

    cdef Arena arena
    cdef Blobs blobs

    def __cinit__(self):
        self.arena = Arena()
        self.blobs = new_blobs(self.arena, CROP_COLUMNS + 2, 2 * FINENESS * CROP_ROWS)

    def trace(self, const float[:, ::1] logits not None, float widen):
        """The runs where the logits are positive. A crop's column is `widen` of its rows wide."""
        cdef uint64_t[CROP_ROWS] positive
        cdef uint64_t inside, rest
        cdef Run* runs = self.blobs.found
        cdef int x, y, upper, count = 0, start = 0, edge
        cdef float at, down, before
        cdef const float* row
        if logits.shape[0] != CROP_ROWS or logits.shape[1] != CROP_COLUMNS:
            raise ValueError("expected (96, 48) floats")
        if not 0 < widen <= 64:
            raise ValueError("a crop's columns may be at most 64 times as wide as its rows")
        for y in range(CROP_ROWS):
            inside = 0
            for x in range(CROP_COLUMNS):
                inside |= <uint64_t>(logits[y, x] > 0) << x
            positive[y] = inside
        for y in range(FINENESS * CROP_ROWS):
            at = min(max((y + 0.5) / FINENESS - 0.5, 0), CROP_ROWS - 1.001)
            upper = <int>at
            row, down = &logits[upper, 0], at - upper
            inside = positive[upper] & positive[upper + 1]
            rest = positive[upper] ^ positive[upper + 1]
            while rest:
                inside |= <uint64_t>(between_rows(row + lowest_bit(rest), down) > 0) * rest & -rest
                rest &= rest - 1
            rest = inside ^ inside << 1
            while rest:
                at = x = lowest_bit(rest)
                rest &= rest - 1
                if 0 < x < CROP_COLUMNS:
                    before = between_rows(row + x - 1, down)
                    at += fminf(fabsf(before / (before - between_rows(row + x, down))), 1) - 0.5
                edge = lrintf(at * FINENESS * widen)
                if inside >> x & 1:
                    start = edge
                elif edge > start:
                    runs[count] = Run(y, start, edge)
                    count += 1
        return (<char*>runs)[:gather_body(&self.blobs, count) * sizeof(Run)]


cdef inline float between_rows(const float* upper, float down) noexcept:
    return upper[0] + down * (upper[CROP_COLUMNS] - upper[0])
