"""Drawing walkers, their shadows and props into a picture."""

import math
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait.frame import Pixels
from edgegait.simulation.arrays import Floats
from edgegait.simulation.people.gait import Bone
from edgegait.simulation.people.person import Person
from edgegait.simulation.people.solids import Material, Solid
from edgegait.simulation.render.camera import NEAREST, Camera
from edgegait.simulation.render.outlines import EDGE, fill, fixed_point, outlines

Window = tuple[slice, slice]
Colour = tuple[float, float, float]

# Flattens the world onto the floor along the light, which comes from high on the left.
_SUNLIGHT = np.array([[1, 0, 0.42], [0, 1, 0.22], [0, 0, 0]])
_COLOURS: dict[Material, tuple[Colour, ...]] = {
    Material.SKIN: ((125, 155, 210), (100, 135, 190), (72, 105, 155), (50, 70, 108)),
    Material.HAIR: ((26, 26, 30), (30, 42, 66), (24, 44, 84), (22, 22, 22)),
    Material.TOP: (
        *((48, 48, 178), (160, 92, 36), (64, 120, 44), (30, 118, 214), (118, 54, 112)),
        *((116, 112, 20), (78, 48, 36), (46, 34, 110), (72, 72, 74)),
    ),
    Material.LEGWEAR: ((108, 68, 44), (42, 40, 40), (66, 46, 36), (52, 76, 92), (76, 74, 72)),
    Material.SHOES: ((28, 28, 30), (32, 48, 78), (62, 58, 56)),
    Material.BAG: ((34, 62, 112), (36, 36, 40), (96, 60, 28), (40, 40, 140)),
}


@dataclass(frozen=True)
class Prop:
    """A block that stands on the floor at (x, y) from one time to another. Sizes are in metres."""

    x: float
    y: float
    width: float = 0.5
    depth: float = 0.4
    height: float = 0.45
    colour: Colour = (60, 105, 150)
    appears: float = -math.inf
    vanishes: float = math.inf


def pillar(x: float, y: float, width: float = 0.6) -> Prop:
    return Prop(x, y, width, depth=0.3, height=6, colour=(150, 156, 160))


def palette(person: Person) -> Floats:
    """A BGR colour for each material."""
    rng = np.random.default_rng([person.seed, 1])
    return np.array([choices[rng.integers(len(choices))] for choices in _COLOURS.values()], float)


def _back_to_front(solid: Solid, distances: Floats) -> NDArray[np.intp]:
    """The order in which to paint links, so that outer layers cover those within them."""
    bones, materials = solid.bones[solid.links].max(axis=1), solid.materials
    legs = (bones >= Bone.THIGH) & (bones < Bone.UPPER_ARM)
    beside = (bones >= Bone.UPPER_ARM) | ((materials == Material.BAG) & (bones != Bone.HEAD))
    skin = materials == Material.SKIN
    setback = np.select(
        [
            beside & (distances > distances[0] + 0.06),
            legs & skin,
            np.isin(materials, (Material.LEGWEAR, Material.SHOES)),
            legs,
            skin & (solid.bones[solid.links[:, 0]] == Bone.CHEST),
            materials == Material.HAIR,
        ],
        [3, 2, 1, 0.3, 0.1, 0.005],
    )
    return np.argsort(-distances - setback)


