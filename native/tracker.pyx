"""Updates the tracks each frame, and decides when they begin, get an id and end."""

from libc.math cimport fabsf
from libc.string cimport memset

from edgegait._native.clutter cimport fade_clutter, is_cluttered, note_dead_end
from edgegait._native.figures cimport (
    LEAST_HEIGHT, MAX_FIGURES, Expected, Figure, find_figures, share_set
)
from edgegait._native.guarding cimport guard
from edgegait._native.look cimport Place, Scene
from edgegait._native.matching cimport match_figures, share_figures
from edgegait._native.shapes cimport (
    Rect, grown, height_of, overlap_of, share_inside, touches, width_of
)
from edgegait._native.tracks cimport (
    ALONE, MERGED, PARTIAL, box_at, follow_figure, follow_look, follow_part, has_come_back,
    is_leaving, judge_size, note_travel, predict, start_track
)

cdef int SMALL_HEIGHT = 48
# How long a track waits for its body to show again.
cdef float LOST_SECONDS = 1.2
cdef float UNPROVEN_LOST_SECONDS = 0.12


cdef void follow_merged(Tracker* tracker, Track* track, Scene scene, float elapsed) noexcept nogil:
    cdef Place[MAX_TRACKS] others
    cdef Track* other
    cdef bint doubled = False
    cdef int i, count = 0
    for i in range(tracker.extent):
        other = &tracker.tracks[i]
        if other != track and other.alive and other.figure == track.figure:
            others[count] = other.place
            count += 1
            # Two tracks on one spot, or in a figure no larger than one body, are one person.
            doubled |= track.figure.area < 1.1 * max(track.area, other.area) or (
                fabsf(other.place.x - track.place.x) + fabsf(other.place.foot - track.place.foot)
                < 0.15 * track.place.height
            )
    follow_look(track, scene, others, count, elapsed)
    track.doubled = track.doubled + elapsed if doubled else 0


cdef bint is_watched(const Zones* zones, Rect box, int slack) noexcept nogil:
    cdef int x = (box.x0 + box.x1) // 2
    return not zones.count or touches(zones, grown(Rect(x, box.y1 - 1, x + 1, box.y1), slack))


