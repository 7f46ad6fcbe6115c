"""Where a camera stands in relation to one straight walk."""

import math
from dataclasses import dataclass

import numpy as np

from edgegait.errors import InputError
from edgegait.simulation.arrays import Floats
from edgegait.simulation.render.camera import Camera, heading

MIN_HEIGHT, MAX_HEIGHT = 0.3, 8.0
MIN_TILT, MAX_TILT = -10.0, 60.0

_MIDDLE_OF_BODY = 0.9
_NEAREST, _FARTHEST = 2.4, 14.0


@dataclass(frozen=True)
class Mounting:
    """A camera's height in metres and its tilt in degrees below level. None varies by walk."""

    height: float | None = None
    tilt: float | None = None

    def __post_init__(self) -> None:
        for name, value, low, high, unit in (
            ("height", self.height, MIN_HEIGHT, MAX_HEIGHT, "metres"),
            ("tilt", self.tilt, MIN_TILT, MAX_TILT, "degrees below level"),
        ):
            if value is not None and not low <= value <= high:
                raise InputError(
                    f"the camera's {name} must be {low:g} to {high:g} {unit}, not {value:g}"
                )

    def camera(self) -> Camera | None:
        """A camera for footage, aimed at people 6 m away unless tilted. None if nothing is set."""
        if self.height is None and self.tilt is None:
            return None
        height, tilt = self.height, self.tilt
        if height is None:
            height = min(_MIDDLE_OF_BODY + 6 * math.sin(math.radians(max(tilt or 0, 1))), 4)
        if tilt is None:
            tilt = math.degrees(math.atan2(height - _MIDDLE_OF_BODY, 6))
        return Camera(height, tilt, fov=64)


@dataclass(frozen=True)
class Viewpoint:
    """The walk's middle is `distance` metres away and `bearing` degrees right of straight ahead.

    There the walker is seen at the angle `view`, `tall` pixels high. The walk is `span` metres.
    """

    camera: Camera
    view: int
    distance: float
    bearing: float
    span: float
    tall: float

    @property
    def facing(self) -> Floats:
        return heading(self.view + self.bearing)

    def places(self, count: int) -> Floats:
        """Floor positions (count, 2), evenly along the walk."""
        middle = -self.distance * heading(self.bearing)
        places: Floats = middle + np.linspace(-0.5, 0.5, count)[:, None] * self.span * self.facing
        return places


def random_viewpoint(view: int, mounting: Mounting, rng: np.random.Generator) -> Viewpoint:
    height = mounting.height
    if height is None:
        # Kiosks, robots and tripods, or else a wall.
        height = rng.uniform(1, 1.8) if rng.random() < 0.6 else rng.uniform(1.8, 3.5)
    above = height - _MIDDLE_OF_BODY
    distances = np.geomspace(3 + 0.5 * max(above, 0), 11 + max(above, 0), 64)
    if mounting.tilt is not None:
        distances = np.geomspace(_NEAREST, _FARTHEST + 3 * max(above, 0), 64)
        off_centre = np.abs(np.degrees(np.arctan2(above, distances)) - mounting.tilt)
        distances = distances[off_centre <= max(14, off_centre.min() + 3)]
    distance = float(rng.choice(distances))
    tilt = mounting.tilt
    if tilt is None:
        tilt = math.degrees(math.atan2(above, distance)) + rng.uniform(-6, 8)
    return Viewpoint(
        camera=Camera(height, tilt, roll=float(np.clip(rng.normal(0, 1), -5, 5))),
        view=view,
        distance=distance,
        bearing=rng.uniform(-14, 14),
        span=min(rng.uniform(1.3, 4.5), 0.75 * distance),
        tall=math.exp(rng.uniform(math.log(60), math.log(170))),
    )
