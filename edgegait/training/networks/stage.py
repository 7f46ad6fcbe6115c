"""One training picture, beside the background that a mixture would have learned of it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from edgegait.frame import Pixels
from edgegait.training.networks import scenery
from edgegait.training.networks.sprites import Floats, Sprite

_NEUTRAL = np.array([0, 128, 128], np.float32)
_GRAIN = np.random.default_rng(0).standard_normal((512, 512, 3), np.float32)
# For a grey camera and for a coloured one.
_GRAINS = {False: _GRAIN * np.array([1, 0, 0], "f"), True: _GRAIN * np.array([1, 0.5, 0.5], "f")}


class Place(NamedTuple):
    """The middle and top of a sprite's box, its height, and its width's scale; negative mirrors."""

    x: float
    top: float
    height: float
    widen: float = 1.0
    lean: float = 0.0


class Layer(NamedTuple):
    window: tuple[slice, slice]
    colour: Floats
    cover: Floats


@dataclass
class Actor:
    sprite: Sprite
    place: Place
    layer: Layer
    number: int


class Stage:
    """`picture` and `plate` hold Y and centred U and V, so a change of light is a product.

    `owner` holds the number of the actor who is seen at each pixel.
    """

    def __init__(
        self, rng: Generator, background: Pixels, height: int, width: int, swaying: float = 0.3
    ) -> None:
        self.rng, self.height, self.width = rng, height, width
        zoom = rng.uniform(0.65, 2.0)
        left, top = rng.uniform(0, scenery.SIDE * zoom - max(height, width), 2)
        shift = np.array([[zoom, 0, -left], [0, zoom, -top]])
        crop = cv2.warpAffine(background, shift, (width, height), borderMode=cv2.BORDER_REFLECT)
        self.plate: Floats = _centred(crop)
        if rng.random() < 0.35:
            self.plate *= rng.uniform(0.3, 1)
            self.plate[..., 0] += rng.uniform(0, 250 - self.plate[..., 0].max().clip(max=249)) * 0.6
        self.picture = self.plate.copy()
        self.owner = np.zeros((height, width), np.uint8)
        self.actors: list[Actor] = []
        if rng.random() < swaying:
            self.sway()

    def layer(
        self, sprite: Sprite, place: Place, *, pixels: Pixels | None = None, squash: float = 1.0
    ) -> Layer | None:
        """A sprite in its place. `squash` scales it about the feet, as a shadow on the floor is."""
        x, y, width, height = sprite.box
        scale = place.height / height
        level = 0 if pixels is not None else int(np.clip(np.log2(0.9 / scale), 0, 3))
        source = sprite.levels[level] if pixels is None else pixels
        linear = scale * np.array([[place.widen, -place.lean], [0, squash]])
        feet = np.array([place.x - place.lean * place.height / 2 * (squash == 1), place.top])
        shift = feet + np.array([0, place.height]) - linear @ (x + width / 2, y + height)
        linear *= 2**level
        rows, columns = source.shape[:2]
        corners = np.array([[0, 0], [columns, 0], [0, rows], [columns, rows]]) @ linear.T + shift
        left, top = np.maximum(corners.min(0) - 1, 0).astype(int).tolist()
        right, bottom = np.minimum(corners.max(0) + 2, (self.width, self.height)).astype(int)
        if right - left < 2 or bottom - top < 2:
            return None
        matrix = np.column_stack([linear, shift + linear.sum(1) / 2 - 0.5 - (left, top)])
        size = int(right - left), int(bottom - top)
        warped = cv2.warpAffine(source, matrix, size, borderValue=(80, 128, 128, 0))
        colour = _centred(cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR))
        return Layer(np.s_[top:bottom, left:right], colour, warped[..., 3].astype("f") / 255)

    def dressed(self, layer: Layer, place: Place) -> Layer:
        """Other clothes and light: often dark ones, and at times those of the wall behind."""
        rng, colour = self.rng, layer.colour
        if rng.random() < 0.5:
            angle = rng.uniform(0, 2 * np.pi)
            cos, sin = np.cos(angle), np.sin(angle)
            neck = max(int(place.top + 0.15 * place.height) - layer.window[0].start, 0)
            colour[neck:, :, 1:] = colour[neck:, :, 1:] @ np.array([[cos, sin], [-sin, cos]], "f")
        for start, end in ((0.14, rng.uniform(0.45, 0.7)), (0.5, 1.1)):
            first, last = (
                max(int(place.top + share * place.height) - layer.window[0].start, 0)
                for share in (start, end)
            )
            if (kind := rng.random()) < 0.3:
                colour[first:last] *= rng.uniform(0.15, 0.6)
            elif kind < 0.42:
                colour[first:last] += (rng.uniform(40, 130), *rng.normal(0, 10, 2))
        if place.height > 70 or rng.random() < 0.15:
            # The stills are soft, and real clothes have folds and prints.
            grain = scenery.mottle(rng, colour.shape, rng.uniform(1.5, 7))
            colour[..., 0] *= 1 + rng.uniform(0, 0.25) * grain
        gain = rng.uniform(0.5, 1.25)
        if rng.random() < 0.3:
            behind, own = self.picture[layer.window][..., 0].mean(), colour[..., 0].mean()
            gain = min(float(behind / (own + 1)) * rng.uniform(0.5, 1.2), 1.5)
        colour *= gain
        return layer

    def paste(self, layer: Layer | None, onto: Floats, opacity: float | Floats = 1.0) -> None:
        if layer:
            behind = onto[layer.window]
            share = np.asarray(layer.cover * opacity, np.float32)
            behind += (layer.colour - behind) * cv2.merge([share] * 3)

    def darken(self, layer: Layer | None, depth: float) -> None:
        if layer:
            soft = cv2.GaussianBlur(layer.cover, (0, 0), self.rng.choice([0.5, 0.8, 2]))
            self.picture[layer.window] *= (1 - depth * soft)[..., None]

    def enter(self, sprite: Sprite, place: Place, *, in_context: bool = False) -> Actor | None:
        """Add a person in front of all others; `in_context` brings their still's surroundings."""
        layer = self.layer(sprite, place)
        if not layer:
            return None
        if in_context and sprite.behind is not None:
            self.paste(self.layer(sprite, place, pixels=sprite.behind), self.plate)
            still = np.dstack([sprite.pixels[..., :3], sprite.behind[..., 3]])
            self.paste(self.layer(sprite, place, pixels=still), self.picture)
        else:
            self.paste(self.dressed(layer, place), self.picture)
        self.actors.append(Actor(sprite, place, layer, len(self.actors) + 1))
        self.owner[layer.window][layer.cover > 0.5] = len(self.actors)
        return self.actors[-1]

    def hide(self, layer: Layer | None, *, fixed: bool = True) -> None:
        """Put something in front of everyone. A `fixed` thing is in the background too."""
        if layer:
            self.paste(layer, self.picture)
            self.paste(layer if fixed else None, self.plate)
            self.owner[layer.window][layer.cover > 0.5] = 0

    def sway(self) -> None:
        """Part of the scenery moves in the wind, so the background is another sway or a mean."""
        rng, shape = self.rng, self.owner.shape
        reach, gust = rng.uniform(0.5, 3.5), rng.uniform(6, 50)
        swaying = (scenery.mottle(rng, shape, 70) + rng.uniform(0, 1.5)).clip(0, 1) * reach
        rows, columns = np.indices(shape, np.float32)
        rows += swaying * scenery.mottle(rng, shape, gust) * 0.7
        columns += swaying * scenery.mottle(rng, shape, gust)
        moved = cv2.remap(self.plate, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        self.plate += (moved - self.plate) * rng.uniform(0.6, 1)

    def weather(self) -> None:
        """Rain, webs, clouds, headlights and rolling bands, which the background never holds."""
        rng, picture = self.rng, self.picture
        if rng.random() < 0.08:
            streaks, lean = np.zeros(self.owner.shape, np.uint8), rng.normal(0, 0.3)
            for _ in range(rng.integers(1, 16)):
                x, y = rng.integers(0, (self.width, self.height)).tolist()
                length = int(rng.integers(6, 70))
                end, light = (int(x + lean * length), y + length), float(rng.uniform(30, 200))
                cv2.line(streaks, (x, y), end, (light,), int(rng.integers(1, 4)))
            picture[..., 0] += cv2.GaussianBlur(streaks, (0, 0), rng.uniform(0.5, 1.8))
        if rng.random() < 0.2:
            blotches = scenery.mottle(rng, picture.shape, rng.uniform(15, 90))
            shade = np.tanh(blotches * rng.choice([0.5, 4])) * rng.uniform(0.03, 0.3)
            picture *= (1 + shade)[..., None]
        if rng.random() < 0.06:
            phase = np.arange(self.height) / rng.uniform(3, 25) + rng.uniform(0, 7)
            picture *= (1 + rng.uniform(0.03, 0.14) * np.sin(phase))[:, None, None]
        if rng.random() < 0.3:
            picture *= np.exp(rng.normal(0, rng.choice([0.04, 0.2])))
            picture += rng.normal(0, 2, 3)

    def filmed(self, softness: float) -> Pixels:
        """Y, U and V of the picture and then of its background, as a poor camera gives them."""
        rng, size = self.rng, (self.width, self.height)
        if rng.random() < 0.2:
            shake = np.c_[np.eye(2), rng.normal(0, rng.choice([0.3, 1]), 2)]
            self.plate[:] = cv2.warpAffine(self.plate, shake, size, borderMode=cv2.BORDER_REPLICATE)
        gain = rng.uniform(0.3, 0.7) if rng.random() < 0.22 else rng.uniform(0.85, 1.5)
        tint = 0 if rng.random() < 0.14 else gain * rng.uniform(0.5, 1.4)
        offset = _NEUTRAL + rng.normal(0, 4, 3) * (tint > 0)
        offset[0] = rng.uniform(-12, 28)
        grade = np.c_[np.diag([gain, tint, tint]), offset]
        noise, quality = (
            rng.choice([0.5, 1.5, 3, 6], p=[0.4, 0.35, 0.2, 0.05]),
            rng.uniform(35, 140),
        )
        films = []
        for plane, grain in ((self.picture, noise), (self.plate, noise * rng.uniform(0.2, 0.8))):
            y, x = rng.integers(0, 256, 2)
            film = cv2.transform(cv2.GaussianBlur(plane, (0, 0), softness), grade)
            noisy = _GRAINS[tint > 0][y:, x:][: self.height, : self.width]
            pixels = np.asarray(cv2.addWeighted(film, 1, noisy, grain, 0, dtype=cv2.CV_8U), "u1")
            if quality < 95 and (plane is self.picture or quality < 65):
                pixels = _compressed(pixels, int(quality))
            films.append(pixels)
        return np.concatenate(films, axis=2)


def _centred(yuv: ArrayLike) -> Floats:
    """NumPy is several times slower at this, as it loops over the three channels."""
    return np.asarray(cv2.subtract(np.asarray(yuv, "f"), np.array([0.0, 128, 128, 0])), "f")


def _compressed(yuv: Pixels, quality: int) -> Pixels:
    bgr = cv2.cvtColor(yuv, cv2.COLOR_YCrCb2BGR)
    packed = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    unpacked = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return np.asarray(cv2.cvtColor(unpacked, cv2.COLOR_BGR2YCrCb), np.uint8)
