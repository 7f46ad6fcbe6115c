"""The empty hall behind the walkers: a tiled floor and a panelled wall."""

import cv2
import numpy as np

from edgegait.frame import Pixels
from edgegait.simulation.arrays import Floats
from edgegait.simulation.render.camera import Camera

_TEXELS = 1024
_TEXTURE_METRES = 12.8


def backdrop(camera: Camera, size: tuple[int, int], wall: float, seed: int) -> Pixels:
    """The BGR picture of a hall whose far wall is `wall` metres away."""
    rng = np.random.default_rng([seed, 0])
    right, ahead, up = camera.rays(size)
    to_floor = camera.height / np.maximum(-up, 1e-4)
    to_wall = wall / np.maximum(ahead, 1e-4)
    reach = np.minimum(to_floor, to_wall)
    across = right * reach
    floor = _sample(_floor(rng), across, ahead * reach)
    panels = _sample(_wall(rng), across, camera.height + up * reach)
    picture = np.where((to_floor < to_wall)[..., None], floor, panels)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.7), np.uint8)


def _sample(texture: Floats, across: Floats, along: Floats) -> Pixels:
    u, v = (
        (metres * (_TEXELS / _TEXTURE_METRES) % _TEXELS).astype(np.float32)
        for metres in (across, along)
    )
    texels = cv2.convertScaleAbs(texture)
    return np.asarray(cv2.remap(texels, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))


def _mottle(rng: np.random.Generator, cells: int, smooth: bool = True) -> Floats:
    noise = rng.standard_normal((cells, cells, 1), np.float32)
    method = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
    fine = cv2.resize(noise, (_TEXELS, _TEXELS), interpolation=method)
    return np.asarray(fine, np.float32)[..., None]


def _floor(rng: np.random.Generator) -> Floats:
    shade = 1 + 0.035 * _mottle(rng, 16, smooth=False) + 0.025 * _mottle(rng, 160)
    joints = np.arange(_TEXELS) % 64 < 2
    shade[joints] *= 0.88
    shade[:, joints] *= 0.88
    return np.asarray(shade * (rng.normal(0, 4) + np.array((150, 160, 168))), np.float32)


def _wall(rng: np.random.Generator) -> Floats:
    texture = np.empty((_TEXELS, _TEXELS, 3), np.float32)
    texture[:] = (196, 204, 208)
    texture[:72] = (170, 166, 150)
    texture[:10] = texture[72:76] = (105, 115, 125)
    for left in range(32, _TEXELS, 256):
        texture[100:224, left : left + 128] = (120, 124, 128)
        for pane in (left + 4, left + 66):
            texture[104:220, pane : pane + 58] = np.linspace((200, 195, 180), (232, 208, 176), 116)[
                :, None
            ]
        texture[112:176, left + 168 : left + 216] = rng.uniform(120, 210, 3)
    return np.asarray(texture * (1 + 0.018 * _mottle(rng, 128)))
