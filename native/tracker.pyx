"""Decides which figure is whose, and when tracks begin and end."""

from libc.math cimport fabsf, sqrtf
from libc.string cimport memset

from edgegait._native.bitmask cimport Bits, clear, paint
from edgegait._native.figures cimport (
    LEAST_HEIGHT, MAX_FIGURES, Expected, Figure, find_figures, share_set
)
from edgegait._native.look cimport Look, Place, Scene, look_distance, sample_look
from edgegait._native.shapes cimport (
    Rect, Run, grown, height_of, overlap_of, share_inside, touches, width_of
)
from edgegait._native.tracks cimport (
    ALONE, MERGED, PARTIAL, box_at, follow_figure, follow_look, follow_part, has_come_back,
    is_leaving, judge_size, note_travel, place_of, predict, start_track
)

cdef int SMALL_HEIGHT = 48
# How long a track waits for its body to show again.
cdef float LOST_SECONDS = 1.2
cdef float UNPROVEN_LOST_SECONDS = 0.12
# A body that stays on one spot for longer is left to fade into the background.
cdef float STANDING_SECONDS = 300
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


cdef void match_figures(Tracker* tracker, Scene scene, int* claims) noexcept nogil:
    """Give each figure at most one track, cheapest pair first."""
    cdef Figure* figures = tracker.figures.items
    cdef int[MAX_TRACKS] choices
    cdef float[MAX_TRACKS] costs
    cdef float cost
    cdef int i, k, best
    for i in range(tracker.extent):
        choices[i], costs[i] = -1, 0 if tracker.tracks[i].alive else NO_MATCH
    while True:
        best = -1
        for i in range(tracker.extent):
            if costs[i] < NO_MATCH and (choices[i] < 0 or claims[choices[i]]):
                costs[i] = NO_MATCH
                for k in range(tracker.figures.count):
                    if not claims[k]:
                        cost = match_cost(&tracker.tracks[i], &figures[k], scene)
                        if cost < costs[i]:
                            choices[i], costs[i] = k, cost
            if costs[i] < NO_MATCH and (best < 0 or costs[i] < costs[best]):
                best = i
        if best < 0:
            return
        tracker.tracks[best].figure, costs[best] = &figures[choices[best]], NO_MATCH
        claims[choices[best]] = 1


cdef void share_figures(Tracker* tracker, int* claims) noexcept nogil:
    """A known body with no figure of its own may have merged into another's."""
    cdef Figure* figures = tracker.figures.items
    cdef Track* track
    cdef const Figure* host
    cdef float share, most
    cdef int i, k
    for i in range(tracker.extent):
        track = &tracker.tracks[i]
        if not track.alive or not track.id or track.figure or is_leaving(track):
            continue
        most = 0.3
        for k in range(tracker.extent):
            host = tracker.tracks[k].figure
            if tracker.tracks[k].alive and tracker.tracks[k].id and host != NULL:
                share = share_inside(box_at(track), host.box)
                if share > most:
                    most, track.figure = share, host
        if track.figure:
            claims[track.figure - figures] += 1
            track.guest = True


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


cdef inline bint has_proved_itself(const Tracker* tracker, const Track* track) noexcept nogil:
    cdef int height = height_of(track.box), width = width_of(track.box)
    if track.sighting != ALONE or height < 1.3 * LEAST_HEIGHT or width > height or track.age < 0.1:
        return False
    if track.figure.touching and track.age < 0.4:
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


cdef void freeze_under(const Figure* figure, Bits* frozen) noexcept nogil:
    """Bands of eight rows round the body, which take in the parts that match the background."""
    cdef const Run* runs
    cdef Rect band
    cdef int i, k
    for i in range(figure.piece_count):
        runs = figure.pieces[i].runs
        band = Rect(runs[0].x0, runs[0].y, runs[0].x1, runs[0].y + 1)
        for k in range(figure.pieces[i].run_count):
            if runs[k].y >= band.y0 + 8:
                paint(frozen, grown(band, 3), True)
                band = Rect(runs[k].x0, runs[k].y, runs[k].x1, 0)
            band = Rect(min(band.x0, runs[k].x0), band.y0, max(band.x1, runs[k].x1), runs[k].y + 1)
        paint(frozen, grown(band, 3), True)


cdef void guard(const Tracker* tracker, Foreground* foreground, float elapsed) noexcept nogil:
    """Keep the background model off the people, in this frame and the next."""
    cdef const Track* track
    cdef int i, margin
    clear(&foreground.occupied)
    clear(&foreground.frozen)
    for i in range(tracker.extent):
        track = &tracker.tracks[i]
        if not track.alive or (not track.id and track.age < 0.1):
            continue
        margin = <int>(0.1 * track.place.height + fabsf(track.x_speed) * elapsed) + 2
        paint(&foreground.occupied, grown(track.box, margin), True)
        if track.figure != NULL and track.strides > 0 and track.stationary < STANDING_SECONDS:
            freeze_under(track.figure, &foreground.frozen)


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
    memset(claims, 0, sizeof(int) * tracker.figures.count)
    match_figures(tracker, scene, claims)
    share_figures(tracker, claims)
    for i in range(tracker.extent):
        track = &tracker.tracks[i]
        if track.alive:
            update_track(tracker, track, claims, foreground, elapsed)
            track.alive = not has_ended(tracker, track, scene)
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
    guard(tracker, foreground, elapsed)
