"""Shapes made of links, each the convex hull of two ellipsoids."""

from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from edgegait.simulation.arrays import Floats

Triple = tuple[float, float, float]


class Material(IntEnum):
    SKIN = 0
    HAIR = 1
    TOP = 2
    LEGWEAR = 3
    SHOES = 4
    BAG = 5


@dataclass(frozen=True)
class Solid:
    """Ellipsoids on bones. Each of `shapes` (E, 4, 4) maps the unit ball into the upright body."""

    bones: NDArray[np.intp]
    shapes: Floats
    links: NDArray[np.intp]
    materials: NDArray[np.intp]

    def rumpled(self, metres: float, rng: np.random.Generator) -> "Solid":
        """The solid with each ellipsoid moved and resized a little, as no rule shapes real ones."""
        shapes = self.shapes.copy()
        radii = shapes[:, range(3), range(3)]
        spread = np.minimum(metres, 0.08 * radii)
        shapes[:, range(3), range(3)] = radii + rng.normal(0, spread)
        shapes[:, :3, 3] += rng.normal(0, spread) * (1, 0.4, 1)
        return replace(self, shapes=shapes)

    def posed(self, motions: Floats) -> Floats:
        """The ellipsoids (..., E, 3, 4), as three axes and a centre, once the bones have moved."""
        return np.asarray(motions[..., self.bones, :, :] @ self.shapes)


class Sculpture:
    """A solid in the making."""

    def __init__(self) -> None:
        self._balls: list[tuple[float, ...]] = []
        self._links: list[tuple[int, int, int]] = []

    def ball(self, bone: int, centre: Triple, radii: Triple) -> int:
        self._balls.append((bone, *centre, *radii))
        return len(self._balls) - 1

    def join(self, material: Material, *balls: int) -> None:
        """Link each ball to the next."""
        self._links += [(first, second, material) for first, second in pairwise(balls)]

    def solid(self) -> Solid:
        balls, links = np.array(self._balls), np.array(self._links, np.intp)
        shapes = np.zeros((len(balls), 4, 4))
        shapes[:, range(3), range(3)] = balls[:, 4:]
        shapes[:, :3, 3] = balls[:, 1:4]
        shapes[:, 3, 3] = 1
        return Solid(balls[:, 0].astype(np.intp), shapes, links[:, :2], links[:, 2])


def placed(ellipsoids: Floats, position: Floats, facing: Floats) -> Floats:
    """Move a body's ellipsoids to a floor `position` (..., 2), facing along a unit vector."""
    turn = np.array([[facing[0], -facing[1], 0], [facing[1], facing[0], 0], [0, 0, 1]])
    world: Floats = turn @ ellipsoids
    world[..., :2, 3] += position[..., None, :]
    return world
