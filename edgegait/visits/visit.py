"""One track as a visit: where it goes, and when to greet it."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from edgegait._native.visits import Course
from edgegait.events import Corners, Point, Record
from edgegait.visits.lens import Lens
from edgegait.visits.zones import Passage, Shape, Stay

# Someone whose course misses the camera by more metres is only walking its way.
WIDEST_MISS = 1.2
# Someone has stopped for the camera once they have been `standing` for this long.
STOP_SECONDS = 0.35
# Someone who stops after going this many metres away is on their way out.
RETREAT = 0.8
# A track that begins where a greeted one was lost, up to this much later, is the same visit.
LOST_SECONDS = 30.0
MOST_REMEMBERED = 16


@dataclass
class Venue:
    """What all of one camera's visits share."""

    lens: Lens
    greet_distance: float
    zones: Sequence[Shape] = ()
    lines: Sequence[Shape] = ()
    greeted: deque["Visit"] = field(default_factory=lambda: deque(maxlen=MOST_REMEMBERED))


class Visit:
    """`has_news` says that a greeting, or a change of motion or zone, waits to be told.

    `origin` is where they were first seen, before they were taken for a person.
    """

    def __init__(
        self, venue: Venue, seconds: float, box: Corners, origin: Corners | None = None
    ) -> None:
        self.began = self.last_seen = seconds
        self.box = box
        self.course = Course(venue.lens.width, venue.lens.focal_length)
        self.zones: tuple[str, ...] = ()
        self.has_news = False
        self._venue = venue
        self._stays = [Stay(zone) for zone in venue.zones]
        self._passages = [Passage(line) for line in venue.lines]
        self._nearest = math.inf
        self._is_here = self._greets = self._was_greeted = False
        self._forerunners = [one for one in venue.greeted if one.may_go_on_as(box, seconds)]
        for passage in self._passages:
            passage.see(self._feet(origin or box), max(box[3] - box[1], 1), seconds)

    def see(self, seconds: float, box: Corners, stature: float | None) -> None:
        """Take one sighting."""
        course, before = self.course, (self.course.motion, self.zones)
        course.see(seconds, box, stature)
        if self._stays or self._passages:
            feet, stature = self._feet(box), course.stature or max(box[3] - box[1], 1)
            for stay in self._stays:
                stay.see(feet, stature, seconds - self.last_seen)
            for passage in self._passages:
                passage.see(feet, stature, seconds)
            self.zones = tuple(stay.name for stay in self._stays if stay.is_inside)
        self.box, self.last_seen = box, seconds
        self._nearest = min(self._nearest, course.distance or math.inf)
        if not self._is_here and self._has_arrived():
            self._is_here = True
            self._greets = not any(map(self._continues, self._forerunners))
            self._forerunners.clear()
            self._venue.greeted.append(self)
        self.has_news |= self._greets or before != (course.motion, self.zones)

    def tell(self) -> bool:
        """Note that an event is being sent. Returns whether that one is to greet."""
        greets, self._greets, self.has_news = self._greets, False, False
        self._was_greeted |= greets
        return greets

    def end(self) -> Record:
        for passage in self._passages:
            passage.end()
        crossings = sorted(one for passage in self._passages for one in passage.crossings)
        dwell = {one.name: round(one.seconds, 2) for one in self._stays if one.seconds is not None}
        return Record(
            round(self.last_seen - self.began, 3),
            self._was_greeted,
            tuple(name for _, name in crossings) if self._passages else None,
            dwell if self._stays else None,
        )

    def may_go_on_as(self, box: Corners, seconds: float) -> bool:
        """Whether a track that begins at `box` may be this person, or a part of them."""
        x0, y0, x1, y1 = self.box
        has_gone = self.course.motion != "standing" and min(x0, self._venue.lens.width - x1) < 2
        gap = seconds - self.last_seen
        # Just after they were lost, they may have taken a step or two.
        reach = 0.3 * self.course.stature * (0 < gap < 1.5)
        return (
            gap < (0.5 if has_gone else LOST_SECONDS)
            and x0 - reach < (box[0] + box[2]) / 2 < x1 + reach
            and y0 < box[3]
            and box[1] < y1
            and 0.6 < (box[2] - box[0]) / (x1 - x0) < 2.5
        )

    def _feet(self, box: Corners) -> Point:
        return (box[0] + box[2]) / 2, min(box[3], self._venue.lens.height - 2)

    def _continues(self, other: "Visit") -> bool:
        """Someone who is still seen somewhere else is another person."""
        is_lost = other.last_seen < (self.began + self.last_seen) / 2
        return is_lost or other.may_go_on_as(self.box, other.last_seen)

    def _has_arrived(self) -> bool:
        course = self.course
        if course.distance is None or course.distance > self._venue.greet_distance:
            return False
        if course.motion == "standing":
            has_backed_off = course.distance > self._nearest + RETREAT
            return not has_backed_off and self.last_seen - course.since >= STOP_SECONDS
        return course.motion == "approaching" and course.miss < WIDEST_MISS
