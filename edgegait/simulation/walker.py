"""A person who follows timed waypoints on the floor."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from edgegait.errors import InputError
from edgegait.simulation.arrays import Floats
from edgegait.simulation.people.person import Person
from edgegait.simulation.people.solids import placed

_POSES = 48
_EASING_SECONDS = 0.25


class Walker:
    """`waypoints` are (seconds, x, y). The walker exists from the first time to the last.

    The same place at two times means standing there. With `loop`, the route repeats for ever.
    """

    def __init__(
        self, person: Person, waypoints: Sequence[Sequence[float]], *, loop: bool = False
    ) -> None:
        if len(waypoints) < 2 or any(len(point) != 3 for point in waypoints):
            raise InputError("a walker needs two or more waypoints, each (seconds, x, y)")
        route = np.array(waypoints, float)
        if not np.isfinite(route).all() or (np.diff(route[:, 0]) <= 0).any():
            raise InputError("a walker's waypoints must be finite, with rising times")
        self.person, self.loop = person, loop
        self._times, self._places = route[:, 0], route[:, 1:]
        self.start, self.end = float(route[0, 0]), float(route[-1, 0])
        self.farthest = float(route[:, 2].max())
        steps = np.diff(self._places, axis=0)
        lengths = np.hypot(*steps.T)
        self._distances = np.r_[0, lengths.cumsum()]
        self._speeds = lengths / np.diff(self._times)
        # Someone who stands keeps facing the way they came, or else the camera.
        moving = np.flatnonzero(lengths)
        bearings = np.full(len(steps), -np.pi / 2)
        if len(moving):
            latest = moving[np.maximum(np.searchsorted(moving, range(len(steps)), "right") - 1, 0)]
            bearings = np.unwrap(np.arctan2(steps[latest, 1], steps[latest, 0]))
        self._turned = np.r_[0, (bearings * np.diff(self._times)).cumsum()]

    @classmethod
    def along(
        cls,
        person: Person,
        *route: Sequence[float] | float,
        start: float = 0.0,
        loop: bool = False,
    ) -> Self:
        """Walk through the places (x, y) at the person's own pace. A number is seconds to stand."""
        waypoints: list[tuple[float, float, float]] = []
        for stop in route:
            if not isinstance(stop, int | float):
                x, y = stop
                seconds, from_x, from_y = waypoints[-1] if waypoints else (start, x, y)
                waypoints.append((seconds + np.hypot(x - from_x, y - from_y) / person.speed, x, y))
            elif waypoints:
                seconds, x, y = waypoints[-1]
                waypoints.append((seconds + stop, x, y))
            else:
                raise InputError("a route must begin with a place (x, y)")
        return cls(person, waypoints, loop=loop)

    @property
    def period(self) -> float:
        """Seconds per gait cycle on the fastest part of the route."""
        fastest = float(self._speeds.max())
        return self.person.stride / fastest if fastest else float("inf")

    def present(self, seconds: float) -> bool:
        return self.start <= seconds and (self.loop or seconds <= self.end)

    def position(self, seconds: float) -> Floats:
        seconds = self._on_route(seconds)
        return np.array([np.interp(seconds, self._times, axis) for axis in self._places.T])

    def view(self, seconds: float) -> float:
        """The angle at which the camera sees the walker: 0 from the front, 90 going left."""
        x, y = self.position(seconds)
        return float(np.degrees(np.arctan2(-y, -x) - self._rate(self._turned, seconds)) % 360)

    def ellipsoids(self, seconds: float) -> Floats:
        """The posed solid (E, 3, 4) in the world."""
        walked = np.interp(self._on_route(seconds), self._times, self._distances)
        index, share = divmod(float(walked) / self.person.stride % 1 * _POSES, 1)
        before, after = self._cycle[int(index)], self._cycle[int(index) + 1]
        effort = min(self._rate(self._distances, seconds) / (0.6 * self.person.speed), 1)
        posed = effort * (before + share * (after - before)) + (1 - effort) * self._standing
        bearing = self._rate(self._turned, seconds)
        return placed(posed, self.position(seconds), np.array([np.cos(bearing), np.sin(bearing)]))

    def _on_route(self, seconds: float) -> float:
        if self.loop:
            return self.start + (seconds - self.start) % (self.end - self.start)
        return min(max(seconds, self.start), self.end)

    def _rate(self, totals: Floats, seconds: float) -> float:
        """How fast `totals` grows around a time, so that stops and turns are eased."""
        seconds = self._on_route(seconds)
        early = max(seconds - _EASING_SECONDS, self.start)
        late = min(seconds + _EASING_SECONDS, self.end)
        before, after = np.interp([early, late], self._times, totals)
        return float(after - before) / (late - early)

    @cached_property
    def _cycle(self) -> Floats:
        return self.person.ellipsoids(np.linspace(0, 1, _POSES + 1))

    @cached_property
    def _standing(self) -> Floats:
        standing: Floats = self.person.ellipsoids(np.zeros(1), effort=0)[0]
        return standing
