from edgegait._native.figures cimport Figures
from edgegait._native.foreground cimport Foreground
from edgegait._native.shapes cimport Rect
from edgegait._native.tracks cimport Track

cdef enum:
    MAX_TRACKS = 96
    MAX_ZONES = 64


cdef struct Zones:
    int count
    Rect[MAX_ZONES] boxes


cdef struct Tracker:
    Track[MAX_TRACKS] tracks
    # No slot from here on is in use.
    int extent
    Figures figures
    Zones watch
    int last_id


cdef void track_people(Tracker* tracker, Foreground* foreground, float elapsed) noexcept nogil
