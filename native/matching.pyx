"""Decides which figure is whose. `claims` counts the tracks in each figure."""

from libc.math cimport fabsf, sqrtf

from edgegait._native.figures cimport Figure
from edgegait._native.look cimport Look, Place, look_distance, sample_look
from edgegait._native.shapes cimport Rect, grown, share_inside
from edgegait._native.tracks cimport MAX_TRACKS, box_at, is_leaving, place_of

# Longer than a frame, even of a slow camera.
cdef float GAP_SECONDS = 0.17
cdef float NO_MATCH = 1e6


cdef inline float ratio_gap(float a, float b) noexcept nogil:
    return 2 * fabsf(a - b) / (a + b)


cdef float match_cost(const Track* track, const Figure* figure, Scene scene) noexcept nogil:
    cdef Place seen = place_of(figure), due = track.place
    # A new track's speed is not known yet.
    cdef float doubt = 0.05 + track.unseen * (1.5 if track.age <= 2 * track.unseen else 0.5)
    # A young track that loses its figure has usually followed the ghost of someone who set off.
    cdef bint misled = track.id and track.was_lost and track.age - track.unseen < 1
    doubt += track.merged + misled
    cdef Rect reach = grown(box_at(track), <int>(min(doubt, 0.9) * due.height) + 1)
    cdef Look look
    if max(share_inside(figure.box, reach), share_inside(box_at(track), figure.box)) < 0.4:
        return NO_MATCH
    if (figure.area < 0.15 * track.area or seen.height < 0.35 * due.height) and not track.edges:
        return NO_MATCH
    cdef float resized = ratio_gap(seen.height, due.height), unlike = 0.2
    cdef float across = seen.x - due.x
    cdef float down = seen.foot - due.foot - (seen.height - due.height) / 2
    cdef float apart = sqrtf(across * across + 2 * down * down) / due.height
    # A lone body that is just where it was due needs no second look.
    if apart + resized > 0.12 or track.merged or track.unseen > GAP_SECONDS:
        sample_look(scene, seen, &look)
        unlike = look_distance(&track.look, &look)
    # Whoever appears where a body vanished must look like it; a part of them, more or less.
    cdef float regrown = ratio_gap(figure.area, track.area)
    if (track.unseen > GAP_SECONDS or apart > 0.35) and not misled:
        if unlike > 0.42 + min(0.5 * regrown, 0.3):
            return NO_MATCH
    # Known people choose first.
    return 1.5 * apart + resized + 0.3 * regrown + unlike + (0 if track.id else 3)


cdef void match_figures(
    Track* tracks, int count, const Figures* found, Scene scene, int* claims
) noexcept nogil:
    """Give each figure at most one track, cheapest pair first."""
    cdef const Figure* figures = &found.items[0]
    cdef int[MAX_TRACKS] choices
    cdef float[MAX_TRACKS] costs
    cdef float cost
    cdef int i, k, best
    for i in range(count):
        choices[i], costs[i] = -1, 0 if tracks[i].alive else NO_MATCH
    while True:
        best = -1
        for i in range(count):
            if costs[i] < NO_MATCH and (choices[i] < 0 or claims[choices[i]]):
                costs[i] = NO_MATCH
                for k in range(found.count):
                    if not claims[k]:
                        cost = match_cost(&tracks[i], &figures[k], scene)
                        if cost < costs[i]:
                            choices[i], costs[i] = k, cost
            if costs[i] < NO_MATCH and (best < 0 or costs[i] < costs[best]):
                best = i
        if best < 0:
            return
        tracks[best].figure, costs[best] = &figures[choices[best]], NO_MATCH
        claims[choices[best]] = 1


cdef void share_figures(Track* tracks, int count, const Figures* found, int* claims) noexcept nogil:
    """A known body with no figure of its own may have merged into another's."""
    cdef const Figure* figures = &found.items[0]
    cdef Track* track
    cdef const Figure* host
    cdef float share, most
    cdef int i, k
    for i in range(count):
        track = &tracks[i]
        if not track.alive or not track.id or track.figure or is_leaving(track):
            continue
        most = 0.3
        for k in range(count):
            host = tracks[k].figure
            if tracks[k].alive and tracks[k].id and host != NULL:
                share = share_inside(box_at(track), host.box)
                if share > most:
                    most, track.figure = share, host
        if track.figure:
            claims[track.figure - figures] += 1
            track.guest = True
