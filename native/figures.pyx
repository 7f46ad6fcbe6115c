"""Turns blobs into bodies: joins one that broke into parts, and parts two that touch."""

from libc.string cimport memset

from edgegait._native.bitmask cimport count_in_run
from edgegait._native.shapes cimport MAX_SIDE, grown, height_of, share_inside, union_of, width_of

# One body fills more of its height squared than this; half a body, or one above another, less.
cdef float LEAST_FILL = 0.125


cdef void measure(Figure* figure, int x0, int x1) noexcept nogil:
    """Set the box and area from the figure's pixels between two columns."""
    cdef Rect box = Rect(x1, MAX_SIDE, x0, 0)
    cdef const Run* runs
    cdef int i, k, left, right, area = 0
    for i in range(figure.piece_count):
        runs = figure.pieces[i].runs
        for k in range(figure.pieces[i].run_count):
            left, right = max(runs[k].x0, x0), min(runs[k].x1, x1)
            if left < right:
                area += right - left
                box = union_of(box, Rect(left, runs[k].y, right, runs[k].y + 1))
    figure.box, figure.area = box, area


cdef void join(Figure* figure, Figure* part) noexcept nogil:
    cdef int i
    figure.box = union_of(figure.box, part.box)
    figure.area += part.area
    for i in range(part.piece_count):
        figure.pieces[figure.piece_count + i] = part.pieces[i]
    figure.piece_count += part.piece_count
    part.area = 0