class Canvas:
    """A picture, and the mask of the walkers who can be seen in it."""

    def __init__(self, background: Pixels, camera: Camera) -> None:
        self.picture = background.copy()
        self.mask = np.zeros(background.shape[:2], np.uint8)
        self._camera = camera
        self._size = (background.shape[1], background.shape[0])

    def shadow(self, person: Person, ellipsoids: Floats, strength: float) -> None:
        flat = _SUNLIGHT @ ellipsoids
        blur = 0.05 * self._scale(flat)
        if drawn := self._outlines(person, flat, margin=math.ceil(blur) + 2):
            corners, window = drawn
            shade = np.zeros(self.mask[window].shape, np.uint8)
            fill(shade, fixed_point(corners), round(255 * strength))
            side = 2 * round(blur) + 1
            light = cv2.cvtColor(255 - cv2.blur(shade, (side, side)), cv2.COLOR_GRAY2BGR)
            self.picture[window] = cv2.multiply(self.picture[window], light, scale=1 / 255)

    def walker(
        self, person: Person, ellipsoids: Floats, colours: Floats
    ) -> tuple[int, int, int, int] | None:
        """Draw a walker, and return their box within the picture, whatever may hide them later."""
        drawn = self._outlines(person, ellipsoids, margin=2)
        if drawn is None:
            return None
        corners, window = drawn
        solid = person.solid
        middles = ellipsoids[solid.links, :, 3].mean(axis=1)
        distances = np.hypot(middles[:, 0], middles[:, 1])
        order = _back_to_front(solid, distances)
        links = np.zeros(self.mask[window].shape, np.uint8)
        polygons = fixed_point(corners)
        for link in order.tolist():
            fill(links, polygons[link : link + 1], link + 1)
        x, y, width, height = cv2.boundingRect(links)
        if not width:
            return None
        # Far limbs are darker, and the side toward the light is brighter.
        nearness = np.clip(1 + 0.9 * (distances.mean() - distances), 0.8, 1.15)
        table = np.zeros((256, 1, 3), np.uint8)
        table[1 : len(order) + 1, 0] = np.minimum(colours[solid.materials] * nearness[:, None], 255)
        flat = cv2.LUT(cv2.cvtColor(links, cv2.COLOR_GRAY2BGR), table)
        inside = cv2.threshold(links, 0, 255, cv2.THRESH_BINARY)[1]
        side = 2 * round(0.05 * self._scale(ellipsoids)) + 3
        slope = cv2.Sobel(cv2.blur(inside, (side, side)), cv2.CV_16S, 1, 0)
        light = cv2.cvtColor(cv2.convertScaleAbs(slope, None, side / 70, 128), cv2.COLOR_GRAY2BGR)
        patch = self.picture[window].copy()
        cv2.copyTo(cv2.multiply(flat, light, scale=1 / 128), inside, patch)
        soft = cv2.GaussianBlur(patch, (3, 3), 0.55)
        cv2.copyTo(soft, cv2.dilate(inside, np.ones((3, 3), np.uint8)), patch)
        self.picture[window] = patch
        self.mask[window][links > 0] = 255
        return x + window[1].start, y + window[0].start, width, height

    def prop(self, prop: Prop) -> None:
        units = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1))))
        corners = units * (prop.width, prop.depth, prop.height) + (prop.x, prop.y, 0)
        pixels = fixed_point(self._camera.project(corners, self._size))
        lens = (0, 0, self._camera.height)
        for axis, end, light in ((0, -0.5, 1.1), (0, 0.5, 0.75), (1, -0.5, 0.92), (2, 1, 1.2)):
            face = np.flatnonzero(units[:, axis] == end)[[0, 1, 3, 2]]
            if (lens[axis] - corners[face[0], axis]) * end > 0:
                fill(self.picture, pixels[None, face], np.multiply(prop.colour, light).tolist())
                fill(self.mask, pixels[None, face], 0)

    def _scale(self, ellipsoids: Floats) -> float:
        """Pixels per metre at the ellipsoids."""
        depth = float(self._camera.relative(ellipsoids[0, :, 3])[2])
        return self._camera.focal(self._size[0]) / max(depth, 0.5)

    def _outlines(
        self, person: Person, ellipsoids: Floats, margin: int
    ) -> tuple[Floats, Window] | None:
        """The part of the picture that the ellipsoids touch, and their outlines within it."""
        camera = self._camera
        if camera.relative(ellipsoids[..., 3])[:, 2].min() < NEAREST:
            return None
        corners = outlines(
            ellipsoids, person.solid.links, camera, camera.focal(self._size[0]), EDGE
        )
        centre = np.divide(self._size, 2)
        xs, ys = corners[..., 0], corners[..., 1]
        left, top = np.maximum(centre + np.array([xs.min(), ys.min()]) - margin, 0).astype(int)
        right, bottom = np.minimum(centre + np.array([xs.max(), ys.max()]) + margin, self._size)
        if right - left < 1 or bottom - top < 1:
            return None
        window = (slice(int(top), int(bottom)), slice(int(left), int(right)))
        return corners + (centre - (left, top)), window
