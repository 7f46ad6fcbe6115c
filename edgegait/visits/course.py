"""One person's distance and motion, from the place and size of their boxes."""

import math
from collections import deque

from edgegait.events import Corners, Motion
from edgegait.visits.lens import Lens

# A velocity is fitted to the sightings of this many seconds, once they span the shorter time.
FITTED_SECONDS, LEAST_SECONDS = 1.05, 0.45
# Metres a second: below the first someone has stopped, and above the second they move again.
STOPPED, MOVING = 0.22, 0.4
# Degrees between a course and the line of sight: within the first it becomes approaching or
# leaving, and beyond the second passing.
ALONG, ACROSS = 35, 48
# A box's usual width over the body's height.
BUILD = 0.28
# Nobody's distance changes by this factor between looks: a part was taken for the whole body.
LEAP = 1.5
_EDGE = 2


class Course:
    """`miss` is the metres by which the present course would pass the camera."""

    def __init__(self, lens: Lens) -> None:
        self.distance: float | None = None
        self.motion: Motion | None = None
        self.since = 0.0
        self.miss = math.inf
        self.stature = 0.0
        self._lens = lens
        self._places: deque[tuple[float, float, float]] = deque()
        self._given: float | None = None
        self._build = BUILD
        self._proposed: Motion | None = None

    def see(self, seconds: float, box: Corners, stature: float | None) -> None:
        """`stature` is the last known height of the whole body, in pixels."""
        lens, places = self._lens, self._places
        x0, y0, x1, y1 = box
        is_at_side = x0 < _EDGE or x1 > lens.width - _EDGE
        if stature is not None and (stature != self._given or y0 >= _EDGE):
            self._given, self.stature, self._build = stature, stature, (x1 - x0) / stature
        elif not is_at_side:
            # With the head out of the picture, only the width still follows the distance.
            self.stature = (x1 - x0) / self._build
        elif not self.stature:
            return
        self.stature = max(self.stature, y1 - y0, 1)
        right, ahead = lens.place((x0 + x1) / 2, self.stature)
        self.distance = round(math.hypot(right, ahead), 2)
        # A body that the side cuts seems slower than it is, and grows as it comes in.
        if is_at_side and x1 - x0 < BUILD * self.stature:
            return
        if places and not 1 / LEAP < ahead / places[-1][2] < LEAP:
            places.clear()
        places.append((seconds, right, ahead))
        while seconds - places[0][0] > FITTED_SECONDS:
            places.popleft()
        if seconds - places[0][0] >= LEAST_SECONDS:
            motion = self._fitted_motion()
            # Two looks must agree, so that a turn or a poor box makes no flicker.
            if motion == self._proposed != self.motion:
                self.motion, self.since = motion, seconds
            self._proposed = motion

    def _fitted_motion(self) -> Motion:
        places = self._places
        middle = sum(place[0] for place in places) / len(places)
        spread = across = away = 0.0
        for seconds, right, ahead in places:
            seconds -= middle
            spread += seconds * seconds
            across += seconds * right
            away += seconds * ahead
        across, away, distance = across / spread, away / spread, math.hypot(right, ahead)
        outward = (across * right + away * ahead) / distance
        sideways = abs(across * ahead - away * right) / distance
        # An error in size is one in distance, so far away it takes more to be moving.
        speed = math.hypot(sideways, outward / max(distance / 5, 1))
        if speed < (MOVING if self.motion == "standing" else STOPPED):
            return "standing"
        angle = math.atan2(sideways, abs(outward))
        self.miss = distance * math.sin(angle)
        along: Motion = "leaving" if outward > 0 else "approaching"
        widest = ACROSS if self.motion == along else ALONG
        # At the side of a wide picture, a path straight across points roughly at the camera.
        is_along = math.degrees(angle) < widest and abs(away) > 0.6 * abs(across)
        return along if is_along else "passing"
