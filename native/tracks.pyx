"""One tracked body: where it is expected, and how a sighting corrects that."""

from libc.math cimport fabsf, lrintf
from libc.stdlib cimport abs
from libc.string cimport memset

from edgegait._native.look cimport blend_look, locate, sample_look
from edgegait._native.shapes cimport height_of, width_of

cdef enum:
    SIDES = 1
    ENDS = 2

# How long speed, size and look take to follow a change.
cdef float SPEED_SECONDS = 0.3
cdef float SIZE_SECONDS = 0.25
cdef float LOOK_SECONDS = 0.6
# A figure of the wrong size for this long is the truth, and the track's size was wrong.
cdef float MISFIT_SECONDS = 0.8
cdef float YOUNG_SECONDS = 0.5


cdef inline float rate(float elapsed, float seconds) noexcept nogil:
    return elapsed / (elapsed + seconds + 1e-6)


cdef inline int edges_of(Rect box, Scene scene) noexcept nogil:
    return SIDES * (box.x0 <= 0 or box.x1 >= scene.planes.width) | ENDS * (
        box.y0 <= 0 or box.y1 >= scene.planes.height
    )


cdef Place place_of(const Figure* figure) noexcept nogil:
    return Place(figure.x, figure.box.y1, height_of(figure.box))


cdef Rect box_at(const Track* track) noexcept nogil:
    cdef Place place = track.place
    return Rect(
        lrintf(place.x - track.width / 2),
        lrintf(place.foot - place.height),
        lrintf(place.x + track.width / 2),
        lrintf(place.foot),
    )


cdef void start_track(Track* track, const Figure* figure, Scene scene) noexcept nogil:
    memset(track, 0, sizeof(Track))
    track.alive = track.fresh = True
    track.figure, track.sighting = figure, ALONE
    track.place, track.width, track.area = place_of(figure), width_of(figure.box), figure.area
    track.box = track.spot = track.origin = figure.box
    track.edges = edges_of(figure.box, scene)
    track.whole_area = track.least_area = figure.area
    sample_look(scene, track.place, &track.look)


cdef void predict(Track* track, float elapsed) noexcept nogil:
    track.age += elapsed
    track.unseen += elapsed
    track.place.x += track.x_speed * elapsed
    track.place.foot += track.y_speed * elapsed
    track.was_lost = track.sighting == UNSEEN
    track.figure, track.sighting, track.guest = NULL, UNSEEN, False


cdef bint is_leaving(const Track* track) noexcept nogil:
    """Whether half the body has gone past the picture's edge."""
    return track.edges and track.least_area < 0.5 * track.whole_area


cdef bint has_come_back(const Track* track) noexcept nogil:
    """A figure that comes back from the edge may be someone else, who came in as this one left."""
    if track.age < 2 * YOUNG_SECONDS:
        return False
    if is_leaving(track) and track.figure.area > track.least_area + 0.3 * track.whole_area:
        return True
    return track.exit_side * (track.exit_x - track.place.x) > 0.15 * track.place.height


cdef void note_exit(Track* track, int edges) noexcept nogil:
    cdef int side = -1 if track.figure.box.x0 <= 0 else 1
    if edges & SIDES and not track.edges & SIDES:
        if side * track.x_speed > 0.25 * track.place.height:
            track.exit_side, track.exit_x = side, track.place.x
    # Someone who stops at the edge has not left.
    if track.stationary > 1 or track.age < YOUNG_SECONDS:
        track.exit_side = 0
    if track.exit_side * (track.place.x - track.exit_x) > 0:
        track.exit_x = track.place.x


cdef Sighting judge_size(Track* track, Scene scene, float elapsed) noexcept nogil:
    """Whether a figure that no other track claims is this body, more than it, or less."""
    cdef const Figure* figure = track.figure
    cdef float height = height_of(figure.box) / track.place.height
    cdef float area = figure.area / track.area
    cdef Sighting sighting = ALONE
    if not track.id or track.age < YOUNG_SECONDS or track.edges or edges_of(figure.box, scene):
        pass
    elif height > 1.18 or (area > 1.45 and width_of(figure.box) > 1.3 * track.width):
        sighting = MERGED
    elif height < 0.86 or area < 0.65:
        sighting = PARTIAL
    track.misfit = 0 if sighting == ALONE else track.misfit + elapsed
    return ALONE if track.misfit > MISFIT_SECONDS else sighting


