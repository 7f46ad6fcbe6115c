# Which tracks the finder looks for, which cannot wait, and which the mixture must not learn.

cdef float PROMISING_SCORE = 0.42
# Seconds: for which a newcomer is urgent, a hidden person is sought, and a candidate may lie still.
cdef float NEW_SECONDS = 0.42
cdef float SOUGHT_SECONDS = 1.1
cdef float CANDIDATE_SECONDS = 1.5
# Someone who stays on one spot for longer is left to fade into the background.
cdef float STANDING_SECONDS = 900
# A glance is wasted on someone who is more covered than this.
cdef float GLANCED_COVER = 0.6
# A region of change is a track's if its box holds this much of it.
cdef float EXPLAINED_SHARE = 0.05
# Body heights a second.
cdef float SOUGHT_SPEED = 0.3
cdef float FAST = 1.6


cdef bint is_sought(Track track) noexcept:
    if track.id or track.unseen >= SOUGHT_SECONDS:
        return track.unseen < SOUGHT_SECONDS
    # A weak candidate is worth a window of its own only if it is going somewhere.
    return track.stationary < CANDIDATE_SECONDS and (
        track.score > PROMISING_SCORE or fabsf(track.x.speed) > SOUGHT_SPEED * track.tall()
    )


cdef bint is_urgent(Track track) noexcept:
    if track.misses or track.covered > GLANCED_COVER:
        return False
    if fabsf(track.x.speed) + fabsf(track.y.speed) > FAST * track.tall():
        return track.score > PROMISING_SCORE
    return not track.id and track.age < NEW_SECONDS and track.score > PROMISING_SCORE


cdef bint is_guarded(Track track) noexcept:
    if track.id:
        return track.stationary < STANDING_SECONDS
    return track.stationary < CANDIDATE_SECONDS and track.score > PROMISING_SCORE


cdef bint is_explained(Box region, list tracks) noexcept:
    cdef Track track
    for track in tracks:
        if share_inside(region, track.bounds()) > EXPLAINED_SHARE:
            return True
    return False
