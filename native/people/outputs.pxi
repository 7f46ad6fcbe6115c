# What the networks give, as boxes and silhouettes.

cdef enum:
    CELL = 4
    CROP_ROWS = 96
    CROP_COLUMNS = 48
    # A silhouette has this many rows to each of its crop's.
    FINENESS = 2

cdef float SAME_PERSON = 0.55


def read_boxes(const float[:, :, ::1] cells not None, window, float least_score):
    """The score and box of each peak of the finder's heat, in the picture that `window` is of."""
    cdef int rows = cells.shape[0], columns = cells.shape[1], x, y, dx, dy, k
    cdef float least = logf(least_score / (1 - least_score)), heat, weight, total
    cdef float[4] sums
    cdef Box area
    area.x0, area.y0, area.x1, area.y1 = window
    if cells.shape[2] != 5:
        raise ValueError("expected (rows, columns, 5) floats")
    cdef float wide = (area.x1 - area.x0) / columns, tall = (area.y1 - area.y0) / rows
    found = []
    for y in range(rows):
        for x in range(columns):
            heat = cells[y, x, 0]
            if not heat > least:
                continue
            total = sums[0] = sums[1] = sums[2] = sums[3] = 0
            for dy in range(max(y - 1, 0), min(y + 2, rows)):
                for dx in range(max(x - 1, 0), min(x + 2, columns)):
                    if cells[dy, dx, 0] > heat:
                        total = -INFINITY
                    # The warm cells beside a peak saw the same person.
                    weight = expf(2 * min(cells[dy, dx, 0] - heat, 0))
                    total += weight
                    for k in range(4):
                        sums[k] += weight * (
                            (dy if k % 2 else dx) + 0.5
                            + (k // 2 * 2 - 1) * expf(min(cells[dy, dx, 1 + k], 7)) / CELL
                        )
            if total > 0:
                found.append((
                    1 / (1 + expf(-heat)),
                    (
                        area.x0 + wide * max(sums[0] / total, 0),
                        area.y0 + tall * max(sums[1] / total, 0),
                        area.x0 + wide * min(sums[2] / total, columns),
                        area.y0 + tall * min(sums[3] / total, rows),
                    ),
                ))
    return found


def without_doubles(list found not None):
    """The best of the scores and boxes, less those that repeat a better one."""
    cdef Box[MOST_COLUMNS] boxes
    cdef Box box
    cdef int i
    kept = []
    for one in sorted(found, reverse=True):
        box = box_of(one[1])
        for i in range(len(kept)):
            if overlap_of(box, boxes[i]) > SAME_PERSON:
                break
        else:
            boxes[len(kept)] = box
            kept.append(one)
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
        cdef float[CROP_COLUMNS + 1] line
        cdef Run* runs = self.blobs.found
        cdef int x, y, upper, count = 0, start = 0, edge
        cdef float at, before
        cdef const float* row
        if logits.shape[0] != CROP_ROWS or logits.shape[1] != CROP_COLUMNS:
            raise ValueError("expected (96, 48) floats")
        if not 0 < widen <= 64:
            raise ValueError("a crop's columns may be at most 64 times as wide as its rows")
        for y in range(FINENESS * CROP_ROWS):
            at = min(max((y + 0.5) / FINENESS - 0.5, 0), CROP_ROWS - 1.001)
            upper = <int>at
            row = &logits[upper, 0]
            for x in range(CROP_COLUMNS):
                line[x] = row[x] + (at - upper) * (row[CROP_COLUMNS + x] - row[x])
            line[CROP_COLUMNS] = before = -1
            for x in range(CROP_COLUMNS + 1):
                if (line[x] > 0) != (before > 0):
                    at = x - 0.5 + before / (before - line[x]) if 0 < x < CROP_COLUMNS else x
                    edge = lrintf(min(max(at, 0), CROP_COLUMNS) * FINENESS * widen)
                    if line[x] > 0:
                        start = edge
                    elif edge > start:
                        runs[count] = Run(y, start, edge)
                        count += 1
                before = line[x]
        return (<char*>runs)[:gather_body(&self.blobs, count) * sizeof(Run)]