cdef int home_of(const Figure* figure, const Expected* bodies, int count) noexcept nogil:
    """The tracked body that holds most of a figure, or -1."""
    cdef float share, best = 0.6
    cdef int i, home = -1
    for i in range(count):
        share = share_inside(figure.box, grown(bodies[i].box, height_of(bodies[i].box) // 8))
        if share > 0:
            share += 0.1 * share_inside(figure.box, bodies[i].box)
        if share > best:
            best, home = share, i
    return home


cdef inline int gap_across(Rect a, Rect b) noexcept nogil:
    return max(a.x0, b.x0) - min(a.x1, b.x1)


cdef inline bint fit_one_body(const Figure* a, const Figure* b, Expected body) noexcept nogil:
    cdef Rect both = union_of(a.box, b.box)
    cdef int height = height_of(body.box), smaller = min(a.area, b.area)
    return (
        smaller > 0.04 * body.area
        and smaller < LEAST_FILL * height * height
        and a.area + b.area < 1.3 * body.area
        and height_of(both) < 1.1 * height
        and width_of(both) < 0.65 * height
        and gap_across(a.box, b.box) < 0.25 * height
    )


cdef inline bint are_stacked(const Figure* a, const Figure* b) noexcept nogil:
    """Whether one figure lies just above, below or within the other, as a head or legs would."""
    if -2 * gap_across(a.box, b.box) < min(width_of(a.box), width_of(b.box)):
        return False
    cdef int height = height_of(union_of(a.box, b.box))
    cdef int gap = height - height_of(a.box) - height_of(b.box)
    cdef int smaller = min(a.area, b.area), larger = max(a.area, b.area)
    if height == max(height_of(a.box), height_of(b.box)):
        return 4 * smaller < larger
    # A speck must all but touch.
    if gap > (0.1 if 25 * smaller > larger else 0.02) * height:
        return False
    return a.area + b.area > LEAST_FILL * height * height


cdef int join_parts(
    Figure* items, int count, const Expected* bodies, int body_count
) noexcept nogil:
    cdef int[MAX_FIGURES] homes
    cdef int i, k
    cdef bint joined = True
    for i in range(count):
        homes[i] = home_of(&items[i], bodies, body_count)
    while joined:
        joined = False
        for i in range(count):
            for k in range(i + 1, count):
                if not items[i].area or not items[k].area:
                    continue
                if items[i].piece_count + items[k].piece_count > MAX_PIECES:
                    continue
                if homes[i] >= 0 and homes[k] >= 0 and homes[i] != homes[k]:
                    continue
                if are_stacked(&items[i], &items[k]) or (
                    homes[i] == homes[k] >= 0
                    and fit_one_body(&items[i], &items[k], bodies[homes[i]])
                ):
                    join(&items[i], &items[k])
                    homes[i] = max(homes[i], homes[k])
                    joined = True
    k = 0
    for i in range(count):
        if items[i].area and height_of(items[i].box) >= LEAST_HEIGHT:
            items[k] = items[i]
            k += 1
    return k


cdef void count_columns(const Figure* figure, int* columns) noexcept nogil:
    """The figure's pixels in each column of its box."""
    cdef const Run* runs
    cdef Rect box = figure.box
    cdef int i, k, total = 0
    memset(columns, 0, sizeof(int) * (width_of(box) + 1))
    for i in range(figure.piece_count):
        runs = figure.pieces[i].runs
        for k in range(figure.pieces[i].run_count):
            if runs[k].x0 < box.x1 and runs[k].x1 > box.x0:
                columns[max(runs[k].x0 - box.x0, 0)] += 1
                columns[min(runs[k].x1, box.x1) - box.x0] -= 1
    for i in range(width_of(box)):
        total += columns[i]
        columns[i] = total


cdef int find_valley(const int* columns, int width, int height) noexcept nogil:
    """The lowest column between two that are each nearly a body high, or 0."""
    cdef int[MAX_SIDE] right_peak
    cdef int x, peak = 0, lower, valley = 0, margin = height // 6
    cdef float deepest = 0.62
    if 3 * width < height:
        return 0
    for x in range(width - 1, -1, -1):
        right_peak[x] = peak = max(peak, columns[x])
    peak = 0
    for x in range(width - margin):
        peak = max(peak, columns[x])
        lower = min(peak, right_peak[x])
        if x >= margin and lower > 0.45 * height and columns[x] < deepest * lower:
            valley, deepest = x, <float>columns[x] / lower
    return valley


cdef inline bint is_whole_body(const Figure* figure) noexcept nogil:
    return figure.area > LEAST_FILL * height_of(figure.box) * height_of(figure.box)


cdef bint part_bodies(Figure* figure, const int* columns, Figure* second) noexcept nogil:
    cdef Rect box = figure.box
    cdef int valley = find_valley(columns, width_of(box), height_of(box))
    cdef Figure first = figure[0]
    if not valley:
        return False
    first.touching = True
    second[0] = first
    measure(&first, box.x0, box.x0 + valley)
    measure(second, box.x0 + valley, box.x1)
    if not (is_whole_body(&first) and is_whole_body(second)):
        return False
    figure[0] = first
    return True


cdef void finish(Figure* figure, const int* columns) noexcept nogil:
    """Find the middle, and leave out of the box what is too thin for a limb, such as a tape."""
    cdef int x, left = 0, right = width_of(figure.box), thin = height_of(figure.box) // 16
    cdef long moment = 0
    for x in range(right):
        moment += x * columns[x]
    figure.x = figure.box.x0 + 0.5 + <double>moment / figure.area
    while left < right - 1 and columns[left] <= thin:
        left += 1
    while right - 1 > left and columns[right - 1] <= thin:
        right -= 1
    # A toe is as thin, so some of it stays.
    figure.box.x1 = min(figure.box.x0 + right + thin + 1, figure.box.x1)
    figure.box.x0 += max(left - thin - 1, 0)


cdef void find_figures(
    const Blobs* blobs, const Expected* bodies, int body_count, Figures* figures
) noexcept nogil:
    cdef int[MAX_SIDE + 1] columns
    cdef Figure* items = figures.items
    cdef const Blob* blob
    cdef int i, least_area = 4, count = MAX_FIGURES + 1
    # In a picture full of specks, keep the largest.
    while count > MAX_FIGURES:
        least_area *= 2
        count = 0
        for i in range(blobs.count):
            count += blobs.items[i].area >= least_area
    count = 0
    for i in range(blobs.count):
        blob = &blobs.items[i]
        if blob.area >= least_area:
            items[count].box, items[count].area, items[count].touching = blob.box, blob.area, False
            items[count].pieces[0], items[count].piece_count = blob, 1
            count += 1
    count = join_parts(items, count, bodies, body_count)
    i = 0
    while i < count:
        count_columns(&items[i], columns)
        if count < MAX_FIGURES and part_bodies(&items[i], columns, &items[count]):
            count += 1
        else:
            finish(&items[i], columns)
            i += 1
    figures.count = count


cdef int gather_runs(const Figure* figure, Run* out) noexcept nogil:
    """Copy the runs of a figure that touches no other, in row order; returns how many."""
    cdef int[MAX_PIECES] taken
    cdef const Blob* piece
    cdef int y, i, count = 0
    for i in range(figure.piece_count):
        taken[i] = 0
    for y in range(figure.box.y0, figure.box.y1):
        for i in range(figure.piece_count):
            piece = figure.pieces[i]
            while taken[i] < piece.run_count and piece.runs[taken[i]].y == y:
                out[count] = piece.runs[taken[i]]
                taken[i] += 1
                count += 1
    return count


cdef float share_set(const Figure* figure, const Bits* bits) noexcept nogil:
    cdef int i, k, count = 0
    for i in range(figure.piece_count):
        for k in range(figure.pieces[i].run_count):
            count += count_in_run(bits, figure.pieces[i].runs[k])
    return <float>count / figure.area
