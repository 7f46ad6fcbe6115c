# Which parts of the picture the finder is shown, and how large.

cdef enum:
    # The finder's input is made of squares of this side.
    TILE = 32
    MOST_SIDE = 1024
    MOST_SUBJECTS = 256

# The whole picture is reduced to about this many pixels, and no window is shown with more.
cdef float WHOLE_PIXELS = 45_000
# A window is reduced less than that if its people would on average be shorter than the first, or
# any of them than the second.
cdef float WANTED_HEIGHT = 38
cdef float LEAST_HEIGHT = 20
# Someone who would be taller than the first is boxed in parts, so is shown apart at the second.
cdef float TALLEST_HEIGHT = 90
cdef float NEAR_HEIGHT = 60
# The very smallest are enlarged, down to this scale.
cdef float FINEST = 0.6
cdef float WINDOW_MARGIN = 4


cdef struct Group:
    Box area
    # The height of its tallest region or person, and of its shortest person.
    float tallest, shortest
    # Its people, and the sum of the logs of their heights.
    int people
    float logs


cdef struct Span:
    double start, end
    int count


def plan_windows(list people not None, list regions not None, float width, float height):
    """Corners, rows and columns of windows that cover the boxes of people and of changes."""
    cdef Group[MOST_SUBJECTS] usual, near
    cdef Box box, picture = Box(0, 0, width, height)
    cdef float tall, coarsest = max(scale_for(width * height), 1)
    cdef int i, usuals = 0, nears = 0
    cdef bint is_near, is_person
    subjects = (people + regions)[:MOST_SUBJECTS]
    giants = []
    for i, corners in enumerate(subjects):
        box, is_person = box_of(corners), i < len(people)
        tall = box.y1 - box.y0
        is_near = tall > TALLEST_HEIGHT * coarsest
        if is_near:
            nears = add_subject(near, nears, box, True, tall / NEAR_HEIGHT)
        if is_near and is_person:
            giants.append(corners)
        elif is_person or not is_one_of(box, giants):
            usuals = add_subject(usual, usuals, box, is_person, coarsest)
    windows = [window_for(usual[i], picture, coarsest) for i in range(usuals)]
    if sum([rows * columns for _, rows, columns in windows]) > 1.5 * WHOLE_PIXELS:
        windows = [window_for(Group(picture, height, INFINITY, 0, 0), picture, coarsest)]
    for i in range(nears):
        tall = sqrtf(near[i].tallest * near[i].shortest)
        windows.append(window_at(near[i].area, picture, tall / NEAR_HEIGHT))
    return windows


cdef bint is_one_of(Box region, list people) except -1:
    for corners in people:
        if share_inside(region, box_of(corners)) > 0.6:
            return True
    return False


cdef int add_subject(Group* groups, int count, Box box, bint is_person, float scale) noexcept:
    """Join it to every group with which it is cheaper. Returns how many groups there then are."""
    cdef float tall = box.y1 - box.y0, margin = WINDOW_MARGIN * scale + 0.08 * tall
    cdef Group group = Group(
        Box(box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin),
        tall,
        tall if is_person else INFINITY,
        is_person,
        is_person * logf(max(tall, 1)),
    )
    cdef int at = 0
    while at < count:
        if is_cheaper_joined(group.area, groups[at].area, TILE * scale / 2):
            group, count = joined(group, groups[at]), count - 1
            groups[at], at = groups[count], 0
        else:
            at += 1
    groups[count] = group
    return count + 1


cdef inline float scale_for(float pixels) noexcept:
    return max(sqrtf(max(pixels, 0) / WHOLE_PIXELS), FINEST)


cdef inline Box hull(Box a, Box b) noexcept:
    return Box(min(a.x0, b.x0), min(a.y0, b.y0), max(a.x1, b.x1), max(a.y1, b.y1))


cdef inline Group joined(Group a, Group b) noexcept:
    return Group(
        hull(a.area, b.area), max(a.tallest, b.tallest), min(a.shortest, b.shortest),
        a.people + b.people, a.logs + b.logs,
    )


cdef inline float window_cost(Box box, float rounding) noexcept:
    return (box.x1 - box.x0 + rounding) * (box.y1 - box.y0 + rounding)


cdef bint is_cheaper_joined(Box a, Box b, float rounding) noexcept:
    cdef float apart = window_cost(a, rounding) + window_cost(b, rounding)
    return common_area(a, b) > 0 or window_cost(hull(a, b), rounding) < 1.15 * apart


cdef tuple window_for(Group group, Box picture, float coarsest):
    cdef float usual = expf(group.logs / group.people) if group.people else group.tallest
    cdef float scale = min(max(usual / WANTED_HEIGHT, 1), group.shortest / LEAST_HEIGHT, coarsest)
    return window_at(group.area, picture, max(scale, coarsest / 3))


cdef tuple window_at(Box area, Box picture, float scale):
    area = Box(max(area.x0, 0), max(area.y0, 0), min(area.x1, picture.x1), min(area.y1, picture.y1))
    scale = max(scale, scale_for(area_of(area)))
    cdef Span across = span_of(area.x0, area.x1, picture.x1, scale)
    cdef Span down = span_of(area.y0, area.y1, picture.y1, scale)
    return (across.start, down.start, across.end, down.end), down.count, across.count


cdef inline int pixels_of(double tiles) noexcept:
    return <int>min(max(tiles, 1) * TILE, <int>MOST_SIDE)


cdef Span span_of(double start, double end, double limit, double scale) noexcept:
    """Widen a span to whole tiles inside the picture; the picture's whole side is stretched."""
    cdef int count = pixels_of(ceil((end - start) / scale / TILE - 0.15))
    cdef double length = max(count * scale, end - start)
    if length >= limit:
        return Span(0, limit, pixels_of(rint(limit / scale / TILE)))
    start = min(max((start + end - length) / 2, 0), limit - length)
    return Span(start, start + length, count)
