"""Shapes made of ellipsoids joined in pairs, and their outlines in a picture.

A link is the convex hull of two ellipsoids. Its outline is found from the point of each
projected ellipse that lies farthest in each of a few directions, so no mesh is needed.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait.frame import Pixels
from edgegait.simulation.camera import NEAREST, Camera, Floats

Triple = tuple[float, float, float]
Polygons = NDArray[np.int32]

SUBPIXEL_BITS = 4
# Grow outlines by this to undo the widening that comes of filling every pixel an edge touches.
EDGE = -0.4
_AROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False) + np.pi / 16
_DIRECTIONS = np.array([np.cos(_AROUND), np.sin(_AROUND)], np.float32)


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
        return motions[..., self.bones, :, :] @ self.shapes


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


def outlines(
    ellipsoids: Floats, links: NDArray[np.intp], camera: Camera, focal: float, grow: float = 0.0
) -> Floats:
    """Each link's convex outline (..., L, corners, 2), in pixels from the picture's centre.

    `grow` moves every edge outward by that many pixels.
    """
    seen = camera.rotation @ ellipsoids
    seen[..., 3] -= camera.rotation[:, 2] * camera.height
    depth = np.maximum(seen[..., 2:, 3:], NEAREST)
    centres = seen[..., :2, 3:] / depth
    axes = ((seen[..., :2, :3] - centres * seen[..., 2:, :3]) * (focal / depth)).astype(np.float32)
    spread = np.einsum("...ik,...jk->...ij", axes, axes)
    toward = (spread.reshape(-1, 2) @ _DIRECTIONS).reshape(*spread.shape[:-1], -1)
    reach = np.sqrt(np.maximum(_along(toward), 1e-6))
    rims = (centres * focal).astype(np.float32) + toward / reach + grow * _DIRECTIONS
    first, second = rims[..., links[:, 0], :, :], rims[..., links[:, 1], :, :]
    corners: Floats = np.where(_along(first - second) > 0, first, second)
    return corners.swapaxes(-1, -2)


def _along(points: Floats) -> Floats:
    products: Floats = points[..., :1, :] * _DIRECTIONS[0] + points[..., 1:, :] * _DIRECTIONS[1]
    return products


def fixed_point(corners: Floats) -> Polygons:
    """Corners in the form that `fill` takes."""
    return np.ascontiguousarray(corners * (1 << SUBPIXEL_BITS), np.int32)


def fill(picture: Pixels, polygons: Polygons, value: int | list[float]) -> None:
    for polygon in polygons:
        cv2.fillConvexPoly(picture, polygon, value, cv2.LINE_8, SUBPIXEL_BITS)
