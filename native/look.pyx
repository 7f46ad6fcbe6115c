"""A coarse picture of someone's clothes, to follow them through a crossing. It is never kept."""

from libc.math cimport fabsf
from libc.string cimport memset

from edgegait._native.bitmask cimport bit_at
from edgegait._native.planes cimport chroma_index

cdef enum:
    # How many cells the search reaches from the predicted place.
    REACH_X = 3
    REACH_Y = 2
    SEARCH_COLUMNS = LOOK_COLUMNS + 2 * REACH_X
    SEARCH_ROWS = LOOK_ROWS + 2 * REACH_Y
    SHIFTS_X = 2 * REACH_X + 1
    SHIFTS_Y = 2 * REACH_Y + 1

# Colours this far apart, in grey levels, are unrelated.
cdef float UNLIKE = 60
cdef float HIDDEN_WORTH = 0.25
cdef float SHIFT_COST = 0.025


cdef inline bint read_colour(Scene scene, float at_x, float at_y, float* colour) noexcept nogil:
    """False on the background and outside the picture."""
    cdef const Planes* planes = scene.planes
    if not (0 <= at_x < planes.width and 0 <= at_y < planes.height):
        return False
    cdef int x = <int>at_x, y = <int>at_y
    if not bit_at(scene.mask, x, y):
        return False
    colour[0] = planes.luma[y * planes.stride + x]
    colour[1] = planes.chroma[chroma_index(planes, x, y)]
    colour[2] = planes.chroma[chroma_index(planes, x, y) + 1]
    return True


cdef inline float unlikeness(const float* a, const float* b) noexcept nogil:
    cdef float apart = fabsf(a[0] - b[0]) + 2 * (fabsf(a[1] - b[1]) + fabsf(a[2] - b[2]))
    return min(apart, UNLIKE) * (1 / UNLIKE)


cdef inline float cell_x(Place place, int column) noexcept nogil:
    return place.x + (2 * column + 1 - LOOK_COLUMNS) * (place.height / (2 * LOOK_ROWS))


cdef inline float cell_y(Place place, int row) noexcept nogil:
    return place.foot + (2 * row + 1 - 2 * LOOK_ROWS) * (place.height / (2 * LOOK_ROWS))


cdef void sample_look(Scene scene, Place place, Look* look) noexcept nogil:
    cdef float[3] colour
    cdef int row, column, channel, count
    memset(look, 0, sizeof(Look))
    for row in range(LOOK_ROWS):
        count = 0
        for column in range(LOOK_COLUMNS):
            if read_colour(scene, cell_x(place, column), cell_y(place, row), colour):
                look.presence[row][column] = 1
                count += 1
                for channel in range(3):
                    look.colour[row][channel] += colour[channel]
        look.coloured[row] = count > 0
        for channel in range(3):
            look.colour[row][channel] /= max(count, 1)


cdef void blend_look(Look* look, const Look* seen, float rate) noexcept nogil:
    cdef int row, i
    cdef float share
    for row in range(LOOK_ROWS):
        for i in range(LOOK_COLUMNS):
            look.presence[row][i] += rate * (seen.presence[row][i] - look.presence[row][i])
        if seen.coloured[row]:
            share = rate if look.coloured[row] else 1
            look.coloured[row] = 1
            for i in range(3):
                look.colour[row][i] += share * (seen.colour[row][i] - look.colour[row][i])


cdef float look_distance(const Look* a, const Look* b) noexcept nogil:
    """From 0, the same colours, to 1."""
    cdef float total = 0.3, count = 1
    cdef int row
    for row in range(LOOK_ROWS):
        if a.coloured[row] and b.coloured[row]:
            total += unlikeness(a.colour[row], b.colour[row])
            count += 1
    return total / count


cdef inline float peak_offset(float before, float best, float after) noexcept nogil:
    cdef float bend = before - 2 * best + after
    return (before - after) / (2 * bend) if bend < 0 else 0


cdef float locate(
    Scene scene, const Look* look, Place* place, const Place* others, int other_count
) noexcept nogil:
    """Move `place` to where `look` best fits the foreground, given who else is there.

    Returns the share of the body that is seen there and that nobody in front explains.
    """
    cdef float[SEARCH_ROWS][SEARCH_COLUMNS][3] colours
    # Foreground that is free to claim counts by its colour; the rest is worth a fixed amount.
    cdef float[SEARCH_ROWS][SEARCH_COLUMNS] free, fixed
    cdef float[SHIFTS_Y][SHIFTS_X] scores
    cdef float[SEARCH_COLUMNS] worth
    cdef float x, y, total = 1e-3, seen = 0, cell = place.height / LOOK_ROWS
    cdef int row, column, i, dx, dy, best_x = REACH_X, best_y = REACH_Y
    memset(colours, 0, sizeof(colours))
    for row in range(SEARCH_ROWS):
        y = cell_y(place[0], row - REACH_Y)
        for column in range(SEARCH_COLUMNS):
            x = cell_x(place[0], column - REACH_X)
            free[row][column], fixed[row][column] = 0, -0.6
            if not (0 <= x < scene.planes.width and 0 <= y < scene.planes.height):
                fixed[row][column] = HIDDEN_WORTH
            elif read_colour(scene, x, y, colours[row][column]):
                free[row][column], fixed[row][column] = 1, 0
                for i in range(other_count):
                    if (
                        fabsf(x - others[i].x) < 0.14 * others[i].height
                        and 0 <= others[i].foot - y < others[i].height
                    ):
                        if others[i].foot > place.foot:
                            free[row][column], fixed[row][column] = 0, HIDDEN_WORTH
                            break
                        free[row][column] = 0.75

    for row in range(LOOK_ROWS):
        for column in range(LOOK_COLUMNS):
            total += look.presence[row][column]
    for dy in range(SHIFTS_Y):
        for dx in range(SHIFTS_X):
            scores[dy][dx] = -SHIFT_COST * total * (
                (dx - REACH_X) * (dx - REACH_X) + 2 * (dy - REACH_Y) * (dy - REACH_Y)
            )
        for row in range(LOOK_ROWS):
            for column in range(SEARCH_COLUMNS):
                worth[column] = fixed[row + dy][column] + free[row + dy][column] * (
                    1 - unlikeness(colours[row + dy][column], look.colour[row])
                )
            for column in range(LOOK_COLUMNS):
                for dx in range(SHIFTS_X):
                    scores[dy][dx] += look.presence[row][column] * worth[column + dx]
    for dy in range(SHIFTS_Y):
        for dx in range(SHIFTS_X):
            if scores[dy][dx] > scores[best_y][best_x]:
                best_x, best_y = dx, dy

    x, y = best_x - REACH_X, best_y - REACH_Y
    if 0 < best_x < SHIFTS_X - 1:
        x += peak_offset(
            scores[best_y][best_x - 1], scores[best_y][best_x], scores[best_y][best_x + 1]
        )
    if 0 < best_y < SHIFTS_Y - 1:
        y += peak_offset(
            scores[best_y - 1][best_x], scores[best_y][best_x], scores[best_y + 1][best_x]
        )
    place.x += x * cell
    place.foot += y * cell
    for row in range(LOOK_ROWS):
        for column in range(LOOK_COLUMNS):
            seen += look.presence[row][column] * free[row + best_y][column + best_x]
    return seen / total
