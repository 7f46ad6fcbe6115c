"""The cutter: one person's silhouette, and how good it is."""

import math
from typing import NamedTuple

import numpy as np

from edgegait._native.people import Tracer
from edgegait._native.scene import Foreground, describe_pixels
from edgegait.events import Corners
from edgegait.frame import Pixels
from edgegait.people.network import Floats, Network

CROP_SHAPE = ROWS, COLUMNS = 96, 48
# The crop's height over the box's, and its least width over the box's.
MARGIN, SIDE_MARGIN = 1.16, 1.25
# The share of a body's height from the head to the waist.
UPPER_BODY = 0.45
# Where the top of the picture cuts more of the crop's columns than this, the head is missing.
GRAZING_COLUMNS = 7
SILHOUETTE_ROWS = 2 * ROWS
MULTIPLY_ADDS = 9_938_496


class Outline(NamedTuple):
    """`silhouette` holds runs in square pixels, of which the crop has `SILHOUETTE_ROWS` rows.

    `presence` is the chance that anyone is there. `whole` and `upper` are the expected overlap
    with the true outline of an upright body and of its part above the waist, so they are low for
    someone hidden, cut off or bent. `stature` is the body's whole height in the same pixels.
    """

    silhouette: bytes
    crop: Corners
    presence: float
    whole: float
    upper: float
    stature: float
    logits: Floats

    @property
    def scale(self) -> float:
        """The picture's pixels to one of the silhouette's."""
        return (self.crop[3] - self.crop[1]) / SILHOUETTE_ROWS


class Cutter:
    def __init__(self) -> None:
        self._network = Network("cutter")
        self._tracer = Tracer()
        self._planes = np.zeros((*CROP_SHAPE, 5), np.int8)
        # The first run is slow, and should not fall on a frame.
        self._network(self._planes)
        self.multiply_adds = 0

    def cut(self, scene: Foreground, box: Corners) -> Outline:
        x0, y0, x1, y1 = box
        x, y, tall = (x0 + x1) / 2, (y0 + y1) / 2, MARGIN * (y1 - y0)
        wide = min(max(tall * COLUMNS / ROWS, SIDE_MARGIN * (x1 - x0)), 4 * tall)
        crop = x - wide / 2, y - tall / 2, x + wide / 2, y + tall / 2
        scene.sample(crop, self._planes)
        outline, top = self._outline(crop), math.ceil(-crop[1] / tall * ROWS)
        if 0 <= top < ROWS and (outline.logits[top : top + 2] > 0).sum() > 2 * GRAZING_COLUMNS:
            return outline._replace(whole=0.0, upper=0.0)
        return outline

    def check(self, scene: Foreground, box: Corners) -> Outline:
        """Cut what may be no person. The network takes a dark shadow or a reflection for one."""
        outline = self.cut(scene, box)
        is_image = scene.shows_through(outline.crop, outline.logits)
        return outline._replace(presence=0.0) if is_image else outline

    def cut_film(self, film: Pixels, crop: Corners) -> Outline:
        """Cut from `crop` of a picture as (96, 48, 6) bytes: its Y, U, V and its background's."""
        describe_pixels(film.reshape(-1, 6), self._planes.reshape(-1, 5))
        return self._outline(crop)

    def _outline(self, crop: Corners) -> Outline:
        mask, verdicts = self._network(self._planes)
        mask = mask[..., 0]
        self.multiply_adds += MULTIPLY_ADDS
        *logits, stature = verdicts[0, 0].tolist()
        widen = (crop[2] - crop[0]) / COLUMNS / ((crop[3] - crop[1]) / ROWS)
        silhouette = self._tracer.trace(mask, widen)
        presence, whole, upper = (bool(silhouette) * (1 + math.tanh(x / 2)) / 2 for x in logits)
        stature = SILHOUETTE_ROWS * math.exp(min(max(stature, -1), 2))
        return Outline(silhouette, crop, presence, whole, upper, stature, mask)
