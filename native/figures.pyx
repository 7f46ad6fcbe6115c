"""Joins the blobs of a body that broke into parts."""

from edgegait._native.bitmask cimport count_in_run
from edgegait._native.shapes cimport (
    grown, height_of, share_inside, union_of, width_of
)

# One body fills more of its height squared than this; one above another fills less.
cdef float LEAST_FILL = 0.125


cdef void start_figure(const Blob* blob, Figure* figure) noexcept nogil:
    cdef long moment = 0
    cdef int i
    for i in range(blob.run_count):
        moment += (blob.runs[i].x1 + blob.runs[i].x0) * (blob.runs[i].x1 - blob.runs[i].x0)
    figure.box, figure.area, figure.x = blob.box, blob.area, 0.5 * moment / blob.area
    figure.pieces[0], figure.piece_count = blob, 1


cdef void join(Figure* figure, Figure* part) noexcept nogil:
    cdef int i
    figure.x += (part.x - figure.x) * part.area / (figure.area + part.area)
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


cdef inline bint fit_one_body(const Figure* a, const Figure* b, Expected body) noexcept nogil:
    cdef Rect both = union_of(a.box, b.box)
    return (
        a.area + b.area < 1.35 * body.area
        and height_of(both) < 1.12 * height_of(body.box)
        and width_of(both) < max(1.3 * width_of(body.box), 0.65 * height_of(body.box))
    )


cdef inline bint are_stacked(const Figure* a, const Figure* b) noexcept nogil:
    """Whether one figure lies just above, below or within the other, as a head or legs would."""
    cdef int across = min(a.box.x1, b.box.x1) - max(a.box.x0, b.box.x0)
    if 2 * across < min(width_of(a.box), width_of(b.box)):
        return False
    cdef int height = height_of(union_of(a.box, b.box))
    cdef int gap = height - height_of(a.box) - height_of(b.box)
    if gap < 0 and height == max(height_of(a.box), height_of(b.box)):
        return 4 * min(a.area, b.area) < max(a.area, b.area)
    return gap < 0.1 * height and a.area + b.area > LEAST_FILL * height * height


cdef void find_figures(
    const Blobs* blobs, int least_area, const Expected* bodies, int body_count, Figures* figures
) noexcept nogil:
    cdef int[MAX_FIGURES] homes
    cdef Figure* items = figures.items
    cdef int i, k, count = MAX_FIGURES + 1
    cdef bint joined = True
    # In a picture full of specks, keep the largest.
    while count > MAX_FIGURES:
        count = 0
        for i in range(blobs.count):
            count += blobs.items[i].area >= least_area
        if count > MAX_FIGURES:
            least_area *= 2
    count = 0
    for i in range(blobs.count):
        if blobs.items[i].area >= least_area:
            start_figure(&blobs.items[i], &items[count])
            homes[count] = home_of(&items[count], bodies, body_count)
            count += 1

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
    figures.count = 0
    for i in range(count):
        if items[i].area:
            items[figures.count] = items[i]
            figures.count += 1


cdef int gather_runs(const Figure* figure, Run* out) noexcept nogil:
    """Copy a figure's runs in row order; returns how many."""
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
