"""One person's distance and motion, from the place and size of their boxes."""

cimport cython
from libc.math cimport INFINITY, M_PI, atan2, fabs, hypot, rint, sin

cdef enum:
    # Far more sightings than a velocity's seconds hold.
    MOST_PLACES = 64

# A velocity is fitted to the sightings of this many seconds, once they span the shorter time.
cdef double FITTED_SECONDS = 1.05
cdef double LEAST_SECONDS = 0.45
# Metres a second: below the first someone has stopped, and above the second they move again.
cdef double STOPPED = 0.22
cdef double MOVING = 0.4
# Degrees between a course and the line of sight: within the first it becomes approaching or
# leaving, and beyond the second passing.
cdef double ALONG = 35
cdef double ACROSS = 48
# The height of an adult in shoes, in metres, and a box's usual width over its height.
cdef double STATURE = 1.68
cdef double BUILD = 0.28
# Nobody's distance changes by this factor between looks: a part was taken for the whole body.
cdef double LEAP = 1.5
cdef double EDGE = 2


cdef struct Place:
    # Metres to the right of the camera, and ahead of it.
    double seconds, right, ahead


@cython.final
cdef class Course:
    """`miss` is the metres by which the present course would pass the camera."""

    cdef readonly object distance, motion
    cdef readonly double since, miss, stature
    cdef double width, focal_length, build
    cdef object given, proposed
    # A ring, in which those from `first` up to `end` are recent.
    cdef Place[MOST_PLACES] places
    cdef unsigned long first, end

    def __cinit__(self, double width, double focal_length):
        self.width, self.focal_length = width, focal_length
        self.miss, self.build = INFINITY, BUILD

    def see(self, double seconds, box, stature):
        """`stature` is the last known height of the whole body, in pixels."""
        cdef double x0, y0, x1, y1
        x0, y0, x1, y1 = box
        cdef bint is_at_side = x0 < EDGE or x1 > self.width - EDGE
        if stature is not None and (y0 >= EDGE or stature != self.given):
            self.given = self.stature = stature
            self.build = (x1 - x0) / self.stature
        elif not is_at_side:
            # With the head out of the picture, only the width still follows the distance.
            self.stature = (x1 - x0) / self.build
        elif not self.stature:
            return
        self.stature = max(self.stature, y1 - y0, 1)
        cdef double metres = STATURE / self.stature
        cdef Place place = Place(
            seconds, (x0 + x1 - self.width) / 2 * metres, self.focal_length * metres
        )
        self.distance = rint(100 * hypot(place.right, place.ahead)) / 100
        # A body that the side cuts seems slower than it is, and grows as it comes in.
        if is_at_side and x1 - x0 < BUILD * self.stature:
            return
        self.remember(place)
        if seconds - self.at(self.first).seconds >= LEAST_SECONDS:
            motion = self.fitted_motion(place)
            # Two looks must agree, so that a turn or a poor box makes no flicker.
            if motion is self.proposed and motion is not self.motion:
                self.motion, self.since = motion, seconds
            self.proposed = motion

    cdef inline Place* at(self, unsigned long index) noexcept:
        return &self.places[index % MOST_PLACES]

    cdef void remember(self, Place place) noexcept:
        if self.end and not 1 / LEAP < place.ahead / self.at(self.end - 1).ahead < LEAP:
            self.first = self.end
        self.at(self.end)[0] = place
        self.end += 1
        self.first += self.end - self.first > MOST_PLACES
        while place.seconds - self.at(self.first).seconds > FITTED_SECONDS:
            self.first += 1

    cdef object fitted_motion(self, Place now):
        cdef double middle = 0, spread = 0, across = 0, away = 0, seconds
        cdef unsigned long i
        for i in range(self.first, self.end):
            middle += (self.at(i).seconds - now.seconds) / (self.end - self.first)
        for i in range(self.first, self.end):
            seconds = self.at(i).seconds - now.seconds - middle
            spread += seconds * seconds
            across += seconds * self.at(i).right
            away += seconds * self.at(i).ahead
        across, away = across / spread, away / spread
        cdef double distance = hypot(now.right, now.ahead)
        cdef double outward = (across * now.right + away * now.ahead) / distance
        cdef double sideways = fabs(across * now.ahead - away * now.right) / distance
        # An error in size is one in distance, so far away it takes more to be moving.
        cdef double speed = hypot(sideways, outward / max(distance / 5, 1))
        if speed < (MOVING if self.motion == "standing" else STOPPED):
            return "standing"
        cdef double angle = atan2(sideways, fabs(outward))
        self.miss = distance * sin(angle)
        along = "leaving" if outward > 0 else "approaching"
        cdef double widest = ACROSS if self.motion is along else ALONG
        # At the side of a wide picture, a path straight across points roughly at the camera.
        if angle * 180 / M_PI < widest and fabs(away) > 0.6 * fabs(across):
            return along
        return "passing"