cdef bint has_ended(const Tracker* tracker, const Track* track, Scene scene) noexcept nogil:
    cdef Rect picture = Rect(0, 0, scene.planes.width, scene.planes.height)
    if not track.id:
        return track.unseen > UNPROVEN_LOST_SECONDS
    if track.unseen > LOST_SECONDS:
        return True
    # The less of a track there was before a merge, the sooner it is given up as a double.
    if track.guest and track.doubled > min(track.age - track.merged, 1.5 * LOST_SECONDS):
        return True
    if share_inside(box_at(track), picture) < 0.3:
        return True
    if has_come_back(track) if track.figure else is_leaving(track):
        return True
    return not is_watched(&tracker.watch, track.box, height_of(track.box) // 3)


cdef inline bint is_doubtful(const Track* track) noexcept nogil:
    return track.suspect and not track.travelled


cdef bint is_part_of_another(const Tracker* tracker, const Track* track) noexcept nogil:
    """Whether it is small and right beside someone: their foot, bag or shadow."""
    cdef const Track* other
    cdef int i
    for i in range(tracker.extent):
        other = &tracker.tracks[i]
        if other.alive and other.id and 3 * track.area < other.area:
            if overlap_of(track.box, grown(other.box, height_of(other.box) // 8)):
                return True
    return False


cdef inline bint went_nowhere(const Tracker* tracker, const Track* track) noexcept nogil:
    return not (track.travelled or track.edges or is_part_of_another(tracker, track))


cdef inline bint has_proved_itself(const Tracker* tracker, const Track* track) noexcept nogil:
    cdef int height = height_of(track.box), width = width_of(track.box)
    if track.sighting != ALONE or height < 1.3 * LEAST_HEIGHT or width > height or track.age < 0.1:
        return False
    if is_doubtful(track) or (track.figure.touching and track.age < 0.4):
        return False
    if not is_watched(&tracker.watch, track.box, 0) or is_part_of_another(tracker, track):
        return False
    # Something small may be a limb or a reflection, until it has kept its shape for some way.
    if height < SMALL_HEIGHT:
        return track.strides >= 4 and track.age > 0.5 and 3 * height > 4 * width
    return track.strides > 0 or (track.stirring > 0.45 and 3 * height > 4 * width)


cdef void update_track(
    Tracker* tracker, Track* track, const int* claims, Foreground* foreground, float elapsed
) noexcept nogil:
    cdef Scene scene = Scene(&foreground.background.planes, &foreground.mask)
    if not track.figure:
        track.box = box_at(track)
        return
    if claims[track.figure - tracker.figures.items] > 1:
        track.sighting = MERGED
    else:
        track.sighting = judge_size(track, scene, elapsed)
    track.merged = track.merged + elapsed if track.sighting == MERGED else 0
    if track.sighting == MERGED:
        follow_merged(tracker, track, scene, elapsed)
    elif track.sighting == PARTIAL:
        follow_part(track, elapsed)
    else:
        follow_figure(track, scene, elapsed)
    if not track.strides and share_set(track.figure, &foreground.evidence.stirred) > 0.02:
        track.stirring += elapsed
    note_travel(track, elapsed)
    if not track.id:
        track.suspect |= is_cluttered(&tracker.clutter, track.box)


cdef void start_tracks(Tracker* tracker, const int* claims, Scene scene) noexcept nogil:
    cdef const Figure* figure
    cdef int k, slot = 0
    for k in range(tracker.figures.count):
        figure = &tracker.figures.items[k]
        if claims[k]:
            continue
        # A slot keeps its id until the end of its track has been reported.
        while slot < MAX_TRACKS and (tracker.tracks[slot].alive or tracker.tracks[slot].id):
            slot += 1
        if slot == MAX_TRACKS:
            return
        start_track(&tracker.tracks[slot], figure, scene)
        tracker.extent = max(tracker.extent, slot + 1)


cdef void track_people(Tracker* tracker, Foreground* foreground, float elapsed) noexcept nogil:
    """Update every track from this frame's blobs. One that ends keeps its id but is not alive."""
    cdef Scene scene = Scene(&foreground.background.planes, &foreground.mask)
    cdef Expected[MAX_TRACKS] expected
    cdef int[MAX_FIGURES] claims
    cdef Track* track
    cdef int i, count = 0
    # In a new model, ghosts and the outline of someone who was already there look like people.
    cdef float model_age = foreground.background.age
    cdef int least_strides = 1000 if model_age < 0.3 else 1 if model_age < 0.75 else 0
    for i in range(tracker.extent):
        track = &tracker.tracks[i]
        if track.alive:
            predict(track, elapsed)
            if track.id:
                expected[count] = Expected(box_at(track), track.area)
                count += 1
    find_figures(&foreground.blobs, expected, count, &tracker.figures)
    fade_clutter(&tracker.clutter, elapsed)
    memset(claims, 0, sizeof(int) * tracker.figures.count)
    match_figures(tracker.tracks, tracker.extent, &tracker.figures, scene, claims)
    share_figures(tracker.tracks, tracker.extent, &tracker.figures, claims)
    for i in range(tracker.extent):
        track = &tracker.tracks[i]
        if track.alive:
            update_track(tracker, track, claims, foreground, elapsed)
            track.alive = not has_ended(tracker, track, scene)
            if not track.alive and went_nowhere(tracker, track):
                note_dead_end(&tracker.clutter, track.box)
            if not track.alive or track.id or track.strides < least_strides:
                continue
            if has_proved_itself(tracker, track):
                tracker.last_id += 1
                track.id = tracker.last_id
    while tracker.extent and not (
        tracker.tracks[tracker.extent - 1].alive or tracker.tracks[tracker.extent - 1].id
    ):
        tracker.extent -= 1
    start_tracks(tracker, claims, scene)
    guard(tracker.tracks, tracker.extent, foreground, elapsed)
