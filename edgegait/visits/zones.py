"""Which zones one person's feet are in, and which lines they have crossed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from edgegait.events import Point

# In body heights: how far outside a zone someone has left it, how far past a line they have
# crossed it, and how far will do where their track begins or ends.
ZONE_MARGIN, LINE_MARGIN, LEAST_CROSSING = 0.1, 0.35, 0.12
# A step toward the camera moves the feet this many times less than a step across.
FORESHORTENING = 2.5


class Shape(NamedTuple):
    """A zone's corners or a line's two ends, in the upright picture."""

    name: str
    points: Sequence[Point]


class Stay:
    """One person's time in one zone."""

    def __init__(self, zone: Shape) -> None:
        self.name = zone.name
        self.is_inside = False
        self.seconds: float | None = None
        corners = [_on_floor(point) for point in zone.points]
        self._sides = list(zip(corners, corners[1:] + corners[:1], strict=True))

    def see(self, feet: Point, stature: float, elapsed: float) -> None:
        x, y = _on_floor(feet)
        was_inside, is_inside = self.is_inside, False
        for (x0, y0), (x1, y1) in self._sides:
            is_inside ^= (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
        if was_inside and not is_inside:
            is_inside = min(_gap((x, y), *side) for side in self._sides) < ZONE_MARGIN * stature
        if was_inside or is_inside:
            self.seconds = (self.seconds or 0) + elapsed * (was_inside + is_inside) / 2
        self.is_inside = is_inside


class Passage:
    """One person's crossings of one line, each with its time.

    Seen from the line's first point toward its second, `in` is from left to right.
    """

    def __init__(self, line: Shape) -> None:
        self.crossings: list[tuple[float, str]] = []
        self._name = line.name
        (self._x, self._y), (x, y) = map(_on_floor, line.points)
        self._length = math.hypot(x - self._x, y - self._y)
        self._along = (x - self._x) / self._length, (y - self._y) / self._length
        self._last: Point | None = None
        # How far the feet have been on the settled side and are now on the other, in body heights.
        self._behind = self._beyond = 0.0
        self._is_in = False
        self._crossed_at: float | None = None

    def see(self, feet: Point, stature: float, seconds: float) -> None:
        x, y = _on_floor(feet)
        (dx, dy), x, y = self._along, x - self._x, y - self._y
        along, offset = x * dx + y * dy, y * dx - x * dy
        if self._last is None:
            self._is_in = offset > 0
        elif (offset > 0) != (self._last[1] > 0):
            where = along + (self._last[0] - along) * offset / (offset - self._last[1])
            self._crossed_at = seconds if 0 <= where <= self._length else None
        self._last = along, offset
        if (offset > 0) == self._is_in:
            self._behind, self._beyond = max(self._behind, abs(offset) / stature), 0
        else:
            self._beyond = abs(offset) / stature
            if self._beyond > LINE_MARGIN:
                self._settle()

    def end(self) -> None:
        """Someone who was last seen just past the line has crossed it too, as in a doorway."""
        if self._beyond and self._behind + self._beyond > LEAST_CROSSING:
            self._settle()

    def _settle(self) -> None:
        self._is_in, self._behind, self._beyond = not self._is_in, self._beyond, 0
        if self._crossed_at is not None:
            way = "in" if self._is_in else "out"
            self.crossings.append((self._crossed_at, f"{self._name}:{way}"))


def _on_floor(point: Point) -> Point:
    return point[0], point[1] * FORESHORTENING


def _gap(point: Point, start: Point, end: Point) -> float:
    x, y, dx, dy = point[0] - start[0], point[1] - start[1], end[0] - start[0], end[1] - start[1]
    share = min(max((x * dx + y * dy) / (dx * dx + dy * dy or 1), 0), 1)
    return math.hypot(x - share * dx, y - share * dy)
