"""A camera's field of view, and what it makes of apparent size."""

import math
from typing import NamedTuple

from edgegait.frame import Frame

# Degrees along the longer side of a picture whose lens is not known.
USUAL_FOV = 60.0


class LensFrame(Frame):
    """A frame from a camera that knows how many degrees it sees across."""

    __slots__ = ("fov",)
    fov: float | None


class Lens(NamedTuple):
    """The upright picture and its focal length, in square pixels."""

    width: float
    height: float
    focal_length: float


def focal_length(side: float, fov: float) -> float:
    return side / 2 / math.tan(math.radians(fov) / 2)