cdef void move_to(Track* track, float x, float foot, float trust, float gap) noexcept nogil:
    """Take a place measured `gap` after the last, and let the speed follow it by `trust`."""
    cdef float gain = trust / (gap + min(track.age - gap, SPEED_SECONDS) + 1e-3)
    cdef float fastest = 2.5 * track.place.height
    track.x_speed = min(max(track.x_speed + gain * (x - track.place.x), -fastest), fastest)
    # Feet rise and fall with each step, so vertical speed follows more slowly.
    track.y_speed += 0.5 * gain * (foot - track.place.foot)
    track.y_speed = min(max(track.y_speed, -0.4 * fastest), 0.4 * fastest)
    track.place.x, track.place.foot = x, foot


cdef void follow_figure(Track* track, Scene scene, float elapsed) noexcept nogil:
    cdef const Figure* figure = track.figure
    cdef Place seen = place_of(figure)
    cdef Look look
    cdef int edges = edges_of(figure.box, scene)
    cdef bint resized = fabsf(seen.height - track.place.height) > 0.15 * seen.height
    cdef float size_rate = rate(elapsed, SIZE_SECONDS)
    if resized or track.misfit > 0 or edges or track.edges or track.age < YOUNG_SECONDS:
        size_rate = max(size_rate, 0.6)
    if resized:
        track.place.foot = seen.foot
    move_to(track, seen.x, seen.foot, 0.3 if resized else 1, max(track.unseen, elapsed))
    track.place.height += size_rate * (seen.height - track.place.height)
    track.width += size_rate * (width_of(figure.box) - track.width)
    track.area += size_rate * (figure.area - track.area)
    note_exit(track, edges)
    track.box, track.edges = figure.box, edges
    track.unseen = track.doubled = 0
    if not edges or track.area > track.whole_area or track.age < YOUNG_SECONDS:
        track.whole_area = track.least_area = track.area
    track.least_area = min(track.least_area, <float>figure.area)
    track.since_look += elapsed
    if figure.area > 0.8 * track.whole_area and track.since_look > min(track.age, LOOK_SECONDS) / 4:
        sample_look(scene, seen, &look)
        blend_look(&track.look, &look, rate(track.since_look, min(track.age / 2, LOOK_SECONDS)))
        track.since_look = 0


cdef void follow_part(Track* track, float elapsed) noexcept nogil:
    """Move as little as it takes to hold the part that shows."""
    cdef Rect part = track.figure.box
    cdef Place place = track.place
    cdef float x = track.figure.x, spare = (track.width - width_of(part)) / 2
    if spare > 0:
        x = min(max(place.x, x - spare), x + spare)
    cdef float foot = min(max(place.foot, <float>part.y1), part.y0 + place.height)
    move_to(track, x, foot, 0.6, max(track.unseen, elapsed))
    track.box, track.unseen = box_at(track), 0


cdef void follow_look(
    Track* track, Scene scene, const Place* others, int other_count, float elapsed
) noexcept nogil:
    """Find the body by its look inside a figure that holds more than it."""
    cdef Place found = track.place
    cdef float showing = locate(scene, &track.look, &found, others, other_count)
    move_to(track, found.x, found.foot, 0.2 + 0.5 * showing, elapsed)
    track.box, track.unseen = box_at(track), 0 if showing > 0.25 else track.unseen - elapsed / 2


cdef inline int shift_between(int start_a, int end_a, int start_b, int end_b) noexcept nogil:
    """How far both ends of a span have moved the same way."""
    if (start_b > start_a) != (end_b > end_a):
        return 0
    return min(abs(start_b - start_a), abs(end_b - end_a))


cdef void note_travel(Track* track, float elapsed) noexcept nogil:
    cdef Rect spot = track.spot, box = track.box
    cdef int far = max(height_of(box) // 7, 4)
    cdef int across = shift_between(spot.x0, spot.x1, box.x0, box.x1)
    cdef int down = shift_between(spot.y0, spot.y1, box.y0, box.y1)
    # A body that comes in at an edge, or toward the camera, only grows.
    cdef int growth = abs(height_of(box) - height_of(spot))
    if track.edges & SIDES:
        growth = abs(width_of(box) - width_of(spot))
    track.travelled |= 10 * max(
        shift_between(track.origin.x0, track.origin.x1, box.x0, box.x1),
        shift_between(track.origin.y0, track.origin.y1, box.y0, box.y1),
    ) > 7 * max(height_of(box), 48)
    track.stationary += elapsed
    if max(across, down) >= far or (growth >= far and track.stirring > 0.3):
        track.spot, track.stationary = box, 0
        track.strides += 1
