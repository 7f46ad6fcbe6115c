# What the networks give, as boxes and silhouettes.

cdef enum:
    CELL = 4
    CROP_ROWS = 96
    CROP_COLUMNS = 48
    # A silhouette has this many rows to each of its crop's.
    FINENESS = 2

# Two boxes are one person if they overlap this much, or their necks are this near, in heights.
cdef float SAME_PERSON = 0.55
cdef float SAME_NECK = 0.07
# A box under the first score on the legs of one over the second is no person.
cdef float PART_SCORE = 0.55
cdef float WHOLE_SCORE = 0.3
# Of two such boxes, one that had a height between these in the finder's own pixels is preferred.
cdef float LEAST_CLEAR = 24
cdef float MOST_CLEAR = 85
cdef float UNCLEAR_RANK = 0.6


def read_boxes(const float[:, :, ::1] cells not None, window, float least_score):
    """The rank, score, box and neck of each peak of the heat, in the picture that has `window`."""
    cdef int rows = cells.shape[0], columns = cells.shape[1], x, y, k
    cdef float least = logf(least_score / (1 - least_score)), score, height
    cdef float[6] at
    cdef Box area = box_of(window)
    if cells.shape[2] != 5:
        raise ValueError("expected (rows, columns, 5) floats")
    cdef float wide = (area.x1 - area.x0) / columns, tall = (area.y1 - area.y0) / rows
    found = []
    for y in range(rows):
        for x in range(columns):
            if not (cells[y, x, 0] > least and read_peak(cells, x, y, at)):
                continue
            score, height = 1 / (1 + expf(-cells[y, x, 0])), CELL * (at[3] - at[1])
            for k in range(0, 6, 2):
                at[k] = area.x0 + wide * min(max(at[k], 0), columns)
                at[k + 1] = area.y0 + tall * min(max(at[k + 1], 0), rows)
            found.append((
                score * (1 if LEAST_CLEAR < height < MOST_CLEAR else UNCLEAR_RANK),
                score, (at[0], at[1], at[2], at[3]), at[4], at[5],
            ))
    return found


cdef bint read_peak(const float[:, :, ::1] cells, int x, int y, float* out) noexcept:
    """If this cell is a peak, write its box and its neck in cells. Warm neighbours saw them too."""
    cdef float heat = cells[y, x, 0], weight, total = 0
    cdef int top = max(y - 1, 0), bottom = min(y + 2, cells.shape[0]), k
    cdef int left = max(x - 1, 0), right = min(x + 2, cells.shape[1])
    for y in range(top, bottom):
        for x in range(left, right):
            if cells[y, x, 0] > heat:
                return False
    memset(out, 0, 6 * sizeof(float))
    for y in range(top, bottom):
        for x in range(left, right):
            weight = expf(2 * (cells[y, x, 0] - heat))
            total += weight
            for k in range(6):
                out[k] += weight * ((y if k % 2 else x) + <float>0.5)
            for k in range(4):
                out[k] += weight * (k // 2 * 2 - 1) * expf(min(cells[y, x, 1 + k], 7)) / CELL
    for k in range(6):
        out[k] /= total
    return True


cdef bint is_legs(Box part, list found) except -1:
    cdef Box whole
    cdef float tall
    for _, score, corners, _, _ in found:
        if score > WHOLE_SCORE:
            whole = box_of(corners)
            tall = whole.y1 - whole.y0
            if part.y0 > whole.y0 + 0.25 * tall and part.y1 > whole.y1 - 0.15 * tall:
                if share_inside(part, whole) > 0.6:
                    return True
    return False


def without_doubles(list found not None):
    """The scores and boxes of those read, less those that repeat one of a higher rank."""
    cdef Box[MOST_COLUMNS] boxes
    cdef float[MOST_COLUMNS] xs, ys
    cdef Box box
    cdef float x, y, reach
    cdef int i
    kept = []
    for _, score, corners, x, y in sorted(found, reverse=True):
        box = box_of(corners)
        if score < PART_SCORE and is_legs(box, found):
            continue
        for i in range(len(kept)):
            reach = SAME_NECK * max(box.y1 - box.y0, boxes[i].y1 - boxes[i].y0)
            if overlap_of(box, boxes[i]) > SAME_PERSON:
                break
            if fabsf(x - xs[i]) < reach and fabsf(y - ys[i]) < 2.5 * reach:
                break
        else:
            i = len(kept)
            boxes[i], xs[i], ys[i] = box, x, y
            kept.append((score, corners))
            if len(kept) == MOST_COLUMNS:
                break
    return kept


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
