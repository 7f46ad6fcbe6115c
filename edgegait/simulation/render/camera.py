"""A pinhole camera above a level floor.

The world is in metres: x to the picture's right, y away from the camera and z up, with the
origin on the floor under the lens.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from edgegait.errors import InputError
from edgegait.simulation.arrays import Floats

NEAREST = 0.15


@dataclass(frozen=True)
class Camera:
    """`tilt` is degrees below level, `roll` degrees clockwise, `fov` degrees across the picture."""

    height: float = 1.6
    tilt: float = 8.0
    roll: float = 0.0
    fov: float = 60.0

    def __post_init__(self) -> None:
        for name, low, high in (
            ("height", 0.2, 12),
            ("tilt", -30, 75),
            ("roll", -180, 180),
            ("fov", 5, 130),
        ):
            if not low <= getattr(self, name) <= high:
                raise InputError(
                    f"the camera's {name} must be {low} to {high}, not {getattr(self, name)}"
                )

    @cached_property
    def rotation(self) -> Floats:
        """World directions to (right, down, ahead)."""
        tilt, roll = math.radians(self.tilt), math.radians(self.roll)
        right = np.array([1.0, 0.0, 0.0])
        down = np.array([0.0, -math.sin(tilt), -math.cos(tilt)])
        ahead = np.array([0.0, math.cos(tilt), -math.sin(tilt)])
        cos, sin = math.cos(roll), math.sin(roll)
        return np.array([cos * right + sin * down, cos * down - sin * right, ahead])

    def focal(self, width: int) -> float:
        """The focal length in pixels."""
        return width / 2 / math.tan(math.radians(self.fov) / 2)

    def relative(self, points: ArrayLike) -> Floats:
        """World points (..., 3) as (right, down, ahead) of the lens."""
        seen: Floats = (np.asarray(points, float) - (0, 0, self.height)) @ self.rotation.T
        return seen

    def project(self, points: ArrayLike, size: tuple[int, int]) -> Floats:
        """World points (..., 3) as pixels (..., 2) of a picture of `size` (width, height)."""
        seen = self.relative(points)
        depth = np.maximum(seen[..., 2:], NEAREST)
        pixels: Floats = seen[..., :2] / depth * self.focal(size[0]) + np.divide(size, 2)
        return pixels

    def rays(self, size: tuple[int, int]) -> Floats:
        """The world direction (3, H, W) that each pixel looks along."""
        width, height = size
        right = (np.arange(width, dtype=np.float32) - width / 2) / self.focal(width)
        down = (np.arange(height, dtype=np.float32)[:, None] - height / 2) / self.focal(width)
        axes = self.rotation.astype(np.float32)[:, :, None, None]
        rays: Floats = axes[0] * right + axes[1] * down + axes[2]
        return rays


def heading(view: float) -> Floats:
    """The floor direction of a walker seen at `view`: 0 faces the camera, 90 goes left."""
    return -np.array([math.sin(math.radians(view)), math.cos(math.radians(view))])
