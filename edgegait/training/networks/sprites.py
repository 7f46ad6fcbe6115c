"""Cut-out people to paste into training pictures: real ones from stills, and simulated ones."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from edgegait.frame import Pixels
from edgegait.simulation import Camera, Person, crossing

if TYPE_CHECKING:
    from edgegait.training.networks.teacher import Lesson

Floats = NDArray[np.float32]
# Simulated people below these seeds train the gender models, and those above star in the demo.
_SIMULATED_SEEDS = 700_000
# Pixels on each side of a sprite into which it may be reshaped.
_ROOM = 28


@dataclass
class Sprite:
    """`pixels` are Y, U, V and cover; `box` is the person's x, y, width and height in them.

    `behind` is the still with the person painted out, and a cover that fades toward its edges.
    """

    pixels: Pixels
    behind: Pixels | None = None
    upright: bool = True
    box: tuple[int, ...] = field(init=False)
    levels: list[Pixels] = field(init=False)

    def __post_init__(self) -> None:
        self.box = tuple(cv2.boundingRect((self.pixels[..., 3] > 127).view(np.uint8)))
        self.levels = [self.pixels]
        for _ in range(3):
            self.levels.append(_shrunk(self.levels[-1]))


def _shrunk(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def to_yuv(bgr: Pixels) -> Pixels:
    return np.ascontiguousarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)[..., [0, 2, 1]], np.uint8)


def from_lesson(lesson: "Lesson") -> Sprite:
    _, labels, stats, _ = cv2.connectedComponentsWithStats((lesson.cover > 127).view(np.uint8))
    body = (labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8)
    firm = np.clip((lesson.cover - np.float32(128)) * 2.5 + 128, 0, 255).astype(np.uint8)
    cover = firm * cv2.dilate(body, np.ones((3, 3), np.uint8))
    yuv = to_yuv(lesson.picture)
    hole = cv2.dilate((lesson.cover > 90).view(np.uint8), np.ones((5, 5), np.uint8))
    height, width = hole.shape
    small = cv2.inpaint(_shrunk(yuv), _shrunk(255 * hole.astype(np.uint8)), 2, cv2.INPAINT_TELEA)
    empty = np.where(hole[..., None], cv2.resize(small, (width, height)), yuv)
    fade = np.zeros_like(cover)
    fade[3:-3, 3:-3] = 255
    fade = np.maximum(cv2.blur(fade, (7, 7)), cover)
    return Sprite(np.dstack([yuv, cover]), np.dstack([empty, fade]))


def with_crown(lesson: "Lesson") -> "Lesson":
    """Round off a head that the still's edge cuts, lest a network learn that heads are flat."""
    cut = np.flatnonzero(lesson.cover[0] > 127)
    if len(cut) < 10:
        return lesson
    rows = min(len(cut) // 4, 7)
    cover = np.pad(lesson.cover, ((rows + 1, 0), (0, 0)))
    cv2.ellipse(cover, (int(cut.mean()), rows + 1), (len(cut) // 2, rows), 0, 180, 360, 255, -1)
    picture = np.pad(lesson.picture, ((rows + 1, 0), (0, 0), (0, 0)), "reflect")
    return lesson._replace(picture=picture, cover=cover)


def simulated(index: int, rng: Generator) -> Sprite:
    """A walker in any phase and from any side, before a level or a high camera."""
    condition = str(rng.choice(["normal", "normal", "bag", "coat"]))
    person = Person.random(_SIMULATED_SEEDS + index, condition=condition)
    tilt = float(rng.choice([3, 8, 15, 25, 35, 48]))
    camera = Camera(height=0.9 + 6 * np.sin(np.radians(tilt)), tilt=tilt, fov=23)
    view = rng.choice([90, 270]) + rng.normal(0, 50)
    scene = crossing(view, size=(256, 256), camera=camera, person=person, noise=0, shadow=0)
    walker = scene.walkers[0]
    shot = scene.render((walker.start + walker.end) / 2 + rng.uniform(-0.28, 0.28))
    x, y, width, height = cv2.boundingRect(shot.mask)
    window = np.s_[max(y - 4, 0) : y + height + 4, max(x - 4, 0) : x + width + 4]
    pixels = np.dstack([to_yuv(shot.picture[window]), shot.mask[window]])
    if index % 3:
        folds = cv2.resize(rng.normal(1, 0.16, (30, 22)), pixels.shape[1::-1])
        pixels[..., 0] = np.clip(pixels[..., 0] * folds, 0, 255)
    return Sprite(pixels)


def reshaped(sprite: Sprite, rng: Generator) -> Sprite:
    """Another build and posture, so that a network follows the picture and not its memory."""
    height, width = sprite.pixels.shape[:2]
    rows, columns = np.indices((height, width + 2 * _ROOM), np.float32)
    size = width + 2 * _ROOM, height
    for places, reach in ((rows, 1.5), (columns, 2.2)):
        places += cv2.resize(rng.normal(0, reach, (12, 8)), size, interpolation=cv2.INTER_CUBIC)
    # From above, a body tapers toward the feet.
    taper = 1 + rng.uniform(-0.1, 0.35) * (rows / height - 0.4)
    # The stills are from high cameras, and lower ones show longer legs under a smaller head.
    legs = rng.uniform(-0.12, 0.33)
    taper *= 1 + legs * (0.8 - rows / height)
    rows += legs * rows * (1 - rows / height)
    columns = width / 2 + (columns - _ROOM - width / 2) * taper
    if rng.random() < 0.3:
        # Few stills show a full stride, so the legs are parted below the hips.
        left, _, wide, _ = cv2.boundingRect(sprite.pixels[height * 2 // 3 :, :, 3] // 128)
        aside = columns - left - wide / 2
        parting = rng.uniform(0.1, 0.33) * (rows - 0.55 * height).clip(0)
        columns = np.where(abs(aside) < parting, -9, columns - np.sign(aside) * parting)
    pixels = cv2.remap(
        sprite.pixels, columns, rows, cv2.INTER_LINEAR, borderValue=(80, 128, 128, 0)
    )
    return Sprite(np.asarray(pixels, np.uint8))


def bent(sprite: Sprite, rng: Generator) -> Sprite:
    """Someone who stoops, crouches or sits: still a person, but not one to judge."""
    x, y, width, height = sprite.box
    pad = height // 2
    pixels = np.pad(sprite.pixels, ((0, 0), (pad, pad), (0, 0)))
    hips, size = y + height // 2, pixels.shape[1::-1]
    stoops = rng.random() < 0.5
    pivot = (x + pad + width / 2, float(hips))
    angle = rng.uniform(45, 100) if stoops else rng.uniform(0, 30)
    upper, lower = pixels.copy(), pixels.copy()
    upper[hips + 8 :, :, 3] = lower[: hips - 8, :, 3] = 0
    upper = np.asarray(cv2.warpAffine(upper, cv2.getRotationMatrix2D(pivot, angle, 1), size))
    if not stoops:
        wide, short = rng.uniform(1.2, 1.7), rng.uniform(0.25, 0.55)
        squash = np.array([[wide, 0, pivot[0] * (1 - wide)], [0, short, hips * (1 - short)]])
        lower = np.asarray(cv2.warpAffine(lower, squash, size))
    whole = np.where(upper[..., 3:] > lower[..., 3:], upper, lower)
    return replace(sprite, pixels=whole, behind=None, upright=False)
