"""The outlines of a solid's links in a picture.

Each is found from the point of each projected ellipse that lies farthest in each of a few
directions, so no mesh is needed.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait.frame import Pixels
from edgegait.simulation.arrays import Floats
from edgegait.simulation.render.camera import NEAREST, Camera

Polygons = NDArray[np.int32]

SUBPIXEL_BITS = 4
# Grow outlines by this to undo the widening that comes of filling every pixel an edge touches.
EDGE = -0.4
_AROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False) + np.pi / 16
_DIRECTIONS = np.array([np.cos(_AROUND), np.sin(_AROUND)], np.float32)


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
