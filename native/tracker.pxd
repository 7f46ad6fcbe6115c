from edgegait._native.clutter cimport Clutter
from edgegait._native.figures cimport Figures
from edgegait._native.foreground cimport Foreground
from edgegait._native.shapes cimport Zones
from edgegait._native.tracks cimport MAX_TRACKS, Track


cdef struct Tracker:
    Track[MAX_TRACKS] tracks
    # No slot from here on is in use.
    int extent
    Figures figures
    Zones watch
    Clutter clutter
    int last_id


cdef void track_people(Tracker* tracker, Foreground* foreground, float elapsed) noexcept nogil
