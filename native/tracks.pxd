from edgegait._native.figures cimport Figure
from edgegait._native.look cimport Look, Place, Scene
from edgegait._native.shapes cimport Rect


cdef enum:
    MAX_TRACKS = 96


cdef enum Sighting:
    # Alone and of the expected size; with parts missing; touching someone; or not at all.
    ALONE
    PARTIAL
    MERGED
    UNSEEN


cdef struct Track:
    # Tracks get an id once they have moved as a person does.
    int id
    bint alive, fresh
    Place place
    float width, area, x_speed, y_speed
    Look look
    float since_look
    # This frame: the box to report, and the figure that the body is in, or NULL.
    Rect box
    Sighting sighting
    const Figure* figure
    # Whether another track fits that figure better, and whether the last frame had none.
    bint guest, was_lost
    # Seconds: since it began, since it was seen, of the wrong size, of moving limbs, at one spot.
    float age, unseen, misfit, stirring, stationary
    # Seconds in a figure shared with others, and as a mere copy of one of them.
    float merged, doubled
    Rect spot
    # How often it has left a spot, a seventh of its height across.
    int strides
    # Whether it has walked, or gone most of its height from its start; whether it began in clutter.
    Rect origin
    bint travelled, suspect
    # The picture's edges that it touches, and the least of it that was in view since it did.
    int edges
    float whole_area, least_area
    # 1 or -1 while it walks out at the right or left edge, and how far out it has been.
    int exit_side
    float exit_x


cdef void start_track(Track* track, const Figure* figure, Scene scene) noexcept nogil
cdef void predict(Track* track, float elapsed) noexcept nogil
cdef Rect box_at(const Track* track) noexcept nogil
cdef Place place_of(const Figure* figure) noexcept nogil
cdef bint is_leaving(const Track* track) noexcept nogil
cdef bint has_come_back(const Track* track) noexcept nogil
cdef Sighting judge_size(Track* track, Scene scene, float elapsed) noexcept nogil
cdef void follow_figure(Track* track, Scene scene, float elapsed) noexcept nogil
cdef void follow_part(Track* track, float elapsed) noexcept nogil
cdef void follow_look(
    Track* track, Scene scene, const Place* others, int other_count, float elapsed
) noexcept nogil
cdef void note_travel(Track* track, float elapsed) noexcept nogil
