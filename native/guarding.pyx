"""Keeps the background model off tracked people, in this frame and the next."""

from libc.math cimport fabsf

from edgegait._native.bitmask cimport Bits, clear, paint
from edgegait._native.figures cimport Figure
from edgegait._native.shapes cimport Rect, Run, grown

# A body that stays on one spot for longer is left to fade into the background.
cdef float STANDING_SECONDS = 300
# One that has never gone far may be no person at all.
cdef float UNTRAVELLED_SECONDS = 90


cdef inline bint is_guarded(const Track* track) noexcept nogil:
    if track.travelled:
        return track.stationary < STANDING_SECONDS
    return track.strides > 0 and not track.suspect and track.age < UNTRAVELLED_SECONDS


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


cdef void guard(
    const Track* tracks, int count, Foreground* foreground, float elapsed
) noexcept nogil:
    cdef const Track* track
    cdef int i, margin
    clear(&foreground.occupied)
    clear(&foreground.frozen)
    for i in range(count):
        track = &tracks[i]
        if not track.alive or (not track.id and track.age < 0.1):
            continue
        margin = <int>(0.1 * track.place.height + fabsf(track.x_speed) * elapsed) + 2
        paint(&foreground.occupied, grown(track.box, margin), True)
        if track.figure != NULL and is_guarded(track):
            freeze_under(track.figure, &foreground.frozen)
